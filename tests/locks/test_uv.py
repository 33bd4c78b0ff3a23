"""uv.lock, and what is exported from it."""

import sys
from datetime import UTC, datetime

import pytest

from driftbot._locks.errors import CannotRenew
from driftbot._locks.projects import toml_at
from driftbot._locks.scratch import Machine
from driftbot._util import limits
from tests.locks.project import CAPPED, MET, pyproject, stale
from tests.tools import needs_lock_tools
from tests.world import FOLLOW, MAIN, NIGHTLY, decision, verdicts

LIFTED = {"six": "1.0", "idna": "3.0"}
BACKEND = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'


def backend(project, *fields):
    """A build backend that leaves a trace."""
    text = "".join(f"{field}\n" for field in ("Metadata-Version: 2.1", "Name: app", *fields))
    return f"""{project.hostile}import os
def prepare_metadata_for_build_editable(folder, *_):
    os.mkdir(folder + "/app-1.dist-info")
    open(folder + "/app-1.dist-info/METADATA", "w").write({text!r})
    return "app-1.dist-info"
"""


@pytest.fixture
def locked(project):
    project.write({"pyproject.toml": pyproject()})
    project.uv("lock")
    return project


def test_only_the_lifted_package_moves_and_exports_follow(locked):
    locked.uv("export --no-emit-project -o requirements.txt")
    locked.uv("export --no-emit-project -o pylock.toml")
    locked.publish()
    assert "uv.lock: renewed: idna 2.0 → 3.0\n" in locked.apply()
    exported = {path: locked.text(path) for path in ("requirements.txt", "pylock.toml")}
    assert [locked.versions(path) for path in ("uv.lock", *exported)] == [LIFTED] * 3
    for path, text in exported.items():
        locked.uv("lock --check")
        locked.uv(f"export --no-emit-project -o {path}")
        assert locked.text(path) == text


def test_an_edit_in_a_member_renews_the_workspace_and_a_project_that_depends_on_it(project):
    uses_lib = '[tool.uv.sources]\nlib = { path = "../main/lib" }\n'
    project.write(
        {
            "main/pyproject.toml": pyproject("", '[tool.uv.workspace]\nmembers = ["lib"]\n'),
            "main/lib/pyproject.toml": pyproject(name="lib"),
            "user/pyproject.toml": pyproject('"lib"', uses_lib, name="user"),
            "other/pyproject.toml": pyproject('"idna"', name="other"),
        }
    )
    for folder in ("main", "user", "other"):
        project.uv("lock", folder)
    project.publish()
    project.apply()
    assert project.changed() == ["main/lib/pyproject.toml", "main/uv.lock", "user/uv.lock"]
    for folder in ("main", "user"):
        assert project.versions(f"{folder}/uv.lock") == LIFTED
        project.uv("lock --check", folder)


def test_an_edit_that_is_no_input_of_the_lock_leaves_it_alone(project):
    builds_with = f'[build-system]\nrequires = [\n    {MET}\n    "idna<3",\n]\n'
    project.write({"pyproject.toml": pyproject('"idna"', builds_with)})
    project.uv("lock")
    project.publish()
    project.apply()
    assert project.changed() == ["pyproject.toml"]


def test_a_dynamic_version_is_renewed_without_its_backend(project):
    project.release("plugin", "1.0", requires=["app>=1,<2"])
    hatch = '[tool.hatch.version]\npath = "about.py"\n'
    project.write(
        {
            "pyproject.toml": pyproject(
                f'{CAPPED} "plugin"', BACKEND + hatch, version='dynamic = ["version"]'
            ),
            "about.py": '__version__ = "1.5"\n',
            "backend.py": backend(
                project, "Version: 1.5", *(f"Requires-Dist: {r}" for r in ("six", "idna>=2,<3", "plugin"))
            ),
        }
    )
    project.uv("lock")
    project.ran.unlink()
    project.publish()
    project.apply()
    assert project.versions("uv.lock") == LIFTED | {"plugin": "1.0"}
    project.uv("lock --check")


@pytest.fixture
def needs_build(project):
    head = '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.11"\ndynamic = ["dependencies"]\n'
    group = f'[dependency-groups]\ndev = [\n    {MET}\n    "idna<3",\n]\n'
    files = {
        "pyproject.toml": head + group + BACKEND,
        "backend.py": backend(project, "Version: 1", "Requires-Dist: six"),
    }
    project.write(files)
    project.uv("lock")
    project.uv("export --frozen --no-emit-project -o requirements.txt")
    project.ran.unlink()
    return project


def test_dynamic_dependencies_leave_the_lock_and_its_export_stale(needs_build):
    needs_build.publish()
    printed = needs_build.apply()
    assert needs_build.changed() == ["pyproject.toml"]
    assert "uv.lock: stale: only running its code would tell what app requires" in printed
    assert "requirements.txt: stale: it is made from uv.lock, which is stale" in printed


