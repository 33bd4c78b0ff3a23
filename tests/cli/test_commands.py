import contextlib
import json
import os
import pty
import resource
import subprocess
import sys

import pytest

from driftbot import __version__
from tests.world import FOLLOW, MAIN, RELEASE, source, verdicts, watch_text


@pytest.fixture
def ready(world):
    world.drifted()
    del world.env["GH_TOKEN"]
    return world


def test_version(world):
    assert world.cli("--version").stdout == f"driftbot {__version__}\n"


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        pytest.param("--fail-on loose", 0, id="no such finding"),
        pytest.param("--check", 1, id="edits"),
        pytest.param("--fail-on loose --fail-on conflict", 1, id="one of two kinds"),
        pytest.param("--fail-on typo", 2, id="no such kind"),
    ],
)
def test_exit_statuses(ready, flags, status):
    assert ready.cli("plan", *flags.split(), status=None).exit_code == status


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


def test_a_terminal_gets_colour_and_progress(ready):
    ours, theirs = pty.openpty()
    process = ready.spawn("plan", stdout=theirs, stderr=theirs, env={"TERM": "xterm", "NO_COLOR": ""})
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError):  # how Linux says that the terminal's program has ended
        while chunk := os.read(ours, 4096):
            shown += chunk
    assert process.wait() == 0
    assert b"\x1b[32m+numpy==2.0" in shown
    assert b"planning tests" in shown


def test_apply_reads_the_working_tree_and_keeps_the_mode(ready):
    work = ready.clone()
    (work / "req.txt").write_text("numpy==1.5\n")
    (work / "req.txt").chmod(0o640)
    assert "req.txt: resync numpy" in ready.cli("apply", "--checkout", work).stdout
    assert (work / "req.txt").read_text() == source(ready.host.head("up/lib@nightly")) + "numpy==2.0\n"
    assert (work / "req.txt").stat().st_mode & 0o777 == 0o640


def test_apply_on_a_full_disk_changes_no_file(ready):
    ready.upstream("numpy==2.0\nsix==2\n")
    work = ready.clone()
    files = {"req.txt": "six==1\n-r big.txt\n", "big.txt": "numpy==1.0\n" + "# filler\n" * 9000}
    for name, text in files.items():
        (work / name).write_text(text)
    process = ready.spawn(
        *("apply", "--checkout", work),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)),
        env={"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert "cannot write" in process.communicate()[1]
    assert {path.name: path.read_text() for path in work.iterdir() if path.is_file()} == files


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


def test_under_actions_there_are_annotations_and_a_summary(ready):
    summary = ready.folder / "summary.md"
    actions = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(summary)}
    done = ready.cli("plan", "--format", "json", "--checkout", ready.clone(), **actions)
    assert done.stderr.startswith("::warning file=req.txt,line=2,title=driftbot%3A conflict::numpy: ")
    assert verdicts(json.loads(done.stdout)["watches"][0])["numpy"] == "resync drifted"
    assert "+numpy==2.0" in summary.read_text()
    assert "file=" not in ready.cli("plan", GITHUB_REPOSITORY="acme/ops", **actions).stderr


@pytest.mark.parametrize(("form", "unused"), [("text", set()), ("json", {"rich"})], ids=["text", "json"])
def test_a_plain_plan_loads_no_library_that_it_does_not_use(ready, form, unused):
    process = ready.spawn("plan", "--format", form, env={"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in process.communicate()[1].splitlines()}
    assert "git" in loaded
    assert loaded.isdisjoint(
        {"github", "requests", "starlette", "uvicorn", "huey", "uv", "jinja2", "pypi_simple", *unused}
    )


def test_the_demo_tells_the_whole_story(world):
    shown = world.cli("demo").stdout
    place = 0
    for words in (
        "samples",
        "pin numpy",
        "re-sync numpy",
        "would open",
        "keep (waiting)",
        "unpin numpy",
        "repair networkx",
    ):
        place = shown.index(words, place)
    assert world.github.requests == []


@pytest.mark.parametrize(
    ("files", "extra", "cause"),
    [
        ({"req.txt": "#" * 40_000_000}, "", "16,777,216 bytes"),
        ({"req.txt": "#\n" * 1_500_000}, "", "2,097,152 bytes"),
        ({"req.txt": "a\\\n" * 500_000}, "", "100,000 characters"),
        ({"req.txt": "a;" + "(" * 50_000}, "", "2,000 characters"),
        ({"req.txt": "a" * 90_000 + "\n" + "a[" * 40_000}, "", "2,000 characters"),
        (
            {"m.py": "x" * 5000},
            'python = { file = "m.py", pattern = "((x|xx)+)+\\\\1y" }',
            "ran for over 2 s",
        ),
        ({"m.py": "P = " + "[" * 5000}, 'python = { file = "m.py", variable = "P" }', "m.py"),
    ],
    ids=["huge blob", "long file", "continuations", "deep marker", "long line", "slow pattern", "deep list"],
)
@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce the caps")
def test_input_past_a_limit_is_refused_under_a_cap_on_memory_and_time(ready, files, extra, cause):
    def caps():
        resource.setrlimit(resource.RLIMIT_DATA, (400 * 2**20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    ready.host.commit(MAIN, files)
    ready.configure(extra, **({"python": None} if extra else {}))
    process = ready.spawn("plan", preexec_fn=caps)
    output, errors = process.communicate()
    assert process.returncode == 3
    assert errors == ""
    assert cause in output


def test_apply_with_two_watches_on_one_file(ready):
    ready.upstream("numpy==2.0\nsix==2\n")
    ready.configure(
        'pins.six.policy = "follow"', more=watch_text('pins.numpy.policy = "follow"', name="second")
    )
    assert ready.applied().count("# Source:") == 2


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
