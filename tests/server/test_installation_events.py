"""`serve` with no list of repositories: its sweep and its events."""

import json

import pytest

from driftbot._config.settings import read_settings
from driftbot._server.jobs import open_jobs
from driftbot._server.repository_events import repositories_concerned
from driftbot._util.errors import UsageError
from driftbot._watcher.config_source import NO_CONFIG
from tests.server.organisation import AUTO, ONBOARDING, following
from tests.service import Service, check_run, eventually, push, work
from tests.world import BRANCH

A, B = "acme/a", "Beta/B"


class Queue:
    """The jobs, turned by hand in this process."""

    def __init__(self, org):
        self.jobs = open_jobs(NO_CONFIG, read_settings(org.world.env), writes=True, resume=False)

    def sweep(self):
        self.jobs.request(["*"], "sweep")
        work(self.jobs)

    def concerned(self, event, payload):
        payload.get("repository", {}).setdefault("default_branch", "main")
        server_url = self.jobs.settings.server_url
        return repositories_concerned(event, json.dumps(payload).encode(), self.jobs.ledger, server_url)

    def deliver(self, event, payload):
        self.jobs.request(self.concerned(event, payload), "a delivery")
        work(self.jobs)


@pytest.fixture
def queue(org):
    return Queue(org)


def installation(owner, **more):
    return {"action": "created", "installation": {"account": {"login": owner}}, **more}


def test_serve_with_no_config_sweeps_and_takes_events(org):
    org.left_behind(A)
    server = Service(org.world, "serve")
    try:
        eventually(lambda: org.branches(A) == [ONBOARDING])
        org.drifted(B)
        assert server.deliver("installation", installation("Beta")) == 202
        eventually(lambda: 'driftbot_runs_total{watch="beta/b"} 1' in server.request("GET", "/metrics")[1])
        assert org.branches(B) == [BRANCH]
        assert server.deliver("push", push(f"{B}@topic")) == 200
    finally:
        server.kill()


def test_an_added_repository_is_looked_at_alone_and_a_removed_one_forgotten(org, queue):
    org.drifted(A)
    org.drifted("acme/other")
    queue.deliver("installation_repositories", installation("acme", repositories_added=[{"full_name": A}]))
    assert (org.branches(A), list(queue.jobs.ledger.records())) == ([BRANCH], [A])
    org.github.uninstalled.add(A)
    queue.sweep()
    assert set(queue.jobs.ledger.records()) == {"*/*", "acme/other"}


def test_a_push_that_breaks_or_mends_the_config_counts_at_once(org, queue):
    org.drifted(B, "[[")
    queue.deliver("push", push(f"{B}@main"))
    (issue,) = org.github.issues(B)
    assert not queue.jobs.huey.scheduled()
    org.drifted(B)
    queue.deliver("push", push(f"{B}@main"))
    assert (issue.state, org.branches(B)) == ("closed", [BRANCH])


def test_events_are_matched_against_the_repositorys_own_config(org, queue):
    org.drifted(A, following(A, "acme/lib@nightly", branches=["main", "release/*"]))
    org.host.branch(f"{A}@release/1", f"{A}@main")
    org.host.commit("acme/lib@nightly", {"ci.txt": "numpy==1.0\n"})
    org.commit(B, {"driftbot.toml": AUTO})
    queue.sweep()
    for where in (f"{A}@release/2", "acme/lib@nightly"):
        assert queue.concerned("push", push(where)) == [A]
    for where in (f"{A}@topic", f"{A}@{BRANCH}", f"{B}@release/2", "../x@main"):
        assert queue.concerned("push", push(where)) == []
    assert queue.concerned("check_run", check_run(f"{B}@driftbot/pins/main--idna--trial")) == ["beta/b"]
    assert queue.concerned("check_run", check_run(f"{B}@topic")) == []


def test_finished_ci_ends_a_trial(org, queue):
    org.commit(A, {"requirements.txt": "idna\n", "driftbot.toml": AUTO}, date="2020-01-01")
    org.commit(A, {"requirements.txt": "idna<3\n"}, date="2021-02-01")
    queue.sweep()
    (pull,) = org.github.pulls(A)
    assert pull.draft
    jobs = {"test": ("success", "Successfully installed idna-3.0\n")}
    org.github.run_workflow(f"{A}@{pull.head}", jobs, event="pull_request")
    queue.deliver("check_run", check_run(f"{A}@{pull.head}"))
    assert (pull.state, pull.draft) == ("open", False)


def test_an_event_does_nothing_where_the_app_is_absent_or_suspended(org, queue):
    org.drifted(A)
    org.github.suspended.add("acme")
    for repo in (A, "up/lib", "no/such"):
        queue.deliver("push", push(f"{repo}@main"))
    assert (org.github.writes, queue.jobs.ledger.records(), queue.jobs.ledger.due()) == ([], {}, {})


def test_near_the_rate_limit_a_sweep_stops_and_events_go_on(org, queue):
    org.drifted(A)
    org.github.spent["acme"] = 4600
    queue.sweep()
    assert org.branches(A) == []
    queue.jobs.request([A], "sweep")
    queue.deliver("push", push(f"{A}@main"))
    assert org.branches(A) == [BRANCH]


def test_only_the_account_that_could_not_be_listed_is_tried_again(org, queue):
    org.drifted(A)
    org.drifted(B)
    org.github.ip_allow_lists.add("acme")
    queue.sweep()
    assert [task.args for task in queue.jobs.huey.scheduled()] == [("acme/*",)]
    assert org.branches(B) == [BRANCH]


def test_a_token_has_no_installations(world):
    world.sign_in()
    with pytest.raises(UsageError, match="there is no config, so jobs need DRIFTBOT_APP_ID"):
        open_jobs(NO_CONFIG, read_settings(world.env), writes=True, resume=False)
