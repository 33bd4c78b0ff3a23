import pytest

from tests.world import NIGHTLY, source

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
