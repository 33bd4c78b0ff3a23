"""Branches and Python versions that are read from a file of the target."""

import pytest

from tests.world import MAIN, found


def from_target(wanted):
    return f'[[watch.upstream]]\nrepo = "up/lib"\nfile = "ci.txt"\nbranches = {{ file = "m.py", {wanted} }}'


def read(entry):
    return [upstream["branch"] for upstream in entry["upstreams"]]


def test_lists_come_from_the_target_and_follow_it(ready):
    ready.upstream("numpy==2.0\n", "up/lib@r1")
    ready.host.commit(
        MAIN, {"m.py": 'exit()\nREFS: dict = {"a": ["r1"], "b": ("r1", "nightly")}\nPY = ["3.9"]'}
    )
    python = 'python = { file = "m.py", pattern = \'"(3\\.\\d+)"\' }\n'
    ready.configure(python + from_target('variable = "REFS"'), tracked=[], python=None)
    entry = ready.plan()
    assert read(entry) == ["r1", "nightly"]
    assert {cell for *_, cell in found(entry)} == {"3.9/linux-x86_64", "3.9/windows-amd64"}
    ready.host.commit(MAIN, {"m.py": 'REFS = ["nightly"]\nPY = ["3.9"]'})
    ready.host.delete_branch("up/lib@r1")
    assert read(ready.plan()) == ["nightly"]


def test_exclude_leaves_items_out_before_they_are_checked(ready):
    ready.host.commit(MAIN, {"m.py": 'REFS = ["nightly", "release/1", "not a branch"]'})
    ready.configure(from_target('variable = "REFS", exclude = ["release/*", "not *"]'), tracked=[])
    assert read(ready.plan()) == ["nightly"]


def test_exclude_counts_for_the_branches_that_a_listed_glob_matches(ready):
    ready.upstream("numpy==2.0\n", "up/lib@nightly-old")
    ready.host.commit(MAIN, {"m.py": 'REFS = ["night*"]'})
    ready.configure(from_target('variable = "REFS", exclude = ["*-old"]'), tracked=[])
    assert read(ready.plan()) == ["nightly"]


def test_exclude_leaves_out_pythons_too(ready):
    ready.host.commit(MAIN, {"m.py": 'PY = ["3.9", "3.13t", "pypy3.10"]'})
    ready.configure('python = { file = "m.py", variable = "PY", exclude = ["*t", "pypy*"] }', python=None)
    assert {cell for *_, cell in found(ready.plan())} == {"3.9/linux-x86_64", "3.9/windows-amd64"}


@pytest.mark.parametrize(
    ("text", "wanted", "cause"),
    [
        ("REFS = []", 'variable = "REFS"', "gives nothing"),
        ("OTHER = ['a']", 'variable = "REFS"', "no top-level variable"),
        ("REFS = sorted(['a'])", 'variable = "REFS"', "must be a literal"),
        ("REFS = {**MORE}", 'variable = "REFS"', "must be a literal"),
        ("REFS = ['nightly']\nREFS += ['b']", 'variable = "REFS"', "is changed here"),
        ("REFS = {'a': ['nightly']}\nif x:\n REFS['a'].append('b')", 'variable = "REFS"', "is changed here"),
        ("REFS = ['--upload-pack=touch x']", 'variable = "REFS"', "is no branch name"),
        ("REFS = ['../../x']", 'variable = "REFS"', "is no branch name"),
        ("REFS = [", 'variable = "REFS"', "m.py:1"),
        ("nothing", 'pattern = "(r\\\\d)"', "gives nothing"),
        ("REFS = ['nightly']", 'variable = "REFS", exclude = ["*"]', "`exclude` leaves nothing"),
    ],
    ids=[
        "empty",
        "missing",
        "a call",
        "unpacked",
        "extended",
        "changed inside",
        "an option",
        "a path",
        "not python",
        "no match",
        "all excluded",
    ],
)
def test_a_bad_list_is_a_failed_read(ready, text, wanted, cause):
    ready.host.commit(MAIN, {"m.py": text})
    ready.configure('pins.numpy.policy = "follow"\n' + from_target(wanted), tracked=[])
    entry = ready.plan(status=3)
    assert cause in entry["errors"][0]
    assert entry["diff"] == ""
