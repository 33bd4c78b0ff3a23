"""Renewed locks, kept on disk so that a run in which nothing has changed runs no lock tool."""

import hashlib
from collections.abc import Callable, Sequence

import msgspec

from driftbot._formats.changes import FileChange
from driftbot._formats.locks.packages import LockedPackage
from driftbot._local.store import Store
from driftbot._locks.renewal import Renewer
from driftbot._policy.locks import EditedPin, Move, Renewal, RenewedLock
from driftbot._util.errors import ReadError
from driftbot._util.records import replace


class _StoredLock(msgspec.Struct):
    """A `RenewedLock`, less the old bytes, which the repository has."""

    path: str
    new: bytes
    moves: tuple[Move, ...]


class _Stored(msgspec.Struct):
    """It holds for as long as these files have these digests, and these packages these fingerprints."""

    locks: list[_StoredLock]
    files: dict[str, str]
    packages: list[tuple[LockedPackage, str]]


class StoredRenewals:
    """Only a renewal that went well is kept, since a tool's failure may pass."""

    def __init__(
        self, renewer: Renewer, store: Store, key: object, fingerprint: Callable[[LockedPackage], str | None]
    ) -> None:
        """`fingerprint` changes with a package's releases. It is None where those cannot be known."""
        self._renewer = renewer
        self._store = store
        self._key = key, [(lock.file.path, _digest(lock.data), lock.inputs) for lock in renewer.locks]
        self._fingerprint = fingerprint

    def renew(self, changes: Sequence[FileChange], pins: Sequence[EditedPin]) -> Renewal:
        # A build may read any file, and may give another answer each time.
        if self._renewer.machine.may_build or not self._renewer.is_on:
            return self._renewer.renew(changes, pins)
        edits = sorted((change.path, _digest(change.new)) for change in changes)
        key = "renewed locks", self._key, edits, sorted(pins)
        stored = self._store.get(key, _Stored)
        if stored and self._holds(stored):
            return Renewal([self._restored(lock) for lock in stored.locks])
        return self._renew_and_keep(key, changes, pins)

    def _renew_and_keep(
        self, key: object, changes: Sequence[FileChange], pins: Sequence[EditedPin]
    ) -> Renewal:
        files: dict[str, str] = {}
        entering: dict[LockedPackage, str | None] = {}

        def read(path: str) -> bytes | None:
            data = self._renewer.read(path)
            files[path] = _digest(data)
            return data

        def young_releases(package: LockedPackage) -> Sequence[str]:
            """The renewer asks this of every release that enters a lock."""
            entering[package] = self._fingerprint_or_none(package)
            return self._renewer.young_releases(package)

        renewal = replace(self._renewer, read=read, young_releases=young_releases).renew(changes, pins)
        # A lifted package that has not moved may do so after a release of any other.
        has_moved = {pin.package for pin in pins if pin.is_lifted} <= {package.name for package in entering}
        packages = [(package, mark) for package, mark in entering.items() if mark is not None]
        if renewal.renewed and not renewal.stale and has_moved and len(packages) == len(entering):
            locks = [_StoredLock(lock.path, lock.change.new, lock.moves) for lock in renewal.renewed]
            self._store.put(key, _Stored(locks, files, packages))
        return renewal

    def _holds(self, stored: _Stored) -> bool:
        try:
            if any(_digest(self._renewer.read(path)) != digest for path, digest in stored.files.items()):
                return False
        except ReadError:
            return False  # The renewer meets the same fault, and says what it means for the lock.
        return all(self._fingerprint_or_none(package) == mark for package, mark in stored.packages)

    def _fingerprint_or_none(self, package: LockedPackage) -> str | None:
        try:
            return self._fingerprint(package)
        except ReadError:
            return None

    def _restored(self, lock: _StoredLock) -> RenewedLock:
        return RenewedLock(FileChange(lock.path, self._renewer.read(lock.path), lock.new), lock.moves)


def _digest(data: bytes | None) -> str:
    """It is empty for a file that is not there."""
    return "" if data is None else hashlib.sha256(data).hexdigest()
