import pytest


@pytest.fixture
def ready(world):
    """numpy has moved upstream, and the bot has no token."""
    world.target("numpy==1.0\n")
    world.upstream("numpy==2.0\n")
    world.configure()
    return world
