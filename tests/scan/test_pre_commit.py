"""The shipped hook, run by the real pre-commit."""

import os
import re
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


def confined(world):
    """pre-commit drops most of git's variables. These still keep it from GitHub and from your own config."""
    home = world.folder / "home"
    return (os.environ | world.github.env(http_git=True)) | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "GIT_ALLOW_PROTOCOL": "file:http",
        "HOME": str(home),
        "XDG_CONFIG_HOME": str(home),
        "PRE_COMMIT_HOME": str(home / "pre-commit"),
    }


def test_the_hook_stops_a_commit_that_leaves_a_copy_behind(world, tmp_path):
    manifest = ".pre-commit-hooks.yaml"
    hooks = commit(tmp_path / "hooks", {manifest: (ROOT / manifest).read_text()})
    git(hooks, "tag", "v1")
    files = {"driftbot.toml": CONFIG, ".pre-commit-config.yaml": HOOKS.format(repo=hooks)}
    work = commit(tmp_path / "work", files | {"docs/requirements.txt": "six==1\n"})
    env = confined(world)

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


LOCK = """\
version = 1
requires-python = ">=3.12"
[[package]]
name = "ruff"
version = "{}"
source = {{ registry = "https://index.example/simple" }}
"""
RUFF = "- repo: https://github.com/astral-sh/ruff-pre-commit\n  rev: v{}\n  hooks: []\n"


def test_the_recipe_keeps_a_hooks_revision_in_step_with_the_lock(world, tmp_path):
    manifest, config = ".pre-commit-hooks.yaml", ".pre-commit-config.yaml"
    hooks = commit(tmp_path / "hooks", {manifest: (ROOT / manifest).read_text()})
    git(hooks, "tag", "v1")
    ruff = "astral-sh/ruff-pre-commit"
    world.host.commit(f"{ruff}@main", {manifest: "[]\n"})
    for version in ("0.5.0", "0.6.9"):
        git(world.host.path(ruff), "tag", f"v{version}", "main")
    page = (ROOT / "docs/copies.md").read_text()
    recipe = re.search(r"(?s)hooks follow uv.lock.*?```toml\n(.*?)```", page)[1]
    own = f"repos:\n- {{repo: '{hooks}', rev: v1, hooks: [{{id: driftbot-apply, language: system}}]}}\n"
    files = {"driftbot.toml": recipe, config: own + RUFF.format("0.5.0"), "uv.lock": LOCK.format("0.5.0")}
    work = commit(tmp_path / "work", files)
    env = confined(world)
    # pre-commit itself fetches ruff's hook, from the stand-in's folder.
    env |= {
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": f"url.{world.host.path(ruff)}.insteadOf",
        "GIT_CONFIG_VALUE_0": f"https://github.com/{ruff}",
    }
    subprocess.run([sys.executable, "-m", "pre_commit", "install"], cwd=work, env=env, check=True)

    def committed():
        command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.org", "commit", "-am", "Lock"]
        return subprocess.run(command, cwd=work, env=env, capture_output=True, text=True)

    write(work, {"uv.lock": LOCK.format("0.6.9")})
    stopped = committed()
    assert "files were modified by this hook" in stopped.stderr
    assert (work / config).read_text() == own + RUFF.format("0.6.9")
    assert committed().returncode == 0
