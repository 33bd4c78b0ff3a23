"""From the files that a plan edits to the locks that change with them."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec import Struct
from packaging.specifiers import SpecifierSet

from driftbot._formats.changes import FileChange
from driftbot._formats.listing import Read, overlaid
from driftbot._formats.locks.packages import LockedPackage
from driftbot._locks.errors import CannotRenew, NeedsBuild, NoSolution
from driftbot._locks.finding import FoundLock
from driftbot._locks.interface import LockJob
from driftbot._locks.moves import moves_between
from driftbot._locks.scratch import Machine
from driftbot._locks.scripts.order import UNKNOWN_VERSION
from driftbot._policy.findings import Unreadable
from driftbot._policy.locks import (
    EditedPin,
    Fix,
    FixNotLocked,
    InputStale,
    NotRenewed,
    Renewal,
    RenewedLock,
    StaleLock,
    ToolFailed,
    TooYoungToLock,
    UnsolvableLock,
)
from driftbot._util.errors import BadFile
from driftbot._util.records import replace
from driftbot._util.safe_text import explain

_MOST_ROUNDS = 8


class _Obstacle(Exception):
    """It carries `Renewal.obstacle`."""


class Renewer(Struct, frozen=True):
    """Renews the locks of one revision of a repository."""

    locks: Sequence[FoundLock]
    read: Read
    machine: Machine
    pythons: Sequence[str]
    is_on: bool
    young_releases: Callable[[LockedPackage], Sequence[str]]
    """The versions of a package that have not been out for `min_age` days."""

    def renew(self, changes: Sequence[FileChange], pins: Sequence[EditedPin]) -> Renewal:
        renewal = Renewal()
        files = {change.path: change.new for change in changes}
        edited_by_hand = set(files)
        for lock in self.locks:
            if lock.file.path in edited_by_hand:
                continue
            try:
                self._take_turn(lock, _pins_in(lock, pins), files, renewal)
            except _Obstacle as obstacle:
                return Renewal(obstacle=obstacle.args[0])
        return renewal

    def _take_turn(
        self, lock: FoundLock, pins: list[EditedPin], files: dict[str, bytes], renewal: Renewal
    ) -> None:
        """Add the lock to `renewal` if the edits concern it, and its new bytes to `files`."""
        path = lock.file.path
        stale_inputs = [other.path for other in renewal.stale if other.path in lock.inputs]
        renewed_inputs = [other for other in renewal.renewed if other.path in lock.inputs]
        if not (pins or stale_inputs or renewed_inputs):
            return
        upgrades = _upgrades(lock, pins)
        job = LockJob(
            lock.file, overlaid(self.read, files), self.read, self.machine, upgrades, {}, self.pythons
        )
        try:
            if not self.is_on:
                raise CannotRenew(NotRenewed.TURNED_OFF)
            if stale_inputs:
                raise CannotRenew(InputStale(stale_inputs[0]))
            if pins or any(other.has_changed for other in renewed_inputs):
                renewed = self._renewed(lock, job, pins)
            else:
                renewed = RenewedLock(FileChange(path, lock.data, lock.data), ())
        except (CannotRenew, BadFile) as error:
            why = error.why if isinstance(error, CannotRenew) else Unreadable(explain(error))
            command = lock.tool.command(lock.file, self.read, upgrades)
            renewal.stale.append(StaleLock(path, lock.data, command, why, frozenset(p.package for p in pins)))
        else:
            renewal.renewed.append(renewed)
            files[path] = renewed.change.new

    def _renewed(self, lock: FoundLock, job: LockJob, pins: list[EditedPin]) -> RenewedLock:
        before = lock.tool.packages(lock.file)
        try:
            text = _made(lock, job)
        except NoSolution as error:
            # This raises in turn if the lock cannot be solved here even without the edits.
            packages = sorted({pin.package for pin in pins})
            _made(lock, replace(job, read=self.read, upgrades=packages))
            assert isinstance(error.why, ToolFailed)
            raise _Obstacle(UnsolvableLock(lock.file.path, error.why.error)) from None
        text, after = self._without_young_releases(lock, job, before, text)
        if UNKNOWN_VERSION in text:
            raise CannotRenew(NotRenewed.WOULD_RECORD_MACHINE)
        for fix in (fix for pin in pins for fix in pin.fixes if fix.is_needed):
            # Of several locked versions, one may be for a Python that the project does not test.
            if _has_fix(after, fix) == {False}:
                raise _Obstacle(FixNotLocked(lock.file.path, fix.package + fix.specifier))
        return RenewedLock(
            FileChange(lock.file.path, lock.data, lock.encoded(text)), moves_between(before, after)
        )

    def _without_young_releases(
        self, lock: FoundLock, job: LockJob, before: list[LockedPackage], text: str
    ) -> tuple[str, list[LockedPackage]]:
        """The tools' own cut-offs are recorded in the lock, or also take out what is locked already."""
        known = {(package.name, package.version) for package in before}
        hidden: dict[str, list[str]] = {}
        for _ in range(_MOST_ROUNDS):
            after = lock.tool.packages(lock.file._replace(text=text))
            entering = [package for package in after if (package.name, package.version) not in known]
            young = [package for package in entering if package.version in self.young_releases(package)]
            if not young:
                return text, after
            if any(package.name in hidden for package in young):
                break
            for package in young:
                versions = self.young_releases(package)
                hidden[package.name] = [v for v in versions if (package.name, v) not in known]
            try:
                text = _made(lock, replace(job, hidden=hidden))
            except NoSolution:
                break
        raise _Obstacle(TooYoungToLock(lock.file.path, tuple(f"{p.name} {p.version}" for p in young)))


def _upgrades(lock: FoundLock, pins: Sequence[EditedPin]) -> list[str]:
    """The lifted packages, and those that are locked below a release that a lift rests on."""
    upgrades = {pin.package for pin in pins if pin.is_lifted}
    if fixes := [fix for pin in pins for fix in pin.fixes]:
        # A lock that cannot be read is found to be stale in its turn.
        with suppress(BadFile, CannotRenew):
            locked = lock.tool.packages(lock.file)
            upgrades.update(fix.package for fix in fixes if False in _has_fix(locked, fix))
    return sorted(upgrades)


def _has_fix(locked: Sequence[LockedPackage], fix: Fix) -> set[bool]:
    """One answer for each version of the package that the lock takes from an index."""
    versions = [each.version for each in locked if each.name == fix.package and not (each.path or each.url)]
    wanted = SpecifierSet(fix.specifier, prereleases=True)
    return {version in wanted for version in versions if version}


def _made(lock: FoundLock, job: LockJob) -> str:
    """Even where builds are allowed, they are the last resort."""
    try:
        return lock.tool.renew(replace(job, machine=replace(job.machine, whole_repository=None)))
    except NeedsBuild:
        if not job.machine.may_build:
            raise
    return lock.tool.renew(job)


def _pins_in(lock: FoundLock, pins: Sequence[EditedPin]) -> list[EditedPin]:
    return [pin for pin in pins if pin.section.startswith(lock.inputs.get(pin.path, ()))]
