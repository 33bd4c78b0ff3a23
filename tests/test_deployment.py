"""The package, the action and the files in config/."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest
import yaml

from tests.server.organisation import Organisation
from tests.tools import EVERYTHING, needs
from tests.world import APP, MAIN, ROOT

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
    assert "Uncap units" in shell("venv/bin/driftbot demo")


def run_the_action(world, command, arguments, workspace=None, **variables):
    """Its two shell steps, with the variables that a runner gives them. Gives the second one's output."""
    install, run = ACTION["runs"]["steps"]
    workspace, output = workspace or world.folder, world.folder / "output"
    env = world.env | {
        "RUNNER_TEMP": str(world.folder),
        "GITHUB_ACTION_PATH": str(ROOT),
        "GITHUB_WORKSPACE": str(workspace),
        "GITHUB_OUTPUT": str(output),
        "RUNNER_TOOL_CACHE": str(world.folder / "tools"),
    }
    shell(install["run"], env | {"GIVEN_PYTHON": ""} | variables, cwd=workspace)
    libraries = output.read_text().strip().removeprefix("libraries=")
    inputs = {"COMMAND": command, "ARGUMENTS": arguments, "LIBRARIES": libraries}
    return shell(run["run"], dict.fromkeys(run["env"], "") | env | inputs, cwd=workspace)


@pytest.fixture
def cached_python(world):
    """Like those in the tool cache outside GitHub's own runners, it starts only with its library on the path.

    It installs nothing: the venv that it makes leads to the tests' own Python.
    """
    python = world.folder / "tools/Python/3.12.9/x64/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text(
        f"""#!/bin/bash
        [[ ":$LD_LIBRARY_PATH:" == *":{python.parent.parent}/lib:"* ]] || exit 127
        case "$3" in
            venv) mkdir -p "$5/bin"; cp "$0" "$5/bin/python" ;;
            pip) test -f requirements/runtime.txt ;;
            *) exec {sys.executable} "$@" ;;
        esac"""
    )
    python.chmod(0o755)
    return python


@needs_index
def test_the_actions_steps_install_it_and_open_a_pull_request(world):
    world.drifted()
    run_the_action(world, "run", "--watch tests\n--format html")
    assert len(world.pulls) == 1


def test_the_action_runs_on_a_self_hosted_runner(world, cached_python):
    world.drifted()
    run_the_action(world, "run", "")
    assert len(world.pulls) == 1


def test_the_action_needs_no_config_and_no_history_in_its_checkout(world, index, cached_python):
    Organisation(world, index).left_behind(APP)
    work = world.folder / "work"
    shell(f"git clone -q --depth 1 --branch main {world.host.path(APP).as_uri()} {work}")
    shell(f"git remote set-url origin {world.env['GITHUB_SERVER_URL']}/{APP}", cwd=work)
    world.sign_in()
    world.env |= {"GITHUB_ACTIONS": "true", "GITHUB_REPOSITORY": APP, "PIP_INDEX_URL": index.url}
    run_the_action(world, "run", "", work)
    assert [pull.title for pull in world.pulls] == ["Raise wheel"]


def test_the_action_says_so_when_its_python_will_not_do(world):
    with pytest.raises(AssertionError, match=r"::error::driftbot needs Python 3\.11"):
        run_the_action(world, "run", "", GIVEN_PYTHON="false")


def test_the_action_uses_no_other_action():
    assert [step for step in ACTION["runs"]["steps"] if "uses" in step] == []


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder to another user")
def test_the_action_reads_a_checkout_that_is_another_users_as_in_a_container_job(world, cached_python):
    world.drifted()
    work = world.clone()
    shell(f"chown -R 1001 {work}")
    arguments = f"--config {world.folder}/driftbot.toml --checkout . --format json"
    (entry,) = json.loads(run_the_action(world, "plan", arguments, work))["watches"]
    assert entry["target"]["commit"] == world.host.head(MAIN)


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
    assert services.keys() == {"server", "worker", "redis"}
    assert services["worker"]["deploy"]["replicas"] == 2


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
