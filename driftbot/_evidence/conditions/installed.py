"""Puts a question about one package to every environment that has a pin."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from driftbot._evidence.conditions.blind_spots import blind_spot
from driftbot._evidence.conditions.install import Install, LiftedLines, resolved
from driftbot._evidence.conditions.interface import PinContext
from driftbot._pins.bounds import uncapped
from driftbot._pins.cells import Cell, Matrix, matrix_of
from driftbot._pins.entry import Entry
from driftbot._pins.environment import may_hold
from driftbot._pins.line import Line
from driftbot._pins.values import value_of
from driftbot._policy.pin_set import PinSet
from driftbot._policy.until import Answer, Doubt, Evidence, Unasked
from driftbot._resolve.resolution import LeftOut
from driftbot._util.fact import Fact, Why
from driftbot._util.records import replace

Judge = Callable[[Install], Evidence]

_MOST_RESOLVED_APART = 16


class InCells(Fact, frozen=True):
    """The cells have different reasons for their answer."""

    reasons: tuple[tuple[tuple[Cell, ...], Why], ...]
    matrix: Matrix


class WithPackagesLeftOut(Fact, frozen=True):
    """An answer that was reached without knowing what some packages require."""

    why: Why
    left_out: tuple[tuple[str, LeftOut], ...]


class HiddenVersion(Fact, frozen=True):
    """A line for the package has a URL or a variable for its version, or takes it from no index."""

    package: str
    path: str
    hidden_by: str | None


class OwnIndex(Fact, frozen=True):
    """The package comes from an index that the config does not name."""

    package: str
    address: str
    """It is empty if the files do not say."""


class NotOnTheIndex(Fact, frozen=True):
    """The index has no such package."""

    package: str


class CannotRead(Fact, frozen=True):
    """A project's settings, or a link on the index, make no sense."""

    cause: str


def in_every_cell(context: PinContext, package: str, judge: Judge) -> Evidence:
    """Put the question in every tested cell that installs the pin. The worst answer counts."""
    pins, lift = context.environments.configured(context.target), lifted_lines(context)
    installs = installs_of(context, package, pins, lift)
    if isinstance(installs, Evidence):
        return installs
    installs = resolved(installs)
    answer = _worst(context, installs, judge)
    if answer.answer is not Answer.YES:
        return answer
    # Nothing says whether the lists nearby share the pin's environment, so the answer must hold with each.
    needs_trial = answer.needs_trial
    for beside in _with_lists_nearby(context, package, pins, lift, judge):
        if beside.answer is not Answer.YES:
            return beside
        needs_trial = needs_trial or beside.needs_trial
    if why := blind_spot(context, package):
        return Evidence(Answer.UNKNOWN, why)
    return replace(answer, why=with_left_out(answer.why, installs), needs_trial=needs_trial)


def by_own_lines(context: PinContext, package: str, judge: Judge) -> Evidence:
    """The same, but only the package's own lines count. Nothing is resolved, so it is quick."""
    installs = installs_of(
        context, package, context.environments.configured(context.target), lifted_lines(context)
    )
    return installs if isinstance(installs, Evidence) else _worst(context, installs, judge)


def installs_of(
    context: PinContext, package: str, pins: PinSet, lift: LiftedLines
) -> list[Install] | Evidence:
    """The package in each tested cell that installs the pin, or an unknown answer if that cannot be told."""
    if fault := context.environments.project(context.target).fault:
        return Evidence(Answer.UNKNOWN, CannotRead(fault))
    installs = []
    for cell in context.environments.cells_with_oldest(context.target):
        if any(may_hold(entry.line, cell) for entry in context.terms.entries):
            min_age = context.snapshot.min_age
            installs.append(Install(package, cell, pins.with_stand_ins, lift, min_age, context.resolver))
    doubt = _doubt(installs[0]) if installs else Unasked.NO_TESTED_CELL
    return Evidence(Answer.UNKNOWN, doubt) if doubt else installs


