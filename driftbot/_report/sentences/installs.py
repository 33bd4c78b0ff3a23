"""The words of the install check and of repair."""

from driftbot._checks import faults
from driftbot._checks.faults import Problem
from driftbot._checks.results import (
    Clash,
    Clashing,
    EditWouldBreak,
    IndexOption,
    InstallableAgain,
    InstallProblem,
    NeededByRepair,
    NoRepair,
    Pins,
    Repair,
    UnknownBuild,
    UnknownCompanion,
)
from driftbot._pins import cells
from driftbot._pins.values import describe_values
from driftbot._policy.tracked import branch_list
from driftbot._report.sentences.dispatch import advice, describe, summary
from driftbot._util.words import listed

_CHAINS_SHOWN = 3


@describe.register
def _problem(problem: Problem) -> str:
    words = _fault(problem.package, problem.fault)
    if not problem.chains:
        return words
    chains = "; ".join(" -> ".join(chain) for chain in problem.chains[:_CHAINS_SHOWN])
    return f"{words} (required by {chains})"


def _fault(package: str, fault: faults.Fault) -> str:
    match fault:
        case faults.NoRelease(wanted, newest):
            ending = f"; the newest is {newest}" if newest else ""
            return f"the index has no release for {package}{wanted}{ending}"
        case faults.Unlisted(wanted):
            return f"{package}{wanted} is not on the index, and the file's own index is not asked"
        case faults.AllYanked(wanted):
            return f"every release for {package}{wanted} that fits is yanked"
        case faults.BadLink(cause):
            return cause
        case faults.Conflict(explanation):
            # The resolver speaks to the person who runs it, and a report speaks of files.
            return explanation.replace("you require", "the file needs")
    return f"{package} {fault.version} {_of_the_release(fault)}"


def _of_the_release(fault: faults.Fault) -> str:
    match fault:
        case faults.Yanked(reason=reason):
            return f"is yanked: {reason}" if reason else "is yanked"
        case faults.NoSuchExtra(extra=extra):
            return f"has no extra `{extra}`"
        case faults.WrongPython(requires_python=python):
            return f"needs Python {python}"
        case faults.BadMetadata(requirement=requirement):
            return f"has metadata that pip refuses: `{requirement}` is invalid"
        case faults.SourceOnly():
            return "has no wheel, so pip would build it from source"
    return "has no wheel, and no source to build from"


@describe.register
def _install_problem(fact: InstallProblem) -> str:
    clauses = [describe(fact.problem)]
    for pins, wheres in fact.fine_on:
        clauses.append(f"fine on {branch_list(wheres)} with {_spelled(pins)}")
    return "; ".join(clauses)


@summary.register
def _install_problem_alone(fact: InstallProblem) -> str:
    return describe(fact.problem)


@advice.register
def _install_advice(fact: InstallProblem) -> str | None:
    problem = fact.problem
    for pins, wheres in fact.fine_on:
        if problem.pins <= dict(pins).keys():
            return f"use {_spelled(pins)}, as {wheres[0]} does"
    if problem.chains:
        pins_above = listed(sorted(problem.pins - {problem.package}))
        return f"move {pins_above} to a release that does not need this {problem.package}"
    if isinstance(problem.fault, faults.BadMetadata):
        return f"move to a release of {problem.package} with valid metadata"
    return None


def _spelled(pins: Pins) -> str:
    return " ".join(package + (value.text or " unpinned") for package, value in pins)


@describe.register
def _clash(clash: Clash) -> str:
    return _sides(clash) + _reason(clash)


def _sides(clash: Clash) -> str:
    others = []
    for requirement, place in clash.theirs:
        # Without its line, the same clash reads the same on every branch.
        where = f"upstream's {place.path}" if clash.upstream else str(place)
        others.append(f"{requirement} in {where}")
    return f"{clash.ours.requirement} in {clash.ours.place} clashes with {listed(others)}"


