"""The package, the action and the files in config/."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest
import yaml

from tests.tools import EVERYTHING, needs
from tests.world import ROOT

# Taken before the tests hide them: installing needs this machine's way to its package index.
PIP_SETTINGS = {name: value for name, value in os.environ.items() if name.startswith("PIP_")}
needs_index = pytest.mark.skipif(not EVERYTHING, reason="it installs packages, so only .ci/run runs it")
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())


def shell(command, env=None, **options):
    own = {name: value for name, value in os.environ.items() if not name.startswith("PIP_")}
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", command],
        env=own | PIP_SETTINGS | (env or {}),
        capture_output=True,
        text=True,
        **options,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@needs_index
def test_it_installs_from_a_git_url_and_runs_outside_the_checkout(tmp_path):
    shutil.copytree(ROOT / "driftbot", tmp_path / "origin/driftbot")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, tmp_path / "origin")
    shell(
        "git init -q; git add .; git -c user.name=T -c user.email=t@example.invalid commit -qm All",
        cwd="origin",
    )
    shell(f"{sys.executable} -m venv venv; venv/bin/pip install -q git+file://$PWD/origin; rm -rf origin")
    assert "unpin numpy" in shell("venv/bin/driftbot demo")


@needs_index
def test_the_actions_steps_install_it_and_open_a_pull_request(world):
    world.drifted()
    _, install, run = ACTION["runs"]["steps"]
    env = world.env | {"RUNNER_TEMP": str(world.folder), "PYTHON": sys.executable}
    shell(install["run"], env, cwd=ROOT)
    shell(
        run["run"],
        dict.fromkeys(run["env"], "") | env | {"COMMAND": "run", "ARGUMENTS": "--watch tests\n--format html"},
    )
    assert len(world.pulls) == 1


@needs("actionlint")
def test_the_workflows_pass_actionlint_and_fit_the_action(tmp_path):
    shell("git init -q; mkdir -p .github/workflows action")
    shutil.copy(ROOT / "action.yml", "action")
    for path in (ROOT / "config/workflows").iterdir():
        (tmp_path / ".github/workflows" / path.name).write_text(
            path.read_text().replace("your-org/driftbot@main", "./action")
        )
    assert shell("actionlint") == ""


@needs("docker-compose")
def test_the_compose_file_is_sound():
    names = ("APP_ID", "PRIVATE_KEY", "WEBHOOK_SECRET", "CONFIG")
    command = f"docker-compose -f {ROOT}/config/compose.yaml config --format json"
    services = json.loads(shell(command, {f"DRIFTBOT_{name}": "x" for name in names}))["services"]
    assert (services.keys(), services["worker"]["deploy"]["replicas"]) == ({"server", "worker", "redis"}, 2)


@needs("systemd-analyze")
def test_the_systemd_units_are_sound(tmp_path):
    for path in (ROOT / "config/systemd").iterdir():
        (tmp_path / path.name).write_text(path.read_text().replace("/opt/driftbot/bin/driftbot", "/bin/true"))
    assert "driftbot" not in shell("systemd-analyze verify ./driftbot.service ./driftbot.timer 2>&1")


def test_the_locks_are_hashed_and_name_no_index():
    for path in (ROOT / "requirements").iterdir():
        text = path.read_text()
        assert "://" not in text
        assert len(re.findall(r"(?m)^\w.*\\\n +--hash", text)) == len(re.findall(r"(?m)^\w", text)) > 0
