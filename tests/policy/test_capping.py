"""A new cap goes where the failed job meets it, and lifting it gives the file back."""

from datetime import date

import pytest
from packaging.version import Version

from driftbot._pins.cells import Cell
from driftbot._pins.new_cap import NewCap, cap_note
from driftbot._policy.capping import InstalledList, NoPlace, place_caps
from driftbot._util.records import replace
from tests.pure import applied_to_files, listing, reader

CAP = NewCap("foo", Version("3.0"), "tests (3.11)", date(2024, 5, 6), required_by=("web",))
NOTE = "# foo 3.0 broke tests (3.11) on 2024-05-06"
OWN = f"{NOTE}.\n# Until: CI passes\n"
NEW = f"{NOTE}; this line is only for the cap.\n# Until: CI passes\n"
PROJECT = '[project]\ndependencies = [\n    "foo>=1",\n]\n'
WORKFLOW = "jobs:\n  tests:\n    runs-on: ubuntu-latest\n    steps:\n      - run: {}\n"


def placed(files, *lists, caps=(CAP,), **options):
    lists = [InstalledList(*item.split(":")) for item in lists or files]
    return place_caps(reader(files), lists, caps, "acme/app", **options)


def after(files, *lists, **options):
    """The files that change."""
    return {change.path: change.text for change in placed(files, *lists, **options).changes}


def code(text):
    return "".join(line for line in text.splitlines(keepends=True) if not line.strip().startswith("#"))


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("foo\nbar\n", f"{OWN}foo<3.0\nbar\n"),
        ("Foo[x] >= 1, != 2.1  # why\n", f"{OWN}Foo[x] >= 1, != 2.1, < 3.0  # why\n"),
        ("bar\n# For the CLI\nfoo\n", f"bar\n# For the CLI\n{OWN}foo<3.0\n"),
        ("foo>=1,<4\n", f"{NOTE}; it was >=1,<4.\n# Until: CI passes\nfoo>=1,<3.0\n"),
        ("web\n", f"web\n{NEW}foo<3.0\n"),
        ("web\r\n", f"web\n{NEW}foo<3.0\n".replace("\n", "\r\n")),
        ("# Until: 2999-01-01\nfoo<4\n", f"# Until: 2999-01-01\nfoo<4\n{NEW}foo<3.0\n"),
    ],
)
def test_a_requirements_file(before, expected):
    assert after({"req.txt": before}) == {"req.txt": expected}


def test_a_package_that_is_ignored_gets_no_cap():
    caps = placed({"req.txt": "foo  # driftbot: ignore\n"})
    assert (caps.changes, caps.unplaced) == ((), {"foo": NoPlace.IGNORED})


FORMATS = {
    "req.txt": "bar\n# For the CLI\nNAME\n",
    "tox.ini": "[testenv]\ndeps =\n    NAME  # remark\ncommands = pytest\n",
    "setup.cfg": "[options]\ninstall_requires =\n    NAME\n",
    "setup.py": "setup(\n    install_requires=[\n        'NAME',\n    ],\n)\n",
    "one-line/setup.py": "setup(\n    install_requires=['NAME', 'bar'],\n)\n",
    "environment.yml": "dependencies:\n  - python=3.11\n  - pip:\n      - NAME\n",
    "pyproject.toml": '[project]\ndependencies = [\n    "NAME",\n]\n',
    "poetry/pyproject.toml": '[tool.poetry.dependencies]\nNAME = "*"\n',
    "Dockerfile": "FROM python\nRUN pip install \\\n    NAME \\\n    'bar>=7'\n",
    ".github/workflows/ci.yml": WORKFLOW.format("pip install bar NAME"),
}


@pytest.mark.parametrize("listed", ["foo", "web"])
@pytest.mark.parametrize("path", FORMATS)
def test_every_format_takes_a_cap_that_reads_back(path, listed):
    result = placed({path: FORMATS[path].replace("NAME", listed)})
    (change,) = result.changes
    (entry,) = listing(change.text, path).pins["foo"].entries
    assert (entry.line.value.text, entry.annotations.until) == ("<3.0", ("CI passes",))
    assert (cap_note(entry).release, cap_note(entry).day) == (CAP.release, CAP.day)
    assert result.places == {"foo": (path, entry.number)}
    assert listed in listing(change.text, path, with_bare_names=True).pins


