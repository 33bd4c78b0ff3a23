"""`changed`, and `env` on CI's logs."""

import json
from datetime import UTC, datetime

import pytest

from tests.world import APP, MAIN

ERROR = "E   ImportError: no 'quote' in 'late.urls'\n##[error]Process completed with exit code 1"
GOOD = "Successfully installed big-1.0 late-1.0 same-1.0 gone-1.0\n"
BAD = f"Successfully installed big-2.0 late-1.1 same-1.0 new-1.0\n{ERROR}\n"
CHANGES = [
    {"package": "late", "before": "1.0", "after": "1.1", "named": True},
    {"package": "big", "before": "1.0", "after": "2.0", "named": False},
    {"package": "gone", "before": "1.0", "after": None, "named": False},
    {"package": "new", "before": None, "after": "1.0", "named": False},
]
TORCH = "Using Python 3.12.1 environment at: .venv\nInstalled 1 package in 1ms\n + torch=={}\n"


@pytest.fixture
def ci(world):
    world.target("six\n")
    world.sign_in()
    world.env["GITHUB_REPOSITORY"] = APP
    return world


def run(world, day, **jobs):
    return world.github.run_workflow(MAIN, jobs, date=datetime(2024, 1, day, tzinfo=UTC))


def address(world, run, rest=""):
    return f"{world.env['GITHUB_SERVER_URL']}/{APP}/actions/runs/{run.id}{rest}"


def changed(world, *arguments):
    return json.loads(world.cli("changed", "--format", "json", *arguments).stdout)


def publish(index):
    index.publish("web", "1.0", requires=["lib"], uploaded="2024-01-01T00:00:00Z")
    index.publish("lib", "1.0", uploaded="2024-01-01T00:00:00Z")
    index.publish("lib", "2.0", uploaded="2024-01-10T12:00:00Z")
    return [{"package": "lib", "before": "1.0", "after": "2.0", "named": False}]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_two_log_files(world, encoding):
    (world.folder / "good.log").write_text(GOOD, encoding)
    (world.folder / "bad.log").write_text(BAD, encoding)
    assert changed(world, "good.log", "bad.log") == {"format": 1, "changes": CHANGES}
    assert (
        "  late  1.0    -> 1.1     named in the error\n" in world.cli("changed", "good.log", "bad.log").stdout
    )


def test_the_projects_own_version_comes_last(world):
    for name, version in (("a", 1), ("b", 2)):
        log = f" + app=={version} (from file:///w)\n + lib==1.{version}\nImportError: app"
        (world.folder / name).write_text(log)
    assert [change["package"] for change in changed(world, "a", "b")["changes"]] == ["lib", "app"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("req.txt", "web\n"),
        ("req.txt", "web; platform_version != 'x'\nmissing; platform_version == 'x'\n"),
        ("tox.ini", "[testenv]\ndeps = web\n[testenv:docs]\ndeps = missing\n"),
        ("environment.yml", "dependencies:\n  - python=3.11\n  - compilers\n  - web\n"),
        ("Dockerfile", "FROM python\nRUN pip install web\n"),
        ("setup.py", "NAME = 'app'\nsetup(install_requires=['web'], extras_require={'docs': ['missing']})\n"),
        ("setup.py", "NEEDS = ['web']\nsetup(packages=['app'], install_requires=NEEDS)\n"),
        ("pyproject.toml", '[tool.poetry.dependencies]\npython = "^3.9"\nweb = "*"\n'),
        ("pyproject.toml:dependency-groups.ci", '[dependency-groups]\nci = ["web"]\ndocs = ["missing"]\n'),
    ],
)
def test_two_dates(world, index, path, text):
    expected = publish(index)
    (world.folder / path.partition(":")[0]).write_text(text)
    assert changed(world, "2024-01-09", "2024-01-10", "-r", path)["changes"] == expected


def test_dates_need_an_index_with_upload_times(world, index):
    index.publish("web", "1.0")
    (world.folder / "req.txt").write_text("web\n")
    done = world.cli("changed", "2024-01-09", "2024-01-10", "-r", "req.txt", status=3)
    assert "does not say when web was uploaded" in done.stderr


def test_two_runs_compare_the_job_that_failed(ci):
    good = run(ci, 1, lint=("success", " + ruff==1"), tests=("success", GOOD))
    bad = run(ci, 2, lint=("success", " + ruff==2"), tests=("failure", BAD))
    assert changed(ci, address(ci, good), address(ci, bad))["changes"] == CHANGES
    job = f"/job/{bad.jobs[1].id}?pr=1#step:3:1"
    assert changed(ci, address(ci, good), address(ci, bad, job))["changes"] == CHANGES


