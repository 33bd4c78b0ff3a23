"""The output formats. Each is a module of this folder, with a function `render(results, view)`."""

from collections.abc import Sequence
from enum import StrEnum
from pkgutil import resolve_name

from driftbot._report.result import Result
from driftbot._report.view import View
from driftbot._util.safe_text import without_commands


class OutputFormat(StrEnum):
    """What a command prints. The value is the name of the module that renders it."""

    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"
    HTML = "html"
    NEWS = "news"
    """Only what happened or needs a person. It is what `run` prints when nobody is watching."""

    @property
    def lists_ages(self) -> bool:
        """Whether it lists the temporary pins by age, which costs a search of the history."""
        return self in (OutputFormat.MARKDOWN, OutputFormat.HTML)


def render(results: Sequence[Result], form: OutputFormat, *, done: bool, everything: bool = False) -> str:
    """The whole output, with its last line feed. `View` explains the options."""
    # Only the chosen module is loaded, since jinja2 is slow to import.
    text: str = resolve_name(f"{__package__}.{form}:render")(results, View(done, everything))
    # Each piece is harmless, but joining and wrapping them can make a command. JSON guards itself.
    return text if form is OutputFormat.JSON else without_commands(text)
