"""The install check of every list in every cell, as the files are today."""

from collections.abc import Mapping
from dataclasses import dataclass

from driftbot._checks.installer import Installer
from driftbot._checks.problems import Problems
from driftbot._checks.questions import Question, question_of
from driftbot._config.schema import InstallCheck
from driftbot._pins.cells import Cell
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import Tracked


@dataclass(frozen=True)
class Survey:
    """What each target and tracked branch needs in each cell, and what goes wrong with that."""

    snapshot: Snapshot
    check: InstallCheck
    installer: Installer
    questions: Mapping[tuple[Tracked, Cell], Question]
    problems: Mapping[tuple[Tracked, Cell], Problems]

    def is_excluded(self, file: Tracked, cell: Cell) -> bool:
        for exclusion in self.check.exclude:
            same_python = exclusion.python in (None, cell.python)
            same_platform = exclusion.platform in (None, cell.platform)
            if same_python and same_platform and (exclusion.branch is None or file.matches(exclusion.branch)):
                return True
        return False

    def tested(self, file: Tracked) -> list[Cell]:
        return [cell for cell in self.snapshot.matrix if not self.is_excluded(file, cell)]


def take_survey(snapshot: Snapshot, check: InstallCheck, installer: Installer) -> Survey:
    questions = {}
    for file in snapshot.files:
        for cell in snapshot.matrix:
            questions[file, cell] = question_of(file.listing, cell, snapshot.matrix)
    answers = installer.ask(list(questions.values()))
    return Survey(snapshot, check, installer, questions, dict(zip(questions, answers, strict=True)))
