from datetime import date

import pytest

from driftbot._discover import pythons

WORKFLOW = ".github/workflows/test.yml"
FILES = {
    "classifiers": {
        "setup.py": '"Programming Language :: Python :: 3.12",\n"Programming Language :: Python :: 3.11",\n'
        '# "Programming Language :: Python :: 3.8",'
    },
    "a matrix in brackets": {WORKFLOW: "matrix:\n  python-version: ['3.11', '3.12', 'pypy-3.9']\n"},
    "a matrix in lines": {WORKFLOW: "python:\r\n  - '3.11'\r\n  # - '3.8'\r\n  - '3.12'\r\nos: 3.1\r\n"},
    "tox": {"tox.ini": "[tox]\nenvlist = lint,py3{11,12}\n"},
    "requires-python": {"pyproject.toml": 'requires-python = ">=3.11"'},
    "requires-python before one job's Python": {
        "pyproject.toml": 'requires-python = ">=3.11,<3.13"',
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
    found = pythons.tested_pythons(encoded.get, list(files), "", date(2024, 6, 1))
    assert found.versions == ["3.11", "3.12"]
    assert not found.is_a_guess
