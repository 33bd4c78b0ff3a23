"""`bisect` with the real uv, real environments and real processes."""

import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from uv import find_uv_bin

from tests.package_index import PackageIndex
from tests.world import DRIFTBOT

CHECK = "import lib; assert lib.V < 2"
LIB = ("--with", "lib")


@pytest.fixture
def broken(project):
    """lib 2.0 breaks `CHECK`."""
    project.release("lib", "1.0", 1)
    project.release("lib", "2.0", 10)
    return project


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def test_a_culprit_that_nothing_lists_is_named_and_capped(broken):
    broken.release("web", "1.0", 1, "lib")
    broken.release("web", "1.1", 20, "lib")
    broken.release("lib", "2.1", 25)
    broken.write({"req.txt": "web\n"})
    report = broken.report(CHECK, "-r", "req.txt", "--write")
    assert report.pop("runs") <= 7
    culprit = {"package": "lib", "good": "1.0", "bad": "2.0", "released": "2024-01-10", "cap": "lib<2.0"}
    culprit |= {"required_by": ["web"], "written": "req.txt:4"}
    assert report == {"format": 1, "verified": True, "culprits": [culprit]}
    comment = "# lib 2.0 broke python -c on 2024-01-31; this line is only for the cap.\n# Until: CI passes\n"
    assert broken.files() == {"req.txt": f"web\n{comment}lib<2.0\n"}


def test_two_culprits_at_the_same_moment(broken):
    for name in ("other", "harmless"):
        broken.release(name, "1.0", 1)
        broken.release(name, "2.0", 10)
    caps = broken.caps(f"{CHECK}; import other; assert other.V < 2", *LIB, "--with=other", "--with=harmless")
    assert sorted(caps) == ["lib<2.0", "other<2.0"]


def test_a_loosened_cap_blames_what_it_let_in(broken):
    broken.release("lib", "3.0", 12)
    broken.release("web", "1.0", 1, "lib<2")
    broken.release("web", "1.1", 20, "lib")
    assert broken.caps(CHECK, "--with", "web") == ["lib<2.0"]


def test_a_package_that_breaks_as_it_loosens_its_cap_is_blamed_itself(broken):
    broken.release("web", "1.0", 1, "lib<2")
    broken.release("web", "2.0", 20, "lib")
    assert broken.caps("import web; assert web.V < 2", "--with", "web") == ["web<2.0"]


def test_a_yanked_release_is_mentioned_and_not_blamed(project):
    project.release("lib", "1.0", 1)
    project.release("lib", "2.0", 10, yanked=True)
    assert "not installed: lib 2.0." in project.bisect(CHECK, *LIB, status=1).stdout
    project.release("lib", "2.1", 20)
    assert project.caps(CHECK, *LIB) == ["lib<2.1"]


def test_times_at_which_nothing_resolves(broken):
    broken.release("lib", "1.5", 5)
    report = broken.report(CHECK, "--with", "lib>=1.5", status=1)
    assert report["reason"] == "2024-01-01 (--good) cannot be tried: no release of lib fits at that time"


def test_the_projects_own_failure(broken):
    broken.write({"req.txt": "lib\n"})
    done = broken.bisect("import typo", "-r", "req.txt", "--write", status=1)
    assert done.stdout.startswith("No release is to blame: the command fails as of 2024-01-01 too.")
    assert "No module named 'typo'" in done.stdout
    assert broken.files() == {"req.txt": "lib\n"}


def test_a_flaky_command(broken):
    code = "f = open('runs', 'a'); f.write('x'); assert f.tell() % 2 == 0"
    report = broken.report(code, *LIB, status=1)
    assert (report["verified"], report["culprits"]) == (False, [])
    assert "flaky" in report["reason"]


def test_an_index_without_upload_times(project):
    project.release("lib", "1.0", None)
    assert "does not say when lib was uploaded" in project.bisect(CHECK, *LIB, status=3).stderr


def test_a_failed_download_blames_nobody(broken):
    broken.bisect("pass", *LIB, status=1)
    broken.index.forbidden = r"lib-1\.0.*whl"
    assert "error:" in broken.bisect(CHECK, *LIB, status=3).stderr


