"""Every lock tool that driftbot knows."""

from driftbot._locks.compiled.pip_compile import PipCompile
from driftbot._locks.compiled.uv_export import UvExport
from driftbot._locks.interface import LockFile, LockTool
from driftbot._locks.other_kinds import OtherKind
from driftbot._locks.pdm import Pdm
from driftbot._locks.pipenv import Pipenv
from driftbot._locks.poetry import Poetry
from driftbot._locks.uv_lock import UvLock

# The first one that takes a file renews it.
LOCK_TOOLS: dict[str, LockTool] = {
    "uv": UvLock(),
    "poetry": Poetry(),
    "pdm": Pdm(),
    "pipenv": Pipenv(),
    "uv export": UvExport(),
    "pip-compile": PipCompile(),
    "other": OtherKind(),
}


def tool_for(lock: LockFile) -> LockTool | None:
    return next((tool for tool in LOCK_TOOLS.values() if tool.takes(lock)), None)
