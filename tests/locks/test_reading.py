"""A lock as a source, and the Pipfile."""

import codecs
import json

import pytest
import tomlkit
from hypothesis import given
from hypothesis import strategies as st

from driftbot._formats.listing import load_listing
from driftbot._formats.lists import may_hold_pins
from driftbot._util.errors import BadFile
from tests.any_format import entries, pins
from tests.locks.samples import LOCKS
from tests.world import FOLLOW, MAIN, verdicts

SAVED_AS = {
    "clean": str.encode,
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "BOM": lambda text: codecs.BOM_UTF8 + text.encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
}


def lines_of(name, data):
    listing = load_listing({name: data}.get, name, "up/lib@main")
    return sorted(str(line) for pin in listing.pins.values() for line in pin.lines)


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("name", LOCKS)
def test_each_locked_package_is_an_exact_pin_with_its_marker(name, saved_as):
    assert lines_of(name, SAVED_AS[saved_as](LOCKS[name])) == [
        "colorama==0.4.6; sys_platform == 'win32'",
        "lib @ https://git.example/lib",
        "numpy==1.26.4; python_full_version < '3.12'",
        "numpy==2.1.0; python_full_version >= '3.12'",
        "typing-extensions==4.12.2",
    ]


def uv_lock(*packages, **keys):
    defaults = {"version": "1", "source": {"registry": "u"}}
    return tomlkit.dumps({"version": 1, **keys, "package": [defaults | own for own in packages]}).encode()


def project(*dependencies):
    return {"name": "app", "source": {"virtual": "."}, "dependencies": list(dependencies)}


WINDOWS, OLD, NEW = "os_name == 'nt'", "python_full_version < '3.12'", "python_full_version >= '3.12'"


def test_an_extra_brings_its_packages_only_where_it_is_asked_for():
    lock = uv_lock(
        project({"name": "a"}, {"name": "a", "extra": ["x"], "marker": WINDOWS}),
        {"name": "a", "optional-dependencies": {"x": [{"name": "b"}]}},
        {"name": "b"},
    )
    assert lines_of("uv.lock", lock) == ["a==1", f"b==1; {WINDOWS}"]


def test_extras_that_conflict_widen_no_marker():
    marker = f"{WINDOWS} or (extra == 'extra-3-app-cpu' and extra == 'extra-3-app-gpu')"
    lock = uv_lock(project({"name": "a", "marker": marker}), {"name": "a"})
    assert lines_of("uv.lock", lock) == [f"a==1; {WINDOWS}"]


def test_the_groups_of_a_workspace_without_a_project_give_markers():
    lock = uv_lock(
        {"name": "a", "resolution-markers": [OLD]},
        {"name": "a", "version": "2", "resolution-markers": [NEW]},
        manifest={"dependency-groups": {"dev": [{"name": "a", "marker": WINDOWS}]}},
    )
    assert lines_of("uv.lock", lock) == [f"a==1; {WINDOWS} and {OLD}", f"a==2; {WINDOWS} and {NEW}"]


def written(name, versions):
    packages = [{"name": package, "version": version} for package, version in versions.items()]
    if name == "Pipfile.lock":
        return json.dumps({"_meta": {}, "default": {p: {"version": f"=={v}"} for p, v in versions.items()}})
    if name == "uv.lock":
        return tomlkit.dumps({"version": 1, "package": [p | {"source": {"registry": "u"}} for p in packages]})
    if name == "pylock.toml":
        return tomlkit.dumps({"lock-version": "1.0", "packages": packages})
    return tomlkit.dumps({"metadata": {}, "package": packages})


NAMES = st.from_regex(r"[a-z]{1,4}(-[a-z0-9]{1,3})?", fullmatch=True)
VERSIONS = st.from_regex(r"[1-9]\.[0-9](rc1|\.post1|\+cpu)?", fullmatch=True)


@given(st.sampled_from(list(LOCKS)), st.dictionaries(NAMES, VERSIONS, max_size=4))
def test_what_is_written_into_a_lock_reads_back(name, versions):
    expected = sorted(f"{package}=={version}" for package, version in versions.items())
    assert lines_of(name, written(name, versions).encode()) == expected


@pytest.mark.parametrize("text", ["", "<<<<<<< HEAD\n", "{}", "[project]\nname = 'a'\n"])
@pytest.mark.parametrize("name", LOCKS)
def test_a_damaged_lock_is_an_error_and_never_an_empty_list(name, text):
    with pytest.raises(BadFile, match=name):
        lines_of(name, text.encode())


@pytest.mark.parametrize("name", LOCKS)
def test_a_wildcard_passes_over_locks(name):
    assert not may_hold_pins(f"tools/{name}")


@pytest.mark.parametrize("name", LOCKS)
def test_a_list_follows_a_lock_beside_it(world, name):
    world.host.commit(MAIN, {"req.txt": "typing-extensions==4.0\n", name: LOCKS[name]})
    world.configure(f'{FOLLOW}\n[[watch.upstream]]\nfile = "{name}"', tracked=())
    assert world.applied() == "typing-extensions==4.12.2\n"


def test_a_lock_is_never_edited_as_text(world):
    world.host.commit(MAIN, {"uv.lock": LOCKS["uv.lock"]})
    world.upstream("colorama==0.5\n")
    world.configure(file="uv.lock")
    assert verdicts(world.plan())["colorama"] == "keep generated"


PIPFILE = """\
[[source]]
name = "main"
url = "https://main.example/simple"

[[source]]
name = "own"
url = "https://own.example/simple"

[packages]
a = "1"
b = "*"
"c.d" = {version = "<2", extras = ["x"], index = "own"}
e = {git = "https://git.example/e"}
f = {path = ".", version = "==1"}

[dev-packages]
g = {version = "~=1.2", sys_platform = "== 'win32'", markers = "os_name == 'nt' or os_name == 'java'"}

[docs.h]
version = ">=3"

[requires]
python_version = "==3.11"

[scripts]
i = "==1"
"""


def test_every_package_table_of_a_pipfile_is_read():
    assert pins("Pipfile", PIPFILE) == [
        "a==1",
        "c.d[x]<2",
        "e @ https://git.example/e",
        "g~=1.2; (os_name == 'nt' or os_name == 'java') and sys_platform == 'win32'",
        "h>=3",
    ]


def test_a_pipfiles_package_comes_from_its_own_source_or_the_first():
    first, second, *_ = entries("Pipfile", PIPFILE)
    assert first.index_options == ("--index-url https://main.example/simple",)
    assert second.index_options == ("--index-url https://own.example/simple",)
