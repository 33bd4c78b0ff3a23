"""Plans with an install check, and what their JSON says."""

import os

from driftbot._config.settings import read_settings
from driftbot._formats.lists import read_lists
from driftbot._pins.cells import matrix_of
from driftbot._pipeline.planning import Planner
from driftbot._policy.rule_book import rules_for
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import TrackedFile
from driftbot._session import Session
from tests.pure import HEAD, listing, reader, watch_of
from tests.world import MAIN, NIGHTLY, RELEASE, found

KINDS = ("no-wheel", "requires-python", "yanked", "no-release", "unresolvable", "installable-again")
DIRECT, DEEP = "install_check = {}", "install_check.transitive = true"
REPAIR = f'{DEEP}\npins."*".policy = "repair"'


def check(world, target, config=DIRECT, *upstreams, status=0, **keys):
    world.target(target)
    tracked = [NIGHTLY, RELEASE][: len(upstreams) or 1]
    for where, text in zip(tracked, upstreams or [""], strict=True):
        world.upstream(text, where)
    world.configure(config, tracked, **{"python": ["3.12", "3.13"], "platforms": ["linux-x86_64"]} | keys)
    return world.plan(status=status)


def checked_plan(target, config, *upstreams, refusals=(), beside=None, **keys):
    """As `check`, but without git or the command line, which is quicker. It gives the plan itself.

    A `target` that is a dict has several lists by path, and so has `beside`, for `installed_with`.
    """
    keys = {"python": ["3.12", "3.13"], "platforms": ["linux-x86_64"]} | keys
    if isinstance(target, dict):
        keys |= {"file": None, "files": list(target)}
    watch = watch_of(config, len(upstreams), **keys)

    def lists(files):
        return tuple(
            TrackedFile(watch.repo, "main", HEAD, path, found)
            for path in files
            for found in read_lists(reader(files), path, MAIN, ())
        )

    targets = lists(target if isinstance(target, dict) else {watch.file: target})
    theirs = tuple(
        TrackedFile(upstream.repo, upstream.branches[0], HEAD, "ci.txt", listing(text, "ci.txt"))
        for upstream, text in zip(watch.upstream, upstreams, strict=True)
    )
    matrix, rules = matrix_of(watch.python, watch.platforms), rules_for(watch, targets, theirs)
    snapshot = Snapshot(watch, "main", HEAD, targets, theirs, matrix, rules, companions=lists(beside or {}))
    with Session(read_settings(os.environ)) as session:
        plan = Planner(session).plan(snapshot, refusals)
    assert not plan.snapshot.errors
    return plan


def reasons(plan):
    return {decision.package: decision.reason for decision in plan.decisions}


def problems(entry, where=MAIN):
    return {
        (kind, package, cell.partition("/")[0])
        for kind, package, at, cell in found(entry, *KINDS)
        if at == where
    }


def detail(entry, kind):
    return next(finding["detail"] for finding in entry["findings"] if finding["kind"] == kind)
