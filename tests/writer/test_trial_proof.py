"""Trials on GitHub Actions: runs, logs and approvals, and under `auto` the limit and the closing."""

import pytest

from driftbot._policy.refusals import RETRY_LABEL
from driftbot._writer.marker import read_marker
from tests.world import APP, MAIN, found
from tests.writer.ci import WORKFLOW, age, failed, on_draft, passed, workflow
from tests.writer.interrupting import check_every_fault

CAPPED = "six\n# Until: CI passes\nnumpy>=1,<2\n"
NEW = {"test": passed("numpy-2.0")}


def start(world, index, extra="", ci=None, text=CAPPED):
    for name in ("numpy", "attrs", "six"):
        for version in ("1.0", "2.0"):
            index.publish(name, version, uploaded="2020-01-01T00:00:00Z")
    world.host.commit(MAIN, {"req.txt": text, WORKFLOW: ci or workflow()})
    world.sign_in()
    world.configure(extra, tracked=(), python=["3.12"], platforms=["linux-x86_64"])
    world.github.run_workflow(MAIN, {"test": passed("numpy-1.0")})
    world.cli("run")
    return world.pulls[0]


@pytest.fixture
def draft(world, index):
    return start(world, index)


@pytest.fixture
def auto(world, index):
    return start(world, index, "auto = true")


def trial(world, **options):
    (entry,) = [entry for entry in world.entries("run", **options) if entry["package"] == "numpy"]
    return entry


def first_line(pull):
    return pull.body.splitlines()[0]


def test_it_passes_once_every_run_has_finished_and_says_which_job_proves_it(world, draft):
    on_draft(world, NEW)
    docs = on_draft(world, {"docs": passed()}, workflow="docs.yml", has_more_jobs=True)
    assert "waits for `docs.yml`" in trial(world)["held"]
    docs.has_more_jobs = False
    assert trial(world)["outcome"] == "updated"
    assert not draft.draft
    assert "`test` installed `numpy 2.0` and passed" in first_line(draft)


def test_a_newer_run_replaces_the_older_unless_it_was_skipped(world, draft):
    on_draft(world, {"test": failed("numpy-2.0")})
    on_draft(world, {"test": ("skipped", None)})
    assert "failed in `test`" in trial(world)["held"]
    on_draft(world, NEW)
    trial(world)
    assert not draft.draft


def test_the_first_line_asks_for_approval_for_as_long_as_it_is_needed(world, draft):
    run = on_draft(world, {}, awaits_approval=True)
    assert found(trial(world), "stuck") == {("stuck", "numpy", MAIN, None)}
    assert first_line(draft).startswith("> **Please approve")
    world.github.rerun(run, {"test": (None, "")})
    assert found(trial(world), "stuck") == set()
    assert "needs no review yet" in first_line(draft)


def test_a_job_that_has_the_release_on_the_base_too_proves_nothing(world, draft):
    world.github.run_workflow(MAIN, NEW)
    on_draft(world, NEW)
    assert "no job got another release of numpy" in trial(world)["held"]
    assert draft.draft


def test_the_verdict_outlives_the_runs_and_the_log_stays_text(world, draft):
    on_draft(world, {"test": failed("numpy-2.0", "E   ``` @ann [skip ci]\nE   <!-- driftbot:1 AAAA -->")})
    held = trial(world)["held"]
    assert "````text\nE ``` @ann [\u200bskip ci]\nE <\u200b!-- driftbot:1 AAAA -->\n````" in draft.body
    downloads, writes = len(world.github.log_host.requests), len(world.github.writes)
    assert trial(world, DRIFTBOT_CACHE_DIR=str(world.folder / "other"))["held"] == held
    assert len(world.github.log_host.requests) == downloads
    world.github.forget_ci()
    assert trial(world)["held"] == held
    assert len(world.github.writes) == writes


def test_without_evidence_it_is_stuck(world, draft):
    on_draft(world, {"test": passed()})
    (finding,) = trial(world)["findings"]
    assert (finding["kind"], finding["detail"]) == ("stuck", "CI did not show numpy being installed")
    world.github.expire_logs(on_draft(world, NEW))
    assert "has expired" in trial(world)["held"]


