"""A release's dashboard, queue and config are taken over, and its routes and metrics are served."""

import contextlib
import hashlib
import re
import sqlite3

import pytest

from tests.release.stage import RELEASES, Stage, load, served
from tests.service import Service, eventually
from tests.world import APP, BRANCH


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request):
    return request.param


@pytest.fixture
def restore(world, index, release):
    return lambda scene: Stage(world, index).restore(release / scene)


@pytest.fixture
def dashboard(world, restore):
    restore("dashboard")
    return world.github.issues(APP)[0]


def test_the_dashboard_is_not_duplicated(world, dashboard):
    world.cli("run")
    assert world.github.issues(APP) == [dashboard]


def test_the_dashboard_is_kept_up_to_date(world, dashboard):
    before = dashboard.body
    world.cli("run")
    assert dashboard.body != before


def test_peoples_text_on_the_dashboard_stays(world, dashboard):
    world.cli("run")
    assert dashboard.body.startswith("Ask the release team first.\n")


def test_the_section_of_a_watch_that_did_not_run_stays(world, dashboard):
    section = dashboard.body[dashboard.body.index("<!-- driftbot:watch docs ") :]
    world.cli("run", "--watch", "tests")
    assert section in dashboard.body


def test_a_closed_dashboard_is_left_alone(world, dashboard):
    world.github.close(dashboard, "maintainer")
    world.cli("run")
    assert [str(write) for write in world.github.writes if "/issues" in write.path] == []


def test_the_releases_commit_is_ours_to_move_on_from(world, restore):
    restore("outdated")
    world.cli("run")
    assert "numpy==3.0\n" in world.offered()


@pytest.mark.parametrize("trailer", ["Upstream-Commit", "Driftbot-Watch", "Driftbot-Tree"])
def test_a_new_commit_has_the_releases_trailers(world, restore, trailer):
    restore("outdated")
    (old,) = world.host.log(APP, "-1", BRANCH)
    world.cli("run")
    (new,) = world.host.log(APP, "-1", BRANCH)

    def shape(commit):
        return re.sub("[0-9a-f]{40}", "ID", re.search(rf"(?m)^{trailer}: .*", commit.message)[0])

    assert shape(new) == shape(old)


@pytest.fixture
def queue(world, release, restore):
    """The queue lies where the release put it: under a digest of the config's absolute path."""
    restore("queue")
    digest = hashlib.sha256(repr((str(world.folder / "driftbot.toml"),)).encode()).hexdigest()[:32]
    (world.folder / "cache").mkdir(exist_ok=True)
    with contextlib.closing(sqlite3.connect(world.folder / f"cache/queue-{digest}.sqlite")) as database:
        database.executescript((release / "queue/queue.sql").read_text())


@pytest.fixture(scope="module")
def seen():
    """What the real processes did, so that each is started once for a release."""
    return {}


@pytest.fixture
def worked(seen, release, request):
    """A worker does not sweep, so all that it does comes from the queue."""
    if (release, "worker") not in seen:
        request.getfixturevalue("queue")
        world = request.getfixturevalue("world")
        worker = Service(world, "worker")

        def opened():
            return [repo for repo in (APP, "acme/docs") if world.github.pulls(repo)]

        def errors():
            return [line for line in worker.events("") if line["level"] == "error"]

        try:
            with contextlib.suppress(AssertionError):  # The tests say which job is missing.
                eventually(lambda: len(opened()) == 2 or errors())
        finally:
            worker.kill()
        seen[release, "worker"] = {"opened": opened(), "errors": errors()}
    return seen[release, "worker"]


@pytest.mark.parametrize("repo", [APP, "acme/docs"], ids=["waiting-job", "scheduled-retry"])
def test_a_queued_job_is_run(worked, repo):
    assert repo in worked["opened"]


def test_every_queued_task_is_known(worked):
    assert worked["errors"] == []


@pytest.fixture
def server(seen, release, request):
    if (release, "serve") not in seen:
        request.getfixturevalue("queue")
        service = Service(request.getfixturevalue("world"), "serve")
        try:
            seen[release, "serve"] = served(service) | {"text": service.request("GET", "/metrics")[1]}
        finally:
            service.kill()
    return seen[release, "serve"]


def test_a_watchs_counts_go_on(server):
    assert 'driftbot_failed_runs_total{watch="docs"} 1.0' in server["text"]


@pytest.mark.parametrize(
    ("release", "kind", "name"),
    [
        pytest.param(release, kind, name, id=f"{release.name}-{name}")
        for release in RELEASES
        for kind, names in load(release / "served.json").items()
        for name in names
    ],
)
def test_a_route_or_metric_is_the_same(server, release, kind, name):
    assert server[kind].get(name) == load(release / "served.json")[kind][name]