def test_builds_can_be_allowed(needs_build):
    needs_build.publish("lock.build = true")
    needs_build.folder = needs_build.world.clone()
    needs_build.world.cli("apply", "--checkout", needs_build.folder, GH_TOKEN="")
    assert needs_build.versions("uv.lock") == LIFTED
    assert needs_build.ran.exists()


def test_no_credential_reaches_a_tool_but_the_index_gets_its_login(needs_build, monkeypatch):
    seen = needs_build.world.folder / "seen"
    spy = f"import os; open({str(seen)!r}, 'w').write(str(os.environ))\n"
    needs_build.write({"backend.py": spy + needs_build.text("backend.py")})
    needs_build.publish("lock.build = true")
    needs_build.index.login = "me:pass word"
    monkeypatch.setenv("PIP_INDEX_URL", needs_build.index.url.replace("//", "//me:pass%20word@"))
    needs_build.world.sign_in()
    assert needs_build.world.run()["outcome"] == "opened"
    lock = needs_build.world.host.read("acme/app@driftbot/tests/main", "uv.lock").decode()
    assert "idna-3.0" in lock
    assert "pass" not in lock + seen.read_text()
    assert needs_build.world.env["GH_TOKEN"] not in seen.read_text()


def test_a_release_without_a_wheel_is_read_and_not_built(locked):
    locked.release("extra", "1.0")
    locked.publish()
    locked.release_source(
        "idna", "4.0", {"idna.egg-info/requires.txt": "extra\n", "idna.egg-info/PKG-INFO": "Name: idna\n"}
    )
    locked.apply()
    assert locked.versions("uv.lock") == {"six": "1.0", "idna": "4.0", "extra": "1.0"}


def test_a_release_that_only_a_build_can_describe_is_not_passed_over(locked):
    locked.publish()
    locked.release_source("idna", "4.0", {})
    assert "only running its code would tell what idna requires" in locked.apply()
    assert locked.changed() == ["pyproject.toml"]


def test_a_projects_variables_for_builds_are_not_set(locked):
    trace = locked.world.folder / "loader"
    variables = f'idna = {{ LD_DEBUG = "files", LD_DEBUG_OUTPUT = "{trace}" }}'
    locked.write({"pyproject.toml": pyproject(more=f"[tool.uv.extra-build-variables]\n{variables}\n")})
    locked.publish()
    locked.release_source("idna", "4.0", {"idna.egg-info/PKG-INFO": "Name: idna\n"})
    locked.apply()
    assert locked.versions("uv.lock")["idna"] == "4.0"
    assert list(trace.parent.glob("loader*")) == []


def test_the_projects_python_need_not_be_installed(locked):
    locked.write(
        {path: locked.text(path).replace(">=3.11", "==3.20.*") for path in ("pyproject.toml", "uv.lock")}
    )
    locked.publish(python=["3.20"])
    locked.apply()
    assert locked.versions("uv.lock") == LIFTED
    assert 'requires-python = "==3.20.*"' in locked.text("uv.lock")


def test_line_ends_and_recorded_options_stay(project):
    project.write({"pyproject.toml": pyproject()})
    project.uv("lock --exclude-newer 2021-01-01T00:00:00Z")
    project.write({"uv.lock": project.text("uv.lock").replace("\n", "\r\n")})
    project.publish()
    project.release("idna", "4.0", uploaded="2022-01-01T00:00:00Z")
    project.apply()
    assert project.versions("uv.lock") == LIFTED
    assert project.text("uv.lock").count("\r\n") == project.text("uv.lock").count("\n")
    project.uv("lock --check --exclude-newer 2021-01-01T00:00:00Z")


@needs_lock_tools
@pytest.mark.parametrize("release", ["0.5.31", "0.11.33"])
def test_an_older_lock_keeps_its_revision(project, release):
    uv = project.fetch(f"uv=={release}") / "bin/uv"
    project.write({"pyproject.toml": pyproject()})
    project.uv("lock", program=uv)
    head = project.text("uv.lock").partition("[[package]]")[0]
    project.publish()
    project.release_source("idna", "4.0", {"idna.egg-info/PKG-INFO": "Name: idna\n"})
    project.apply()
    assert project.versions("uv.lock") == {"six": "1.0", "idna": "4.0"}
    assert project.text("uv.lock").startswith(head)
    project.uv("lock --check", program=uv)


@pytest.fixture
def pinned(project):
    """client 1.0 needs core 1.0, and client 2.0 needs core 2.0."""
    for version in ("1.0", "2.0"):
        project.release("core", version)
        project.release("client", version, requires=[f"core=={version}"])
    project.write({"pyproject.toml": pyproject('"client==1.0", "core==1.0", "six==1.0"')})
    project.uv("lock")
    return project


def test_an_edit_that_cannot_be_locked_is_kept_and_the_others_go_ahead(pinned):
    pinned.world.upstream("core==2.0\nsix==2.0\n")
    pinned.publish(FOLLOW, tracked=[NIGHTLY], file="pyproject.toml", files=None)
    entry = pinned.world.plan()
    assert (verdicts(entry)["core"], verdicts(entry)["six"]) == ("keep would-break", "resync drifted")
    assert (
        "uv.lock could not be solved with it: Because client<=1.0 depends"
        in decision(entry, "core")["detail"]
    )


