"""The shipped hook, run by the real pre-commit."""

import os
import subprocess
import sys
from pathlib import Path

from tests.scan.checkouts import commit, git, write
from tests.world import ROOT

CONFIG = """\
version = 1
[[watch]]
name = "docs"
repo = "acme/app"
file = "docs/requirements.txt"
python = ["3.12"]
upstream = [{ file = "requirements.txt" }]
pins.six.policy = "follow"
"""
# `language: system` spares an install from the package index. All else is the shipped manifest's.
HOOKS = "repos: [{{repo: '{repo}', rev: v1, hooks: [{{id: driftbot, language: system}}]}}]\n"


def test_the_hook_stops_a_commit_that_leaves_a_copy_behind(world, tmp_path):
    manifest = ".pre-commit-hooks.yaml"
    hooks = commit(tmp_path / "hooks", {manifest: (ROOT / manifest).read_text()})
    git(hooks, "tag", "v1")
    files = {"driftbot.toml": CONFIG, ".pre-commit-config.yaml": HOOKS.format(repo=hooks)}
    work = commit(tmp_path / "work", files | {"docs/requirements.txt": "six==1\n"})
    env = os.environ | world.github.env(http_git=True) | {"PRE_COMMIT_HOME": str(tmp_path / "home")}
    env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"

    def staged(changes):
        git(write(work, changes), "add", "--all")
        command = [sys.executable, "-m", "pre_commit", "run"]
        return subprocess.run(command, cwd=work, env=env, capture_output=True, text=True)

    stopped = staged({"requirements.txt": "six==2\n"})
    assert stopped.returncode == 1
    assert "+six==2" in stopped.stdout
    assert staged({"docs/requirements.txt": "six==2\n"}).returncode == 0
    assert world.github.requests == []
    assert world.github.git_requests == []
