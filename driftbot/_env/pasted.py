"""Reads the package lists of `collect_env`, pip, uv and conda, with whatever people paste around them."""

import re
import sys
from enum import IntEnum
from pathlib import Path
from urllib.parse import unquote

from msgspec import Struct, field
from packaging.utils import canonicalize_name

from driftbot._evidence.ci.install_log import InstallLog, read_install_log
from driftbot._evidence.ci.log_lines import CONDA_BUILD, VERSION, undecorated
from driftbot._pins.line import NAME
from driftbot._util import limits
from driftbot._util.encoding import decode
from driftbot._util.errors import BadFile, UsageError

_INSTALLER = r"\[(?:pip3?|uv)\] "
_FROZEN = re.compile(rf"(?:{_INSTALLER}|[-*+] )?({NAME})(?:\[[^\]]*\])? ?===? ?({VERSION})(?: #.*)?")
_BY_URL = re.compile(rf"(?:{_INSTALLER})?({NAME}) @ \S*/[\w.]+-({VERSION}?)(?:-[\w.]+){{3}}\.whl(?:#\S*)?")
_LISTED = re.compile(
    rf"(?:{_INSTALLER})?({NAME}) ({VERSION})"
    rf"(?: \d\w*| {VERSION} (?:wheel|sdist))?(?: (?:[/~.]|[A-Za-z]:\\).*)?"
)
# A report's prose names these with a version too. Only `rocm`, in small letters, is a package as well.
_SYSTEM = re.compile(
    r"ROCm|ROCM|(?i:ubuntu|debian|fedora|centos|rhel|windows|macos|linux|kernel|cuda|cudnn|hip|driver|gcc|clang"
    r"|version)"
)
_CONDA = re.compile(rf"\[conda\] ({NAME}) ({VERSION})(?: .*)?")
_CONDA_LISTED = re.compile(rf"({NAME}) ({VERSION}) {CONDA_BUILD}(?: (?![/~.]|[A-Za-z]:\\)\S+)?")
_CONDA_EXPORTED = re.compile(rf"(?:- )?({NAME})=({VERSION})={CONDA_BUILD}")
_SHOWN = re.compile(rf"Name ?: ({NAME})|Version ?: ({VERSION})")
_SITE_PACKAGES = re.compile(r"Location ?: .*[/\\]python(3\.[0-9]{1,2}t?)[/\\](?:site|dist)-packages")
_ROCM = re.compile(r"(?i)rocm used to build pytorch ?: (\d+(?:\.\d+)+)")
_AS_JSON = re.compile(rf'"name": ?"({NAME})",\s*"version": ?"({VERSION})"')
_PYTHON = re.compile(r"(?i)(?:using )?python(?: version ?:)? ([23]\.[0-9]{1,2})(?![0-9])(?:\.[0-9]|t| |$)")
_BANNER = re.compile(r"(?:Using )?Python [\w.+]+(?:$| \(| environment| (?:experimental )?free-threading)")
_TORCH = re.compile(rf"(?i)pytorch version ?: ({VERSION})")


class Pasted(Struct):
    """What the input says about an environment."""

    packages: dict[str, str] = field(default_factory=dict)
    python: str | None = None
    platform: str | None = None
    rocm: str | None = None
    """What `collect_env` says that torch was built with."""
    repeated: set[str] = field(default_factory=set)
    """Packages that it gives more than one version of; the last is kept."""


def read_input(path: str) -> str:
    """The text of a file, or for `-` of standard input."""
    try:
        data = sys.stdin.buffer.read(limits.LOG_BYTES + 1) if path == "-" else _start_of(Path(path))
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > limits.LOG_BYTES:
        raise UsageError(f"the input may have {limits.LOG_BYTES:,} bytes at most")
    try:
        return decode(data, "the input")[0]
    except BadFile as error:
        raise UsageError(str(error)) from None


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(limits.LOG_BYTES + 1)


def load_pasted(path: str) -> Pasted:
    """Takes a list of packages or an installer's log. Raises `UsageError` if the input cannot be used."""
    text = read_input(path)
    log = read_install_log(text.splitlines())
    pasted = read_pasted(text)
    # A report of collect_env says more than a log does, whatever has been pasted around it.
    if log.is_from_an_installer and log.versions and "PyTorch version:" not in text:
        found = pasted_of(log)
        found.python = found.python or pasted.python
        found.platform = found.platform or pasted.platform
        return found
    if not pasted.packages:
        raise UsageError(
            "the input lists no package; "
            "give a CI log, or the output of collect_env, pip freeze, pip list, pip show or conda list"
        )
    return pasted


def pasted_of(log: InstallLog) -> Pasted:
    """conda lists Python as a package, and has its own name for torch."""
    packages = dict(log.versions)
    if torch := packages.pop("pytorch", None):
        packages.setdefault("torch", torch)
    python = re.match(r"3\.[0-9]{1,2}(?![0-9])", packages.pop("python", ""))
    return Pasted(packages, log.python or (python[0] if python else None), log.platform)


