import base64
import os
import resource
import shutil
import subprocess

import pytest

from driftbot._remote import clone
from tests.world import APP, MAIN, NIGHTLY, RELEASE, decision, found, source, verdicts, watch_text


@pytest.fixture
def ready(world):
    world.target("numpy==1.0\n")
    world.upstream("numpy==2.0\n")
    world.configure()
    return world


def from_target(wanted):
    return f'[[watch.upstream]]\nrepo = "up/lib"\nfile = "ci.txt"\nbranches = {{ file = "m.py", {wanted} }}'


def read(entry):
    return [upstream["branch"] for upstream in entry["upstreams"]]


def test_only_the_needed_blobs_and_commits_are_fetched(ready):
    head = ready.upstream("numpy==3.0\n", **{"big.bin": os.urandom(500_000)})
    assert ready.plan()["upstreams"][0]["commit"] == head
    assert sum(path.stat().st_size for path in (ready.folder / "cache").rglob("*.pack")) < 20_000
    assert ready.github.requests == []


def test_a_glob_is_sorted_by_number_and_must_match(ready):
    for name in ("release/2.10", "release/2.9", "other"):
        ready.upstream("numpy==2.0\n", f"up/lib@{name}")
    ready.configure(tracked=["up/lib@release/2.*"])
    assert read(ready.plan()) == ["release/2.9", "release/2.10"]
    ready.configure(tracked=["up/lib@rel/*"])
    assert "no branch matches up/lib@rel/*" in ready.plan(status=3)["errors"][0]


def test_a_glob_has_a_limit(ready):
    head = ready.host.head(NIGHTLY)
    ready.host.git(
        "up/lib",
        "update-ref",
        "--stdin",
        stdin="".join(f"create refs/heads/r{n} {head}\n" for n in range(51)),
    )
    ready.configure(tracked=["up/lib@r*"])
    assert "50 at most" in ready.plan(status=3)["errors"][0]


def test_lists_come_from_the_target_and_follow_it(ready):
    ready.upstream("numpy==2.0\n", "up/lib@r1")
    ready.host.commit(
        MAIN, {"m.py": 'exit()\nREFS: dict = {"a": ["r1"], "b": ("r1", "nightly")}\nPY = ["3.9"]'}
    )
    python = 'python = { file = "m.py", pattern = \'"(3\\.\\d+)"\' }\n'
    ready.configure(python + from_target('variable = "REFS"'), tracked=[], python=None)
    entry = ready.plan()
    assert read(entry) == ["r1", "nightly"]
    assert {cell for *_, cell in found(entry)} == {"3.9/linux-x86_64", "3.9/windows-amd64"}
    ready.host.commit(MAIN, {"m.py": 'REFS = ["nightly"]\nPY = ["3.9"]'})
    ready.host.delete_branch("up/lib@r1")
    assert read(ready.plan()) == ["nightly"]


@pytest.mark.parametrize(
    ("text", "wanted", "cause"),
    [
        ("REFS = []", 'variable = "REFS"', "gives nothing"),
        ("OTHER = ['a']", 'variable = "REFS"', "no top-level variable"),
        ("REFS = sorted(['a'])", 'variable = "REFS"', "must be a literal"),
        ("REFS = {**MORE}", 'variable = "REFS"', "must be a literal"),
        ("REFS = ['nightly']\nREFS += ['b']", 'variable = "REFS"', "is changed here"),
        ("REFS = {'a': ['nightly']}\nif x:\n REFS['a'].append('b')", 'variable = "REFS"', "is changed here"),
        ("REFS = ['--upload-pack=touch x']", 'variable = "REFS"', "is no branch name"),
        ("REFS = ['../../x']", 'variable = "REFS"', "is no branch name"),
        ("REFS = [", 'variable = "REFS"', "m.py:1"),
        ("nothing", 'pattern = "(r\\\\d)"', "gives nothing"),
    ],
)
def test_a_bad_list_is_a_failed_read(ready, text, wanted, cause):
    ready.host.commit(MAIN, {"m.py": text})
    ready.configure('pins.numpy.policy = "follow"\n' + from_target(wanted), tracked=[])
    entry = ready.plan(status=3)
    assert cause in entry["errors"][0]
    assert entry["diff"] == ""


@pytest.mark.parametrize(
    "files", [{"ci.txt": None, "other": ""}, {"ci.txt": "numpy=2"}, {"ci.txt": "-r gone.txt"}]
)
def test_an_unreadable_upstream_never_becomes_a_drop(ready, files):
    ready.host.commit(NIGHTLY, files)
    ready.configure('pins.numpy = { policy = "follow", until.date = 2020-01-01 }')
    entry = ready.plan("--check", status=3)
    assert verdicts(entry) == {"numpy": "keep unknown"}
    assert NIGHTLY in entry["errors"][0]
    assert entry["pull_request"] is None


