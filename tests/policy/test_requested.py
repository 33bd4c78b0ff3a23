"""What `bisect` installs, for each way to lay a project out."""

import pytest

from driftbot._pins.cells import Cell
from driftbot._policy.capping import InstalledList
from driftbot._policy.requested import requested_by_project, requested_in_files
from tests.pure import reader

BUILT = '[build-system]\nrequires = ["backend"]\n'
PROJECT = '[project]\nname = "app"\ndependencies = ["web"]\n'
EXTRAS = '[project.optional-dependencies]\ntests = ["runner"]\ndev = ["linter"]\n'
STEP = "jobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n      - run: {}\n"


def installed(requested):
    requirements = requested.pins.environment(Cell("3.12", "linux-x86_64")).requirements
    return {str(item) for item in requirements if not item.constraint} | set(requested.locations)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"pyproject.toml": BUILT + PROJECT + EXTRAS}, ".[tests] web runner"),
        ({"pyproject.toml": PROJECT + '[dependency-groups]\ndev = ["runner"]\n'}, "web runner"),
        ({"pyproject.toml": PROJECT, "src/app/__init__.py": ""}, ". web"),
        ({"requirements.txt": "web\n", "requirements-dev.txt": "runner\n-e .\n"}, ". web runner"),
        ({"setup.py": "setup(packages=['app'], install_requires=['web'])"}, ". web"),
        (
            {"setup.py": "", "tox.ini": "[testenv]\ndeps =\n  -r t.txt\n  py38: old\n", "t.txt": "runner"},
            ". runner",
        ),
    ],
)
def test_a_project(files, expected):
    assert installed(requested_by_project(reader(files), "")) == set(expected.split())


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"pyproject.toml": BUILT + PROJECT + EXTRAS}, "web"),
        (
            {"r.txt": "-e .[test]\ngit+https://host.example/lib@v1\n"},
            ".[test] git+https://host.example/lib@v1",
        ),
        ({"r.txt": "-e .[tests]\n", "pyproject.toml": PROJECT + EXTRAS}, ".[tests] web runner"),
        ({"environment.yml": "dependencies:\n  - web\n  - pip:\n      - -e .\n"}, "web ."),
        (
            {
                ".github/workflows/ci.yml": STEP.format(
                    'pip install -f ./wheels ".[a]" web -c c.txt -r r.txt'
                ),
                "c.txt": "web<2\nother<2\n",
                "r.txt": "runner\n",
            },
            ".[a] web<2 runner",
        ),
    ],
)
def test_a_file(files, expected):
    requested = requested_in_files(reader(files), "", [InstalledList(next(iter(files)))])
    assert installed(requested) == set(expected.split())
