import pytest


@pytest.fixture
def ready(world):
    """numpy has moved upstream, and there is no token."""
    world.drifted()
    del world.env["GH_TOKEN"]
    return world
