from pathlib import Path

import pytest

from tests.locks.project import Project
from tests.tools import LOCK_TOOLS

TOOLS = Path(LOCK_TOOLS).resolve() if LOCK_TOOLS else None


@pytest.fixture
def project(world, index, tmp_path_factory, worker_id):
    session = tmp_path_factory.getbasetemp()
    shared = session if worker_id == "master" else session.parent
    return Project(world, index, TOOLS or shared / "tools")
