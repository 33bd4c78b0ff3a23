"""A cap that driftbot adds because a release broke something, and the comment that records it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date

from msgspec import Struct
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from driftbot._pins.bounds import has_ceiling, uncapped
from driftbot._pins.entry import Entry
from driftbot._pins.values import Value, value_of

_LONGEST_JOB = 60
_ADDED = "; this line is only for the cap"
_NOTE = re.compile(
    r"# (?P<package>\S+) (?P<release>\S+) broke .* on (?P<day>\d{4}-\d\d-\d\d)"
    rf"(?:(?P<added>{_ADDED})|; it was (?P<before>\S+))?\."
)


class NewCap(Struct, frozen=True):
    """Shuts out a release and all later ones."""

    package: str
    release: Version
    job: str
    """What the release broke: the name of a CI job, or a command."""
    day: date
    """When it was seen to fail."""
    required_by: tuple[str, ...] = ()
    """The packages that bring it in. A new line goes into a list that has one of them, if it can."""
    seen: Version | None = None
    """The release that was seen to fail, where that is a later one than the first to be shut out."""

    def __str__(self) -> str:
        return f"{self.package}<{self.release.public}"

    def applied_to(self, value: Value) -> Value:
        """The value with this cap in place of its own ceiling. Its floor and its exclusions stay."""
        return value_of(uncapped(value).text, f"<{self.release.public}")

    def comment(self, before: Value | None) -> str:
        """The line above the cap. `before` is the value that a lift goes back to, or None for a new line."""
        # A job's name is other people's text, and the comment may stand in a script or a workflow.
        job = " ".join(re.sub(r"[^A-Za-z0-9_.,()/+=-]", " ", self.job).split())[:_LONGEST_JOB].rstrip()
        text = f"# {self.package} {self.seen or self.release} broke {job or 'CI'} on {self.day}"
        if before is None:
            return f"{text}{_ADDED}."
        if has_ceiling(before):
            return f"{text}; it was {before.text}."
        return f"{text}."


class CapNote(Struct, frozen=True):
    """What the comment above such a cap says."""

    comment: str
    release: Version
    day: date
    before: Value | None
    """The line's value without the cap. It is None if the line came with the cap."""


def cap_note(entry: Entry) -> CapNote | None:
    """None unless driftbot added the entry's cap."""
    for comment in entry.comments:
        found = _NOTE.fullmatch(comment)
        if found is None or found["package"] != entry.line.package:
            continue
        with suppress(ValueError):
            before = None if found["added"] else _value_before(entry.line.value, found["before"])
            return CapNote(comment, Version(found["release"]), date.fromisoformat(found["day"]), before)
    return None


def values_before_caps(entries: Sequence[Entry]) -> dict[Entry, Value | None]:
    """What lifting driftbot's own caps goes back to. None takes out a line that came with its cap."""
    values = {}
    for entry in entries:
        note = cap_note(entry)
        if note and (note.before or entry.can_split):
            values[entry] = note.before
    return values


def _value_before(capped: Value, recorded: str | None) -> Value:
    """What was recorded counts only while nobody has changed the rest of the line."""
    if recorded:
        SpecifierSet(recorded)  # It raises ValueError for what is no range.
        if uncapped(value_of(recorded)).same(uncapped(capped)) and capped.within(value_of(recorded)):
            return value_of(recorded)
    return uncapped(capped)
