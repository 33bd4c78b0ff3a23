"""By merge, squash or rebase, the base ends up with exactly what the pull request shows."""

import pytest
from msgspec.structs import replace

from driftbot._writer.marker import read_marker, with_marker
from tests.standin import executable
from tests.world import APP, BRANCH, FOLLOW, MAIN
from tests.writer.branch import OURS

WARNING = "Do not rebase"


def after_a_refusal(world):
    """numpy's change is refused, the base moves on, and six's change is offered from the same branch."""
    world.github.close(world.pulls[0], "maintainer")
    world.host.commit(MAIN, {"README": "hello"})
    world.upstream("numpy==2.0\nsix==1\n")
    return "opened"


def after_the_base_changed_the_file(world):
    world.target("attrs\nsix\nnumpy==1.0\n")
    world.upstream("numpy==1.0\nsix==1\n")
    return "updated"


def after_a_persons_commit_in_a_closed_pull_request(world):
    world.host.commit(OURS, {"notes.txt": "mine"}, author="maintainer")
    return after_a_refusal(world)


def merge_and_compare(world, method):
    pull = world.pulls[-1]
    before = world.host.head(MAIN)
    shown = world.host.git(APP, "diff", f"main...{BRANCH}")
    world.github.merge(pull, "maintainer", method)
    assert world.host.git(APP, "diff", before, "main") == shown
    assert world.host.read(MAIN, "req.txt").endswith(b"six==1\nnumpy==1.0\n")
    return before


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
@pytest.mark.parametrize(
    "history",
    [after_a_refusal, after_the_base_changed_the_file, after_a_persons_commit_in_a_closed_pull_request],
)
def test_no_earlier_change_rides_along(opened, history, method):
    outcome = history(opened)
    assert opened.entries("run")[0]["outcome"] == outcome
    assert WARNING not in opened.pulls[-1].body
    before = merge_and_compare(opened, method)
    assert "numpy==2.0" not in opened.host.git(APP, "log", "--patch", "--format=", f"{before}..main")


@pytest.mark.parametrize("method", ["merge", "squash"])
def test_without_force_pushes_it_goes_forward_and_warns_against_a_rebase(opened, method):
    opened.github.force_pushes = False
    earlier = opened.host.head(OURS)
    after_a_refusal(opened)
    assert opened.entries("run")[0]["outcome"] == "opened"
    assert opened.host.contains(APP, opened.host.head(OURS), earlier)
    assert WARNING in opened.pulls[-1].body.splitlines()[0]
    assert opened.quiet_run()["outcome"] == "unchanged"
    merge_and_compare(opened, method)


def test_without_force_pushes_a_base_that_kept_the_files_is_not_merged_in(opened):
    opened.github.force_pushes = False
    earlier = opened.host.head(OURS)
    opened.host.commit(MAIN, {"README": "hello"})
    opened.upstream("numpy==3.0\n")
    opened.cli("run")
    assert opened.host.git(APP, "log", "-1", "--format=%P", BRANCH) == earlier
    assert opened.host.git(APP, "diff", "--name-only", f"main...{BRANCH}") == "req.txt"


def test_a_branch_that_went_forward_with_no_warning_is_rewritten(opened):
    """Release 5fc4a62 left such branches."""
    opened.github.force_pushes = False
    after_a_refusal(opened)
    opened.cli("run")
    pull = opened.pulls[-1]
    pull.body = with_marker("Old words", replace(read_marker(pull.body), no_rebase=False))
    opened.github.force_pushes = True
    assert opened.entries("run")[0]["outcome"] == "updated"
    merge_and_compare(opened, "rebase")


@pytest.mark.parametrize("is_open", [False, True], ids=["new", "already-open"])
def test_the_commit_is_signed_off(world, is_open):
    world.drifted()
    if is_open:
        world.cli("run")
    world.configure(f'{FOLLOW}\npull_request.signoff = "Pin Keeper <pins@example.org>"')
    world.cli("run")
    assert world.entries("run")[0]["outcome"] == "unchanged"
    trailer = world.host.git(APP, "log", "-1", "--format=%(trailers:key=Signed-off-by,valueonly)", BRANCH)
    assert trailer.strip() == "Pin Keeper <pins@example.org>"


def test_one_pull_request_edits_many_files_and_keeps_their_modes(world):
    world.drifted(file=None, files=["**"])
    script = "pip install numpy==1.0\npip install -U numpy==1.0\n"
    world.host.commit(
        MAIN, {"ci/setup.sh": executable(script), "Dockerfile": "FROM x\nRUN pip install numpy==1.0\n"}
    )
    world.cli("run")
    assert len(world.pulls) == 1
    assert world.host.git(APP, "diff", "--name-only", "main", BRANCH).split() == [
        "Dockerfile",
        "ci/setup.sh",
        "req.txt",
    ]
    assert world.host.read(OURS, "ci/setup.sh").count(b"numpy==2.0") == 2
    assert world.host.git(APP, "ls-tree", BRANCH, "ci/setup.sh").startswith("100755")