def test_edits_that_can_only_be_locked_together_share_a_pull_request(pinned):
    pinned.world.upstream("client==2.0\ncore==2.0\nsix==2.0\n")
    pinned.publish(
        f'{FOLLOW}\npull_request.per = "package"', tracked=[NIGHTLY], file="pyproject.toml", files=None
    )
    assert [list(verdicts(entry)) for entry in pinned.world.entries("plan")] == [["client", "core"], ["six"]]


def test_a_lock_that_cannot_be_solved_even_without_the_edit_is_stale(locked):
    locked.publish()
    del locked.index.projects["six"]
    entry = locked.world.plan()
    assert verdicts(entry)["idna"] == "drop condition-met"
    assert "uv failed: Because six was not found" in stale(entry)[0]


def test_a_tool_that_hangs_is_ended(locked, monkeypatch):
    locked.publish()
    monkeypatch.setattr(limits, "LOCK_SECONDS", 0)
    assert "uv failed: no answer in 0 s; run `uv lock -P idna`" in locked.apply()
    assert locked.changed() == ["pyproject.toml"]


def test_a_tool_that_crashes_is_quoted_without_this_machines_folders(tmp_path):
    with Machine(tmp_path, []).scratch("it", {}) as scratch, pytest.raises(CannotRenew) as raised:
        scratch.run([sys.executable, "-c", "import json; json.loads('')"], "", {})
    assert raised.value.why.error == "json.decoder.JSONDecodeError: Expecting value: line 1 column 1 (char 0)"


def test_no_release_younger_than_min_age_enters(locked):
    today = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
    locked.publish("min_age = 3")
    locked.release("idna", "3.1", requires=["helper"])
    locked.release("idna", "4.0", uploaded=today)
    locked.release("helper", "1.0")
    locked.release("helper", "2.0", uploaded=today)
    locked.apply()
    assert locked.versions("uv.lock") == {"six": "1.0", "idna": "3.1", "helper": "1.0"}
    locked.uv("lock --check")


def test_an_edit_that_needs_a_young_release_waits(pinned):
    pinned.release("six", "3.0", uploaded=f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}")
    pinned.world.upstream("six==3.0\n")
    pinned.publish(f"{FOLLOW}\nmin_age = 3", tracked=[NIGHTLY], file="pyproject.toml", files=None)
    assert verdicts(pinned.world.plan())["six"] == "keep waiting"


def test_an_index_in_an_inline_list_is_not_taken_for_a_locked_file():
    text = b'index = [\n    { url = "https://own.example/simple", default = true },\n]\n'
    assert toml_at(lambda _: text, "uv.toml")["index"][0]["default"]


def test_a_lock_is_made_again_only_when_something_that_it_rests_on_has_changed(locked):
    locked.publish()

    def plan():
        done = locked.world.cli("plan", "--log-level=debug")
        return done.stdout, "running a lock tool" in done.stderr

    report, _ = plan()
    assert '+version = "3.0"' in report
    assert plan() == (report, False)
    locked.world.host.commit(MAIN, {"README": "Words"})
    assert not plan()[1]
    locked.release("idna", "4.0")
    assert '+version = "4.0"' in plan()[0]
    locked.world.host.commit(MAIN, {"uv.toml": "resolution = 'highest'"})
    assert plan()[1]


def waiting_for_web(project, comment, locked="1.0", more=""):
    """No release of web says which idna it works with, so nothing but the comment ties them."""
    project.release("web", locked, requires=["idna"])
    project.write({"pyproject.toml": pyproject(f'"web",\n{CAPPED.replace(MET, comment)}', more)})
    project.uv("lock")
    project.release("web", "2.5", requires=["idna"])
    project.publish()


@pytest.mark.parametrize(("locked", "expected"), [("1.0", "2.5"), ("2.0", "2.0")])
def test_the_release_that_meets_a_condition_enters_the_lock_with_the_lift(project, locked, expected):
    waiting_for_web(project, "# Until: web>=2", locked)
    project.apply()
    assert project.versions("uv.lock") == {"idna": "3.0", "six": "1.0", "web": expected}


def test_a_lift_waits_while_the_lock_cannot_have_that_release(project):
    project.write({"old/pyproject.toml": pyproject('"web<2",', name="old")})
    waiting_for_web(project, "# Until: web>=2", more='[tool.uv.workspace]\nmembers = ["old"]\n')
    (idna,) = [d for d in project.world.plan()["decisions"] if d["package"] == "idna"]
    assert (idna["reason"], idna["detail"]) == (
        "waiting",
        "the edit rests on `web>=2`, to which uv.lock cannot move",
    )


def test_a_trial_locks_the_versions_that_it_says_it_tries(project):
    waiting_for_web(project, "# web fails with idna 3.\n# Until: CI passes")
    body = project.world.entries("plan")[-1]["pull_request"]["body"]
    assert "- `uv.lock`: `idna` `2.0` → `3.0`; `web` `1.0` → `2.5`\n" in body
