"""A release breaks the base: who is accused, who is not, and how the draft narrows."""

import pytest

from driftbot._policy.refusals import RETRY_LABEL
from tests.world import APP, MAIN
from tests.writer.ci import WORKFLOW, failed, log, on_draft, passed, workflow
from tests.writer.project_ci import Project, days_ago

REQUIRES = {"flask": ["werkzeug"], "numpy": [], "six": []}


@pytest.fixture
def project(world, index):
    return Project(world, index, REQUIRES)


@pytest.fixture
def red(project):
    """numpy 2.0 has broken the base, and six has moved too."""
    project.publish("numpy", "2.0", is_faulty=True)
    project.publish("six", "1.1")
    project.error = "E   AttributeError: module 'numpy' has no attribute 'float_'"
    project.test()
    return project


def says_nothing(project):
    return project.findings() == [] and project.world.pulls == []


def test_the_suspect_that_the_error_names_is_held_first_and_ci_proves_it(red, world):
    assert red.run("plan")[0]["outcome"] == "opened"
    hold = red.run()[0]
    (decision,), (finding,), (pull,) = hold["decisions"], hold["findings"], world.pulls
    assert (decision["action"], decision["reason"], decision["line"]) == ("cap", "broke-ci", 2)
    assert (decision["before"], decision["after"]) == (["numpy"], ["numpy<2.0"])
    assert (finding["kind"], finding["severity"]) == ("broken-by-release", "error")
    assert (pull.head, pull.title, pull.draft) == (
        "driftbot/tests/main--numpy--hold",
        "deps: cap numpy",
        True,
    )
    comment = f"# numpy 2.0 broke test on {days_ago(7)[:10]}.\n# Until: CI passes\n"
    assert world.offered(pull.head) == f"flask\n{comment}numpy<2.0\nsix\n"
    assert pull.body.startswith("> **`test` fails on `main`. This draft tries `numpy<2.0`,")
    assert red.narrow() == [["numpy<2.0"]]
    assert pull.body.startswith(
        "> **`numpy 2.0` broke `test` on `main`.** With `numpy<2.0` in `req.txt`, `test` passed again on"
    )
    writes = len(world.github.writes)
    assert "numpy 2.0 broke `test`" in world.cli("plan").stdout
    assert len(world.github.writes) == writes


def test_a_culprit_that_nothing_lists_gets_a_new_line_below_its_whole_series(project):
    project.publish("werkzeug", "1.0.1")
    project.publish("werkzeug", "2.0")
    project.publish("werkzeug", "2.0.1", is_faulty=True)
    project.test()
    project.run()
    assert project.narrow() == [["werkzeug<2.0"]]
    assert "# werkzeug 2.0.1 broke test" in project.world.offered(project.world.pulls[0].head)


def test_two_culprits_are_both_capped_and_the_bystander_is_not(project):
    for package, is_faulty in (("flask", True), ("numpy", False), ("six", True)):
        project.publish(package, "2.0", is_faulty=is_faulty)
    project.test()
    project.run()
    history = project.narrow()
    assert (len(history[0]), history[-1]) == (3, ["flask<2.0", "six<2.0"])
    assert not project.world.pulls[0].draft


def test_a_fault_of_the_projects_own_closes_the_draft_for_good(red, world):
    red.faulty.add("flask-1.0")
    red.run()
    assert red.narrow() == [["numpy<2.0"], ["numpy<2.0", "six<1.1"]]
    assert "no release is blamed" in world.pulls[0].body.splitlines()[0]
    assert world.pulls[0].body.count("| `numpy` | failed in `test` |") == 1
    red.publish("flask", "2.0", days=3, is_faulty=True)
    red.error = "E   ImportError: flask"
    red.test(days=2)
    assert red.findings() == []
    assert len(world.pulls) == 1


def test_when_the_base_passes_again_the_draft_closes(red, world):
    red.run()
    world.github.rerun(world.github.runs[-1], {"test": passed("numpy-2.0 six-1.1")}, date=days_ago(6))
    assert red.run()[0]["outcome"] == "closed"
    assert red.findings() == []


def test_a_flaky_job_that_passes_again_takes_back_even_a_proven_cap(red, world):
    red.run()
    red.narrow()
    assert not world.pulls[0].draft
    world.github.rerun(world.github.runs[1], {"test": passed("numpy-2.0 six-1.1")}, date=days_ago(6))
    assert red.run()[0]["outcome"] == "closed"


@pytest.fixture
def doubtful(project):
    """The base has failed once, with an error that names nothing, and the draft has passed."""
    project.publish("six", "1.1", is_faulty=True)
    project.test()
    project.run()
    project.test_draft()
    project.run()
    return project


