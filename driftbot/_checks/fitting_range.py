"""The versions of a clashing pin that would fit."""

from bisect import bisect_left
from functools import reduce

from packaging.version import Version

from driftbot._checks.clashes import Clash
from driftbot._checks.installer import Installer
from driftbot._checks.questions import Need, Question
from driftbot._pins.cells import Cell
from driftbot._pins.values import Value, value_of


def fitting_range(installer: Installer, clash: Clash, cell: Cell) -> Value | None:
    """The newest run of the package's releases that install with the clash's other pins, if there is one."""
    others = [other.need for other in clash.theirs]
    if clash.problem is None:
        value = value_of(*(need.value.text for need in others))
        return None if value.range.is_empty else value
    if not clash.problem.fails:
        # Every release would seem to fit if the others could go back to one whose needs are not known.
        others = [_as_installed_alone(installer, need, cell) for need in others]

    def question(value: Value) -> Question:
        own = clash.ours.need._replace(value=value, constraint=False)
        return reduce(Question.joined, (Question(cell, (need,)) for need in (own, *clash.beside, *others)))

    def fits(version: Version) -> bool:
        (problems,) = installer.ask([question(Value(f"=={version}"))])
        # A release without a wheel may only seem to fit, since its dependencies are not known.
        return not any(problem.fails or problem.package == clash.package for problem in problems)

    releases = installer.releases(clash.package, cell)
    newest = installer.chosen(question(Value("")), clash.package)
    if newest is None or newest not in releases or not fits(newest):
        return None
    first = releases.index(newest)
    # Each try is a run of the resolver, so the steps double until one fails, and the gap is then halved.
    fitting, step = first, 1
    while fitting + step < len(releases) and fits(releases[fitting + step]):
        fitting += step
        step *= 2
    end = min(fitting + step, len(releases))
    last = bisect_left(releases, True, fitting + 1, end, key=lambda version: not fits(version)) - 1
    if last == first:
        return Value(f"=={newest}")
    floor = f">={releases[last].public}" if last + 1 < len(releases) else ""
    cap = f"<{releases[first - 1].public}" if first > 0 else ""
    return value_of(floor, cap)


def _as_installed_alone(installer: Installer, need: Need, cell: Cell) -> Need:
    version = installer.chosen(Question(cell, (need,)), need.package)
    return need._replace(value=Value(f"=={version}")) if version else need
