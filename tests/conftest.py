import gc
import os
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from driftbot._util import retrying
from tests.package_index import PackageIndex
from tests.standin import GitHub
from tests.world import World, isolate

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("DRIFTBOT_TEST_EXAMPLES", 200)),
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_collection_finish():
    """Keep the garbage collector from walking all that is imported, over and over."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    isolate(monkeypatch, tmp_path)


@pytest.fixture
def naps(monkeypatch):
    """The pauses that driftbot would make in this process, recorded in place of being made."""
    taken = []
    monkeypatch.setattr(retrying, "time", SimpleNamespace(sleep=taken.append))
    return taken


@pytest.fixture
def world(tmp_path, naps):
    with GitHub(tmp_path / "host") as github:
        yield World(github, tmp_path)


@pytest.fixture
def index(monkeypatch):
    with PackageIndex() as server:
        monkeypatch.setenv("PIP_INDEX_URL", server.url)
        yield server
