"""The branch of the usual pull request, and what tests ask of it or do to it."""

import pytest

from tests.world import APP, BRANCH

OURS = f"{APP}@{BRANCH}"

# For the tests in which it matters whether the token is a bot's or a maintainer's own.
either_token = pytest.mark.parametrize("opened", ["robot[bot]", "maintainer"], indirect=True)


def parents(world):
    return world.host.git(APP, "log", "-1", "--format=%P", BRANCH).split()


def changed(world):
    return world.host.git(APP, "diff", "--name-only", f"main...{BRANCH}").split()


def push(world):
    """A person commits to the branch."""
    return world.host.commit(OURS, {"notes.txt": "mine"}, author="maintainer")
