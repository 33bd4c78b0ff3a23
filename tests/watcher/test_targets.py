"""Which files a watch looks after: `files`, `exclude` and patterns, on the server and in a working tree."""

import subprocess

import pytest

from driftbot._git import batch
from tests.world import MAIN

FILES = {
    "requirements.txt": "wheel==0.1\n",
    "docs/requirements.txt": "wheel==0.2\n",
    "docs/notes.txt": "Use wheel==0.9 for this.\n",
    "ci/Dockerfile": "FROM python\nRUN pip install wheel==0.3\n",
    "ci/pins.list": "wheel==0.4\n",
    "versions.env": "WHEEL=0.1\n",
}
PATTERN = """pattern = [{ file = "%s", package = "wheel", pattern = 'WHEEL=(.*)' }]\n"""
MISSING_COMPANION = 'install_check.installed_with = ["gone.txt"]'
ALIGN = 'pins.wheel.policy = "align"'


@pytest.fixture
def app(world):
    world.host.commit(MAIN, FILES)
    return world


@pytest.fixture(params=["on the server", "in a checkout"])
def plan(request, app):
    def plan(extra="", status=0, **keys):
        app.configure(extra, tracked=[], **{"file": None} | keys)
        checkout = ["--checkout", app.clone()] if request.param == "in a checkout" else []
        return app.plan(*checkout, status=status)

    return plan


def files_of(entry):
    return sorted(row["file"] for row in entry["decisions"])


def unreadable(entry):
    return "\n".join(row["detail"] for row in entry["findings"] if row["kind"] == "unreadable")


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        pytest.param({"files": ["**"]}, "ci/Dockerfile docs/requirements.txt requirements.txt", id="all"),
        pytest.param({"files": ["*.txt"]}, "requirements.txt", id="a star stays in its folder"),
        pytest.param({"files": ["**"], "exclude": ["docs", "**/D*"]}, "requirements.txt", id="exclude"),
        pytest.param({"files": ["docs/", "ci"]}, "ci/Dockerfile docs/requirements.txt", id="folders"),
        pytest.param({"files": ["ci/pins.list"]}, "ci/pins.list", id="a file of any name"),
        pytest.param({"files": ["ci/pins.list"], "exclude": ["ci/**"]}, "", id="exclude wins"),
    ],
)
def test_the_files_that_are_read(plan, keys, expected):
    entry = plan(**keys)
    assert files_of(entry) == expected.split()
    assert unreadable(entry) == ""


def test_a_broken_file_fails_no_run(app, plan):
    app.host.commit(MAIN, {"pyproject.toml": "[project\n"})
    entry = plan(ALIGN, files=["**"])
    assert "pyproject.toml" in unreadable(entry)
    assert "+wheel==0.3" in entry["diff"]


def test_a_broken_file_is_a_warning_if_it_holds_a_comment_for_driftbot(app, plan):
    warned = {
        "a/requirements.txt": "# Until: 2020-01-01\nidna<3\nsix=1\n",
        "b/requirements.txt": "idna<3  # Until: 2020-01-01\nsix=1\n".encode("utf-16"),
        "c/pyproject.toml": "# Mirror: up/lib ci.txt @ abcdef1 (main)\n[project\n",
        "d/install.ps1": "# Source (six): up/lib ci.txt @ abcdef1 (main)\npip install 'six==1\n",
    }
    app.host.commit(MAIN, warned | {"e/requirements.txt": "# Source: a blog\nsix=1\n"})
    findings = [row for row in plan(files=["**"])["findings"] if row["kind"] in ("unreadable", "unused")]
    assert [(row["file"], row["severity"]) for row in findings] == [
        *((path, "warning") for path in warned),
        ("e/requirements.txt", "note"),
    ]


@pytest.mark.parametrize(
    "keys",
    [{"files": ["gone.txt"]}, {"files": ["**"], "extra": PATTERN % "gone.txt"}],
    ids=["in files", "in a pattern"],
)
def test_a_named_file_that_is_gone_is_reported(plan, keys):
    assert "there is no file gone.txt" in unreadable(plan(**keys))


