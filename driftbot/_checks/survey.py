"""The install check of every list in every cell, as the files are today or would be after some edits."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from driftbot._checks.clashes import Clash, Pairing, find_clashes
from driftbot._checks.installer import Installer
from driftbot._checks.pin_list import PinList
from driftbot._checks.problems import Problems
from driftbot._config.schema import InstallCheck
from driftbot._pins.cells import Cell
from driftbot._policy.decisions import Decision
from driftbot._policy.exclusions import is_excluded
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import TrackedFile


@dataclass(frozen=True)
class Survey:
    """What each target and tracked branch needs in each cell, and what goes wrong with that."""

    snapshot: Snapshot
    check: InstallCheck
    installer: Installer
    lists: Mapping[TrackedFile, PinList]
    installed_with: tuple[PinList, ...]

    @cached_property
    def problems(self) -> dict[tuple[TrackedFile, Cell], Problems]:
        places = [(file, cell) for file in self.lists for cell in self.snapshot.matrix]
        answers = self.installer.ask([self.lists[file].question(cell) for file, cell in places])
        return dict(zip(places, answers, strict=True))

    @cached_property
    def clashes(self) -> list[tuple[Pairing, Clash]]:
        return find_clashes(self.installer, list(self._pairings())) if self.check.transitive else []

    def after(self, decisions: Iterable[Decision]) -> "Survey":
        """The survey with these decisions' edits made in every list that has their lines."""
        edits = [decision.edit for decision in decisions if decision.edit]
        edited = {target: self.lists[target].after(edits) for target in self.snapshot.targets}
        installed_with = tuple(pins.after(edits) for pins in self.installed_with)
        return replace(self, lists={**self.lists, **edited}, installed_with=installed_with)

    def is_excluded(self, file: TrackedFile, cell: Cell) -> bool:
        return is_excluded(self.check, file, cell)

    def tested(self, file: TrackedFile) -> list[Cell]:
        return [cell for cell in self.snapshot.matrix if not self.is_excluded(file, cell)]

    def _pairings(self) -> Iterator[Pairing]:
        upstreams = self.snapshot.upstreams if self.snapshot.watch.installed_before_upstream else ()
        companions = tuple(pins.with_stand_ins for pins in self.installed_with)
        for target in self.snapshot.targets:
            ours = self.lists[target].with_stand_ins
            for cell in self.tested(target):
                if companions:
                    yield Pairing(target, cell, ours, companions)
                for upstream in upstreams:
                    if not self.is_excluded(upstream, cell):
                        yield Pairing(target, cell, ours, (self.lists[upstream].with_stand_ins,), upstream)


def take_survey(snapshot: Snapshot, check: InstallCheck, installer: Installer) -> Survey:
    matrix = snapshot.matrix
    lists = {file: PinList.of_listing(file.listing, matrix) for file in snapshot.files}
    installed_with = [PinList.of_companion(file.listing, matrix) for file in snapshot.companions]
    installed_with += [PinList.of_requirement(text, matrix) for text in check.requirements_installed_with]
    return Survey(snapshot, check, installer, lists, tuple(installed_with))


def name_of(source: TrackedFile) -> str:
    """A source next door is on the target's own branch, so it goes by its path."""
    return source.file if source.same_repo else source.where
