"""What has moved between two states of a lock."""

from collections.abc import Iterable

from driftbot._formats.locks.packages import LockedPackage
from driftbot._policy.locks import Move
from driftbot._util.names import natural


def moves_between(old: Iterable[LockedPackage], new: Iterable[LockedPackage]) -> tuple[Move, ...]:
    before, after = _versions(old), _versions(new)
    moves = (Move(name, before.get(name, ()), after.get(name, ())) for name in sorted(before | after))
    return tuple(move for move in moves if move.before != move.after)


def _versions(packages: Iterable[LockedPackage]) -> dict[str, tuple[str, ...]]:
    found: dict[str, set[str]] = {}
    for package in packages:
        if package.version:
            found.setdefault(package.name, set()).add(package.version)
    return {name: tuple(sorted(versions, key=natural)) for name, versions in found.items()}
