"""What every edit must keep true. Values are worked out here with packaging alone."""

import codecs
import json
import re
import tomllib

from hypothesis import given
from hypothesis import strategies as st
from packaging.requirements import Requirement

from tests.pure import listing, planned

NAMES = ["foo", "bar", "baz"]
MARKERS = [
    *("", "", 'python_version < "3.12"', "python_version>='3.12'", 'python_version == "3.12"'),
    *('python_version == "3.11" or python_version == "3.13"', 'python_version >= "3.15"'),
    *(
        "sys_platform == 'win32'",
        'os_name != "nt" and python_version > "3.11"',
        'platform_machine != "aarch64"',
    ),
]
SYSTEMS = {
    "linux-x86_64": {"sys_platform": "linux", "os_name": "posix", "platform_machine": "x86_64"},
    "linux-aarch64": {"sys_platform": "linux", "os_name": "posix", "platform_machine": "aarch64"},
    "windows-amd64": {"sys_platform": "win32", "os_name": "nt", "platform_machine": "AMD64"},
}
CELLS = [
    system | {"python_version": python} for system in SYSTEMS.values() for python in ("3.11", "3.12", "3.13")
]
VERSIONS = ["0.5", "1", "1.5", "2", "2.5", "3", "4"]
OPTIONS = {"config": 'pins.foo = { policy = "follow", allow_downgrade = true }', "platforms": list(SYSTEMS)}

requirements = st.builds(
    lambda name, extra, specifier, marker: f"{name}{extra}{specifier}{f' ; {marker}' if marker else ''}",
    st.sampled_from([*NAMES, "foo", "Foo"]),
    st.sampled_from(["", "", "", "[x]"]),
    st.sampled_from(["", "==1", " == 2", "==3", ">=1", "<3", ">=2,<4"]),
    st.sampled_from(MARKERS),
)
rows = st.one_of(
    requirements,
    requirements,
    st.builds("{}  # note {}".format, requirements, st.integers(0, 99)),
    st.sampled_from(["", "# prose", "--pre", "./local", "qux \\\n ==1", "# Zürich"]),
)
files = st.builds(
    lambda lines, last: "".join(line + end for line, end in lines) + last,
    st.lists(st.tuples(rows, st.sampled_from(["\n", "\n", "\r\n"])), max_size=7),
    st.one_of(st.just(""), requirements),
)
sources = st.lists(requirements.map(lambda line: re.sub(r"^\w+", "foo", line)), min_size=1, max_size=3).map(
    "\n".join
)


def parsed(text):
    lines = (line.partition("#")[0].strip() for line in text.replace("\\\n", "").splitlines())
    return [Requirement(line) for line in lines if line[:1].isalpha()]


def installs(lines, cell):
    """foo's extras and admitted versions, or None where it is not installed."""
    own = [r for r in lines if r.name.lower() == "foo" and (not r.marker or r.marker.evaluate(cell))]
    admitted = {version for version in VERSIONS if all(version in r.specifier for r in own)}
    return ({extra for r in own for extra in r.extras}, admitted) if own else None


def check_resync(before, after, upstream):
    for cell in CELLS:
        old, new, theirs = installs(before, cell), installs(after, cell), installs(upstream, cell)
        assert new == (old and (old[0], (theirs or old)[1])), cell


@given(
    files, st.sampled_from([(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_BE, "utf-16-be")])
)
def test_parse_then_print_gives_the_same_bytes(text, saved):
    data = saved[0] + text.encode(saved[1])
    document = listing(data).documents["req.txt"]
    assert document.encoding.encode(document.text) == data


@given(files, sources)
def test_an_edit_changes_only_that_pins_versions_and_a_second_plan_is_empty(target, upstream):
    for change in planned(target, upstream, **OPTIONS).changes:
        check_resync(parsed(target), parsed(change.text), parsed(upstream))

        def others(text):
            return [row for row in text.splitlines(True) if not row.lower().startswith(("foo", "# source"))]

        assert "".join(others(change.text)).rstrip("\r\n") == "".join(others(target)).rstrip("\r\n")
        assert set(re.findall(r"# note \d+", change.text)) == set(re.findall(r"# note \d+", target))
        assert change.text.count("# Source:") == 1
        assert planned(change.text, upstream, **OPTIONS).changes == ()


@given(
    st.lists(st.tuples(requirements, st.sampled_from([", ", ",\n  ", ", # c\n  ", "\n , "])), max_size=5),
    requirements,
    st.sampled_from(["]", ",]", "\n]", " # z\n]"]),
    sources,
)
def test_the_same_holds_in_a_pyproject(items, last, end, upstream):
    array = "".join(json.dumps(item) + gap for item, gap in items) + json.dumps(last) + end
    target = f"[project]\ndependencies = [{array}\nname = 'x'\n"
    for change in planned(target, upstream, file="pyproject.toml", **OPTIONS).changes:
        before, after = (tomllib.loads(text)["project"]["dependencies"] for text in (target, change.text))
        check_resync(list(map(Requirement, before)), list(map(Requirement, after)), parsed(upstream))
        assert [r for r in after if r[0] == "b"] == [r for r in before if r[0] == "b"]
        assert change.text.endswith("]\nname = 'x'\n")
        assert planned(change.text, upstream, file="pyproject.toml", **OPTIONS).changes == ()
