from datetime import date

import pytest

from driftbot._watcher import tested

WORKFLOW = ".github/workflows/test.yml"
FILES = {
    "classifiers": {
        "setup.py": '"Programming Language :: Python :: 3.12",\n"Programming Language :: Python :: 3.11",\n'
        '# "Programming Language :: Python :: 3.8",'
    },
    "a matrix in brackets": {WORKFLOW: "matrix:\n  python-version: ['3.11', '3.12', 'pypy-3.9']\n"},
    "a matrix in lines": {WORKFLOW: "python:\r\n  - '3.11'\r\n  # - '3.8'\r\n  - '3.12'\r\nos: 3.1\r\n"},
    "a matrix before the classifiers": {
        "setup.py": '"Programming Language :: Python :: 3.9",',
        WORKFLOW: "matrix:\n  py: ['3.11', '3.12', '3.13-dev']\nsteps:\n  - python-version: '3.8'\n",
    },
    "tox": {"tox.ini": "[tox]\nenvlist = lint,py3{11,12}\n"},
    "a short key": {WORKFLOW: "matrix:\n  pyv: ['3.11', '3.12']\n"},
    "requires-python": {"pyproject.toml": '[project]\nrequires-python = ">=3.11"'},
    "Poetry's python": {"pyproject.toml": '[tool.poetry.dependencies]\npython = "^3.11"'},
    "requires-python before one job's Python": {
        "pyproject.toml": '[project]\nrequires-python = ">=3.11,<3.13"',
        WORKFLOW: "python-version: '3.11'",
    },
    "requires-python over stale classifiers": {
        "setup.cfg": "python_requires = >=3.11\nclassifiers =\n"
        + "".join(f"  Programming Language :: Python :: 3.{minor}\n" for minor in (9, 11, 12))
    },
}


@pytest.mark.parametrize("files", FILES.values(), ids=FILES)
def test_the_pythons_come_from_the_projects_files(files):
    encoded = {path: text.encode() for path, text in files.items()}
    found = tested.tested_pythons(encoded.get, tested.ci_texts(encoded.get, files), "", date(2024, 6, 1))
    assert found.versions == ["3.11", "3.12"]
    assert not found.is_a_guess


@pytest.mark.parametrize(
    ("workflow", "others"),
    [
        ("runs-on: ubuntu-latest  # not windows\n", []),
        ("matrix:\n  host: [ubuntu-latest, windows-2022]\nruns-on: ${{ matrix.host }}\n", ["windows-amd64"]),
        ("runs-on: macos-14\nsteps:\n  - run: echo windows\n", ["macos-arm64"]),
    ],
)
def test_the_platforms_are_those_that_ci_runs_on(workflow, others):
    read = {WORKFLOW: workflow.encode()}.get
    assert tested.tested_platforms(tested.ci_texts(read, [WORKFLOW]), "") == ["linux-x86_64", *others]
