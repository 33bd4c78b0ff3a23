import pytest

from tests.checks.asking import DEEP, check, detail, problems
from tests.package_index import binary


def test_every_dependency_without_a_wheel_is_found_with_its_chain_and_no_source_is_fetched(world, index):
    index.publish("top", "1", requires=["mid", "win; sys_platform == 'win32'", "opt; extra == 'x'"])
    index.publish("mid", "1", requires=["leaf<2", "gone==1", "far @ https://host.invalid/far.zip"])
    index.publish("leaf", "1", binary(12))
    index.publish("leaf", "2")
    index.publish("opt", "1", [])
    index.publish("gone", "1", binary(12), sdist=False)
    index.publish("gone", "2")
    entry = check(world, "top[x]==1", DEEP)
    assert problems(entry) == {("no-wheel", name, "3.13") for name in ("leaf", "gone", "opt")} | {
        ("no-wheel", "opt", "3.12")
    }
    assert any("top[x]==1 -> mid -> leaf" in finding["detail"] for finding in entry["findings"])
    assert not [path for path, *_ in index.requests if path.endswith(".tar.gz")]


def test_a_free_threaded_cell_is_resolved_with_its_own_wheels(world, index):
    index.publish("top", "1", requires=["a", "b"])
    index.publish("a", "1", ["cp39-abi3-manylinux2014_x86_64"])
    index.publish("b", "1", ["cp314-cp314t-manylinux2014_x86_64"])
    entry = check(world, "top", DEEP, python=["3.14", "3.14t"])
    assert problems(entry) == {("no-wheel", "a", "3.14t"), ("no-wheel", "b", "3.14")}


def test_a_conflict_is_told_in_words_and_hides_nothing_else(world, index):
    index.publish("a", "1", requires=["b>=2"])
    index.publish("b", "1")
    index.publish("b", "2")
    index.publish("c", "1", requires=["d"])
    index.publish("d", "1", [])
    entry = check(world, "a==1\nb==1\nc", DEEP, python=["3.12"])
    assert problems(entry) == {
        ("unresolvable", "a", "3.12"),
        ("unresolvable", "b", "3.12"),
        ("no-wheel", "d", "3.12"),
    }
    assert "depend on b>=2 and the file needs a==1" in detail(entry, "unresolvable")


@pytest.mark.parametrize(
    ("needs", "expected"),
    [("y==1.0", ("yanked", "y")), ("y==1", ("yanked", "y")), ("y>=1.0", ("unresolvable", "top"))],
)
def test_a_dependency_on_a_yanked_version_installs_only_if_it_is_exact(world, index, needs, expected):
    index.publish("top", "1", requires=[needs])
    index.publish("y", "1.0", yanked=True)
    assert {problem[:2] for problem in problems(check(world, "top==1", DEEP))} == {expected}


def test_a_windows_cell_has_the_machine_that_windows_reports(world, index):
    index.publish("top", "1", requires=["a; platform_machine == 'AMD64'", "b; platform_machine == 'x86_64'"])
    index.publish("a", "1", [])
    index.publish("b", "1", [])
    entry = check(world, "top", DEEP, python=["3.12"], platforms=["windows-amd64"])
    assert problems(entry) == {("no-wheel", "a", "3.12")}


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        pytest.param("conf==2", {("unresolvable", "conf", "3.12")}, id="pinned"),
        pytest.param("top", {("unresolvable", "conf", "3.12")}, id="a-dependency"),
        pytest.param("conf", {("no-wheel", "older", "3.12")}, id="pip-takes-the-release-before"),
    ],
)
def test_a_release_whose_metadata_pip_refuses(world, index, target, expected):
    index.publish("conf", "1", requires=["older"])
    index.publish("conf", "2", requires=["yaml (>=5.1.*); extra == 'unused'"])
    index.publish("top", "1", requires=["conf>=2"])
    index.publish("older", "1", [])
    entry = check(world, target, DEEP, python=["3.12"])
    assert problems(entry) == expected
    assert ("`yaml (>=5.1.*)" in str(entry["findings"])) is (target != "conf")
