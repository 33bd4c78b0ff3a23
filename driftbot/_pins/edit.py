"""What is to change in one pin, whatever the format of its file."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from driftbot._pins.comments import Origin
from driftbot._pins.entry import Entry
from driftbot._pins.line import Line
from driftbot._pins.pin import Pin
from driftbot._pins.rewrite import Rewrite, flatten


@dataclass(frozen=True)
class PartEdit:
    """What a format is asked to write for one package in one file and section."""

    entries: tuple[Entry, ...]
    rewrite: Rewrite
    source: Origin | None = None
    """What the `Source:` comment should name. None leaves it as it is."""
    until: str | None = None
    """What the `Until:` comment should say. None leaves it as it is."""
    ported: tuple[Origin, ...] = ()
    """What new `Ported from:` comments should name."""
    retire: Collection[str] = ()
    """Which of driftbot's comments go, once the pin has done its job."""

    @property
    def package(self) -> str:
        return self.entries[0].line.package

    @property
    def path(self) -> str:
        return self.entries[0].path

    @property
    def section(self) -> str:
        return self.entries[0].section


@dataclass(frozen=True)
class Edit:
    """A pin's new lines and comments. The comments' fields are those of `PartEdit`."""

    pin: Pin
    rewrite: Rewrite
    """The new lines for the entries of the pin's first part."""
    source: Origin | None = None
    until: str | None = None
    ported: tuple[Origin, ...] = ()
    retire: Collection[str] = ()
    others: tuple[Rewrite, ...] = ()
    """The new lines for the pin's other parts, if they change too."""

    @property
    def parts(self) -> list[PartEdit]:
        """The edit of each file or section that changes. New comments go above the first only."""
        first = PartEdit(self.pin.parts[0], self.rewrite, self.source, self.until, self.ported, self.retire)
        parts = [first]
        for entries, rewrite in zip(self.pin.parts[1:], self.others, strict=False):
            parts.append(replace(first, entries=entries, rewrite=rewrite, source=None, until=None))
        return parts

    @property
    def lines(self) -> list[Line]:
        """All the package's lines afterwards."""
        lines = [line for rewrite in (self.rewrite, *self.others) for line in flatten(rewrite)]
        for untouched in self.pin.parts[1 + len(self.others) :]:
            lines += [entry.line for entry in untouched]
        return lines
