"""No edit harms an environment, tested or not. What is installed where is worked out with packaging alone."""

from collections import namedtuple
from functools import cache
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.markers import Marker
from packaging.requirements import Requirement

from tests.pure import MET, SOURCE, applied, edited, verdict

SYSTEMS = [
    ("linux", "Linux", "posix", "x86_64"),
    ("linux", "Linux", "posix", "s390x"),
    ("linux", "Linux", "posix", "aarch64"),
    ("win32", "Windows", "nt", "AMD64"),
    ("win32", "Windows", "nt", "ARM64"),
    ("darwin", "Darwin", "posix", "x86_64"),
    ("freebsd14", "FreeBSD", "posix", "amd64"),
]
NAMES = ("sys_platform", "platform_system", "os_name", "platform_machine")
ENVIRONMENTS = [
    dict(zip(NAMES, system, strict=True))
    | {"python_version": python, "python_full_version": f"{python}.1", "platform_python_implementation": kind}
    for system, python, kind in product(
        SYSTEMS, ["3.9", "3.10", "3.11", "3.12", "3.13", "3.14"], ["CPython", "PyPy"]
    )
]
UNTESTED_ONLY = [
    'platform_machine == "s390x"',
    'sys_platform == "darwin"',
    'platform_python_implementation == "PyPy"',
    'platform_machine == "aarch64" and python_version >= "3.12"',
]
MARKERS = [
    *["", "", ""],
    *UNTESTED_ONLY,
    'platform_machine != "s390x"',
    'platform_python_implementation != "PyPy"',
    'platform_system == "Linux"',
    'os_name == "nt" or sys_platform == "darwin"',
    'sys_platform != "win32" and python_version > "3.11"',
    'python_version < "3.10"',
    'python_version < "3.12"',
    'python_version >= "3.12"',
    'python_version >= "3.10"',
    'python_version < "3.14"',
    'python_version >= "3.14"',
    'python_version == "3.11"',
    'python_full_version <= "3.11"',
]
VERSIONS = ["0.5", "1", "1.5", "2", "2.5", "3", "4"]

lines = st.builds(
    lambda extra, specifier, marker: f"foo{extra}{specifier}{f'; {marker}' if marker else ''}\n",
    st.sampled_from(["", "", "", "[x]"]),
    st.sampled_from(["", "==1", "==2", "==3", ">=1", "<3", ">=2,<4", "<2,!=1"]),
    st.sampled_from(MARKERS),
)
files = st.lists(lines, min_size=1, max_size=3).map("".join)
includes = st.one_of(st.just(("", "")), st.tuples(st.sampled_from(["-r", "-c"]), files))


Parsed = namedtuple("Parsed", "extras admitted holds")


def requirements(text):
    parsed = [Requirement(line.partition("#")[0]) for line in text.splitlines() if line.startswith("foo")]
    return [
        Parsed(line.extras, set(line.specifier.filter(VERSIONS)), where_it_holds(str(line.marker or "")))
        for line in parsed
    ]


@cache
def where_it_holds(marker):
    return [not marker or Marker(marker).evaluate(environment) for environment in ENVIRONMENTS]


def installs(asking, constraining, index):
    """The extras and the admitted versions, or None where the package is not installed."""
    own = [line for line in asking if line.holds[index]]
    limits = [line for line in constraining if line.holds[index]]
    if not own:
        return None
    extras = set.union(*(line.extras for line in own))
    return extras, set.intersection(*(line.admitted for line in own + limits))


def roles(files, option):
    own, other = requirements(files["req.txt"]), requirements(files["other.txt"])
    return (own, other) if option == "-c" else (own + other, [])


def check(before, after, option, *, old_pythons_may):
    old_lines, new_lines = roles(before, option), roles(after, option)
    for index, environment in enumerate(ENVIRONMENTS):
        old, new = installs(*old_lines, index), installs(*new_lines, index)
        if (
            environment["python_version"] in ("3.9", "3.10")
            and {"gain": old, "lose": new}[old_pythons_may] is None
        ):
            continue
        assert (old and old[0]) == (new and new[0]), environment
        assert not old or not old[1] or new[1], environment


def guards(files):
    lines = (line for text in files.values() for line in text.splitlines())
    versioned = (line for line in lines if not line.startswith(("foo;", "foo[x];")))
    return {line for line in versioned if line.partition("; ")[2] in UNTESTED_ONLY}


def target(own, include):
    option, other = include
    return {"req.txt": (f"{option} other.txt\n" if option else "") + own, "other.txt": other}


@given(files, includes, files, st.booleans())
def test_a_resync_harms_no_environment(own, include, upstream, allow_downgrade):
    before = target(own, include)
    config = f'pins.foo = {{ policy = "follow", allow_downgrade = {str(allow_downgrade).lower()} }}'
    after = applied(before, upstream, config=config)
    is_drop = verdict(before, upstream, config=config).startswith("drop")
    check(before, after, include[0], old_pythons_may="gain" if is_drop else "lose")
    assert guards(before) <= guards(after)


