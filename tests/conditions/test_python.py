"""`until.python`."""

import pytest

from tests.conditions.project import answer, why


@pytest.mark.parametrize(
    ("wanted", "tested", "expected"),
    [
        pytest.param(">=3.11", ["3.11", "3.13"], "yes", id="all are"),
        pytest.param(">=3.11", ["3.9", "3.13"], "no", id="3.9 is older than 3.11"),
        pytest.param(">3.11", ["3.11", "3.13"], "no", id="a patch release is not newer"),
        pytest.param(">=3.14", ["3.14t"], "yes", id="free-threaded"),
        pytest.param("!=3.12.*", ["3.11", "3.12"], "no", id="one is shut out"),
    ],
)
def test_every_tested_python_must_be_in_the_range(project, wanted, tested, expected):
    assert answer(project.plan(f"# Until: python{wanted}\nnumpy<2\n", python=tested)) == expected


def test_the_config_form_names_the_pythons_in_the_way(project):
    entry = project.plan("numpy<2\n", 'pins.numpy = { policy = "keep", until.python = ">=3.13" }')
    assert why(entry) == "the tests still run on Python 3.11 and 3.12"


def test_the_index_is_not_asked(project):
    project.plan("six\n# Until: python>=3.11\nnumpy>=1.2,<2\n")
    assert project.applied() == "six\nnumpy>=1.2\n"
    assert project.index.requests == []
