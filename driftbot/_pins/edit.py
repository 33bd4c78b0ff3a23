"""What is to change in one pin, whatever the format of its file."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property

from msgspec import Struct, field

from driftbot._pins.comments import Label, Origin, is_directive, read_comment, without_until, written
from driftbot._pins.entry import Entry
from driftbot._pins.line import Line
from driftbot._pins.pin import Pin
from driftbot._pins.tags import Tag
from driftbot._pins.values import Value
from driftbot._util.records import replace

Rewrite = tuple[tuple[Line, ...], ...]
"""For each of some entries, the lines that take its place."""


def flatten(rewrite: Rewrite) -> list[Line]:
    return [line for slot in rewrite for line in slot]


class Retired(Struct, frozen=True):
    """Which of an entry's comments go."""

    labels: Collection[Label] = ()
    prose: tuple[str, ...] = ()
    """Lines above it that a person wrote."""
    inline: tuple[str, ...] = ()
    """Parts of the comment at the end of its line, each with the space before it."""

    def rest_of(self, inline: str) -> str:
        for part in self.inline:
            inline = inline.replace(part, "", 1)
        return inline


class PartEdit(Struct, frozen=True):
    """What a format is asked to write for one package in one file and section."""

    entries: tuple[Entry, ...]
    rewrite: Rewrite
    source: Origin | None = None
    """What the `Source:` comment should name. None leaves it as it is."""
    until: str | None = None
    """What the `Until:` comment should say. None leaves it as it is."""
    ported: tuple[Origin, ...] = ()
    """What new `Ported from:` comments should name."""
    retired: Mapping[int, Retired] = field(default_factory=dict)
    """The comments that go, by the index of their entry."""
    note: str | None = None
    """A new line of prose, which goes directly above the new `Until:`."""
    tag: Tag | None = None
    """The tag to write, for an entry whose version is one."""
    hashes: Mapping[Value, tuple[str, ...]] = field(default_factory=dict)
    """For each new version of an entry that has `--hash` options."""

    @property
    def package(self) -> str:
        return self.entries[0].line.package

    @property
    def path(self) -> str:
        return self.entries[0].path

    @property
    def section(self) -> str:
        return self.entries[0].section

    def new_lines(self) -> Iterator[tuple[Entry, tuple[Line, ...]]]:
        """Each entry, with the lines that take its place."""
        return zip(self.entries, self.rewrite, strict=True)

    def comments_after(self, entry: Entry) -> list[str]:
        """What the block of comments above one of its entries becomes."""
        index = self.entries.index(entry)
        retired = self.retired.get(index, Retired())
        going = set(retired.labels)
        if index > 0 and self.source:
            # One `Source:` speaks for the whole pin.
            going.add(Label.SOURCE)
        if not self.rewrite[index] and not (index == 0 and self._goes_on_below()):
            # Above a line that goes, they would become the next package's.
            going |= {Label.SOURCE, Label.UNTIL, Label.PORTED}
        kept = []
        for line in entry.comments:
            if is_directive(line):
                # It goes only with its line, so that it never comes to stand above another.
                goes = not self.rewrite[index] and not entry.shares_comments
            else:
                goes = line in retired.prose or entry.own_label(line) in going
            if not goes:
                kept.append(line)
        return self._with_new_comments(entry, kept) if index == 0 and entry.can_annotate else kept

    def _goes_on_below(self) -> bool:
        """Whether the line right below the first is the package's too, and stays."""
        if len(self.entries) < 2 or not self.rewrite[1]:
            return False
        first, second = self.entries[:2]
        return second.first - len(second.comments) <= first.last + 1

    def inline_after(self, entry: Entry) -> str:
        """What the comment at the end of one of its entries' lines becomes."""
        retired = self.retired.get(self.entries.index(entry), Retired())
        inline = entry.inline
        if Label.UNTIL in retired.labels and entry.inline_until:
            inline = without_until(inline)
        return retired.rest_of(inline)

    def _with_new_comments(self, entry: Entry, block: list[str]) -> list[str]:
        name = self.package if entry.shares_comments else None
        # Earlier `Ported from:` lines stay, since they speak of other cells.
        ported = [written(Label.PORTED, str(origin), name) for origin in self.ported]
        block = block + [line for line in ported if line not in block]
        if self.source:
            old = [read_comment(line) for line in block if entry.own_label(line) is Label.SOURCE]
            remark = old[-1].remark if old and old[-1] else ""
            block = _put(entry, block, Label.SOURCE, written(Label.SOURCE, f"{self.source}{remark}", name))
        if self.until:
            block = _put(entry, block, Label.UNTIL, written(Label.UNTIL, self.until, name))
            if self.note:
                block.insert(block.index(written(Label.UNTIL, self.until, name)), self.note)
        return block


