"""When `until.trial` asks for a trial. The draft's life is tested with the writer."""

import pytest

from tests.conditions.project import why
from tests.world import found, verdicts

CHECKS = 'trial.checks = ["test*"]'
PIN = "# Until: CI passes\nnumpy<2\n"


@pytest.fixture
def project(project):
    project.publish("numpy", "1.26")
    project.publish("numpy", "2.0")
    return project


def test_without_its_checks_it_is_stuck(project):
    entry = project.plan(PIN)
    assert found(entry, "stuck")
    assert "[watch.trial]" in why(entry)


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
