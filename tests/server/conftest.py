import pytest

from tests.server.organisation import Organisation
from tests.service import NO_SWEEPS, Redis, Service


@pytest.fixture
def start(world):
    """Starts `serve` or `worker` as the App, and ends whatever is left afterwards."""
    started = []

    def start(command="serve", *args, **env):
        started.append(Service(world, command, *args, **env))
        return started[-1]

    world.drifted(top=NO_SWEEPS)
    world.env |= world.github.app()
    yield start
    for service in started:
        service.kill()


@pytest.fixture
def redis(tmp_path):
    server = Redis(tmp_path)
    yield server
    server.stop()


@pytest.fixture
def org(world, index):
    return Organisation(world, index)
