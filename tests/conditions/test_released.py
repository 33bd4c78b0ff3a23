"""`until.released`, and with it what "would be installed here" means."""

import pytest

from tests.conditions.project import answer, why
from tests.package_index import binary
from tests.world import verdicts

PIN = "# Until: dvc>=3.67\nnumpy>=1,<2\n"


@pytest.fixture
def project(project):
    project.publish("dvc", "3.60")
    return project


@pytest.mark.parametrize(
    ("version", "options", "expected"),
    [
        pytest.param("3.67", {}, "yes", id="released"),
        pytest.param("3.66", {}, "no", id="too old"),
        pytest.param("3.68rc1", {}, "no", id="a pre-release"),
        pytest.param("3.67", {"yanked": True}, "no", id="yanked"),
        pytest.param("3.67", {"python": ">=3.12"}, "no", id="a tested Python is too old"),
        pytest.param("3.67", {"tags": binary(11, 12), "sdist": False}, "no", id="no file for one Python"),
        pytest.param("3.67", {"tags": binary(11, 12, 13), "sdist": False}, "yes", id="a wheel for each"),
    ],
)
def test_the_release_must_be_there_for_every_cell(project, version, options, expected):
    project.publish("dvc", version, **options)
    assert answer(project.plan(PIN)) == expected


def test_the_evidence_has_the_release_and_its_day(project):
    project.publish("dvc", "3.67.1", day="2026-03-31")
    assert why(project.plan(PIN)) == "dvc 3.67.1 (released 2026-03-31) is out and meets `dvc>=3.67`"


def test_a_day_that_the_index_garbles_is_left_out(project):
    project.publish("dvc", "3.67.1", day="yesterday")
    assert why(project.plan(PIN)) == "dvc 3.67.1 is out and meets `dvc>=3.67`"


def test_a_pre_release_counts_where_it_is_named(project):
    project.publish("dvc", "3.68rc1")
    assert answer(project.plan("# Until: dvc>=3.68rc1\nnumpy<2\n")) == "yes"


def test_only_the_cells_that_install_the_pin_count(project):
    project.publish("dvc", "3.67", python=">=3.12")
    assert answer(project.plan('# Until: dvc>=3.67\nnumpy<2; python_version >= "3.12"\n')) == "yes"


def test_a_pin_that_no_tested_cell_installs_is_unknown(project):
    project.publish("dvc", "3.67")
    assert answer(project.plan('# Until: dvc>=3.67\nnumpy<2; sys_platform == "darwin"\n')) == "unknown"


def test_an_excluded_cell_does_not_count(project):
    project.publish("dvc", "3.67", python=">=3.12")
    project.publish("numpy", "1.5")
    assert answer(project.plan(PIN, 'install_check.exclude = [{ python = "3.11" }]')) == "yes"


@pytest.mark.parametrize(
    ("beside", "expected"),
    [
        pytest.param("dvc>=3", "yes", id="a floor"),
        pytest.param("DVC[s3]==3.60", "no", id="an exact pin"),
        pytest.param("dvc!=3.67", "no", id="an exclusion"),
        pytest.param('dvc<3.67; sys_platform == "win32"', "no", id="a cap in some cells"),
        pytest.param('dvc<3.67; sys_platform == "darwin"', "yes", id="a cap in no tested cell"),
        pytest.param("-c caps.txt", "no", id="a constraint"),
        pytest.param("dvc @ https://example.invalid/dvc.zip", "unknown", id="a URL"),
    ],
)
def test_other_pins_can_shut_the_release_out(project, beside, expected):
    project.publish("dvc", "3.67")
    assert answer(project.plan({"req.txt": f"{beside}\n{PIN}", "caps.txt": "dvc<3.67\n"})) == expected


def test_the_line_in_the_way_is_named(project):
    project.publish("dvc", "3.67")
    assert (
        why(project.plan(f"dvc==3.60\n{PIN}"))
        == "dvc 3.67 is released, but shut out by `dvc==3.60` (req.txt)"
    )


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        pytest.param({"dev.txt": "-r req.txt\ndvc==3.60\n"}, "no", id="a file that includes it"),
        pytest.param({"docs.txt": "dvc==3.60\n"}, "yes", id="an unrelated file"),
    ],
)
def test_other_files_of_the_watch(project, files, expected):
    project.publish("dvc", "3.67")
    assert answer(project.plan({"req.txt": PIN, **files}, 'files = ["**"]', file=None)) == expected


@pytest.mark.parametrize("companion", ["dvc==3.60", "other.txt"])
def test_what_is_installed_with_the_target_counts(project, companion):
    project.publish("dvc", "3.67")
    project.publish("numpy", "1.5")
    files = {"req.txt": PIN, "other.txt": "dvc==3.60\n"}
    assert answer(project.plan(files, f'install_check.installed_with = ["{companion}"]')) == "no"


@pytest.mark.parametrize(
    ("pin", "expected"),
    [
        pytest.param("dvc<3.67", "yes", id="its own cap goes"),
        pytest.param("dvc<3.67,!=3.67", "no", id="its exclusion stays"),
    ],
)
def test_a_pin_that_waits_for_its_own_package(project, pin, expected):
    project.publish("dvc", "3.67")
    assert answer(project.plan(f"# Until: dvc>=3.67\n{pin}\n"), "dvc") == expected


def test_a_package_that_the_index_lacks_is_unknown(project):
    assert verdicts(project.plan("# Until: dcv>=3.67\nnumpy<2\n")) == {"numpy": "keep unknown"}


def test_a_failing_index_is_a_failed_read(project, naps):
    project.index.failing = "dvc"
    assert "503" in project.plan(PIN, status=3)["errors"][0]


def test_the_config_form(project):
    project.publish("dvc", "3.67")
    project.plan("numpy>=1,<2\n", 'pins.numpy = { policy = "keep", until.released = "dvc>=3.67" }')
    assert project.applied() == "numpy>=1\n"


def test_an_index_that_trickles_meets_a_deadline(project, monkeypatch):
    monkeypatch.setenv("DRIFTBOT_API_TIMEOUT", "0.2")
    project.index.trickle = 0.02
    assert "took over 2 s" in project.plan(PIN, status=3)["errors"][0]
    project.index.trickle = 0
