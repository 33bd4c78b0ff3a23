import pytest


@pytest.fixture
def opened(world, request):
    """A world with an open pull request. A parameter gives the login that opens it."""
    world.drifted()
    world.sign_in(getattr(request, "param", "robot[bot]"))
    assert world.entries("run")[0]["outcome"] == "opened"
    return world
