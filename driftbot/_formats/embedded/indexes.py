"""The indexes that a file names for its installers apart from their options, as with `PIP_INDEX_URL`."""

from msgspec import Struct

from driftbot._formats.pip_options import PRE, option_for
from driftbot._formats.text import Span

INDEX_VARIABLES = {
    "PIP_INDEX_URL": "--index-url",
    "PIP_EXTRA_INDEX_URL": "--extra-index-url",
    "PIP_FIND_LINKS": "--find-links",
    "PIP_NO_INDEX": "--no-index",
    "PIP_PRE": PRE,
    "UV_DEFAULT_INDEX": "--index-url",
    "UV_INDEX_URL": "--index-url",
    "UV_INDEX": "--extra-index-url",
    "UV_EXTRA_INDEX_URL": "--extra-index-url",
    "UV_FIND_LINKS": "--find-links",
    "UV_PRERELEASE": PRE,
}
"""Each with the option of pip's that says the same."""
_MOST_SETTINGS = 200


class _Setting(Struct, frozen=True):
    """A variable's value in a stretch of the file."""

    span: Span
    variable: str
    value: str


class IndexVariables:
    """A format notes here where each variable holds."""

    def __init__(self) -> None:
        self._settings: list[_Setting] = []

    def note(self, span: Span, variable: str, value: str) -> None:
        """Any other variable is passed over. Where two stretches overlap, the one that starts later wins."""
        if variable in INDEX_VARIABLES:
            self._settings.append(_Setting(span, variable, value.strip().strip("\"'")))

    def inherit(self, source: Span, heir: Span) -> None:
        """What holds at the end of one stretch also holds in another, as a Docker stage's does."""
        for variable, value in self._values_at(source.stop - 1).items():
            self.note(heir, variable, value)

    def options_at(self, offset: int, installer: str = "") -> tuple[str, ...]:
        """The settings there as pip's options. `installer` is "PIP" or "UV", if it is known."""
        options = []
        for variable, value in self._values_at(offset).items():
            if variable.startswith(installer):
                options += option_for(INDEX_VARIABLES[variable], value)
        return tuple(options)

    def _values_at(self, offset: int) -> dict[str, str]:
        if len(self._settings) > _MOST_SETTINGS:
            # To look at each for every requirement would take too long, and to name an index only keeps pins.
            return {"PIP_INDEX_URL": "(one of many)", "UV_INDEX_URL": "(one of many)"}
        holding = [setting for setting in self._settings if setting.span.start <= offset < setting.span.stop]
        holding.sort(key=lambda setting: (setting.span.start, -setting.span.stop))
        return {setting.variable: setting.value for setting in holding}
