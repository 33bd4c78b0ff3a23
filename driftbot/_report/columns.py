"""The columns of a table of pins. Tracked branches that agree share one."""

from collections.abc import Sequence
from typing import NamedTuple

from driftbot._pins.values import describe_values
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import TrackedFile


class Column(NamedTuple):
    """Branches of one repository that say the same of every package."""

    branches: list[TrackedFile]
    rows: list[list[str]]
    """For each package, its values as `pin_on` gives them."""


def pin_on(file: TrackedFile, package: str, snapshot: Snapshot) -> list[str]:
    """The package's values in a file, one phrase each; none if it is not listed."""
    pin = file.listing.pins.get(package)
    if pin and pin.unreadable(snapshot.matrix):
        return [pin.opaque or "a marker"]
    return describe_values(file.listing.values(package, snapshot.matrix), snapshot.matrix)


def upstream_columns(snapshot: Snapshot, packages: Sequence[str]) -> list[Column]:
    columns: dict[object, Column] = {}
    for upstream in snapshot.upstreams:
        rows = [pin_on(upstream, package, snapshot) for package in packages]
        key = (upstream.repo, *map(tuple, rows))
        columns.setdefault(key, Column([], rows)).branches.append(upstream)
    return list(columns.values())