def lifted_lines(context: PinContext, along_with: Iterable[Entry] = ()) -> LiftedLines:
    """The pin's lines, and its copies under the same `until`, which would otherwise wait for each other."""
    own = context.terms
    entries = [*own.entries, *along_with]
    for pin in context.snapshot.pins_of(context.package):
        for terms in context.snapshot.rules[pin].until:
            if terms.configured == own.configured and (own.configured or terms.comments == own.comments):
                entries += terms.entries
    return LiftedLines(context.package, {entry: _lifted(context, entry.line) for entry in entries})


def with_left_out(why: Why, installs: Sequence[Install]) -> Why:
    left_out: dict[str, LeftOut] = {}
    for install in installs:
        if install.resolution:
            left_out |= install.resolution.left_out
    return WithPackagesLeftOut(why, tuple(sorted(left_out.items()))) if left_out else why


def _lifted(context: PinContext, line: Line) -> Line:
    """The line after the drop. What a line with no ceiling may keep does not bear on the newest release."""
    if context.rule.drop != "uncap" or line.value.ceiling is None:
        return line.with_value(value_of())
    return line.with_value(uncapped(line.value))


def _doubt(install: Install) -> Why | None:
    """Why the index cannot say what the package would be, if it cannot."""
    package, pins = install.package, install.pins
    if (address := install.catalog.doubtful_index(package)) is not None:
        return OwnIndex(package, address)
    for entry in pins.entries_of(package):
        if entry.line.opaque or not pins.is_on_an_index(entry):
            return HiddenVersion(package, entry.path, entry.line.opaque)
    if not install.catalog.whole_project(package).releases:
        return NotOnTheIndex(package)
    return None


def _with_lists_nearby(
    context: PinContext, package: str, pins: PinSet, lift: LiftedLines, judge: Judge
) -> Iterator[Evidence]:
    """The answers with each list's lines for the package, and then with what their other packages require."""

    def beside(others: Sequence[PinSet]) -> list[Install] | Evidence:
        return installs_of(context, package, pins.joined(others), lift)

    def resolving_beside(others: Sequence[PinSet]) -> list[Install]:
        installs = beside(others)
        return [] if isinstance(installs, Evidence) else resolved(installs)

    nearby = context.environments.nearby(context.target)
    for other in nearby:
        if package in other.pins:
            installs = beside([other])
            yield installs if isinstance(installs, Evidence) else _worst(context, installs, judge)
    # Resolving a project's many extras takes minutes, and the trial that `auto` opens will tell anyway.
    if context.terms.inferred_from:
        return
    groups = [resolving_beside(nearby)] if nearby else []
    is_one_environment = all(group and all(install.resolution for install in group) for group in groups)
    if not is_one_environment and 1 < len(nearby) <= _MOST_RESOLVED_APART:
        groups += [resolving_beside([other]) for other in nearby]
    for group in groups:
        if answered := [install for install in group if install.resolution]:
            yield _worst(context, answered, judge)


def _worst(context: PinContext, installs: Sequence[Install], judge: Judge) -> Evidence:
    cells: dict[Evidence, list[Cell]] = {}
    for install in installs:
        cells.setdefault(_judged(context, install, judge), []).append(install.cell)
    if len(cells) == 1:
        return next(iter(cells))
    worst = min((item.answer for item in cells), key=[Answer.NO, Answer.UNKNOWN, Answer.YES].index)
    items = [item for item in cells if item.answer is worst]
    every_cell = [*context.snapshot.matrix, *(install.cell for install in installs)]
    matrix = matrix_of((cell.python for cell in every_cell), [cell.platform for cell in every_cell])
    return Evidence(
        worst,
        InCells(tuple((tuple(cells[item]), item.why) for item in items), matrix),
        releases=tuple(dict.fromkeys(release for item in items for release in item.releases)),
        met_by=items[0].met_by,
        needs_trial=next(filter(None, (item.needs_trial for item in items)), None),
    )


def _judged(context: PinContext, install: Install, judge: Judge) -> Evidence:
    if install.resolution and install.resolution.unreadable:
        return Evidence(Answer.UNKNOWN, CannotRead(install.resolution.unreadable))
    evidence = judge(install)
    # A conda channel may not have the release yet. A package that no line names comes as the pin does.
    if evidence.answer is Answer.YES and any(e.is_conda for e in install.entries or context.terms.entries):
        return replace(evidence, needs_trial=Doubt.CHANNEL_MAY_LAG)
    return evidence