def test_one_failure_that_names_no_release_keeps_the_draft_until_the_base_fails_again(doubtful, world):
    (pull,), failed_run = world.pulls, world.github.runs[1]
    assert "one more failure there makes the draft ready" in pull.body.splitlines()[0]
    outage = failed("six-1.1", "##[error]The runner has received a shutdown signal.")
    world.github.rerun(failed_run, {"test": outage}, date=days_ago(6))
    writes = len(world.github.writes)
    said = world.cli("run").output + world.cli("plan").output
    assert "Re-run the failed job" in said
    assert "six 1.1 broke `test`" not in said
    assert (pull.draft, len(world.github.writes)) == (True, writes)
    world.github.rerun(failed_run, {"test": doubtful.job()}, date=days_ago(5))
    doubtful.run()
    assert not pull.draft
    assert pull.body.startswith("> **`six 1.1` broke `test` on `main`.**")


def test_a_flaky_job_accuses_no_release(doubtful, world):
    assert world.pulls[0].draft
    world.github.rerun(world.github.runs[1], {"test": passed("six-1.1")}, date=days_ago(6))
    assert doubtful.run()[0]["outcome"] == "closed"


def test_an_old_release_that_a_loosened_cap_has_let_in_is_capped(project, world):
    project.publish("werkzeug", "2.0", days=50, is_faulty=True)
    project.publish("flask", "1.1")
    project.test()
    project.run()
    assert project.narrow() == [["flask<1.1", "werkzeug<2.0"], ["werkzeug<2.0"]]


@pytest.mark.parametrize(
    "job",
    [
        pytest.param(failed("numpy-1.0 six-1.0"), id="nothing-moved"),
        pytest.param(failed("numpy-0.9"), id="it-moved-down"),
        pytest.param(failed("numpy-2.0", "##[error]The runner has received a shutdown signal."), id="outage"),
        pytest.param(("failure", log("numpy-2.0")), id="cut-off"),
        pytest.param(("failure", None), id="expired"),
        pytest.param(("cancelled", log("numpy-2.0")), id="cancelled"),
    ],
)
def test_nobody_is_accused(project, world, job):
    project.publish("numpy", "2.0")
    world.github.run_workflow(MAIN, {"test": job}, date=days_ago(7))
    assert says_nothing(project)


def test_without_the_pass_there_is_nothing_to_say(red, world):
    world.github.expire_logs(world.github.runs[0])
    assert says_nothing(red)
    del world.github.runs[0]
    assert says_nothing(red)


def test_what_a_commit_moved_is_no_suspect_nor_what_came_along(project, world):
    project.publish("flask", "2.0", is_faulty=True)
    project.publish("werkzeug", "2.0", days=50)
    world.target("flask>=2\nnumpy\nsix\n")
    project.test()
    assert says_nothing(project)


def test_what_moved_only_after_the_job_turned_red_is_no_suspect(project):
    project.faulty.add("six-1.0")
    project.test(days=9)
    project.publish("numpy", "2.0")
    project.test()
    assert says_nothing(project)


def test_a_cached_install_shows_its_versions_too(project, world):
    cached = "Requirement already satisfied: numpy in /lib (from -r req.txt (line 2)) (1.0)"
    world.github.runs[0].jobs[0].log = cached
    project.publish("numpy", "2.0", is_faulty=True)
    project.test()
    project.run()
    assert project.caps() == ["numpy<2.0"]


def test_quiet_logs_are_resolved_as_of_each_job(project, world):
    project.is_quiet = True
    project.test(days=9)
    project.publish("werkzeug", "2.0", is_faulty=True)
    project.test()
    project.publish("six", "2.0", days=5)
    project.run()
    assert "resolved as of each job's start" in world.pulls[0].body
    assert project.narrow() == [["werkzeug<2.0"]]


@pytest.mark.parametrize("cause", ["2.0rc1", "2.0+rocm7.10.0a20251124", "continue-on-error"])
def test_an_unsteady_job_gets_a_draft_only_for_a_release_that_its_error_names(project, world, cause):
    is_tolerated = cause == "continue-on-error"
    if is_tolerated:
        world.host.commit(MAIN, {WORKFLOW: workflow(extra="    continue-on-error: true\n")})
    else:
        project.publish("six", cause)
    project.publish("numpy", "2.0", is_faulty=True)
    project.test(continue_on_error=is_tolerated)
    (note,) = project.findings()
    assert (note["kind"], note["severity"], world.pulls) == ("suspects", "note", [])
    assert "numpy 1.0 to 2.0" in note["detail"]
    project.error = "E   ImportError: numpy and six"
    project.test(days=6, continue_on_error=is_tolerated)
    project.run()
    assert project.caps() == ["numpy<2.0"]


def test_jobs_with_the_same_suspects_share_a_draft_and_max_open_does_not_count_it(world, index):
    project = Project(world, index, REQUIRES, config="auto = true\nmax_open = 0")
    old, new = passed("numpy-1.0 six-1.0"), failed("numpy-2.0 six-1.0")
    world.github.run_workflow(MAIN, dict.fromkeys("abc", old), date=days_ago(9))
    world.github.run_workflow(MAIN, {"a": new, "b": new, "c": failed("six-2.0")}, date=days_ago(7))
    project.run()
    assert [pull.head.rpartition("/")[2] for pull in world.pulls] == ["main--numpy--hold", "main--six--hold"]
    assert "[`b`]" in world.pulls[0].body