def test_one_missing_branch_does_not_stop_another_watch_on_the_same_repository(ready):
    ready.configure(more=watch_text(name="broken", tracked=["up/lib@gone"]))
    good, broken = ready.entries("plan", status=3)
    assert (verdicts(good), good["errors"]) == ({"numpy": "resync drifted"}, [])
    assert "up/lib@gone: there is no such branch" in broken["errors"][0]


def test_a_symlink_is_never_followed(ready):
    secret = ready.folder / "secret.txt"
    secret.write_text("numpy==1.0\n")
    work = ready.clone()
    (work / "req.txt").unlink()
    (work / "req.txt").symlink_to(secret)
    assert "symlink" in ready.cli("apply", "--checkout", work, status=3).stderr
    assert secret.read_text() == "numpy==1.0\n"
    git = ["git", "-C", work, "-c", "user.name=T", "-c", "user.email=t@example.invalid"]
    subprocess.run([*git, "commit", "-qam", "Link"], check=True)
    subprocess.run([*git, "push", "-q"], check=True)
    assert "symlink" in ready.plan(status=3)["errors"][0]


def test_a_repository_may_be_a_path(ready):
    ready.configure(tracked=["./host/up/lib.git@nightly"])
    head = ready.host.head(NIGHTLY)
    assert ready.applied() == f"# Source: ./host/up/lib.git ci.txt @ {head} (nightly)\nnumpy==2.0\n"


@pytest.mark.parametrize("length", [7, 40])
def test_the_commit_in_a_source_line_is_read_from_history(ready, length):
    old = ready.host.head(NIGHTLY)
    ready.upstream("numpy==1.5\n")
    ready.target(source(old[:length]) + "numpy==2.0\n")
    assert verdicts(ready.plan()) == {"numpy": "resync drifted"}
    ready.target(source("f" * length) + "numpy==2.0\n")
    assert verdicts(ready.plan()) == {"numpy": "keep would-downgrade"}


def test_a_server_error_about_a_short_commit_is_no_answer(ready):
    ready.target(source("1234567") + "numpy==3.0\n")
    ready.github.fail("500", times=None)
    assert verdicts(ready.plan(status=3)) == {"numpy": "keep unknown"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("new", "drop condition-met"),
        ("old", "resync drifted"),
        ("new old", "keep unknown"),
        ("", "keep unknown"),
    ],
)
def test_a_probe(ready, text, expected):
    ready.upstream("numpy==2.0\n", **{"ops.py": "x" * 1_300_000 + text})
    probe = 'until = { pr = "up/lib#1", probe = { file = "ops.py", contains = "new", lacks = "old" } }'
    ready.configure(f'pins.numpy = {{ policy = "follow", {probe} }}')
    entry = ready.plan()
    assert verdicts(entry) == {"numpy": expected}
    assert bool(found(entry, "stuck")) == (expected == "keep unknown")
    assert ready.github.requests == []


def test_until_branches_and_a_date_combine(ready):
    ready.upstream("numpy==2.0\n", **{"ops.py": "new"})
    ready.upstream("numpy==2.0\n", RELEASE, **{"ops.py": "old"})
    until = f'probe = {{ file = "ops.py", contains = "new" }}, branches = ["{NIGHTLY}"]'
    for day, answer in (("2020-01-01", "yes"), ("2999-01-01", "no")):
        ready.configure(
            f'pins.numpy = {{ policy = "keep", until = {{ {until}, date = {day} }} }}', [NIGHTLY, RELEASE]
        )
        assert decision(ready.plan(), "numpy")["until"]["answer"] == answer


def test_an_until_comment_in_prose_is_stuck(ready):
    ready.target("# Until: the next release\nnumpy==1.0\n")
    assert found(ready.plan("--fail-on", "stuck", status=1), "stuck") == {("stuck", "numpy", MAIN, None)}


def overwrite(pattern, data):
    def damage(folder):
        paths = list(folder.glob(pattern))
        assert paths
        for path in paths:
            path.unlink()
            path.write_bytes(data)

    return damage


