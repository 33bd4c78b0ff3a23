"""The client for runs, jobs and logs, against the stand-in."""

import pytest

from driftbot._config.settings import read_settings
from driftbot._github import replies
from driftbot._github.actions import LogTooLong
from driftbot._github.api import Rejected
from driftbot._session import Session
from driftbot._util import limits
from driftbot._util.errors import ReadError
from tests.world import APP, MAIN

PASSED = {"test": ("success", "fine")}


@pytest.fixture
def session(world):
    world.target("six\n")
    world.sign_in()
    with Session(read_settings(world.env)) as session:
        yield session


@pytest.fixture
def actions(session):
    return session.actions(APP)


@pytest.fixture
def job(world, session):
    return world.github.run_workflow(MAIN, PASSED).jobs[0]


def test_a_branchs_runs_leave_out_pull_requests_and_unfinished_runs(world, actions):
    world.host.commit("stranger/app@main", {"a": "1"})
    run = world.github.run_workflow
    old, new = run(MAIN, PASSED, date="2026-01-01"), run(MAIN, PASSED, event="schedule", date="2026-01-02")
    run(MAIN, PASSED, event="pull_request", head_repo="stranger/app")
    run(MAIN, {"test": (None, "")})
    docs = run(MAIN, PASSED, workflow="docs.yml", date="2025-01-01")
    assert [run.id for run in actions.runs_on_branch("main")] == [new.id, old.id, docs.id]
    assert [run.id for run in actions.runs_on_branch("main", "docs.yml")] == [docs.id]
    assert actions.runs_on_branch("main", "gone.yml") == []
    assert len(actions.runs_on_commit(old.sha)) == 5


def test_after_a_partial_rerun_every_job_is_listed(world, actions):
    run = world.github.run_workflow(MAIN, {"lint": ("success", ""), "test": ("failure", "")})
    world.github.rerun(run, PASSED)
    found = [(job.name, job.has_passed) for job in actions.jobs(run.id)]
    assert found == [("lint", True), ("test", False), ("test", True)]
    assert actions.run(run.id).run_attempt == 2
    assert actions.job(run.jobs[1].id).has_failed


def test_the_logs_host_gets_no_credential(world, actions, job, monkeypatch):
    netrc = world.folder / "netrc"
    netrc.write_text("machine 127.0.0.1 login ann password secret\n")
    monkeypatch.setenv("NETRC", str(netrc))
    assert actions.log(job.id, b"".join) == b"fine"
    (headers,) = world.github.log_host.requests
    assert "authorization" not in map(str.lower, headers)


def test_an_expired_log_is_none(world, actions, job):
    world.github.expire_logs()
    assert actions.log(job.id, b"".join) is None


def test_each_attempt_asks_for_a_new_address_and_none_is_shown(world, actions, job):
    world.github.log_host.failures = 2
    assert actions.log(job.id, b"".join) == b"fine"
    world.github.log_host.failures = 99
    with pytest.raises(ReadError, match="503") as raised:
        actions.log(job.id, b"".join)
    assert "secret" not in str(raised.value)


def test_a_log_past_the_limit_is_refused(actions, job, monkeypatch):
    monkeypatch.setattr(limits, "LOG_BYTES", 3)
    with pytest.raises(LogTooLong, match="3 bytes at most"):
        actions.log(job.id, b"".join)


def test_a_refusal_names_the_permission(world, actions, job):
    world.github.denied.add("actions")
    with pytest.raises(Rejected, match="Actions: read"):
        actions.log(job.id, b"".join)


def test_a_reply_that_trickles_in_meets_a_deadline(world, job):
    job.log = "x" * 1000
    with Session(read_settings(world.env | {"DRIFTBOT_API_TIMEOUT": "0.1"})) as session:
        world.github.trickle = 0.01
        with pytest.raises(ReadError, match="TimeoutError"):
            session.api(APP).get("", replies.Repository)
        world.github.trickle, world.github.log_host.trickle = 0, 0.01
        with pytest.raises(ReadError, match="took more than 1 s"):
            session.actions(APP).log(job.id, b"".join)
