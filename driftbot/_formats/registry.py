"""Every format that driftbot reads."""

from driftbot._formats.conda import CondaEnvironment
from driftbot._formats.dockerfile import Dockerfile
from driftbot._formats.ini import Ini
from driftbot._formats.interface import Format
from driftbot._formats.justfile import Justfile
from driftbot._formats.locks.format import LockFile
from driftbot._formats.makefile import Makefile
from driftbot._formats.pipfile import Pipfile
from driftbot._formats.pre_commit import PreCommit
from driftbot._formats.pyproject import Pyproject
from driftbot._formats.requirements import Requirements
from driftbot._formats.script import ShellScript, has_shell_shebang
from driftbot._formats.setup_py import SetupPy
from driftbot._formats.workflow import Workflow

# The first one that takes a path reads it, so those that take any `.yml` or `.in` file come last.
FORMATS: dict[str, Format] = {
    "lock": LockFile(),
    "pyproject": Pyproject(),
    "pipfile": Pipfile(),
    "setup.py": SetupPy(),
    "ini": Ini(),
    "workflow": Workflow(),
    "pre-commit": PreCommit(),
    "dockerfile": Dockerfile(),
    "makefile": Makefile(),
    "justfile": Justfile(),
    "script": ShellScript(),
    "conda": CondaEnvironment(),
    "requirements": Requirements(),
}


def known_format(path: str, data: bytes = b"") -> Format | None:
    """The format that the file's name or its first line calls for, if either does."""
    for candidate in FORMATS.values():
        if candidate.takes(path):
            return candidate
    return FORMATS["script"] if has_shell_shebang(data) else None


def format_for(path: str, data: bytes = b"") -> Format:
    """As for pip, a file of no known kind lists requirements."""
    return known_format(path, data) or FORMATS["requirements"]
