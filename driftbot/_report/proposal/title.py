"""A pull request's title."""

from driftbot._policy.decisions import Action
from driftbot._policy.plan import Plan
from driftbot._policy.snapshot import Snapshot
from driftbot._report.markup import plain
from driftbot._report.proposal.verbs import Verb, verb_of
from driftbot._util.names import is_glob
from driftbot._util.safe_text import shorten
from driftbot._util.words import capitalised, counted, listed

_LONGEST = 256
"""GitHub takes no more."""
_GOOD_LENGTH = 80


def title_of(plan: Plan) -> str:
    """The most telling title of a good length, or else the shortest."""
    titles = [_filled_in(plan.snapshot, summary) for summary in _summaries(plan)]
    for title in titles:
        if len(title) <= _GOOD_LENGTH:
            return title
    return shorten(min(titles, key=len), _LONGEST)


def _summaries(plan: Plan) -> list[str]:
    """Ways to say what the plan does, the most telling first."""
    by_verb: dict[Verb, list[str]] = {}
    for verb, package in dict.fromkeys((verb_of(decision), decision.package) for decision in plan.edited):
        by_verb.setdefault(verb, []).append(package)
    names = ", ".join(f"{verb} {listed(packages)}" for verb, packages in by_verb.items())
    numbers = ", ".join(f"{verb} {counted(len(packages), 'package')}" for verb, packages in by_verb.items())
    only_copies = all(decision.action is Action.RESYNC and decision.sources for decision in plan.edited)
    if only_copies and len(plan.sources) == 1:
        return [f"{names} from {plan.sources[0].name}", names, numbers]
    return [names, numbers]


def _filled_in(snapshot: Snapshot, summary: str) -> str:
    watch = snapshot.watch
    template = watch.pull_request.title
    has_several_bases = len(watch.branches) > 1 or is_glob(watch.branches[0])
    if has_several_bases and "{base}" not in template:
        summary += f" on {snapshot.base}"
    summary, base = plain(summary), plain(snapshot.base)
    title = template.format(summary=summary, Summary=capitalised(summary), watch=watch.name, base=base)
    return " ".join(title.split())