def test_two_attempts_of_one_run(ci):
    only = run(ci, 1, tests=("success", GOOD))
    ci.github.rerun(only, {"tests": ("failure", BAD)})
    assert changed(ci, address(ci, only, "/attempts/1"), address(ci, only))["changes"] == CHANGES


def test_a_workflows_newest_pass_and_the_first_failure_after_it(ci):
    run(ci, 1, tests=("failure", " + old==1"))
    run(ci, 2, tests=("success", GOOD))
    assert "has not failed on main" in ci.cli("changed", "--workflow", "ci.yml").stdout
    run(ci, 3, tests=("cancelled", ""))
    run(ci, 4, tests=("failure", BAD))
    run(ci, 5, tests=("failure", " + later==1"))
    assert changed(ci, "--workflow", ".github/workflows/ci.yml")["changes"] == CHANGES


def test_one_job_of_a_workflow_that_never_passes(ci):
    run(ci, 1, nightly=("failure", " + x==1"), tests=("success", GOOD))
    run(ci, 2, nightly=("failure", " + x==2"), tests=("failure", BAD))
    assert "--job" in ci.cli("changed", "--workflow", "ci.yml", status=3).stderr
    assert changed(ci, "--workflow", "ci.yml", "--job", "test*")["changes"] == CHANGES


def test_quiet_logs_are_resolved_as_of_each_start(ci, index):
    expected = publish(index)
    (ci.folder / "requirements.txt").write_text("web\n")
    run(ci, 5, tests=("success", "Successfully installed uv-0.9"))
    run(ci, 12, tests=("failure", "Successfully installed uv-0.10"))
    report = changed(ci, "--workflow", "ci.yml")
    assert report["changes"] == expected
    assert "resolved as of each job's start" in report["notes"][0]


def test_an_outage_is_pointed_out(ci):
    run(ci, 1, tests=("success", GOOD))
    run(ci, 2, tests=("failure", GOOD + "##[error]The runner has received a shutdown signal."))
    assert "the runner or the network" in changed(ci, "--workflow", "ci.yml")["notes"][0]


def test_an_expired_log_is_no_empty_one(ci):
    ci.github.expire_logs(run(ci, 1, tests=("success", GOOD)))
    run(ci, 2, tests=("failure", BAD))
    assert "no longer has the log of tests" in ci.cli("changed", "--workflow", "ci.yml", status=3).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("changed good.log", "give either GOOD and BAD, or --workflow"),
        ("changed good.log yesterday", "yesterday is neither a date"),
        ("changed good.log quiet.log", "the log of quiet.log shows no installed version"),
        ("changed good.log .", "cannot read ."),
        ("changed good.log https://other.invalid/a/b/actions/runs/1", "is not the address of a run or a job"),
        ("changed --workflow ci.yml", "give --repo"),
        ("env", "give either FILE or --passed"),
    ],
)
def test_wrong_arguments(world, arguments, message):
    (world.folder / "good.log").write_text(GOOD)
    (world.folder / "quiet.log").write_text("3 passed\n")
    assert message in world.cli(*arguments.split(), status=2).stderr


def torch_in(world, *arguments, **options):
    report = json.loads(world.cli("env", "--format", "json", *arguments, **options).stdout)
    return report["torch"]["version"], report["cell"]


def test_env_reads_a_log(world):
    log = "Successfully installed torch-2.8.0\n" + TORCH.format("2.9.1+rocm7.10.0") + "torch 1.0 is too old\n"
    assert torch_in(world, "-", stdin=log) == ("2.9.1+rocm7.10.0", "3.12/linux-x86_64")


def test_env_tells_which_torch_passed(ci):
    run(ci, 1, tests=("success", TORCH.format("2.8.0")))
    run(ci, 2, lint=("success", " + ruff==1"), tests=("success", TORCH.format("2.9.0")))
    failed = run(ci, 3, tests=("failure", TORCH.format("2.10.0")))
    assert torch_in(ci, "--passed", "ci.yml")[0] == "2.9.0"
    assert ci.cli("env", "--passed", "ci.yml").stdout.startswith("tests passed on 2024-01-02: http")
    assert torch_in(ci, address(ci, failed))[0] == "2.10.0"


def test_one_package_has_no_order(world):
    (world.folder / "a").write_text("Successfully installed lib-1.0\n")
    (world.folder / "b").write_text("Successfully installed lib-2.0\n")
    assert "\n1 package changed:\n" in world.cli("changed", "a", "b").stdout
