"""The guard on edits: one that would break an install is held back."""

from collections.abc import Iterable, Mapping, Sequence

from driftbot._checks.problems import Problem, new_or_worse
from driftbot._checks.questions import Question
from driftbot._checks.survey import Survey
from driftbot._pins.cells import Cell, describe, grouped
from driftbot._pins.pin import Pin
from driftbot._policy.decisions import Decision, Reason
from driftbot._policy.tracked import Tracked


def guarded(survey: Survey, decisions: Sequence[Decision]) -> list[Decision]:
    """Hold back the edits that would break something which installs today."""
    result = {decision.pin: decision for decision in decisions}
    for target in survey.snapshot.targets:
        # The edits that are left may have needed one that was held back, so they are checked again.
        while broken := _broken_by(survey, target, result.values()):
            for pin, problems in broken.items():
                result[pin] = _held(survey, result[pin], problems)
    return list(result.values())


def _held(survey: Survey, decision: Decision, problems: Mapping[Cell, Problem]) -> Decision:
    problem, cells = next(iter(grouped(problems).items()))
    where = describe(cells, survey.snapshot.matrix)
    detail = f"the {decision.action} is held back: for {where}, {problem.describe()}"
    return decision.held(Reason.WOULD_BREAK, detail)


def _broken_by(
    survey: Survey, target: Tracked, decisions: Iterable[Decision]
) -> dict[Pin, dict[Cell, Problem]]:
    """The pins whose edits are to blame for a new problem, with the first such problem in each cell."""
    edits = [decision for decision in decisions if decision.edit and decision.target is target]
    if not edits:
        return {}
    cells = survey.tested(target)
    answers = survey.installer.ask([_edited(survey, target, cell, edits) for cell in cells])
    broken: dict[Pin, dict[Cell, Problem]] = {}
    for cell, answer in zip(cells, answers, strict=True):
        for problem in new_or_worse(survey.problems[target, cell], answer):
            for decision in _to_blame(survey, target, cell, edits, problem):
                broken.setdefault(decision.pin, {}).setdefault(cell, problem)
    return broken


def _to_blame(
    survey: Survey, target: Tracked, cell: Cell, edits: Sequence[Decision], problem: Problem
) -> list[Decision]:
    today = survey.questions[target, cell]
    changing = [decision for decision in edits if _edited(survey, target, cell, [decision]) != today]
    if named := [decision for decision in changing if decision.package in problem.pins]:
        return named
    # An edit narrowed some other package's versions, so each is tried alone.
    answers = survey.installer.ask([_edited(survey, target, cell, [decision]) for decision in changing])
    breaking_alone = []
    for decision, answer in zip(changing, answers, strict=True):
        if new_or_worse(survey.problems[target, cell], answer):
            breaking_alone.append(decision)
    return breaking_alone or changing


def _edited(survey: Survey, target: Tracked, cell: Cell, edits: Iterable[Decision]) -> Question:
    values = {edit.package: edit.values_after(survey.snapshot.matrix).get(cell) for edit in edits}
    return survey.questions[target, cell].with_values(values)