def test_a_shell_gets_the_cap_in_quotes():
    (text,) = after({"ci.sh": "pip install foo bar\n"}).values()
    assert code(text) == 'pip install "foo<3.0" bar\n'


@pytest.mark.parametrize("before", ["bar\n# For the CLI\nfoo\n", "foo>=1,<4\n", "foo~=2.0,!=2.1\n", "web\n"])
def test_lifting_gives_the_file_back(before):
    cap = replace(CAP, release=Version("2.5"))
    capped = after({"requirements.txt": before}, caps=[cap])["requirements.txt"]
    due = {"requirements.txt": capped.replace("CI passes", "2020-01-01")}
    assert applied_to_files(due, "") == {"requirements.txt": before}


def test_a_lower_cap_takes_the_place_of_an_earlier_one():
    first = after({"req.txt": "foo<9\n"}, caps=[replace(CAP, release=Version("4"))])
    assert after(first) == {"req.txt": f"{NOTE}; it was <9.\n# Until: CI passes\nfoo<3.0\n"}


def test_published_metadata_is_the_last_resort():
    files = {"pyproject.toml": PROJECT, "test.txt": "pytest\n"}
    assert after(files) == {"test.txt": f"pytest\n{NEW}foo<3.0\n"}
    assert code(after(files, "pyproject.toml")["pyproject.toml"]) == PROJECT.replace(">=1", ">=1,<3.0")
    assert list(after(files, may_edit=lambda path: path != "test.txt")) == ["pyproject.toml"]


def test_only_a_setup_pys_requirements_take_a_new_line():
    before = "setup(\n packages=['app'],\n install_requires=[{}'bar'],\n extras_require={{'x': ['web']}},\n)"
    assert code(after({"setup.py": before.format("")})["setup.py"]) == before.format("'foo<3.0', ")


def test_uv_gets_a_constraint():
    lists = "pyproject.toml", "pyproject.toml:tool.uv.constraint-dependencies"
    (text,) = after({"pyproject.toml": PROJECT}, *lists).values()
    assert code(text) == PROJECT + '\n[tool.uv]\nconstraint-dependencies = [\n    "foo<3.0",\n]\n'


@pytest.mark.parametrize(
    ("files", "path"),
    [
        ({"a.txt": "bar\n-r b.txt\n", "b.txt": "foo\n"}, "b.txt"),
        ({"a.txt": "bar\n-r b.txt\n", "b.txt": "web\n"}, "b.txt"),
        ({"a.txt": "web\n-c b.txt\n", "b.txt": "bar<2\n"}, "b.txt"),
        (
            {"a.txt": "# autogenerated by pip-compile\n#  pip-compile a.in\nfoo==3.0\n", "a.in": "web\n"},
            "a.in",
        ),
    ],
)
def test_which_file_gets_it(files, path):
    assert list(after(files, "a.txt")) == [path]


def test_only_the_named_section_and_cell_count():
    tox = "[testenv:docs]\ndeps = foo\n[testenv]\ndeps =\n    web\n"
    assert code(after({"tox.ini": tox}, "tox.ini:testenv.deps")["tox.ini"]) == tox + "    foo<3.0\n"
    lines = 'foo>=3; python_version >= "3.13"\nfoo{}; python_version < "3.13"\n'
    (text,) = after({"req.txt": lines.format("")}, cell=Cell("3.11", "linux-x86_64")).values()
    assert code(text) == lines.format("<3.0")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"req.txt": "foo>=3\n"}, NoPlace.FLOOR),
        ({"req.txt": "foo~=2.0\n"}, NoPlace.SHUT_OUT_ALREADY),
        ({"req.txt": "web==1 --hash=sha256:00\n"}, NoPlace.NO_LIST),
        ({"ci.sh": "pipx install web\n"}, NoPlace.NO_LIST),
        ({"ci.sh": "# Until: 2999-01-01\npip install 'web<2'\n"}, NoPlace.NO_LIST),
        ({"environment.yml": "dependencies:\n  - web\n"}, NoPlace.NO_LIST),
    ],
)
def test_no_place(files, cause):
    assert placed(files) == ((), {}, {"foo": cause}, ())


def test_a_jobs_name_stays_text():
    cap = replace(CAP, job="a\n${{ secrets.KEY }} `id` # Until: 2020-01-01")
    (text,) = after({"req.txt": "foo\n"}, caps=[cap]).values()
    assert text.splitlines()[0] == "# foo 3.0 broke a secrets.KEY id Until 2020-01-01 on 2024-05-06."
