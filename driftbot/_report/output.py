"""The output formats. Each is a module of this folder, with a function `render(results, *, done)`."""

from collections.abc import Sequence
from enum import StrEnum
from importlib import import_module

from driftbot._report.result import Result


class Format(StrEnum):
    """What a command prints. The value is the name of the module that renders it."""

    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"
    HTML = "html"
    NEWS = "news"
    """Only what happened or needs a person. It is what `run` prints when nobody is watching."""


def render(results: Sequence[Result], form: Format, *, done: bool) -> str:
    """The whole output, with its last line feed. `done` is False where the results are a prediction."""
    # Only the chosen module is loaded, since rich and jinja2 are slow to import.
    text: str = import_module(f"{__package__}.{form}").render(results, done=done)
    return text
