"""What a reviewer should know before merging, and could not see in the diff."""

from collections.abc import Iterator

from driftbot._pins.cells import python_order
from driftbot._pins.comments import words_of
from driftbot._pins.harm import Harm
from driftbot._pins.resync import harms_of
from driftbot._policy.decisions import Decision
from driftbot._policy.findings import FindingKind
from driftbot._policy.plan import Plan
from driftbot._report import sentences
from driftbot._report.markup import code, prose
from driftbot._report.proposal.length import MOST_ITEMS, bullets
from driftbot._util.words import some_of


def cautions(plan: Plan) -> Iterator[str]:
    if comments := list(dict.fromkeys(_removed_prose(plan))):
        yield bullets(comments)
    if items := [*_untested(plan), *_unread(plan), *_prose(plan)]:
        yield "Before you merge:"
        yield bullets(items)


def _untested(plan: Plan) -> Iterator[str]:
    matrix = plan.snapshot.matrix
    harmed: dict[Harm, list[Decision]] = {}
    for decision in plan.edited:
        # To be listed everywhere or nowhere is the very point of adding or removing a package.
        if decision.edit and decision.edit.lines and decision.pin.entries:
            for harm in harms_of(decision.edit, matrix):
                harmed.setdefault(harm, []).append(decision)
    oldest = min((cell.version for cell in matrix), key=python_order)
    old = f"Pythons older than {oldest}, which are not tested here,"
    clauses = {
        Harm.OLD_PYTHONS_GAIN: f"{old} will now install",
        Harm.OLD_PYTHONS_LOSS: f"{old} will no longer install",
        Harm.GAIN: "With the new markers or extras, some environments will now install more of",
        Harm.LOSS: "With the new markers or extras, some environments will no longer install all of",
    }
    for harm, clause in clauses.items():
        if harm in harmed:
            yield f"{clause} {some_of([code(decision.package) for decision in harmed[harm]], MOST_ITEMS)}."


def _unread(plan: Plan) -> Iterator[str]:
    files = {change.path for change in plan.changes}
    for finding in plan.whole.findings:
        is_near = plan.snapshot.watch.file or finding.file in files
        if finding.kind is FindingKind.UNREAD_INCLUDE and is_near:
            yield f"In {code(finding.file or '')}, {prose(sentences.describe(finding.fact))}."


def _prose(plan: Plan) -> Iterator[str]:
    for decision in plan.edited:
        if decision.edit and decision.edit.leaves_prose:
            yield (
                f"The comment on {code(decision.package)} in {code(decision.file)} stays. "
                "Please check that it is still true."
            )


def _removed_prose(plan: Plan) -> Iterator[str]:
    for decision in plan.edited:
        for entry, retired in decision.edit.retired.items() if decision.edit else ():
            if words := words_of([*retired.prose, *retired.inline]):
                yield f"The comment on {code(decision.package)} in {code(entry.path)} goes too: {code(words)}"