def read_pasted(text: str) -> Pasted:
    reader = _PastedReader()
    for line in text.splitlines():
        reader.read(_without_decoration(line))
    for name, version in _AS_JSON.findall(text):
        reader.add(name, version)
    return reader.finish()


def _without_decoration(line: str) -> str:
    """The line without a quote mark, a CI time stamp, a table's bars, backticks or extra spaces."""
    line = undecorated(line[:1000].lstrip("> "))
    words = line.replace("\udca0", " ").replace("|", " ").split()
    return " ".join(words).strip("`> ")


class _Trust(IntEnum):
    """How sure a statement of the Python version is. The highest wins."""

    SENTENCE = 1
    FOLDER = 2
    PROGRAM_OUTPUT = 3
    COLLECT_ENV = 4


class _PastedReader:
    """Takes the input line by line, and passes over the lines that it does not know."""

    def __init__(self) -> None:
        self._found = Pasted()
        self._conda: dict[str, str] = {}
        self._imported: dict[str, str] = {}
        self._pythons: dict[_Trust, list[str]] = {}
        self._in_table = False
        self._shown_name: str | None = None

    def read(self, line: str) -> None:
        if row := self._conda_row(line):
            self._add_conda(row[1], row[2], line)
        elif python := _PYTHON.match(line):
            self._add_python(python, line)
        elif self._names_platform(line):
            self._found.platform = _platform(line.lower())
        elif torch := _TORCH.match(line):
            self._imported["torch"] = torch[1]
        elif rocm := _ROCM.match(line):
            self._found.rocm = rocm[1]
        elif shown := _SHOWN.fullmatch(line):
            self._add_shown(name=shown[1], version=shown[2])
        elif folder := _SITE_PACKAGES.match(line):
            self._pythons.setdefault(_Trust.FOLDER, []).append(folder[1])
        elif row := _FROZEN.fullmatch(line) or _BY_URL.fullmatch(unquote(line)):
            self.add(row[1], row[2])
        elif re.match(r"(?i)package version", line):
            self._in_table = True
        elif row := _LISTED.fullmatch(line):
            self._add_listed(row[1], row[2])

    def add(self, name: str, version: str) -> None:
        package = canonicalize_name(name)
        if self._found.packages.get(package, version) != version:
            self._found.repeated.add(package)
        self._found.packages[package] = version

    def finish(self) -> Pasted:
        found = self._found
        if self._pythons:
            surest = self._pythons[max(self._pythons)]
            found.python = surest[-1]
            if len(set(surest)) > 1:
                found.repeated.add("Python")
        # The torch that Python imported is the one in use, whatever pip or conda list.
        found.packages = self._conda | found.packages | self._imported
        return found

    def _conda_row(self, line: str) -> re.Match[str] | None:
        row = _CONDA.fullmatch(line) or _CONDA_EXPORTED.fullmatch(line)
        if row:
            return row
        row = _CONDA_LISTED.fullmatch(line)
        # Two numbers after a word, as in a table of timings, are no package.
        return row if row and "." in row[2] else None

    def _add_listed(self, name: str, version: str) -> None:
        """Without the table's header, a word and a number are a package only if the number has a dot."""
        if name.lower() == "pytorch":
            self._add_conda(name, version)
        elif self._in_table or ("." in version and not _SYSTEM.fullmatch(name)):
            self.add(name, version)

    def _add_conda(self, name: str, version: str, line: str = "") -> None:
        package = canonicalize_name(name)
        if package != "python":
            self._conda["torch" if package == "pytorch" else package] = version
        elif python := re.match(r"3\.[0-9]{1,2}(?![0-9])", version):
            suffix = "t" if re.search(r"_cp3\d+t\b", line) else ""
            self._pythons.setdefault(_Trust.PROGRAM_OUTPUT, []).append(python[0] + suffix)

    def _add_shown(self, name: str | None, version: str | None) -> None:
        """`pip show` gives a package's name on one line, and its version on the next."""
        if version and self._shown_name:
            self.add(self._shown_name, version)
        self._shown_name = name

    def _names_platform(self, line: str) -> bool:
        if re.match("(?i)python platform ?:", line):
            return True
        return self._found.platform is None and bool(re.match("OS ?:", line))

    def _add_python(self, python: re.Match[str], line: str) -> None:
        if ":" in python[0]:
            trust = _Trust.COLLECT_ENV
        elif _BANNER.match(line):
            trust = _Trust.PROGRAM_OUTPUT
        else:
            trust = _Trust.SENTENCE
        suffix = "t" if "free-threading" in line else ""
        self._pythons.setdefault(trust, []).append(python[1] + suffix)


def _platform(line: str) -> str | None:
    arm = "aarch64" in line or "arm64" in line
    if "windows" in line:
        return None if arm else "windows-amd64"
    if "macos" in line or "darwin" in line:
        return "macos-arm64" if arm else None
    if arm:
        return "linux-aarch64"
    return "linux-x86_64" if "x86_64" in line else None