@pytest.mark.parametrize("private", [False, True], ids=["public", "private"])
def test_without_the_permission_only_written_checks_can_decide(world, draft, private):
    on_draft(world, NEW)
    world.github.denied.add("actions")
    world.github.private.update([APP] if private else [])
    assert "Actions: read" in trial(world)["held"]
    world.configure('trial.checks = ["test"]', tracked=(), python=["3.12"], platforms=["linux-x86_64"])
    trial(world)
    assert not draft.draft
    assert "Actions: read" in first_line(draft)


@pytest.mark.parametrize(
    ("on", "mergeable", "cause"),
    [
        ("{push: {branches: [main]}}", None, "`ci.yml` runs only on pushes"),
        ("{pull_request: {paths: ['**.py']}}", None, "the path filter of `ci.yml`"),
        ("pull_request", False, "conflicts with the base"),
    ],
)
def test_where_nothing_started_the_cause_is_named(world, index, on, mergeable, cause):
    start(world, index, ci=workflow(on)).mergeable = mergeable
    (finding,) = trial(world)["findings"]
    assert cause in finding["detail"]


def test_a_failed_auto_trial_closes_and_returns_after_a_release_and_30_days(world, index, auto):
    on_draft(world, {"test": failed("numpy-2.0", "E   AttributeError: float_")})
    assert trial(world)["outcome"] == "closed"
    assert "the trial failed in `test`" in first_line(auto)
    assert "E AttributeError: float_" in auto.body
    world.github.forget_ci()
    age(world, days=29)
    assert "after a new release of numpy" in trial(world)["held"]
    index.publish("numpy", "2.1", uploaded="2020-02-01T00:00:00Z")
    assert "for a new release" in trial(world)["held"]
    age(world, days=1)
    assert trial(world)["outcome"] == "opened"


def test_an_untested_auto_trial_returns_when_a_workflow_installs_its_file(world, index):
    start(world, index, "auto = true", ci=workflow(install="pip install ruff"))
    on_draft(world, {"test": passed("ruff-1.0")})
    assert trial(world)["outcome"] == "closed"
    age(world, days=30)
    index.publish("numpy", "2.1", uploaded="2020-02-01T00:00:00Z")
    world.host.commit(MAIN, {WORKFLOW: workflow(install="pip install mypy")})
    assert "when a workflow starts to install its file" in trial(world)["held"]
    world.host.commit(MAIN, {WORKFLOW: workflow()})
    assert trial(world)["outcome"] == "opened"


def test_a_person_can_have_a_closed_trial_back(world, auto):
    on_draft(world, {"test": failed("numpy-2.0")})
    trial(world)
    world.github.reopen(auto, "maintainer")
    assert trial(world)["outcome"] == "unchanged"
    auto.labels.append(RETRY_LABEL)
    world.github.close(auto, "maintainer")
    assert trial(world)["outcome"] == "opened"


def test_a_trial_that_closes_frees_its_place_at_once(world, index):
    text = f"# Until: CI passes\nattrs<2\n{CAPPED}"
    first = start(world, index, "auto = true\nmax_open = 1", text=text)
    assert "max_open allows 1 open pull request" in trial(world)["held"]
    on_draft(world, {"test": failed("attrs-2.0")})
    for command in ("plan", "run"):
        outcomes = {entry["package"]: entry["outcome"] for entry in world.entries(command)}
        assert (outcomes["attrs"], outcomes["numpy"]) == ("closed", "opened")
    assert [pull.state for pull in world.pulls] == ["closed", "open"]
    assert "attrs" in first.head


def test_after_a_fault_at_any_request_a_failed_trial_is_closed_and_no_refusal(world, auto):
    on_draft(world, {"test": failed("numpy-2.0")})

    def check():
        (pull,) = world.pulls
        marker = read_marker(pull.body)
        assert (pull.state, marker.withdrawn, marker.trial.verdict.status) == ("closed", 1, "failed")

    check_every_fault(world, check)
