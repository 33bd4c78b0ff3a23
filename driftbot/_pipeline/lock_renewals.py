"""Connects `_locks` to one snapshot: its repository's files, its settings and its index."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import TYPE_CHECKING

from packaging.version import Version

from driftbot._formats.changes import FileChange
from driftbot._formats.listing import Read
from driftbot._formats.locks.names import may_be_made_by_a_tool
from driftbot._pins.cells import python_order
from driftbot._pins.values import highest
from driftbot._pipeline.lock_files import LockFiles
from driftbot._policy.changes import changes_of
from driftbot._policy.decisions import Decision
from driftbot._policy.grounds import ConditionsMet, ConditionsNeedATrial
from driftbot._policy.locks import EditedPin, Fix, Renewal
from driftbot._policy.snapshot import Snapshot
from driftbot._session import Session
from driftbot._util.errors import BadFile

if TYPE_CHECKING:
    from driftbot._formats.locks.packages import LockedPackage
    from driftbot._index.index import Index
    from driftbot._pipeline.stored_renewals import StoredRenewals


class LockRenewals:
    """Renews the locks for each set of edits once. Nothing is read until there is an edit."""

    def __init__(self, session: Session, snapshot: Snapshot, files: LockFiles) -> None:
        self._session = session
        self._snapshot = snapshot
        self._files = files
        self._making = threading.Lock()
        self._made_once = cache(self._make_renewer)
        self._renewals: dict[frozenset[FileChange], Renewal] = {}

    def of(self, edited: Sequence[Decision]) -> Renewal:
        if not (edited and self._renewer()):
            return Renewal()
        return self.of_changes(changes_of(edited), [pin for each in edited for pin in _edited_pins(each)])

    def of_changes(self, changes: Sequence[FileChange], pins: Sequence[EditedPin]) -> Renewal:
        renewer = self._renewer() if changes else None
        if renewer is None:
            return Renewal()
        key = frozenset(changes)
        if key not in self._renewals:
            self._renewals[key] = renewer.renew(changes, pins)
        return self._renewals[key]

    def _renewer(self) -> "StoredRenewals | None":
        with self._making:
            return self._made_once()

    def _make_renewer(self) -> "StoredRenewals | None":
        """None if the repository has no lock."""
        if self._files.named_like_locks <= self._written_by_hand() or not self._files.made_by_a_tool:
            return None
        return self._renewer_of(self._files.made_by_a_tool, self._files.read)

    def _written_by_hand(self) -> set[str]:
        """The watch has read these files already, so no fetch is needed to tell that they are no locks."""
        documents = (target.listing.document for target in self._snapshot.targets)
        return {each.path for each in documents if not may_be_made_by_a_tool(each.path, each.data)}

    def _renewer_of(self, paths: Sequence[str], read: Read) -> "StoredRenewals | None":
        from driftbot._locks.confinement import Confinement
        from driftbot._locks.finding import find_locks
        from driftbot._locks.renewal import Renewer
        from driftbot._locks.scratch import Machine
        from driftbot._pipeline.stored_renewals import StoredRenewals

        locks = find_locks(paths, read)
        if not locks:
            return None
        watch = self._snapshot.watch
        indexes = self._session.index(watch.install_check).urls
        machine = Machine(
            self._session.settings.cache.resolve(),
            indexes,
            self._whole_repository if watch.lock.build else None,
            Confinement(self._may_ask) if self._session.is_confined else None,
            self._session.common_cache.resolve(),
        )
        pythons = sorted({cell.version for cell in self._snapshot.matrix}, key=python_order)
        renewer = Renewer(locks, read, machine, pythons, watch.lock.renew, self._young_releases)
        key = indexes, pythons, self._snapshot.min_age
        return StoredRenewals(renewer, self._session.store, key, self._fingerprint)

    def _may_ask(self, address: str) -> bool:
        return self._session.named_index(self._snapshot.watch.install_check, address) is not None

    def _whole_repository(self) -> dict[str, bytes]:
        files = self._files.base.files(lambda _: True)
        whole = {}
        for path in files.paths:
            # A file that is too large to read is data, which the metadata does not rest on.
            with suppress(BadFile):
                whole[path] = files.read(path) or b""
        return whole

    def _index_of(self, package: "LockedPackage") -> "Index | None":
        """None if it comes from no index, or from one that may not be asked."""
        if package.path or package.url:
            return None
        check = self._snapshot.watch.install_check
        if package.index_url:
            return self._session.named_index(check, package.index_url)
        return self._session.index(check)

    def _fingerprint(self, package: "LockedPackage") -> str | None:
        """It changes when the package has a new release, and when one comes of age."""
        index = self._index_of(package)
        if index is None or not index.project(package.name).releases:
            return None
        return f"{index.fingerprint(package.name)} {self._young_releases(package)}"

    def _young_releases(self, package: "LockedPackage") -> list[str]:
        """An index that may not be asked, or that gives no upload times, has none."""
        from driftbot._resolve.catalog import released_at

        days = self._snapshot.min_age
        index = self._index_of(package) if days else None
        if index is None:
            return []
        cutoff = datetime.now(UTC) - timedelta(days=days)
        project = index.project(package.name)
        times = {version: released_at(project, version) for version in project.releases}
        return [str(version) for version, time in times.items() if time and time > cutoff]


def _edited_pins(decision: Decision) -> Iterator[EditedPin]:
    assert decision.edit
    for part in decision.edit.parts:
        # No lock is made from comments.
        if any(lines != (entry.line,) for entry, lines in part.new_lines()):
            yield EditedPin(decision.package, part.path, part.section, _lifts(decision), _fixes(decision))
    if decision.edit.addition:
        document = decision.target.listing.document
        yield EditedPin(decision.package, document.path, document.section or "", is_lifted=False)


def _fixes(decision: Decision) -> tuple[Fix, ...]:
    if not isinstance(decision.detail, ConditionsMet | ConditionsNeedATrial):
        return ()
    fixes = []
    for status in decision.detail.statuses:
        for evidence in status.evidence:
            if evidence.releases:
                oldest = min(evidence.releases, key=lambda release: Version(release.version))
                specifier = evidence.met_by or f">={Version(oldest.version).public}"
                fixes.append(Fix(oldest.package, specifier, is_needed=True))
        for package, version in status.trial.versions[1:] if status.trial else ():
            fixes.append(Fix(package, f">={Version(version).public}", is_needed=False))
    return tuple(fixes)


def _lifts(decision: Decision) -> bool:
    """Whether a ceiling goes or rises. A floor that is raised moves the lock only as far as it must."""
    assert decision.edit
    before = highest(line.value for line in decision.pin.lines)
    after = highest(line.value for line in decision.edit.lines)
    return bool(decision.pin.lines) and before is not None and (after is None or not after.is_subset(before))
