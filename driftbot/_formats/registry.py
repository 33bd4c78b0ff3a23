"""Every format that driftbot reads."""

from driftbot._formats.ci.azure import AzurePipelines, is_azure_template
from driftbot._formats.ci.circleci import CircleCi
from driftbot._formats.ci.github import Workflow
from driftbot._formats.ci.gitlab import GitLabCi
from driftbot._formats.ci.readthedocs import ReadTheDocs
from driftbot._formats.ci.scripts import CiFormat
from driftbot._formats.ci.travis import Travis
from driftbot._formats.conda import CondaEnvironment
from driftbot._formats.dockerfile import Dockerfile
from driftbot._formats.ini import Ini
from driftbot._formats.interface import File, Format
from driftbot._formats.justfile import Justfile
from driftbot._formats.locks.format import LockFormat
from driftbot._formats.makefile import Makefile
from driftbot._formats.noxfile import Noxfile
from driftbot._formats.pipfile import Pipfile
from driftbot._formats.pre_commit import PreCommit
from driftbot._formats.pyproject import Pyproject
from driftbot._formats.python_script import PythonScript, has_python_shebang
from driftbot._formats.requirements import Requirements
from driftbot._formats.script import ShellScript, has_shell_shebang
from driftbot._formats.setup_py import SetupPy
from driftbot._formats.windows import BatchFile, PowerShellScript

# The first one that takes a path reads it, so those that take any `.yml` or `.in` file come last.
FORMATS: dict[str, Format] = {
    "lock": LockFormat(),
    "pyproject": Pyproject(),
    "pipfile": Pipfile(),
    "setup.py": SetupPy(),
    "noxfile": Noxfile(),
    "python script": PythonScript(),
    "ini": Ini(),
    "workflow": Workflow(),
    "pre-commit": PreCommit(),
    "gitlab": GitLabCi(),
    "azure": AzurePipelines(),
    "circleci": CircleCi(),
    "travis": Travis(),
    "readthedocs": ReadTheDocs(),
    "dockerfile": Dockerfile(),
    "makefile": Makefile(),
    "justfile": Justfile(),
    "script": ShellScript(),
    "powershell": PowerShellScript(),
    "batch": BatchFile(),
    "conda": CondaEnvironment(),
    "requirements": Requirements(),
}


def known_format(path: str, data: bytes = b"") -> Format | None:
    """The format that the file's name or its content calls for, if either does."""
    for candidate in FORMATS.values():
        if candidate.takes(path):
            return _told_by_content(candidate, File(path, data, "the file")) if data else candidate
    if has_python_shebang(data):
        return FORMATS["python script"]
    return FORMATS["script"] if has_shell_shebang(data) else None


def _told_by_content(named: Format, file: File) -> Format:
    """A CI service's folder may hold conda's environments, and Azure's templates may stand anywhere."""
    if named is FORMATS["conda"] and is_azure_template(file.data):
        return FORMATS["azure"]
    if isinstance(named, CiFormat) and FORMATS["conda"].is_worth_parsing(file):
        return FORMATS["conda"]
    return named


def format_for(path: str, data: bytes = b"") -> Format:
    """As for pip, a file of no known kind lists requirements."""
    return known_format(path, data) or FORMATS["requirements"]
