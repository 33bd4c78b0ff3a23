"""The plan of a draft that holds releases back."""

from collections.abc import Callable, Iterator, Sequence

from packaging.version import Version

from driftbot._formats.changes import FileChange
from driftbot._formats.listing import overlaid
from driftbot._formats.lists import read_lists
from driftbot._pins.edit import Addition, Edit
from driftbot._pins.new_cap import NewCap, cap_note
from driftbot._pins.pin import Pin
from driftbot._policy.breakage import Breakage, FailedJob, Hold, ReleaseHeld, Suspect
from driftbot._policy.capping import NoPlace, place_caps
from driftbot._policy.decisions import Action, Decision, Reason
from driftbot._policy.locks import EditedPin, Renewal, changed_locks
from driftbot._policy.plan import Plan
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import TrackedFile
from driftbot._util.globs import files_matcher


class Caps:
    """Some suspects' caps, written where each of the breakage's jobs will meet them."""

    def __init__(self, snapshot: Snapshot, breakage: Breakage, suspects: Sequence[Suspect]) -> None:
        self._snapshot = snapshot
        self._breakage = breakage
        self._suspects = suspects
        self._edited: dict[str, bytes] = {}
        self._read = overlaid(snapshot.read, self._edited)
        self._paths: dict[str, list[str]] = {}
        self.pins: list[EditedPin] = []
        causes: dict[str, NoPlace] = {}
        may_edit = _files_of_watch(snapshot)
        for job in {(job.lists, job.cell): job for job in reversed(breakage.jobs)}.values():
            caps = [_new_cap(suspect, job) for suspect in suspects]
            placed = place_caps(self._read, job.lists, caps, snapshot.where, job.cell, may_edit)
            self._edited |= {change.path: change.new for change in placed.changes}
            self.pins += placed.pins
            causes = placed.unplaced | causes
            for package, place in placed.places.items():
                self._paths.setdefault(package, []).append(place.path)
        self.unplaced = {package: cause for package, cause in causes.items() if package not in self._paths}

    @property
    def changes(self) -> list[FileChange]:
        read = self._snapshot.read
        return [FileChange(path, read(path), data) for path, data in sorted(self._edited.items())]

    def plan(self, hold: Hold, locks: Renewal) -> Plan:
        decisions: list[Decision] = []
        for suspect in self._suspects:
            for path in dict.fromkeys(self._paths.get(suspect.package, ())):
                decisions += self._decisions(suspect, path)
        changes = (*self.changes, *changed_locks(locks.renewed))
        return Plan(
            self._snapshot, decisions, (), changes, locks=locks.renewed, stale_locks=locks.stale, hold=hold
        )

    def _decisions(self, suspect: Suspect, path: str) -> Iterator[Decision]:
        """Decisions that describe the caps for reports. The files have been edited already."""
        snapshot, package = self._snapshot, suspect.package
        detail = ReleaseHeld(suspect, self._breakage.jobs[0].name)
        unedited = read_lists(snapshot.read, path, snapshot.where)
        old = [entry for listing in unedited for entry in listing.entries_of(package)]
        for listing in read_lists(self._read, path, snapshot.where):
            target = TrackedFile(snapshot.watch.repo, snapshot.base, snapshot.commit or "", path, listing)
            for entry in listing.entries_of(package):
                if not cap_note(entry):
                    continue
                was = [e for e in old if (e.section, e.line.marker) == (entry.section, entry.line.marker)]
                edit = Edit(Pin(package, (), home=path), addition=Addition((entry.line,), ()))
                if was:
                    edit = Edit(Pin(package, (was[0],)), {was[0]: (entry.line,)})
                yield Decision(target, edit.pin, Action.CAP, Reason.BROKE_CI, detail, edit)


def _new_cap(suspect: Suspect, job: FailedJob) -> NewCap:
    day = job.failed_at.date()
    return NewCap(suspect.package, Version(suspect.cap), job.name, day, seen=Version(suspect.bad))


def _files_of_watch(snapshot: Snapshot) -> Callable[[str], bool]:
    """Tells whether the watch reads a file. A cap in any other would never be tried again."""
    if snapshot.watch.files:
        return files_matcher(snapshot.watch.files, snapshot.watch.exclude)
    return {path for target in snapshot.targets for path in target.listing.documents}.__contains__
