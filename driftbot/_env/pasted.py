"""Reads `collect_env`, `pip freeze` and `pip list` output, with whatever people paste around it."""

import re
from dataclasses import dataclass, field
from enum import IntEnum
from typing import BinaryIO
from urllib.parse import unquote

from packaging.utils import canonicalize_name

from driftbot._pins.line import NAME
from driftbot._util import limits
from driftbot._util.encoding import decode
from driftbot._util.errors import BadFile, UsageError

_VERSION = r"[0-9][A-Za-z0-9.!+_-]{0,99}"
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_STAMP = re.compile(
    r"^(?:[^\t]*\t[^\t]*\t)?\ufeff?"
    r"\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?\]?"
    r"|^#\d+ \d+\.\d+(?= )"
)
_FROZEN = re.compile(rf"(?:\[pip3?\] |[-*] )?({NAME})(?:\[[^\]]*\])? ?===? ?({_VERSION})(?: #.*)?")
_BY_URL = re.compile(rf"(?:\[pip3?\] )?({NAME}) @ \S*/[\w.]+-({_VERSION}?)(?:-[\w.]+){{3}}\.whl(?:#\S*)?")
_LISTED = re.compile(
    rf"({NAME}) ({_VERSION})(?: \d\w*| {_VERSION} (?:wheel|sdist))?(?: (?:[/~.]|[A-Za-z]:\\).*)?"
)
_CONDA = re.compile(rf"\[conda\] ({NAME}) ({_VERSION})(?: .*)?")
_AS_JSON = re.compile(rf'"name": ?"({NAME})",\s*"version": ?"({_VERSION})"')
_PYTHON = re.compile(r"(?i)(?:using )?python(?: version ?:)? ([23]\.[0-9]{1,2})(?![0-9])(?:\.[0-9]|t| |$)")
_BANNER = re.compile(r"(?:Using )?Python [\w.+]+(?:$| \(| environment| (?:experimental )?free-threading)")
_TORCH = re.compile(rf"(?i)pytorch version ?: ({_VERSION})")


@dataclass
class Pasted:
    """What the input says about an environment."""

    packages: dict[str, str] = field(default_factory=dict)
    python: str | None = None
    platform: str | None = None
    repeated: set[str] = field(default_factory=set)
    """Packages that it gives more than one version of; the last is kept."""


def load_pasted(file: BinaryIO) -> Pasted:
    """Raises `UsageError` if the input cannot be used."""
    data = file.read(limits.SOURCE_BYTES + 1)
    if len(data) > limits.SOURCE_BYTES:
        raise UsageError(f"the input may have {limits.SOURCE_BYTES:,} bytes at most")
    try:
        text, _ = decode(data, "the input")
    except BadFile as error:
        raise UsageError(str(error)) from None
    pasted = read_pasted(text)
    if not (pasted.packages or pasted.python):
        raise UsageError("the input lists no package; give the output of collect_env, pip freeze or pip list")
    return pasted


def read_pasted(text: str) -> Pasted:
    reader = _Reader()
    for line in _COLOUR.sub("", text).splitlines():
        reader.read(_without_decoration(line))
    for name, version in _AS_JSON.findall(text):
        reader.add(name, version)
    return reader.finish()


def _without_decoration(line: str) -> str:
    """The line without a quote mark, a CI time stamp, a table's bars, backticks or extra spaces."""
    line = _STAMP.sub("", line[:1000].lstrip("> "))
    words = line.replace("\udca0", " ").replace("|", " ").split()
    return " ".join(words).strip("`> ")


class _Trust(IntEnum):
    """How sure a statement of the Python version is. The highest wins."""

    SENTENCE = 1
    PROGRAM_OUTPUT = 2
    COLLECT_ENV = 3


class _Reader:
    """Takes the input line by line, and passes over the lines that it does not know."""

    def __init__(self) -> None:
        self._found = Pasted()
        self._conda: dict[str, str] = {}
        self._imported: dict[str, str] = {}
        self._pythons: dict[_Trust, list[str]] = {}
        self._in_table = False

    def read(self, line: str) -> None:
        if python := _PYTHON.match(line):
            self._add_python(python, line)
        elif self._names_platform(line):
            self._found.platform = _platform(line.lower())
        elif torch := _TORCH.match(line):
            self._imported["torch"] = torch[1]
        elif row := _CONDA.fullmatch(line):
            self._conda[canonicalize_name("torch" if row[1] == "pytorch" else row[1])] = row[2]
        elif row := _FROZEN.fullmatch(line) or _BY_URL.fullmatch(unquote(line)):
            self.add(row[1], row[2])
        elif re.match(r"(?i)package version", line):
            self._in_table = True
        # Without the table's header, a word and a number are a package only if the number has a dot.
        elif (row := _LISTED.fullmatch(line)) and (self._in_table or "." in row[2]):
            self.add(row[1], row[2])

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