@pytest.mark.parametrize("keys", [{"file": "requirements.txt"}, {"files": ["*.txt"]}], ids=["file", "files"])
def test_a_pattern_reaches_beyond_the_watchs_files(plan, keys):
    assert files_of(plan(PATTERN % "*.env", **keys)) == ["requirements.txt", "versions.env"]


def test_a_pattern_does_not_reach_what_is_excluded(plan):
    entry = plan(PATTERN % "versions.env", files=["*.txt"], exclude=["*.env"])
    assert files_of(entry) == ["requirements.txt"]


def test_a_link_is_not_read_as_a_second_copy(app):
    work = app.clone()
    (work / "requirements-link.txt").symlink_to("requirements.txt")
    for command in (["add", "."], ["commit", "-qm", "Link"], ["push", "-q"]):
        subprocess.run(
            ["git", "-c", "user.name=a", "-c", "user.email=a@b.c", "-C", work, *command], check=True
        )
    app.configure("", tracked=[], file=None, files=["*.txt"])
    assert files_of(app.plan()) == ["requirements.txt"]
    assert files_of(app.plan("--checkout", work)) == ["requirements.txt"]


def test_a_checkout_is_read_as_it_stands_but_for_untracked_files(app):
    work = app.clone()
    (work / "requirements.txt").unlink()
    (work / "requirements-scratch.txt").write_text("wheel==9\n")
    app.configure(ALIGN, tracked=[], file=None, files=["**"])
    entry = app.plan("--checkout", work)
    assert files_of(entry) == ["ci/Dockerfile", "docs/requirements.txt"]
    assert unreadable(entry) == ""


@pytest.mark.parametrize("in_a_checkout", [False, True])
def test_a_file_whose_name_is_not_safe_is_named(app, in_a_checkout):
    app.host.commit(MAIN, {"-requirements.txt": "wheel==9\n"})
    app.configure("", tracked=[], file=None, files=["**"])
    checkout = ["--checkout", app.clone()] if in_a_checkout else []
    assert app.cli("plan", *checkout).stderr.count("-requirements.txt") == 1


def test_globs_that_match_nothing_are_warned_of(app):
    app.configure("", tracked=[], file=None, files=["reqs/*.txt"])
    assert "matches no file that could hold a pin" in app.cli("plan").stdout


def test_many_files_cost_two_fetches(app):
    app.host.commit(MAIN, {f"part{n}/requirements.txt": f"six==1.{n}\n" for n in range(30)})
    app.configure("", tracked=[], file=None, files=["**"])
    trace = app.folder / "trace"
    assert len(app.plan(GIT_TRACE=str(trace))["decisions"]) == 33
    assert trace.read_text().count("built-in: git fetch") == 2


def test_files_beyond_what_is_held_in_memory_are_read_too(app, monkeypatch):
    monkeypatch.setattr(batch, "_WINDOW_BYTES", 20)
    app.configure("", tracked=[], file=None, files=["**"])
    assert [row["before"] for row in app.plan()["decisions"]] == [
        ["wheel==0.3"],
        ["wheel==0.2"],
        ["wheel==0.1"],
    ]


def test_files_that_cannot_be_fetched_are_a_failed_read(app):
    blob = app.host.git("acme/app", "rev-parse", "main:docs/requirements.txt").strip()
    (app.host.path("acme/app") / "objects" / blob[:2] / blob[2:]).unlink()
    app.configure(ALIGN, tracked=[], file=None, files=["**"])
    assert app.plan(status=3)["diff"] == ""


def test_a_missing_companion_is_only_reported_under_files(plan):
    entry = plan(MISSING_COMPANION, files=["reqs/*.txt"])
    assert "there is no file gone.txt" in unreadable(entry)


def test_a_missing_companion_is_a_failed_read_under_file(plan):
    entry = plan(MISSING_COMPANION, file="requirements.txt", status=3)
    assert "there is no file gone.txt" in entry["errors"][0]
