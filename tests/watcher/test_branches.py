"""Upstreams that are branches."""

import os
import subprocess

import pytest

from tests.world import NIGHTLY, verdicts, watch_text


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


@pytest.mark.parametrize(
    "files",
    [{"ci.txt": None, "other": ""}, {"ci.txt": "numpy=2"}, {"ci.txt": "-r gone.txt"}],
    ids=["no file", "no requirement", "no include"],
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
    assert verdicts(good) == {"numpy": "resync drifted"}
    assert good["errors"] == []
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
