"""What a line with `--hash` options needs in order to move."""

from msgspec import Struct

from driftbot._pins.line import Line

HASHES = "hashes"
"""As an entry's `obstacle`."""


class WantedHashes(Struct, frozen=True):
    """A line of a file, before and after an edit."""

    path: str
    old: Line
    new: Line


class HashedRelease(Struct, frozen=True):
    """What the index says of the release that a line moves to."""

    hashes: tuple[str, ...] = ()
    """One for each of its files, as `--hash` takes it."""
    newly_required: frozenset[str] = frozenset()
    """The packages that it requires, and that the line's old release did not."""
