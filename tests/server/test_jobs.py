"""The queue's jobs, turned by hand in this process."""

import json
from datetime import UTC, datetime

import pytest

from driftbot._config.settings import read_settings
from driftbot._server.jobs import open_jobs
from driftbot._util import log
from driftbot._watcher.config_source import ConfigSource
from tests.service import work
from tests.world import APP, BRANCH, FOLLOW, watch_text


@pytest.fixture
def queue(world):
    """Opens the jobs of a config."""
    world.drifted()
    log.configure(level="warning", format="json")
    return lambda config="driftbot.toml": open_jobs(
        ConfigSource(config), read_settings(world.env), writes=True, resume=False
    )


def sweep(jobs):
    jobs.request(["*"], "sweep")
    work(jobs)


def wait_for_the_retry(jobs):
    (retry,) = jobs.huey.read_schedule(datetime(2999, 1, 1, tzinfo=UTC).replace(tzinfo=None))
    retry.eta = None
    jobs.huey.enqueue(retry)
    work(jobs)


def logged(capsys, event):
    lines = map(json.loads, capsys.readouterr().err.splitlines())
    return [line for line in lines if line["event"] == event]


def test_a_failed_job_is_retried_five_times_with_back_off(world, queue, capsys):
    world.github.denied.add("contents")
    jobs = queue()
    sweep(jobs)
    for _ in range(5):
        wait_for_the_retry(jobs)
    delays = [line["seconds"] for line in logged(capsys, "the watch will be tried again")]
    assert delays == [30, 60, 120, 240, 480]
    assert not jobs.huey.scheduled()


def test_later_jobs_and_the_retry_wait_for_a_rate_limit(world, queue, capsys):
    world.github.retry_after = 3000
    world.github.fail("403-secondary", match="/pulls", times=None)
    jobs = queue()
    sweep(jobs)
    sweep(jobs)
    assert len([request for request in world.github.requests if "/pulls" in request.path]) == 1
    first, _ = logged(capsys, "the watch will be tried again")
    assert first["seconds"] > 2900


def test_the_log_says_why_a_watch_is_blocked(world, queue, capsys):
    world.host.commit(f"{APP}@{BRANCH}", {"notes.txt": "mine"})
    sweep(queue())
    (line,) = logged(capsys, "stuck")
    assert line["level"] == "warning"
    assert line["watch"] == "tests"
    assert "a person's commit" in line["cause"]


def test_two_servers_with_different_configs_may_share_a_cache(world, queue):
    (world.folder / "other.toml").write_text("version = 1\n" + watch_text(FOLLOW, name="other"))
    first, second = queue(), queue("other.toml")
    first.request(["*"], "sweep")
    sweep(second)
    assert second.ledger.records().keys() == {"other"}
    work(first)
    assert first.ledger.records().keys() == {"tests"}
    assert len(world.pulls) == 2