def test_a_command_that_hangs_has_failed(broken):
    code = "import lib, time; time.sleep(600 * (lib.V - 1))"
    assert broken.caps(code, *LIB, "--timeout", "2") == ["lib<2.0"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_leaves_no_process_or_folder(broken, stop):
    code = (
        "import os, signal, subprocess, tempfile; tempfile.mkdtemp()\n"
        "signal.signal(signal.SIGTERM, signal.SIG_IGN); child = subprocess.Popen(['sleep', '600'])\n"
        "signal.signal(signal.SIGTERM, signal.SIG_DFL)\n"
        "open('new', 'w').write(f'{os.getpid()} {child.pid}'); os.rename('new', 'pids'); child.wait()"
    )
    with subprocess.Popen(
        [*DRIFTBOT, *broken.arguments(code, *LIB)],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not Path("pids").exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(stop)
    assert process.returncode == 130
    assert not any(map(is_running, Path("pids").read_text().split()))
    assert list(broken.temporary.iterdir()) == []


def test_the_command_gets_no_credential_and_a_fresh_environment(broken, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", "secret")
    code = (
        "import os, sys; assert 'secret' not in os.environ.values(); "
        f"os.mkdir(sys.prefix + '/mark'); assert sys.prefix != {sys.prefix!r}; {CHECK}"
    )
    assert broken.caps(code, *LIB) == ["lib<2.0"]


def test_a_source_distribution_is_built_to_learn_what_it_requires(broken):
    broken.source_release("old", "1.0", 1, "lib")
    assert broken.caps(f"import old; {CHECK}", "--with", "old") == ["lib<2.0"]


def test_a_release_that_does_not_build_is_a_culprit(project):
    project.release("lib", "1.0", 1)
    project.source_release("lib", "2.0", 10, builds=False)
    assert project.caps("import lib", *LIB) == ["lib<2.0"]


def test_by_default_it_installs_the_project_and_its_tests(broken):
    broken.release("runner", "1.0", 1)
    files = broken.sources("app", "1.0", ["lib", "missing; extra == 'docs'"])
    files["pyproject.toml"] += '[dependency-groups]\ntest = [\n    "runner",\n]\ndocs = ["missing"]\n'
    broken.write(files)
    done = broken.bisect(f"import app, runner; {CHECK}", "--write")
    assert "lib 2.0, released on 2024-01-10, broke it; 1.0 is good." in done.stdout
    after = broken.files()
    assert after.keys() == files.keys()
    assert '# Until: CI passes\n    "lib<2.0",\n]\ndocs' in after["pyproject.toml"]


def test_write_renews_the_lock(broken):
    broken.write({"pyproject.toml": '[project]\nname = "app"\nversion = "1"\ndependencies = ["lib"]\n'})
    uv_lock = [find_uv_bin(), "lock", "--quiet", f"--default-index={broken.index.url}"]
    subprocess.run(uv_lock, check=True)
    assert "uv.lock: renewed: lib 2.0 → 1.0" in broken.bisect(CHECK, "--write").stdout
    subprocess.run([*uv_lock, "--check"], check=True)


def test_a_workspace_member_is_built_and_its_namesake_never_installed(broken):
    broken.release("member", "9.0", 1)
    (broken.folder / "packages/member").mkdir(parents=True)
    for path, text in broken.sources("member", "1.0", ["lib"]).items():
        named = '[project]\nname = "member"\nversion = "1.0"\n' if path == "pyproject.toml" else ""
        broken.write({f"packages/member/{path}": text + named})
    project = '[project]\nname = "app"\nversion = "1"\n[project.optional-dependencies]\nmore = ["member"]\n'
    project += '[dependency-groups]\ndev = ["app[more]"]\n[tool.uv.sources]\nmember = { workspace = true }\n'
    broken.write({"pyproject.toml": project})
    assert "cannot tell which member to install" in broken.bisect(CHECK, status=2).stderr
    broken.write({"pyproject.toml": project + '[tool.uv.workspace]\nmembers = ["packages/*"]\n'})
    assert broken.caps(f"import member; assert member.V == 1; {CHECK}") == ["lib<2.0"]


def test_an_index_for_one_package_supplies_no_other(broken):
    with PackageIndex() as own:
        broken.release("private", "1.0", 1, "lib", index=own)
        broken.release("lib", "9.0", 1, index=own)
        broken.write(
            {
                "pyproject.toml": '[project]\nname = "app"\ndependencies = ["private"]\n'
                f'[[tool.uv.index]]\nname = "own"\nurl = "{own.url}"\nexplicit = true\n'
                '[tool.uv.sources]\nprivate = { index = "own" }\n'
            }
        )
        assert broken.caps(f"import private; {CHECK}") == ["lib<2.0"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--with lib --good soon -- true", "--good is 'soon'; write a date"),
        ("--with lib --good 2024-02-01 --bad 2024-01-01 -- true", "--good must be earlier than --bad"),
        ("-r nothing.txt -- true", "there is no file nothing.txt"),
        ("-- true", "there is no project"),
        ("--with lib=1 -- true", "= is not an operator"),
        ("--with lib --python 3.1 -- true", "cannot make an environment for Python 3.1"),
        ("--with lib -- no-such-tool", "add --with no-such-tool"),
        ("--with lib -- pytest", "would run in another Python"),
    ],
)
def test_wrong_arguments(broken, arguments, message):
    assert message in broken.cli("bisect", *arguments.split(), status=2).stderr


def test_inside_a_git_hook_the_command_is_not_pointed_at_the_users_repository(project, monkeypatch):
    project.release("lib", "1.0", 1)
    project.release("lib", "2.0", 10)
    seen = project.folder / "seen"
    monkeypatch.setenv("GIT_DIR", str(project.folder / ".git"))
    note = f"print(os.environ.get('GIT_DIR'), file=open({str(seen)!r}, 'a'), flush=True)"
    project.bisect(f"import lib, os; {note}; assert lib.V < 2", "--with", "lib")
    assert set(seen.read_text().split()) == {"None"}