def test_a_job_that_does_not_run_on_pull_requests_leaves_a_draft_with_the_command(red, world):
    world.host.commit(MAIN, {WORKFLOW: workflow(on="{push: {branches: [main]}}")})
    red.run()
    first_line = world.pulls[0].body.splitlines()[0]
    assert f"`driftbot bisect -r req.txt --good {days_ago(10)} --bad {days_ago(7)} -- COMMAND`" in first_line
    on_draft(world, {"lint": passed()}, workflow="lint.yml")
    assert "`test` does not run on this pull request" in red.run()[0]["held"]
    assert world.pulls[0].draft


def test_a_pass_with_the_accused_release_still_installed_proves_it_innocent(red, world):
    red.run()
    on_draft(world, {"test": passed("numpy-2.0 six-1.1")})
    assert red.run()[0]["outcome"] == "closed"


def test_caps_that_break_another_check_are_not_marked_ready(red, world):
    world.github.run_workflow(MAIN, {"test": red.job(), "docs": passed()}, date=days_ago(6))
    red.run()
    red.test_draft(docs=failed())
    assert "the draft fails in `docs`" in red.run()[0]["held"]
    assert world.pulls[0].draft


def test_closing_refuses_the_caps_until_it_is_labelled(red, world):
    red.run()
    world.github.close(world.pulls[0], "maintainer")
    (finding,) = red.findings()
    assert RETRY_LABEL in finding["next"]
    assert len(world.pulls) == 1
    world.pulls[0].labels.append(RETRY_LABEL)
    assert red.run()[0]["outcome"] == "opened"


def test_other_workflows_and_a_missing_permission(red, world):
    world.github.denied.add("actions")
    world.github.private.add(APP)
    (finding,) = red.findings()
    assert "Actions: read" in finding["next"]
    world.configure('breakage.workflows = ["nightly*"]', tracked=())
    assert says_nothing(red)


def test_the_cap_is_tried_after_a_release_of_a_package_that_requires_it(project, world):
    project.publish("werkzeug", "2.0", is_faulty=True)
    project.test()
    project.run()
    project.narrow()
    world.github.merge(world.pulls[0], "maintainer")
    project.publish("six", "2.0", days=5)
    assert [entry["outcome"] for entry in project.run()] == ["none"]
    project.publish("flask", "1.1", days=5)
    project.run()
    assert world.offered(world.pulls[1].head) == "flask\nnumpy\nsix\n"
    assert "since it broke CI: flask 1.1 (released" in world.pulls[1].body


def test_a_release_from_before_the_caps_day_has_been_tried_already(project, world):
    """`bisect --write` names the first bad release, although the newest one failed too."""
    project.publish("numpy", "2.0")
    project.publish("numpy", "2.1", days=7)
    world.target(f"# numpy 2.0 broke pytest on {days_ago(6)[:10]}.\n# Until: CI passes\nnumpy<2.0\n")
    assert says_nothing(project)
    project.publish("numpy", "2.2", days=5)
    project.run()
    assert f"a trial with numpy 2.2 (released {days_ago(5)[:10]})" in world.pulls[0].body


@pytest.mark.parametrize(
    ("install", "options"),
    [
        ("pip install '.[test]'", ""),
        ("pip install -e . -r req.txt", "--with . -r req.txt "),
        (
            "pip install '.[test]' -r req.txt",
            "--with . -r pyproject.toml:project.optional-dependencies.test -r req.txt ",
        ),
    ],
)
def test_the_bisect_command_installs_what_the_job_does(project, world, install, options):
    text = '[project]\nname = "app"\ndependencies = ["numpy"]\noptional-dependencies.test = ["six"]\n'
    world.host.commit(MAIN, {"pyproject.toml": text})
    world.configure("auto = true", tracked=(), file=None)
    world.github.run_workflow(MAIN, {"test": passed("numpy-1.0")}, date=days_ago(9))
    world.github.run_workflow(MAIN, {"test": failed("numpy-2.0", install=install)}, date=days_ago(7))
    project.run()
    assert f"driftbot bisect {options}--good" in world.pulls[0].body


@pytest.mark.parametrize("files", ["ci/*.txt", "ci"])
def test_a_list_gets_its_cap_whether_the_watch_has_a_glob_or_its_folder(project, world, files):
    install = "pip install -r ci/req.txt"
    world.host.commit(MAIN, {"ci/req.txt": "numpy\n", WORKFLOW: workflow(install=install)})
    world.configure("breakage = {}", tracked=(), file="", files=[files])
    project.publish("numpy", "2.0")
    for days, job in ((9, passed("numpy-1.0", install=install)), (7, failed("numpy-2.0", install=install))):
        world.github.run_workflow(MAIN, {"test": job}, date=days_ago(days))
    assert "+numpy<2.0\n" in project.run("plan")[0]["diff"]
