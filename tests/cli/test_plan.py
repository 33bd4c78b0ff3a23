"""`plan`: its statuses, its options and what it loads."""

import json
import subprocess

import pytest

from driftbot import __version__
from tests.world import FOLLOW, MAIN, RELEASE, watch_text


def test_version(world):
    assert world.cli("--version").stdout == f"driftbot {__version__}\n"


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        pytest.param("--fail-on loose", 0, id="no such finding"),
        pytest.param("--check", 1, id="edits"),
        pytest.param("--fail-on loose --fail-on conflict", 1, id="one of two kinds"),
        pytest.param("--fail-on warning", 1, id="a warning"),
        pytest.param("--fail-on error", 0, id="no error"),
        pytest.param("--fail-on typo", 2, id="no such kind"),
    ],
)
def test_exit_statuses(ready, flags, status):
    assert ready.cli("plan", *flags.split(), status=None).exit_code == status


def test_an_accepted_finding_fails_nothing(ready):
    ready.configure('accept = [{ kind = "conflict", package = "numpy", reason = "known" }]')
    assert "1 accepted" in ready.cli("plan", "--fail-on", "warning", "--fail-on", "conflict", status=0).stdout


def test_a_failed_watch_fails_the_command_and_hides_no_other(ready):
    ready.configure(more=watch_text(name="broken", file="gone.txt"))
    assert "+numpy==2.0" in ready.cli("plan", "--check", status=3).stdout
    ready.cli("plan", "--watch", "tests", status=0)


def test_the_json_keys_that_are_promised(ready):
    entry = ready.plan()
    promised = {
        "name",
        "target",
        "upstreams",
        "decisions",
        "findings",
        "diff",
        "pull_request",
        "url",
        "errors",
    }
    assert promised <= entry.keys()
    assert entry["outcome"] is None
    assert entry["target"] == {
        "repo": "acme/app",
        "branch": "main",
        "commit": ready.host.head(MAIN),
        "file": "req.txt",
    }
    assert {"package": "numpy", "before": ["numpy==1.0"], "after": ["numpy==2.0"]}.items() <= entry[
        "decisions"
    ][1].items()
    assert entry["findings"][0]["cells"][0] == "3.11/linux-x86_64"


@pytest.mark.parametrize("form", ["text", "json", "markdown", "html"])
def test_a_latin1_comment_in_the_diff_can_be_shown(ready, form):
    ready.target(b"# Z\xfcrich\nnumpy==1.0\n")
    assert "rich" in ready.cli("plan", "--format", form).stdout


def test_logs_are_json_on_request_and_stay_off_stdout(ready):
    done = ready.cli("plan", "--format", "json", "--log-level", "info", "--log-format", "json")
    assert json.loads(done.stdout)["format"] == 1
    assert {"event": "planned", "watch": "tests", "level": "info"}.items() <= json.loads(done.stderr).items()


def test_a_checkout_stands_only_for_its_own_repository_and_branch(ready):
    ready.target("numpy==1.5\n", "acme/app@stable")
    ready.configure(branches=["main", "stable"], more=watch_text(FOLLOW, name="other", repo="acme/other"))
    work = ready.clone("acme/app@stable")
    assert ready.plan("--checkout", work)["target"]["branch"] == "stable"
    subprocess.run(["git", "-C", work, "switch", "-qc", "topic"], check=True)
    assert "give --base" in ready.cli("apply", "--checkout", work, status=2).stderr
    assert ready.plan("--checkout", work, GITHUB_BASE_REF="main")["target"]["branch"] == "main"


def test_a_pyproject_may_be_the_upstream_of_a_constraints_file(ready):
    ready.host.commit("up/lib@nightly", {"pyproject.toml": '[build-system]\nrequires = ["numpy[x]==2.5"]\n'})
    ready.host.commit(MAIN, {"constraints.txt": "numpy==1.0\n"})
    file = 'file = "pyproject.toml", section = "build-system.requires"'
    upstream = f'{{ repo = "up/lib", branches = ["nightly"], {file} }}'
    ready.configure(f"{FOLLOW}\nupstream = [{upstream}]", tracked=[], file="constraints.txt")
    assert ready.applied("constraints.txt").endswith("(nightly)\nnumpy==2.5\n")


def test_several_files_on_one_branch_are_told_apart(ready):
    ready.upstream("numpy==2.0\n", **{"docs.txt": "numpy==3.0\n"})
    docs = '[[watch.upstream]]\nrepo = "up/lib"\nbranches = ["nightly"]\nfile = "docs.txt"'
    ready.configure(f"{FOLLOW}\n{docs}")
    assert "up/lib@nightly:docs.txt and up/lib@nightly:ci.txt differ" in ready.cli("plan").stdout
    ready.configure(f'pins.numpy = {{ policy = "follow", source = "up/lib@nightly:docs.txt" }}\n{docs}')
    assert ready.applied().endswith("numpy==3.0\n")


@pytest.mark.parametrize("release", ["release/1", "release/*"])
def test_a_checkout_is_planned_only_by_the_watches_of_its_base(world, release):
    world.target("numpy==2.0\n")
    world.upstream("numpy==2.0\n")
    world.upstream("numpy==3.0\n", RELEASE)
    world.configure(more=watch_text(FOLLOW, (RELEASE,), name="old", branches=[release]))
    assert world.applied() == "numpy==2.0\n"
    work = world.clone()
    subprocess.run(["git", "-C", work, "switch", "-qc", "topic"], check=True)
    assert "give --base" in world.cli("apply", "--checkout", work, status=2).stderr
    assert "no watch has" in world.cli("apply", "--checkout", work, "--base", "mian", status=2).stderr
    for base, names in (("main", ["tests"]), ("release/1", ["old"]), ("other", [])):
        assert [e["name"] for e in world.entries("plan", "--checkout", work, GITHUB_BASE_REF=base)] == names
    for form in ("text", "markdown", "html"):
        assert (
            "nothing to plan"
            in world.cli("plan", "--checkout", work, "--format", form, GITHUB_BASE_REF="x").stderr
        )
