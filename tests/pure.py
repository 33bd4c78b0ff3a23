"""Plans made from texts alone, for tests of the parts that do no I/O."""

from driftbot._conditions import registry
from driftbot._conditions.asking import new_comment
from driftbot._config.load import parse_config
from driftbot._formats.listing import load_listing
from driftbot._pins.cells import matrix_of
from driftbot._pipeline.planning import Planner
from driftbot._policy.rule_book import rules_for
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import Tracked
from driftbot._policy.until import Answer, Evidence, Status
from tests.world import FOLLOW, NIGHTLY, RELEASE, watch_text

HEAD = "a" * 40
SOURCE = f"# Source: up/lib ci.txt @ {HEAD} (nightly)\n"


def listing(files, path="req.txt", section=None):
    files = files if isinstance(files, dict) else {path: files}
    data = {name: text.encode() if isinstance(text, str) else text for name, text in files.items()}
    return load_listing(data.get, path, "acme/app@main", section)


def planned(target, *upstreams, config=FOLLOW, fixed=None, history=None, refusals=(), **keys):
    """`fixed` gives each upstream's answer to every `until`."""
    tracked = (NIGHTLY, RELEASE)[: len(upstreams)]
    text = f"version = 1\n{watch_text(config, tracked, **keys)}"
    (watch,) = parse_config(text.encode(), "config", "https://github.com", None).watch
    own = Tracked(watch.repo, "main", "b" * 40, watch.file, listing(target, watch.file, watch.section))
    theirs = tuple(
        Tracked(upstream.repo, upstream.branches[0], HEAD, "ci.txt", listing(files, "ci.txt"))
        for upstream, files in zip(watch.upstream, upstreams, strict=True)
    )
    rules = rules_for(watch, [own], theirs)
    evidence = tuple(
        Evidence(Answer(a), "as given", u.where) for a, u in zip(fixed or (), theirs, strict=False)
    )
    statuses = {terms: _status(terms, evidence) for rule in rules.values() for terms in rule.until}
    matrix = matrix_of(watch.python, watch.platforms)
    snapshot = Snapshot(watch, "main", own.commit, (own,), theirs, matrix, rules, statuses)

    def baseline(_snapshot, origin):
        text = (history or {}).get(origin.commit)
        return None if text is None else listing(text, "ci.txt")

    return Planner(baseline, installers=None).plan(snapshot, refusals)


def _status(terms, evidence):
    conditions = registry.from_config(terms.configured) if terms.configured else []
    words = [condition.words() for condition in conditions]
    fixes = tuple(item.fix for item in words if item.fix)
    return Status(evidence, fixes, comment=new_comment(terms, words))


def edited(*args, **options):
    """The target's one changed file afterwards."""
    (change,) = planned(*args, **options).changes
    return change.text
