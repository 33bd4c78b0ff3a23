"""The versions of a clashing pin that would fit."""

from bisect import bisect_left

from packaging.version import Version

from driftbot._checks.checker import InstallChecker
from driftbot._checks.results import Clash
from driftbot._pins.environment import Environment, Requirement
from driftbot._pins.values import Value, value_of


def fitting_range(checker: InstallChecker, clash: Clash, empty: Environment) -> Value | None:
    """The newest run of the package's releases that install with the clash's other pins, if there is one.

    `empty` has the cell and the settings, and no requirement.
    """
    others = [other.requirement for other in clash.theirs]
    if clash.problem is None:
        value = value_of(*(requirement.value.text for requirement in others))
        return None if value.range.is_empty else value
    if not clash.problem.fails:
        # Every release would seem to fit if the others could go back to one whose needs are not known.
        others = [_as_installed_alone(checker, requirement, empty) for requirement in others]

    def environment(value: Value) -> Environment:
        own = clash.ours.requirement._replace(value=value, constraint=False)
        return empty.requiring(own, *clash.beside, *others)

    def fits(version: Version) -> bool:
        (problems,) = checker.problems([environment(Value(f"=={version}"))])
        # A release without a wheel may only seem to fit, since its dependencies are not known.
        return not any(problem.fails or problem.package == clash.package for problem in problems)

    releases = checker.releases(empty, clash.package)
    newest = checker.chosen(environment(Value("")), clash.package)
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


def _as_installed_alone(checker: InstallChecker, requirement: Requirement, empty: Environment) -> Requirement:
    version = checker.chosen(empty.requiring(requirement), requirement.package)
    return requirement._replace(value=Value(f"=={version}")) if version else requirement
