"""Plans made from texts alone, for tests of the parts that do no I/O."""

from driftbot._config.load import parse_config
from driftbot._planning import make_plan
from driftbot._policy.rules import rules_for
from driftbot._policy.snapshot import Answer, Condition, Evidence, Snapshot, Tracked
from driftbot._requirements.cells import matrix_of
from driftbot._requirements.listing import load_listing
from tests.world import FOLLOW, NIGHTLY, RELEASE, watch_text

HEAD = "a" * 40
SOURCE = f"# Source: up/lib ci.txt @ {HEAD} (nightly)\n"


def listing(files, path="req.txt", section=None):
    files = files if isinstance(files, dict) else {path: files}
    data = {name: text.encode() if isinstance(text, str) else text for name, text in files.items()}
    return load_listing(data.get, path, "acme/app@main", section)


class History:
    """Stands where the watcher does, for the commits in `Source:` lines."""

    def __init__(self, commits):
        self.commits = commits

    def baseline(self, _snapshot, origin):
        return listing(self.commits[origin.commit], "ci.txt") if origin.commit in self.commits else None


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
    rules = rules_for(watch, own.listing, theirs)
    evidence = tuple(
        Evidence(Answer(a), "as given", u.where) for a, u in zip(fixed or (), theirs, strict=False)
    )
    conditions = {package: Condition(rule.until, evidence) for package, rule in rules.items() if rule.until}
    snapshot = Snapshot(
        watch, "main", own, theirs, matrix_of(watch.python, watch.platforms), rules, conditions
    )
    return make_plan(snapshot, History(history or {}), refusals)


def edited(*args, **options):
    """The target's one changed file afterwards."""
    (change,) = planned(*args, **options).changes
    return change.text
