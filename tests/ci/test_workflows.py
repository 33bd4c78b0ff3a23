"""When a workflow runs, and which of the repository's lists its jobs install."""

import pytest

from driftbot._evidence.ci.install_log import InstallLog, read_install_log
from driftbot._evidence.ci.job_lists import CommitFiles
from driftbot._evidence.ci.results import Check, CheckState
from driftbot._evidence.ci.workflow_files import read_workflow

FILES = {
    "pyproject.toml": """[project]
name = "app"
dependencies = ["six"]
optional-dependencies = { test = ["pytest"], plot = ["matplotlib"] }
[dependency-groups]
dev = ["ruff"]
docs = ["sphinx"]
""",
    "uv.lock": "",
    "req.txt": "-r ci/base.txt\nflask\n",
    "ci/base.txt": "attrs\n",
    "ci/install.sh": "pip install -r ci/base.txt\n",
    "sub/req.txt": "numpy\n",
    "tox.ini": "[testenv]\ndeps =\n    -r{toxinidir}/sub/req.txt\n    mock\n",
    "env.yml": "dependencies:\n  - scipy\n",
}


def workflow(text):
    return read_workflow(".github/workflows/ci.yml", lambda _: text.encode())


@pytest.mark.parametrize(
    ("commands", "packages", "locks"),
    [
        ("python -m pip install -r req.txt", "attrs flask", ""),
        ("cd sub; pip install -rreq.txt", "numpy", ""),
        ("pip install -e '.[test]'", "pytest six", ""),
        ("pip install --group docs .", "six sphinx", ""),
        ('uv pip install "app[plot] @ ."', "matplotlib six", ""),
        ("pip install -r /home/runner/work/app/app/sub/req.txt", "numpy", ""),
        ("uv run pytest", "ruff six", "uv.lock"),
        ("uv lock --upgrade && uv run pytest", "ruff six", ""),
        ("uv sync --no-dev --all-extras --no-extra plot", "pytest six", "uv.lock"),
        ("uv run --only-group docs sphinx-build", "sphinx", "uv.lock"),
        ("uv pip install -r req.txt", "attrs flask", ""),
        ("uv tool run ruff", "", ""),
        ("bash ci/install.sh", "attrs", ""),
        ("tox -e py", "mock numpy", ""),
        ("environment-file: env.yml", "scipy", ""),
        ("cache-dependency-path: req.txt\ncat req.txt", "", ""),
    ],
)
def test_what_a_job_installs(commands, packages, locks):
    files = {path: text.encode() for path, text in FILES.items()}
    job = Check("test", CheckState.PASSED, log=InstallLog(commands=tuple(commands.splitlines())))
    installs = CommitFiles(files.get, files, {}).installed_by(job)
    assert (sorted(installs.packages), sorted(installs.locks)) == (packages.split(), locks.split())


@pytest.mark.parametrize(
    ("on", "cause"),
    [
        ("pull_request", None),
        ("[push]", None),
        ("{push: {branches: [main]}, schedule: []}", "not-on-pull-requests"),
        ("{push: {tags: ['v*']}}", "not-on-pull-requests"),
        ("{pull_request: {branches: ['release/**']}}", "not-on-pull-requests"),
        ("{pull_request: {paths: ['**.py']}}", "path-filter"),
        ("{pull_request: {paths: ['**.txt']}}", None),
        ("{pull_request: {paths: ['**', '!ci/*']}}", "path-filter"),
        ("{pull_request: {paths-ignore: ['**/*.txt']}}", "path-filter"),
    ],
)
def test_what_keeps_a_workflow_from_running(on, cause):
    assert workflow(f"on: {on}\n").why_not_run("main", "driftbot/x", ["ci/req.txt"]) == cause


def test_a_job_is_found_by_the_name_that_github_shows():
    file = workflow("jobs:\n  test: {}\n  b: {name: '${{ m.os }}'}\n  c: {name: 'Docs on ${{ m.os }}'}\n")
    shown = ["test (3.12)", "test / inner", "Docs on linux", "linux"]
    assert [file.job_called(name).key for name in shown] == ["test", "test", "c", "b"]


@pytest.mark.parametrize(
    "line",
    [
        pytest.param("Collecting idna (from numpy->-r sub/req.txt (line 1))", id="pip-names-its-list"),
        pytest.param("cd sub && python -m pip install -r req.txt", id="make-repeats-its-command"),
        pytest.param(" + lib==1 (from file:///D:/a/app/app/sub)\n+ pip install -r req.txt", id="a-folder"),
    ],
)
def test_the_output_tells_what_a_command_hides(line):
    files = {path: text.encode() for path, text in FILES.items()}
    log = read_install_log(["##[group]Run ./hidden", "##[endgroup]", *line.splitlines()])
    installs = CommitFiles(files.get, files, {}).installed_by(Check("test", CheckState.PASSED, log=log))
    assert installs.packages == {"numpy"}


def test_a_job_installs_what_the_workflows_and_actions_that_it_uses_do():
    caller = workflow("jobs: {a: {uses: ./.github/workflows/inner.yml}}")
    inner = workflow("jobs: {b: {steps: [{uses: ./setup}]}}")
    action = b"runs: {steps: [{run: pip install -r req.txt}, {uses: ./setup}]}"
    files = {"setup/action.yml": action, "req.txt": b"six"}
    repository = CommitFiles(files.get, files, {"inner.yml": inner})
    assert repository.written_in(caller, caller.jobs[0]).packages == {"six"}


@pytest.mark.parametrize(
    ("setting", "packages"),
    [
        ('[tool.uv]\ndefault-groups = ["docs"]', "six sphinx"),
        ('[tool]\nuv.default-groups = ["docs"]', "six sphinx"),
        ('[tool.uv]\ndefault-groups = [\n  "docs",  # not dev\n]', "six sphinx"),
        ('[tool.uv]\ndefault-groups = "all"', "ruff six sphinx"),
        ("[tool.uv]\ndefault-groups = []", "six"),
    ],
)
def test_uv_installs_the_default_groups_however_they_are_written(setting, packages):
    files = {"pyproject.toml": f"{FILES['pyproject.toml']}{setting}\n".encode()}
    job = Check("test", CheckState.PASSED, log=InstallLog(commands=("uv sync",)))
    assert sorted(CommitFiles(files.get, files, {}).installed_by(job).packages) == packages.split()