@pytest.mark.parametrize(
    "damage",
    [
        overwrite("objects/pack/*.pack", b"PACK junk"),
        overwrite("objects/pack/*.idx", b""),
        overwrite("HEAD", b"junk"),
        overwrite("config", b"[junk"),
        overwrite("shallow", b"junk"),
        overwrite("refs/driftbot/*", b"1" * 40),
        lambda folder: (folder / "shallow.lock").touch(),
        lambda folder: [path.with_suffix(".lock").touch() for path in folder.glob("refs/driftbot/*")],
        lambda folder: shutil.rmtree(folder / "objects"),
    ],
)
def test_a_damaged_cache_heals(ready, damage):
    ready.plan()
    for folder in (ready.folder / "cache/git").iterdir():
        damage(folder)
    ready.upstream("numpy==3.0\n")
    assert decision(ready.plan(), "numpy")["after"] == ["numpy==3.0"]


def test_the_cache_does_not_grow_without_end(ready, monkeypatch):
    monkeypatch.setattr(clone, "_MOST_PACKS", 4)
    for minor in range(8):
        ready.upstream(f"numpy==2.{minor}\n")
        assert decision(ready.plan(), "numpy")["after"] == [f"numpy==2.{minor}"]
    assert len(list((ready.folder / "cache").rglob("*.pack"))) <= 8


def test_processes_share_a_cold_cache(ready):
    outputs = [process.communicate() for process in [ready.spawn("plan") for _ in range(4)]]
    assert len(set(outputs)) == 1
    assert "+numpy==2.0" in outputs[0][0]


def test_a_full_disk_costs_one_run(ready):
    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    process = ready.spawn("plan", preexec_fn=no_room, env={"PYTHONDONTWRITEBYTECODE": "1"})
    output, errors = process.communicate()
    assert (process.returncode, "error: cannot read" in output, errors) == (3, True, "")
    assert verdicts(ready.plan()) == {"numpy": "resync drifted"}


def test_a_git_that_hangs_is_ended_and_costs_one_run(ready):
    ready.env |= ready.github.env(http_git=True)
    ready.github.latency = 3
    assert "DRIFTBOT_GIT_TIMEOUT" in ready.plan(status=3, DRIFTBOT_GIT_TIMEOUT="0.3")["errors"][0]
    ready.github.latency = 0
    assert verdicts(ready.plan()) == {"numpy": "resync drifted"}


def test_no_git_is_said_plainly(ready):
    process = ready.spawn("plan", env={"PATH": str(ready.folder)})
    assert "install git" in process.communicate()[0]
    assert process.returncode == 3


def test_inside_a_git_hook_the_users_repository_is_left_alone(ready):
    work = ready.clone()
    before = sorted(work.rglob("*"))
    ready.plan(GIT_DIR=str(work / ".git"), GIT_WORK_TREE=str(work), GIT_INDEX_FILE=str(work / ".git/index"))
    assert sorted(work.rglob("*")) == before


def test_a_token_reaches_only_its_own_host_and_is_left_nowhere(ready, tmp_path):
    from tests.standin import GitHub

    ready.env |= ready.github.env(http_git=True)
    ready.github.private.add(APP)
    assert "it is private" in ready.plan(status=3)["errors"][0]
    ready.sign_in()
    token = ready.env["GH_TOKEN"]
    spy = tmp_path / "bin/git"
    spy.parent.mkdir()
    spy.write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/arguments\nexec {shutil.which("git")} "$@"\n')
    spy.chmod(0o755)
    (tmp_path / "gitconfig").write_text(f"[credential]\nhelper = store --file {tmp_path}/stored\n")
    with GitHub(tmp_path / "elsewhere") as other:
        other.host.commit(NIGHTLY, {"ci.txt": "numpy==2.0\n"})
        other.private.add("up/lib")
        ready.configure(tracked=[f"{other.server_url}/up/lib.git@nightly"])
        settings = {
            "PATH": f"{spy.parent}:{os.environ['PATH']}",
            "GIT_CONFIG_GLOBAL": str(tmp_path / "gitconfig"),
        }
        done = ready.cli("plan", "--log-level", "debug", status=3, **settings)
        assert {request.authorization for request in other.git_requests} == {None}
    basic = base64.b64encode(f"x-access-token:{token}".encode()).decode()
    assert f"Basic {basic}" in {request.authorization for request in ready.github.git_requests}
    assert "fetch" in (tmp_path / "arguments").read_text()
    left = done.output.encode() + b"".join(
        path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()
    )
    assert token.encode() not in left
    assert basic.encode() not in left


def test_an_app_reads_a_private_repository(ready):
    ready.env |= ready.github.env(http_git=True) | ready.github.app()
    ready.github.private.add(APP)
    assert ready.plan()["outcome"] == "opened"
