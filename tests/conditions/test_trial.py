"""When `until.trial` asks for a trial. The draft's life is tested with the writer."""

import json
from datetime import UTC, datetime

import pytest

from tests.conditions.project import why
from tests.world import verdicts

CHECKS = 'trial.checks = ["test*"]'
PIN = "# Until: CI passes\nnumpy<2\n"


@pytest.fixture
def project(project):
    project.publish("numpy", "1.26")
    project.publish("numpy", "2.0")
    return project


def test_it_needs_no_list_of_checks(project):
    entry = project.plan(PIN)
    assert (entry["trial"], verdicts(entry)) == (True, {"numpy": "drop on-trial"})


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        pytest.param(PIN, "drop on-trial", id="it blocks a release"),
        pytest.param("# Until: CI passes\nnumpy<3\n", "keep kept-by-policy", id="it blocks none"),
        pytest.param(f"# Until: 2020-01-01\n{PIN}", "drop on-trial", id="the other condition is met"),
        pytest.param(f"# Until: 2999-01-01\n{PIN}", "keep kept-by-policy", id="the other is not met"),
        pytest.param(f"# Until: some day\n{PIN}", "keep unknown", id="the other is unknown"),
        pytest.param(f"numpy<1.99\n{PIN}", "keep kept-by-policy", id="another cap would stay"),
    ],
)
def test_when_a_trial_is_due(project, text, verdict):
    assert verdicts(project.plan(text, CHECKS)) == {"numpy": verdict}


def test_a_release_that_no_cell_can_install_is_not_tried(project):
    project.publish("numpy", "3.0", python=">=3.20")
    assert "nothing to try" in why(project.plan("# Until: CI passes\nnumpy<3\n", CHECKS))


def test_an_untried_drop_is_not_applied(project):
    entry = project.plan("numpy<2\n", f'{CHECKS}\npins.numpy = {{ policy = "keep", until.trial = true }}')
    assert verdicts(entry) == {"numpy": "drop on-trial"}
    assert project.applied() == "numpy<2\n"


def test_the_versions_are_those_of_the_packages_that_the_comment_names(project):
    for name in ("scipy", "numba", "breaks", "six"):
        project.publish(name, "7.0")
    entry = project.plan(f"scipy\nsix\n# It breaks scipy and `numba`.\n{PIN}", CHECKS)
    assert why(entry) == "it shuts out numpy 2.0, which is still to be tried with numba 7.0 and scipy 7.0"


def test_a_release_below_the_floor_is_not_what_the_pin_blocks(project):
    project.publish("numpy", "2.3", python=">=3.12")
    assert "nothing to try" in why(project.plan("# Until: CI passes\nnumpy>=2.3,<2.4\n", CHECKS))


@pytest.mark.parametrize(
    ("files", "named"),
    [
        pytest.param({"req.txt": f"{PIN}scipy\n"}, "scipy 1 (which requires `numpy<1.28`)", id="a neighbour"),
        pytest.param({"req.txt": f"{PIN}skimage\n"}, "comes with skimage", id="its dependency"),
        pytest.param(
            {"req.txt": f"-c c.txt\n{PIN}", "c.txt": "numpy<1.99\n"}, "`numpy<1.99` (c.txt)", id="a line"
        ),
        pytest.param(
            {"c.txt": PIN, "req.txt": "-c c.txt\nscipy\n"}, "scipy 1", id="the list that it constrains"
        ),
        pytest.param(
            {"a.sh": '# Until: CI passes\npip install -r req.txt "numpy<2"\n', "req.txt": "scipy\n"},
            "scipy 1",
            id="a file that its command names",
        ),
    ],
)
def test_no_trial_opens_while_something_else_holds_the_version_down(project, files, named):
    project.publish("scipy", "0.1", "numpy")
    project.publish("scipy", "1", "numpy<1.28")
    project.publish("skimage", "1", "scipy>=1")
    entry = project.plan(files, 'files = ["**"]', file=None)
    (note,) = (finding for finding in entry["findings"] if finding["kind"] == "held-elsewhere")
    assert (entry["trial"], note["severity"]) == (False, "note")
    assert named in note["detail"]


def test_the_trial_is_of_the_release_that_would_be_installed(project):
    project.publish("numpy", "2.5")
    project.publish("scipy", "1", "numpy<2.1")
    assert "it shuts out numpy 2.0," in why(project.plan(f"scipy\n{PIN}"))


def test_one_cell_that_would_change_is_enough(project):
    project.publish("scipy", "1", 'numpy<2; python_version < "3.13"')
    assert verdicts(project.plan(f"scipy\n{PIN}")) == {"numpy": "drop on-trial"}


@pytest.mark.parametrize(
    ("name", "text", "is_lifted"),
    [
        pytest.param("requirements-a.txt", "numpy>=1,<2.0\n", True, id="the same cap"),
        pytest.param("Dockerfile", 'RUN pip install "numpy<2"\n', True, id="another kind of file"),
        pytest.param("requirements-a.txt", f"scipy\n{PIN}", True, id="its own trial is held elsewhere"),
        pytest.param("requirements-a.txt", "numpy<1.99\n", False, id="another cap"),
        pytest.param("requirements-a.txt", "numpy==1.*\n", False, id="a series"),
        pytest.param("requirements-a.txt", "# Until: 2999-01-01\nnumpy<2\n", False, id="another condition"),
        pytest.param("requirements-a.txt", "numpy<2  # driftbot: ignore\n", False, id="ignored"),
        pytest.param("requirements-min.txt", "numpy<2\n", False, id="there to differ"),
    ],
)
def test_one_trial_lifts_every_place_with_the_same_cap(project, name, text, is_lifted):
    project.publish("scipy", "1", "numpy<2")
    entry = project.plan({"requirements.txt": PIN, name: text}, 'files = ["**"]', file=None)
    assert entry["trial"]
    assert {d["file"] for d in entry["decisions"]} == {"requirements.txt", *([name] if is_lifted else [])}
    assert "held-elsewhere" not in json.dumps(json.loads(project.cli("plan", "--format", "json")))


def test_the_same_cap_in_an_included_file_does_not_hold_the_trial_back(project):
    entry = project.plan({"req.txt": f"-r base.txt\n{PIN}", "base.txt": "numpy<2\n"})
    assert verdicts(entry) == {"numpy": "drop on-trial"}
    assert not any("<2" in line for line in entry["decisions"][0]["after"])


@pytest.mark.parametrize(("days", "verdict"), [(0, "drop on-trial"), (3, "keep kept-by-policy")])
def test_a_young_release_starts_no_trial(project, days, verdict):
    project.publish("numpy", "3.0", uploaded=datetime.now(UTC).isoformat())
    entry = project.plan("# Until: CI passes\nnumpy<3\n", f"min_age = {days}")
    assert verdicts(entry) == {"numpy": verdict}
    assert ("has not been out for 3 days" in why(entry)) == bool(days)