@given(files, includes, st.sampled_from(["uncap", "unpin"]))
def test_a_drop_harms_no_environment(own, include, how):
    before = target(own, include)
    config = f'pins.foo = {{ policy = "keep", drop = "{how}", until.date = 2020-01-01 }}'
    after = applied(before, config=config)
    check(before, after, include[0], old_pythons_may="gain")
    assert guards(before) <= guards(after)


@given(files, includes, files)
def test_a_met_comment_lifts_nothing_in_another_file(own, include, upstream):
    before = target(MET + own, include)
    after = applied(before, upstream, config='pins.foo.policy = "follow"')
    assert after["other.txt"] == before["other.txt"]
    check(before, after, include[0], old_pythons_may="gain")


@pytest.mark.parametrize(
    ("before", "upstream", "after"),
    [
        pytest.param(
            'foo==1; platform_machine != "s390x"\n',
            "foo==2",
            'foo==2; platform_machine != "s390x"\n',
            id="a guard stays",
        ),
        pytest.param(
            'foo\nfoo<2; platform_machine == "s390x"\n',
            "foo==3",
            'foo==3; platform_machine != "s390x"\nfoo<2; platform_machine == "s390x"\n',
            id="the edited line is narrowed",
        ),
        pytest.param(
            'foo>=1\nfoo<2; os_name == "java"\n',
            "foo==3",
            'foo==3; os_name != "java"\nfoo>=1; os_name == "java"\nfoo<2; os_name == "java"\n',
            id="the untested platform keeps its floor",
        ),
        pytest.param(
            "foo==1\n",
            'foo==2; python_version < "3.14"',
            "foo==2\n",
            id="a newer Python does not lose it",
        ),
        pytest.param(
            "foo==1\n",
            'foo==2; python_version >= "3.11"',
            'foo==2; python_version >= "3.11"\n',
            id="an older Python may lose it",
        ),
        pytest.param(
            'foo==1; python_version >= "3.11"\n',
            'foo==0.1; python_version < "3.11"\nfoo==2; python_version >= "3.11"',
            'foo==2; python_version >= "3.11"\n',
            id="an older Python does not gain it",
        ),
        pytest.param(
            "foo==1 ; python_full_version <= '3.11'\n",
            'foo==2; python_full_version <= "3.11"',
            "foo==2 ; python_full_version <= '3.11'\n",
            id="the same unsettled marker on both sides",
        ),
        pytest.param(
            'foo==1; python_full_version <= "3.11"\n',
            'foo==2; python_full_version <= "3.11"\nfoo==3; python_full_version > "3.11"',
            'foo==2; python_full_version <= "3.11"\n',
            id="and the source has more lines",
        ),
        pytest.param(
            'foo==1; python_full_version <= "3.11"\nfoo==3; python_version >= "3.12"\n',
            'foo==2; python_full_version <= "3.11"\nfoo==4; python_version > "3.11"',
            'foo==2; python_full_version <= "3.11"\nfoo==4; python_version >= "3.12"\n',
            id="and the settled lines are spelled differently",
        ),
    ],
)
def test_a_resync(before, upstream, after):
    assert edited(before, upstream) == SOURCE + after


def test_published_metadata_keeps_the_package_for_older_pythons():
    before = '[project]\ndependencies = [\n  "foo==1",\n]\n'
    after = edited(before, 'foo==2; python_version >= "3.11"', file="pyproject.toml")
    assert '"foo==2",' in after


def test_a_clash_that_no_marker_can_avoid_keeps_the_pin():
    assert verdict('foo[x]\nfoo<2; python_version ~= "2.7"\n', "foo==3") == "keep unsupported"


@pytest.mark.parametrize(
    ("marker", "expected"),
    [
        pytest.param(
            'python_version < "3" and platform_release > "5"', "keep not-upstream", id="false anyway"
        ),
        pytest.param('python_version > "3" or platform_release > "5"', "resync drifted", id="true anyway"),
        pytest.param('python_version > "3" and platform_release > "5"', "keep unsupported", id="unsettled"),
    ],
)
def test_a_marker_is_settled_where_its_known_parts_decide_it(marker, expected):
    assert verdict(f"foo==1; {marker}", "foo==2") == expected


def test_published_metadata_keeps_its_line_for_an_untested_python():
    before = (
        """[project]\ndependencies = ["foo>=1; python_version<'3.10'", "foo>=2; python_version>='3.10'"]"""
    )
    assert "foo>=1; python_version<'3.10'" in edited(before, "foo>=3", file="pyproject.toml")


def test_a_constraint_goes_on_limiting_an_untested_platform():
    files = {"req.txt": "-c c.txt\nfoo\n", "c.txt": "foo==1\n"}
    assert edited(files, 'foo==2; platform_machine != "s390x"') == f"{SOURCE}foo==2\n"


def test_an_included_files_cap_is_not_copied_into_cells_that_do_not_move():
    files = {"req.txt": "-c c.txt\nfoo>=1\n", "c.txt": "foo<5\n"}
    source = 'foo>=1,<5; python_version < "3.13"\nfoo>=2,<5; python_version >= "3.13"'
    assert 'foo>=1; python_version < "3.13"' in edited(files, source)
