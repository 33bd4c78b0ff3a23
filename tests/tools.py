"""Tests that need more than Python and git skip without it, except under .ci/run, which provides it all."""

import os
import shutil
from pathlib import Path

import pytest

EVERYTHING = bool(os.environ.get("DRIFTBOT_TEST_EVERYTHING"))
NODE_MODULES = (
    Path(os.environ["DRIFTBOT_TEST_NODE"]).resolve() if os.environ.get("DRIFTBOT_TEST_NODE") else None
)

needs_node = pytest.mark.skipif(not (NODE_MODULES or EVERYTHING), reason="DRIFTBOT_TEST_NODE is not set")

LOCK_TOOLS = os.environ.get("DRIFTBOT_TEST_LOCK_TOOLS")
"""A folder to fetch Poetry, PDM, Pipenv and older releases of uv into."""
needs_lock_tools = pytest.mark.skipif(
    not (LOCK_TOOLS or EVERYTHING), reason="DRIFTBOT_TEST_LOCK_TOOLS is not set"
)


def needs(program):
    return pytest.mark.skipif(not (shutil.which(program) or EVERYTHING), reason=f"{program} is not installed")
