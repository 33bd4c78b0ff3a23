import pytest

from tests.scan.checkouts import record_submodule
from tests.world import MAIN, NIGHTLY, source

LINES = 'numpy==1.0 ; python_version < "3.12"\nnumpy==2.0 ; python_version >= "3.12"\n'


@pytest.fixture
def head(world):
    return world.upstream(f"six\n{LINES}#Description: arrays\nSciPy[all]==1 --hash=sha256:ab\n")


def test_a_branchs_lines_with_their_markers(world, head):
    expected = f"{source(head)}{LINES}{source(head)}SciPy[all]==1\n"
    assert world.cli("derive", f"{NIGHTLY}:ci.txt", "numpy", "scipy").stdout == expected
    world.configure()
    assert world.cli("derive", NIGHTLY, "NumPy", "scipy").stdout == expected
    assert world.cli("derive", NIGHTLY, "scipy", "--constraints").stdout.endswith("\nscipy==1\n")
    assert world.cli("derive", NIGHTLY).stdout.count("# Source") == 3


def test_a_package_that_is_not_listed_prints_nothing(world, head):
    done = world.cli("derive", f"{NIGHTLY}:ci.txt", "numpy", "pandas", status=2)
    assert done.stdout == ""
    assert "does not list pandas" in done.stderr
    assert world.cli("derive", "up/lib@gone:ci.txt", status=3).stdout == ""


def test_a_checkout_needs_no_config_and_claims_no_commit_once_edited(world, head):
    file = world.clone(NIGHTLY) / "ci.txt"
    assert world.cli("derive", NIGHTLY, "numpy", "--file", file).stdout == source(head) + LINES
    assert world.cli("derive", "numpy", "--file", file).stdout == source(head) + LINES
    file.write_text("numpy==9\n")
    assert (
        world.cli("derive", NIGHTLY, "--file", file).stdout
        == "# Source: ci.txt, at no known commit\nnumpy==9\n"
    )


def test_a_constraint_installs_nothing_where_upstream_does_not(world):
    head = world.upstream('-c c.txt\nnumpy; os_name == "nt"\n', **{"c.txt": "numpy==1\n"})
    done = world.cli("derive", f"{NIGHTLY}:ci.txt", "numpy")
    assert done.stdout == f'{source(head)}numpy; os_name == "nt"\nnumpy==1; os_name == "nt"\n'


def test_two_files_on_one_branch_that_disagree_are_named(world):
    world.target("a==1\n")
    world.upstream("a==2\nb==1\n", **{"more.txt": "a==3\nb\n"})
    world.configure(more='[[watch.upstream]]\nrepo = "up/lib"\nbranches = ["nightly"]\nfile = "more.txt"\n')
    assert f"{NIGHTLY}:ci.txt" in world.cli("derive", NIGHTLY, "a", status=2).stderr
    assert "b==1" in world.cli("derive", NIGHTLY, "b").stdout
    said = world.cli("env", "-", "--against", NIGHTLY, "--python", "3.12", stdin="a==2").stdout
    assert "ci.txt and more.txt" in said
    assert "==3" in said
    assert "==3 (more.txt)" in world.cli("plan").stdout


@pytest.fixture
def released(world):
    """up/lib has numpy 1.0 at its tag, and has moved on since."""
    commit = world.upstream("numpy==1.0\n")
    world.host.tag("up/lib@v2.9.1", commit, annotated=True)
    world.upstream("numpy==2.0\n")
    world.host.commit(MAIN, {"req.txt": "numpy\n", "lib.version": "2.9.1\n", "ci.txt": "numpy==3.0\n"})
    return commit


def follow(world, keys):
    world.configure(tracked=(), more=f'[[watch.upstream]]\nfile = "ci.txt"\n{keys}\n')


@pytest.mark.parametrize(
    "ref",
    ['"v2.9.1"', '{ latest = "v*" }', '{ file = "lib.version", pattern = "(.+)", format = "v{}" }'],
    ids=["a tag", "the latest tag", "a tag named in a file"],
)
@pytest.mark.parametrize("name", ["up/lib", "v2.9.1", "up/lib@v2.9.1"])
def test_a_tag_is_named_as_a_branch_is_or_by_its_repository(world, released, ref, name):
    follow(world, f'repo = "up/lib"\nref = {ref}')
    assert world.cli("derive", name).stdout == f"{source(released, 'v2.9.1')}numpy==1.0\n"


def test_a_tag_and_a_commit_need_no_config(world, released):
    assert world.cli("derive", "up/lib@v2.9.1:ci.txt").stdout.endswith("numpy==1.0\n")
    assert world.cli("derive", f"up/lib@{released}:ci.txt").stdout.endswith("numpy==1.0\n")


def test_a_submodule_is_named_by_its_repository(world, released):
    record_submodule(world.clone(), "lib", released)
    follow(world, 'repo = "up/lib"\nref = { submodule = "lib" }')
    assert world.cli("derive", "up/lib").stdout.endswith("numpy==1.0\n")


@pytest.mark.parametrize("name", ["ci.txt", MAIN])
def test_a_file_next_door_is_named_by_its_path_or_its_branch(world, released, name):
    follow(world, "")
    assert world.cli("derive", name).stdout.endswith("numpy==3.0\n")


@pytest.mark.parametrize("flags", [(), ("--against", "up/lib")], ids=["implied by torch", "named"])
def test_env_compares_with_a_tag(world, released, flags):
    follow(world, 'repo = "up/lib"\nref = { latest = "v*" }')
    said = world.cli("env", "-", "--python", "3.12", *flags, stdin="torch==2.9.1+cpu\nnumpy==2.0\n").stdout
    assert "Against up/lib@v2.9.1" in said
    assert "  numpy    2.0        ==1.0" in said
