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
    assert (done.stdout, "does not list pandas" in done.stderr) == ("", True)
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
