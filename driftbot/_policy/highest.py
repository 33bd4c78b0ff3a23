"""The highest version that each aligned package has among its places."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from packaging.version import Version

from driftbot._pins.cells import Cell, Matrix
from driftbot._pins.entry import Place
from driftbot._pins.pin import Pin, values_of
from driftbot._pins.values import Value
from driftbot._policy.snapshot import Snapshot


class Highest(NamedTuple):
    """The highest exact pin or floor of a package in one cell, and where it stands."""

    version: Version
    place: Place


HighestByCell = Mapping[Cell, Highest]


def highest_by_package(
    snapshot: Snapshot, lifted: Mapping[Pin, Pin] | None = None
) -> dict[str, HighestByCell]:
    """It has an entry for each package that some place may align. `lifted` has what drops leave of pins."""
    if not any(entry.policy == "align" for entry in snapshot.watch.pins.values()):
        return {}
    # A pin under an `Until:` comment may come under a glob's `align` once the comment goes.
    found: dict[str, dict[Cell, Highest]] = {
        pin.package: {} for pin, rule in snapshot.rules.items() if rule.policy == "align" or rule.until
    }
    confined = _aligned_only_in_own_files(snapshot)
    for target in snapshot.targets:
        for package, pin in target.listing.pins.items():
            if package not in found or pin.opaque or pin.stands_apart:
                continue
            if package in confined and not snapshot.rules[pin].has_own_files:
                continue
            so_far = found[package]
            for cell, own in _floors((lifted or {}).get(pin, pin), snapshot.matrix):
                if cell not in so_far or own.version > so_far[cell].version:
                    so_far[cell] = own
    return dict(found)


def _aligned_only_in_own_files(snapshot: Snapshot) -> set[str]:
    """An entry with `files` keeps those in step with each other, and with no other."""
    aligned = [(pin.package, rule) for pin, rule in snapshot.rules.items() if rule.policy == "align"]
    anywhere = {package for package, rule in aligned if not rule.has_own_files}
    return {package for package, _ in aligned} - anywhere


def _floors(pin: Pin, matrix: Matrix) -> Iterator[tuple[Cell, Highest]]:
    """Lines of a generated file do not count: a resolver chose them, and not a person."""
    written = [entry for entry in pin.entries if entry.path not in pin.generators]
    for cell, value in values_of((entry.line for entry in written), matrix).items():
        if version := _lowest_admitted(value):
            entry = next(e for e in written if e.line.value.floor == value.floor)
            yield cell, Highest(version, entry.place)


def _lowest_admitted(value: Value) -> Version | None:
    """None for `>1`, which names no version that another place could take. A label is each place's own."""
    if value.floor is None or not value.specifiers.contains(value.floor, prereleases=True):
        return None
    return Version(value.floor.public)
