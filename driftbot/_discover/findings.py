"""The findings of `scan`."""

from collections.abc import Iterable, Iterator, Sequence

from driftbot._discover.inventory import Inventory, ScannedPin
from driftbot._formats.listing import Listing
from driftbot._pins.cells import Matrix
from driftbot._pins.pin import Place, values_of
from driftbot._pins.values import value_of
from driftbot._policy.findings import Finding, FindingKind
from driftbot._policy.until import UntilStatus
from driftbot._report import sentences
from driftbot._util.fact import Fact
from driftbot._util.words import listed

_PLACES_SHOWN = 4


class DriftedCopy(Fact, frozen=True):
    """A pin differs from the place that its comment names."""

    ours: str
    source: str
    theirs: tuple[str, ...]

    def describe(self) -> str:
        return f"it is {self.ours} here, and {listed(self.theirs)} in {self.source}"


class Inconsistent(Fact, frozen=True):
    """No one version satisfies all the places of a package."""

    places: tuple[tuple[str, Place], ...]
    """Each value, with the first place that has it."""

    def describe(self) -> str:
        shown = [f"{value} in {place}" for value, place in self.places[:_PLACES_SHOWN]]
        if more := len(self.places) - len(shown):
            shown.append(f"{more} more")
        return f"no one version satisfies {listed(shown)}"


class Liftable(Fact, frozen=True):
    """What a temporary pin waits for has come."""

    conditions: tuple[str, ...]
    is_written: bool
    evidence: str

    def describe(self) -> str:
        says = "its condition" if self.is_written else "what its comment waits for"
        return f"{says} ({listed(self.conditions)}) is met: {self.evidence}"

    def advice(self) -> str:
        if self.is_written:
            return "have a watch cover this file (`driftbot init`), and a pull request lifts the pin"
        return "run `driftbot scan --write` and `driftbot init`, and a pull request lifts the pin"


class UnreadableSource(Fact, frozen=True):
    """The file in another repository that a copy's comment names cannot be read."""

    cause: str

    def describe(self) -> str:
        return f"it was not compared with its source: {self.cause}"

    def advice(self) -> str:
        return "correct the comment if the source has moved"


def unreadable_source(pin: ScannedPin, cause: str) -> Finding:
    return Finding(
        FindingKind.UNREADABLE, pin.package, pin.source or "", (), UnreadableSource(cause), pin.pin, pin.place
    )


def liftable(pin: ScannedPin, status: UntilStatus) -> Finding:
    return _finding(
        FindingKind.LIFTABLE, pin, Liftable(pin.conditions, not pin.suggestion, sentences.progress(status))
    )


def copies_drifted_in_same_repo(inventory: Inventory, matrix: Matrix) -> Iterator[Finding]:
    for pin in inventory.pins:
        sources = [source for source in pin.sources if source in inventory.lists]
        for source in sources:
            others = [listing for listing in inventory.lists[source] if listing is not pin.listing]
            if finding := drifted_copy(pin, source, others, matrix):
                yield finding
                break


def drifted_copy(pin: ScannedPin, source: str, lists: Iterable[Listing], matrix: Matrix) -> Finding | None:
    """A copy has drifted if the source's file pins the package, and none of its lists has the same value."""
    line = pin.entry.line
    if line.opaque:
        return None
    ours = values_of(pin.pin.lines, matrix)
    different: list[str] = []
    for listing in lists:
        theirs = listing.values(pin.package, matrix)
        cells = [cell for cell in line.cells(matrix) if cell in ours and cell in theirs]
        pinned = sorted(cell for cell in cells if not theirs[cell].bare)
        differing = [theirs[cell].text for cell in pinned if not theirs[cell].same(ours[cell])]
        if pinned and not differing:
            return None
        different += differing
    if not different:
        return None
    fact = DriftedCopy(pin.specifier, source, tuple(dict.fromkeys(different)))
    return _finding(FindingKind.DRIFTED_COPY, pin, fact)


def inconsistencies(pins: Sequence[ScannedPin], matrix: Matrix) -> Iterator[Finding]:
    by_package: dict[str, list[ScannedPin]] = {}
    for pin in pins:
        if not pin.entry.line.opaque:
            by_package.setdefault(pin.package, []).append(pin)
    for places in by_package.values():
        if clashing := _clashing(places, matrix):
            firsts: dict[str, Place] = {}
            for pin in clashing:
                firsts.setdefault(pin.specifier, pin.place)
            yield _finding(FindingKind.INCONSISTENT, clashing[0], Inconsistent(tuple(firsts.items())))


def _clashing(places: Sequence[ScannedPin], matrix: Matrix) -> list[ScannedPin]:
    """The pins that hold in the first cell where no version satisfies them all."""
    if len({pin.specifier for pin in places}) < 2:
        return []
    reach = [(pin, pin.entry.line.cells(matrix)) for pin in places]
    for cell in matrix:
        holding = [pin for pin, cells in reach if cell in cells]
        together = value_of(*sorted({pin.public_specifier for pin in holding}))
        if together.range.is_empty:
            return holding
    return []


def _finding(kind: FindingKind, pin: ScannedPin, fact: Fact) -> Finding:
    return Finding(kind, pin.package, pin.entry.path, (), fact, pin.pin, pin.place)
