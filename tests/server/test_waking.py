"""From a change on GitHub, through its event, to the pull request. The App has the manifest's permissions."""

import json

import pytest

from driftbot._config.settings import read_settings
from driftbot._server.events import concerned
from driftbot._server.jobs import open_jobs
from driftbot._watcher.config_source import ConfigSource
from tests.service import check_run, push, status, tag_push, work
from tests.standin.auth import APP_PERMISSIONS
from tests.standin.host import submodule
from tests.world import APP, FOLLOW, MAIN, NIGHTLY, ROOT

MANIFEST = json.loads((ROOT / "config/app-manifest.json").read_text())


@pytest.fixture
def deliver(world):
    """Hands an event to the App, and waits for the jobs that it causes."""
    world.target("numpy==1.0\n")
    world.github.private.add(APP)
    world.github.denied |= APP_PERMISSIONS.keys() - MANIFEST["default_permissions"].keys()
    settings = read_settings(world.env | world.github.app())

    def deliver(event, payload):
        assert event in MANIFEST["default_events"]
        jobs = open_jobs(ConfigSource("driftbot.toml"), settings, writes=True, resume=False)
        watches = concerned(event, json.dumps(payload).encode(), jobs.config.current, None, lambda _: ())
        jobs.request(watches, "a delivery")
        work(jobs)
        assert jobs.ledger.record("tests").failed_runs == 0

    return deliver


def follow(world, *keys):
    world.configure("\n".join([FOLLOW, "[[watch.upstream]]", 'file = "ci.txt"', *keys]), tracked=())


def test_a_new_tag(world, deliver):
    follow(world, 'repo = "up/lib"', 'ref.latest = "v*"')
    world.host.tag("up/lib@v1", world.upstream("numpy==1.0\n"))
    deliver("push", tag_push("up/lib@v1"))
    assert world.pulls == []
    world.host.tag("up/lib@v2", world.upstream("numpy==2.0\n"), annotated=True)
    deliver("push", tag_push("up/lib@v2"))
    assert world.offered().endswith("numpy==2.0\n")


def test_a_moved_submodule(world, deliver):
    follow(world, 'repo = "up/lib"', 'ref.submodule = "lib"')
    world.host.commit(MAIN, {"lib": submodule(world.upstream("numpy==2.0\n"))})
    deliver("push", push(MAIN))
    assert world.offered().endswith("numpy==2.0\n")


def test_a_change_in_same_repo(world, deliver):
    follow(world)
    world.host.commit(MAIN, {"ci.txt": "numpy==2.0\n"})
    deliver("push", push(MAIN))
    assert world.offered() == "numpy==2.0\n"


def test_the_retry_label_on_one_packages_pull_request(world, deliver):
    world.configure(f'{FOLLOW}\npull_request.per = "package"')
    world.upstream("numpy==2.0\n")
    deliver("push", push(NIGHTLY))
    (pull,) = world.pulls
    world.github.close(pull, "maintainer")
    world.github.label(pull, "driftbot-retry", "maintainer")
    payload = {
        "action": "labeled",
        "label": {"name": "driftbot-retry"},
        "pull_request": {"head": {"ref": pull.head}, "base": {"ref": pull.base}},
        "repository": {"full_name": APP},
    }
    deliver("pull_request", payload)
    assert len(world.github.pulls(APP, "open")) == 1


@pytest.mark.parametrize("ended", [check_run, status])
def test_a_trials_check_that_passes(world, index, deliver, ended):
    for version in ("1.0", "2.0"):
        index.publish("numpy", version)
    world.target("# Until: CI passes\nnumpy>=1,<2\n")
    world.configure('trial.checks = ["test"]', tracked=())
    deliver("push", push(MAIN))
    (pull,) = world.pulls
    assert pull.draft
    report = world.github.check if ended is check_run else world.github.status
    report(APP, pull.head_sha, "test")
    deliver(ended.__name__, ended(f"{APP}@{pull.head}"))
    assert not pull.draft
