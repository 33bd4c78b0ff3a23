"""Every format that driftbot reads, and the files that each is for. One is loaded when a file needs it."""

import re
from functools import cache, lru_cache
from pkgutil import resolve_name

from msgspec import Struct

from driftbot._formats.interface import File, Format
from driftbot._formats.locks.names import LOCK_NAMES
from driftbot._formats.shebangs import has_python_shebang, has_shell_shebang


class FileKind(Struct, frozen=True):
    """Where a format's class is, and how its files are named."""

    reader: str
    """`module:Class`, within this folder."""
    endings: tuple[str, ...]
    """In lower case."""
    pattern: str = ""
    """What the path must hold besides."""
    word: str = ""
    """A part of `pattern` that is quicker to look for."""


_ANY = ("",)
_YAML = (".yml", ".yaml")
_LOCK = f"(^|/)({'|'.join(LOCK_NAMES.values())})$"
_AZURE = r"(^|/)\.?(azure[_-]?pipelines?|azure-ci|vsts[._-]ci)|(^|/)\.(azure|azuredevops|pipelines)/"
_WORKFLOW = r"(^|/)(\.(github|gitea|forgejo)/workflows/[^/]+|action)\.ya?ml$"
_NO_DOCKERFILE = r"md|rst|txt|pyc?|go|java|[jt]s|rb|rs|json|ya?ml|toml|sh|dockerignore|html|png|svg|patch"
_DOCKERFILE = rf"(?i)(?<![^/._-])(docker|container)file(?!([._-][^/]*)?\.({_NO_DOCKERFILE})$)([._-][^/]*)?$"
_MAKEFILE = r"(?i)\.(mk|make)$|(^|/)(gnumakefile|makefile(\.(am|in|inc|common|local|dev|ci))?)$"
_MAKEFILE_ENDINGS = ("makefile", ".mk", ".make", ".am", ".in", ".inc", ".common", ".local", ".dev", ".ci")
_AZURE_STEP = (
    rb"(?m)^ *- +(?:task: *['\"]?\w+@\d|(?:bash|pwsh|powershell): )|^ *(?:- +)?(?:displayName|vmImage): "
)

# The first one that takes a path reads it, so those that take any `.yml` or `.in` file come last.
FORMATS = {
    "lock": FileKind("locks.format:LockFormat", (".lock", ".toml"), _LOCK),
    "pyproject": FileKind("pyproject:Pyproject", (".toml",)),
    "pipfile": FileKind("pipfile:Pipfile", ("pipfile",), r"(^|/)Pipfile$"),
    "setup.py": FileKind("setup_py:SetupPy", ("setup.py",), r"(^|/)setup\.py$"),
    "noxfile": FileKind("noxfile:Noxfile", ("noxfile.py",), r"(^|/)noxfile\.py$"),
    "python script": FileKind("python_script:PythonScript", (".py", ".pyw")),
    "ini": FileKind("ini:Ini", (".cfg", ".ini"), r"(^|/)(setup\.cfg|tox([._-][^/]*)?\.ini)$"),
    "workflow": FileKind("ci.github:Workflow", _YAML, _WORKFLOW),
    "pre-commit": FileKind("pre_commit:PreCommit", _YAML, r"(^|/)\.pre-commit-(config|hooks)[^/]*$"),
    "gitlab": FileKind("ci.gitlab:GitLabCi", _YAML, r"(^|[/.])gitlab-ci[^/]*$|(^|/)\.?gitlab([_-]ci)?/"),
    "azure": FileKind("ci.azure:AzurePipelines", _YAML, _AZURE),
    "circleci": FileKind("ci.circleci:CircleCi", _YAML, r"(^|/)\.circleci/"),
    "travis": FileKind("ci.travis:Travis", _YAML, r"(^|/)\.travis\.ya?ml$"),
    "readthedocs": FileKind("ci.readthedocs:ReadTheDocs", _YAML, r"(^|/)\.?readthedocs\.ya?ml$"),
    "dockerfile": FileKind("dockerfile:Dockerfile", _ANY, _DOCKERFILE, "file"),
    "makefile": FileKind("makefile:Makefile", _MAKEFILE_ENDINGS, _MAKEFILE),
    "justfile": FileKind("justfile:Justfile", ("justfile", ".just"), r"(?i)(^|[/.])justfile$|\.just$"),
    "script": FileKind("script:ShellScript", (".sh", ".bash", ".zsh")),
    "powershell": FileKind("windows:PowerShellScript", (".ps1", ".psm1")),
    "batch": FileKind("windows:BatchFile", (".bat", ".cmd")),
    # Such files have all kinds of names, so `is_worth_parsing` tells them from other YAML.
    "conda": FileKind("conda:CondaEnvironment", _YAML),
    "requirements": FileKind("requirements:Requirements", (".txt", ".in")),
}


@cache
def load_format(name: str) -> Format:
    loaded: Format = resolve_name(f"{__package__}.{FORMATS[name].reader}")()
    return loaded


@lru_cache(maxsize=4096)
def format_name(path: str) -> str | None:
    """The format that the file's name calls for, if it does. This loads none."""
    lowered = path.lower()
    for name, kind in _kinds_that_may_end_in(lowered[-2:]):
        if lowered.endswith(kind.endings) and kind.word in lowered and re.search(kind.pattern, path):
            return name
    return None


@lru_cache(maxsize=4096)
def _kinds_that_may_end_in(letters: str) -> list[tuple[str, FileKind]]:
    """Every path of a repository is looked up, and most kinds need not be tried on it."""
    kinds = FORMATS.items()
    return [
        (name, kind) for name, kind in kinds if any(not end or end[-2:] == letters for end in kind.endings)
    ]


def known_format(path: str, data: bytes = b"") -> Format | None:
    """The format that the file's name or its content calls for, if either does."""
    name = _told_by_content(format_name(path), File(path, data, "the file"))
    return load_format(name) if name else None


def _told_by_content(name: str | None, file: File) -> str | None:
    """A CI service's folder may hold conda's environments, and Azure's templates may stand anywhere."""
    if name is None:
        if has_python_shebang(file.data):
            return "python script"
        return "script" if has_shell_shebang(file.data) else None
    if name == "conda" and _is_azure_template(file.data):
        return "azure"
    if FORMATS[name].reader.startswith("ci.") and load_format("conda").is_worth_parsing(file):
        return "conda"
    return name


def _is_azure_template(data: bytes) -> bool:
    return bool(re.search(rb"(?m)^(?:steps|jobs|stages) *:", data) and re.search(_AZURE_STEP, data))


def format_for(path: str, data: bytes = b"") -> Format:
    """As for pip, a file of no known kind lists requirements."""
    return known_format(path, data) or load_format("requirements")