def _reason(clash: Clash) -> str:
    if clash.problem is None:
        return ""
    if isinstance(clash.problem.fault, faults.Conflict):
        return f": {clash.problem.fault.explanation.replace('you require', 'the two need')}"
    if not clash.problem.fails:
        return f": they resolve only by going far back, and {describe(clash.problem)}"
    return f": {describe(clash.problem)}"


@describe.register
def _clashing(fact: Clashing) -> str:
    return summary(fact) + _reason(fact.clash)


@summary.register
def _clashing_sides(fact: Clashing) -> str:
    fit = f" ({fact.clash.package}{fact.fitting.text} would fit)" if fact.fitting else ""
    return _sides(fact.clash) + fit


@advice.register
def _clash_advice(fact: Clashing) -> str:
    clash = fact.clash
    if clash.problem is None:
        places = listed([str(side.place) for side in (clash.ours, *clash.theirs)])
        return f"make {places} agree on {clash.package}"
    others = listed(list(dict.fromkeys(other.requirement.package for other in clash.theirs)))
    if clash.upstream:
        others = f"upstream's {others}"
    if fact.fitting is None:
        return f"change the pin of {others}, since no release of {clash.package} was found that fits"
    return f"change {clash.package} to {fact.fitting}, or change the pin of {others}"


@describe.register
def _index_option(fact: IndexOption) -> str:
    return f"{fact.path} has `{fact.option}`, which the install check does not follow"


@advice.register
def _advice_for_index_option(fact: IndexOption) -> str | None:
    if not fact.option.startswith(("--no-index", "--find-links")):
        return None
    return (
        "check the packages from there by hand, since driftbot can ask only an index; a `[[watch.accept]]` "
        'with `kind = "index-option"` hides this note'
    )


@describe.register
def _unknown_build(fact: UnknownBuild) -> str:
    requirement, place = fact.build
    return f"{requirement} in {place} comes from an index that is not asked, so what it needs is not known"


@describe.register
def _unknown_companion(fact: UnknownCompanion) -> str:
    return f"installed_with has {fact.requirement}, which the index lacks, so no clash with it can be seen"


@advice.register
def _unknown_companion_advice(_: UnknownCompanion) -> str:
    return "mend the requirement, or name the index that has it"


@describe.register
def _installable_again(fact: InstallableAgain) -> str:
    checked = "every package" if fact.transitive else "every direct pin"
    return f"{checked} can be installed now; install_check.exclude may no longer be needed"


@describe.register
def _would_break(fact: EditWouldBreak) -> str:
    where = cells.describe(fact.cells, fact.matrix)
    return f"the {fact.action} is held back: for {where}, {describe(fact.cause)}"


@describe.register
def _needed_by_repair(fact: NeededByRepair) -> str:
    return f"{fact.package}{fact.value.text} needs it to resolve"


@describe.register
def _no_repair(fact: NoRepair) -> str:
    if fact.is_scattered:
        why = "its versions stand in more than one file or group"
    elif offer := fact.first_offer:
        why = f"{offer.value} from {offer.branch} does not help: {describe(offer.problem)}"
    elif fact.problem.python_is_too_old:
        why = "no tracked branch pins another version"
    else:
        why = "no tracked branch pins a higher version"
    return f"for {cells.describe(fact.cells, fact.matrix)}, {describe(fact.problem)}; {why}"


@describe.register
def _repair(fact: Repair) -> str:
    clauses = list(dict.fromkeys(map(describe, fact.causes)))
    clauses.append(f"{listed(fact.branches)} has {listed(describe_values(dict(fact.values), fact.matrix))}")
    if fact.still_broken:
        clauses.append(f"it stays broken for {cells.describe(fact.still_broken, fact.matrix)}")
    if fact.harms_untested:
        clauses.append("but writing that would harm an environment that is not tested")
    return "; ".join(clauses)
