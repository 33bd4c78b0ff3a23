"""The install check of every list in every cell, as the files are today or would be after some edits."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from msgspec import Struct

from driftbot._checks.checker import InstallChecker, checker_for
from driftbot._checks.clashes import Pairing, find_clashes
from driftbot._checks.faults import Problems
from driftbot._checks.results import Clash
from driftbot._config.schema import InstallCheck
from driftbot._pins.cells import Cell
from driftbot._policy.decisions import Decision
from driftbot._policy.environments import Environments
from driftbot._policy.exclusions import is_excluded
from driftbot._policy.pin_set import PinSet
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import TrackedFile
from driftbot._session import Session
from driftbot._util.records import replace


class CheckedLists(Struct, frozen=True, dict=True):
    """What each target and tracked branch needs in each cell, and what goes wrong with that."""

    snapshot: Snapshot
    check: InstallCheck
    checker: InstallChecker
    deep_checker: InstallChecker
    """It looks at dependencies, even where the check does not."""
    environments: Environments
    lists: Mapping[TrackedFile, PinSet]
    installed_with: tuple[PinSet, ...]

    @cached_property
    def problems(self) -> dict[tuple[TrackedFile, Cell], Problems]:
        places = [(file, cell) for file in self.lists for cell in self.snapshot.matrix]
        answers = self.checker.problems([self.lists[file].environment(cell) for file, cell in places])
        return dict(zip(places, answers, strict=True))

    @cached_property
    def clashes(self) -> list[tuple[Pairing, Clash]]:
        return find_clashes(self.deep_checker, list(self._pairings()))

    def after(self, decisions: Iterable[Decision]) -> "CheckedLists":
        """The check with these decisions' edits made in every list that has their lines."""
        edits = [decision.edit for decision in decisions if decision.edit]
        edited = {target: self.lists[target].after(edits) for target in self.snapshot.targets}
        installed_with = tuple(pins.after(edits) for pins in self.installed_with)
        return replace(self, lists={**self.lists, **edited}, installed_with=installed_with)

    def only(self, files: Iterable[TrackedFile]) -> "CheckedLists":
        """The check whose `problems` are those of these lists alone."""
        return replace(self, lists={file: self.lists[file] for file in files})

    def is_excluded(self, file: TrackedFile, cell: Cell) -> bool:
        return is_excluded(self.check, file, cell)

    def tested(self, file: TrackedFile) -> list[Cell]:
        return self.environments.cells(file)

    def _pairings(self) -> Iterator[Pairing]:
        is_installed_over = self.snapshot.watch.installed_before_upstream and self.check.transitive
        upstreams = self.snapshot.upstreams if is_installed_over else ()
        companions = tuple(pins.with_stand_ins for pins in self.installed_with)
        for target in self.snapshot.targets:
            ours = self.lists[target].with_stand_ins
            for cell in self.tested(target):
                if companions:
                    yield Pairing(target, cell, ours, companions)
                for upstream in upstreams:
                    if not self.is_excluded(upstream, cell):
                        yield Pairing(target, cell, ours, (self.lists[upstream].with_stand_ins,), upstream)


def check_lists(session: Session, snapshot: Snapshot, check: InstallCheck) -> CheckedLists:
    environments = Environments.of(snapshot)
    lists = {file: environments.always(file) for file in snapshot.files}
    checkers = checker_for(session, check), checker_for(session, check, transitive=True)
    return CheckedLists(snapshot, check, *checkers, environments, lists, environments.installed_with)


def name_of(source: TrackedFile) -> str:
    """A source on the target's own branch goes by its path."""
    return source.file if source.same_repo else source.where