def _put(entry: Entry, block: list[str], label: Label, comment: str) -> list[str]:
    """The comment takes the place of those with its label. A new `Source:` goes above any `Until:`."""
    labels = [entry.own_label(line) for line in block]
    if label in labels:
        place = max(index for index, found in enumerate(labels) if found is label)
    elif Label.UNTIL in labels:
        place = labels.index(Label.UNTIL)
    else:
        place = len(block)
    others = [(index, line) for index, line in enumerate(block) if labels[index] is not label]
    above = [line for index, line in others if index < place]
    return [*above, comment, *(line for _, line in others[len(above) :])]


class Addition(Struct, frozen=True):
    """The lines of a package that a list does not have yet."""

    lines: tuple[Line, ...]
    after: Sequence[str]
    """The packages that precede it in the source, the nearest first."""


class ListEdit(Struct, frozen=True):
    """What a mirror asks a format to write beside the edits of its pins."""

    additions: tuple[Addition, ...]
    origin: Origin | None
    """What the `Mirror:` comment should name. None leaves it as it is."""


class Edit(Struct, frozen=True, dict=True):
    """A pin's new lines and comments. `PartEdit` explains the comments' fields."""

    pin: Pin
    slots: Mapping[Entry, tuple[Line, ...]] = field(default_factory=dict)
    """The lines that take each entry's place. An entry that is left out stays as it is."""
    source: Origin | None = None
    until: str | None = None
    ported: tuple[Origin, ...] = ()
    retired: Mapping[Entry, Retired] = field(default_factory=dict)
    note: str | None = None
    leaves_prose: bool = False
    """Whether a comment stays with a lifted pin, and may no longer be true."""
    tag: Tag | None = None
    hashes: Mapping[Value, tuple[str, ...]] = field(default_factory=dict)
    is_mirrored: bool = False
    mirror: Origin | None = None
    addition: Addition | None = None

    def slot(self, entry: Entry) -> tuple[Line, ...]:
        return self.slots.get(entry, (entry.line,))

    def changes(self, entry: Entry) -> bool:
        """Whether the entry's requirement changes, and not only its comments."""
        return self.slot(entry) != (entry.line,)

    @cached_property
    def parts(self) -> list[PartEdit]:
        """The edit of each file or section that changes. New comments go above the first only."""
        parts = []
        for number, entries in enumerate(self.pin.parts):
            rewrite = tuple(map(self.slot, entries))
            retired = {index: self.retired[e] for index, e in enumerate(entries) if e in self.retired}
            if number == 0 and (self.source or self.until or self.ported):
                parts.append(
                    PartEdit(entries, rewrite, self.source, self.until, self.ported, retired, self.note)
                )
            elif retired or any(self.changes(entry) for entry in entries):
                parts.append(PartEdit(entries, rewrite, retired=retired))
        return [replace(part, tag=self.tag, hashes=self.hashes) for part in parts]

    @cached_property
    def first_changed(self) -> Entry | None:
        """The first entry whose requirement changes, or failing that, whose comments do."""
        entries = [entry for part in self.parts for entry in part.entries]
        changed = [entry for entry in entries if self.changes(entry)]
        tidied = [entry for entry in entries if entry in self.retired]
        return next(iter(changed or tidied or entries), None)

    @cached_property
    def lines(self) -> list[Line]:
        """All the package's lines afterwards."""
        lines = [line for part in self.pin.parts for entry in part for line in self.slot(entry)]
        return [*lines, *self.addition.lines] if self.addition else lines

    @property
    def pin_after(self) -> Pin:
        """The pin as the next plan will read it."""
        parts = {entry: part for part in self.parts for entry in part.entries}
        entries = []
        passed_on: tuple[str, ...] = ()
        for entry in self.pin.entries:
            if entry not in parts:
                entries.append(entry)
                continue
            comments = (*passed_on, *parts[entry].comments_after(entry))
            passed_on = () if self.slot(entry) else tuple(filter(entry.own_label, comments))
            inline = parts[entry].inline_after(entry)
            for line in self.slot(entry):
                # In a command, a bare name is no pin.
                if entry.can_split or not line.value.bare:
                    entries.append(replace(entry, line=line, comments=comments, inline=inline))
        return Pin(self.pin.package, tuple(entries), self.pin.generators, self.pin.place.path)
