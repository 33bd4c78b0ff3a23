"""A working tree: which files it has, whose they are, and what happens when git refuses it."""

import json
import os
import subprocess

import pytest

from driftbot._git.checkout import Checkout, GitRefuses
from tests.standin import executable, submodule, symlink
from tests.world import MAIN

SOMEONE = 12345
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file to another user")


@pytest.fixture
def work(ready):
    files = {"a/b.sh": executable(""), "link": symlink("req.txt"), "lib": submodule("1" * 40)}
    ready.host.commit(MAIN, files)
    return ready.clone()


@pytest.fixture
def refused(work, monkeypatch):
    """git's own switch for testing makes it take every repository for another user's."""
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    return work


def test_in_git_the_paths_are_the_tracked_plain_files(work):
    (work / "untracked.txt").touch()
    assert list(Checkout(work, 10).paths()) == ["a/b.sh", "req.txt"]


def test_paths_start_at_the_folder_that_is_given(work):
    assert list(Checkout(work / "a", 10).paths()) == ["b.sh"]


def test_outside_git_the_paths_are_all_plain_files(tmp_path):
    folder = tmp_path / "plain"
    (folder / "a/.git").mkdir(parents=True)
    for name in ("z.txt", "a/.hidden", "a/.git/config", "new\nline.txt"):
        (folder / name).touch()
    (folder / "link").symlink_to("z.txt")
    (folder / "loop").symlink_to(".")
    os.mkfifo(folder / "pipe")
    assert list(Checkout(folder, 10).paths()) == ["z.txt", "a/.hidden"]


def test_a_path_with_a_merge_conflict_is_listed_once(work):
    rows = "".join(f"100644 {'2' * 40} {stage}\tboth.txt\n" for stage in (1, 2, 3))
    subprocess.run(["git", "-C", work, "update-index", "--index-info"], input=rows, text=True, check=True)
    assert list(Checkout(work, 10).paths()).count("both.txt") == 1


def test_submodules_are_given_with_their_commits(work):
    assert Checkout(work, 10).submodules() == {"lib": "1" * 40}


def test_no_program_that_the_checkout_names_is_run(work):
    subprocess.run(["git", "-C", work, "config", "core.fsmonitor", "touch ran;"], check=True)
    list(Checkout(work, 10).paths())
    assert not (work / "ran").exists()


def test_a_folder_outside_git_has_no_commit(tmp_path):
    assert Checkout(tmp_path, 10).commit() is None


@pytest.mark.parametrize("question", ["commit", "branch", "remotes", "paths", "submodules"])
def test_a_refusal_is_passed_on_with_its_cure(refused, question):
    with pytest.raises(GitRefuses, match=f"dubious ownership.*safe.directory {refused}"):
        getattr(Checkout(refused, 10), question)()


def test_a_plan_of_a_refused_checkout_says_why_it_has_no_commit(ready, refused):
    ready.env |= ready.github.env(http_git=True)
    done = ready.cli("plan", "--format", "json", "--checkout", refused)
    assert "safe.directory" in done.stderr
    assert "+numpy==2.0" in json.loads(done.stdout)["watches"][0]["diff"]


def test_init_passes_on_the_cure(ready, refused, monkeypatch):
    monkeypatch.chdir(refused)
    assert "safe.directory" in ready.cli("init", status=3).stderr


@as_root
def test_apply_keeps_the_owner_and_the_mode(ready, work):
    file = work / "req.txt"
    os.chown(file, SOMEONE, SOMEONE)
    file.chmod(0o640)
    ready.cli("apply", "--checkout", work)
    assert "numpy==2.0" in file.read_text()
    assert file.stat().st_uid == SOMEONE
    assert file.stat().st_gid == SOMEONE
    assert file.stat().st_mode & 0o777 == 0o640
