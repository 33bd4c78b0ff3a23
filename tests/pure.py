"""Plans made from texts alone, for tests of the parts that do no I/O."""

from types import SimpleNamespace

from driftbot._config.load import parse_config
from driftbot._evidence.conditions import registry
from driftbot._evidence.conditions.statuses import new_comment
from driftbot._formats.listing import load_listing
from driftbot._formats.lists import find_lists
from driftbot._pins.cells import matrix_of
from driftbot._pipeline.planning import Planner
from driftbot._policy.grounds import ConfiguredReason
from driftbot._policy.rule_book import rules_for
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.table import origins_in_doubt
from driftbot._policy.tracked import TrackedFile
from driftbot._policy.until import Answer, Evidence, UntilStatus
from driftbot._util.records import replace
from tests.world import FOLLOW, NIGHTLY, RELEASE, watch_text

OFFLINE = SimpleNamespace(is_offline=True)
HEAD = "a" * 40
SOURCE = f"# Source: up/lib ci.txt @ {HEAD} (nightly)\n"
PYTHONS = 'python = ["3.11", "3.12", "3.13"]'
GIVEN = ConfiguredReason("as given")
MET, UNMET = "# Until: 2020-01-01\n", "# Until: 2999-01-01\n"


def reader(files):
    return {name: text.encode() if isinstance(text, str) else text for name, text in files.items()}.get


def listing(files, path="req.txt", section=None, **options):
    files = files if isinstance(files, dict) else {path: files}
    return load_listing(reader(files), path, "acme/app@main", section, **options)


def watch_of(config, count, **keys):
    """A watch with that many tracked branches."""
    text = f"version = 1\n{watch_text(config, (NIGHTLY, RELEASE)[:count], **keys)}"
    return parse_config(text.encode(), "config", "https://github.com", None).watch[0]


def planned(target, *upstreams, config=FOLLOW, fixed=None, history=None, refusals=(), **keys):
    """`fixed` gives each upstream's answer to every `until`. Without it, only 2020-01-01 has come."""
    watch = watch_of(config, len(upstreams), **keys)
    lists = [listing(target, watch.file, watch.section, is_target=True)]
    return plan_of(watch, lists, upstreams, fixed, history, refusals)


def planned_for_files(files, config):
    """The plan of a watch on all these files, with no upstream."""
    text = f'version = 1\n[[watch]]\nname = "all"\nrepo = "acme/app"\nfiles = ["**"]\n{PYTHONS}\n{config}'
    watch = parse_config(text.encode(), "config", "https://github.com", None).watch[0]
    found = find_lists(reader(files), files, "acme/app@main")
    return plan_of(watch, [own for path in files for own in found.lists.get(path, [])], ())


def applied_to_files(files, config):
    """All the files afterwards. A second plan must be empty."""
    after = files | {change.path: change.text for change in planned_for_files(files, config).changes}
    assert [change.text for change in planned_for_files(after, config).changes] == []
    return after


def plan_of(watch, lists, upstreams, fixed=None, history=None, refusals=()):
    targets = tuple(TrackedFile(watch.repo, "main", "b" * 40, own.document.path, own) for own in lists)
    theirs = tuple(
        TrackedFile(upstream.repo, upstream.branches[0], HEAD, "ci.txt", listing(files, "ci.txt"))
        for upstream, files in zip(watch.upstream, upstreams, strict=True)
    )
    rules = rules_for(watch, targets, theirs)
    statuses = {terms: _status(terms, fixed, theirs) for rule in rules.values() for terms in rule.until}
    matrix = matrix_of(watch.python, watch.platforms)
    snapshot = Snapshot(watch, "main", "b" * 40, targets, theirs, matrix, rules, statuses)
    baselines = {}
    for origin in origins_in_doubt(snapshot):
        text = (history or {}).get(origin.commit)
        baselines[origin] = None if text is None else listing(text, "ci.txt")
    return Planner(OFFLINE).plan(replace(snapshot, baselines=baselines), refusals)


def _status(terms, fixed, upstreams):
    if terms.fault:
        evidence = [Evidence(Answer.UNKNOWN, terms.fault)]
    elif fixed:
        evidence = [Evidence(Answer(a), GIVEN, u.where) for a, u in zip(fixed, upstreams, strict=False)]
    else:
        texts = [str(terms.configured.date)] if terms.configured else terms.comments
        evidence = [Evidence(Answer("yes" if text.startswith("2020") else "no"), GIVEN) for text in texts]
    conditions = registry.from_config(terms.configured) if terms.configured else []
    words = [condition.words() for condition in conditions]
    fixes = tuple(item.fix for item in words if item.fix)
    return UntilStatus(tuple(evidence), fixes, comment=new_comment(terms, words))


def edited(*args, **options):
    """The target's one changed file afterwards."""
    (change,) = planned(*args, **options).changes
    return change.text


def applied(files, *upstreams, **options):
    """All the files afterwards. A second plan must be empty."""
    files = files if isinstance(files, dict) else {options.get("file", "req.txt"): files}
    plan = planned(files, *upstreams, **options)
    after = files | {change.path: change.text for change in plan.changes}
    # The edited `Source:` lines name the commit that was read.
    history = options.pop("history", {}) | ({HEAD: upstreams[0]} if upstreams else {})
    assert [change.text for change in planned(after, *upstreams, history=history, **options).changes] == []
    return after


def verdict(*args, package="foo", **options):
    (decision,) = (d for d in planned(*args, **options).decisions if d.package == package)
    return f"{decision.action} {decision.reason}"
