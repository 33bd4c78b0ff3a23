"""Reads `collect_env`, `pip freeze` and `pip list` output, with whatever people paste around it."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from packaging.utils import canonicalize_name

from driftbot._pins.line import NAME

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
    packages: dict[str, str] = field(default_factory=dict)
    python: str | None = None
    platform: str | None = None
    repeated: set[str] = field(default_factory=set)
    """Packages that it gives more than one version of; the last is kept."""


def read_pasted(text: str) -> Pasted:
    found = Pasted()
    conda: dict[str, str] = {}
    imported: dict[str, str] = {}
    pythons: dict[int, list[str]] = {}
    in_table = False

    def add(name: str, version: str) -> None:
        if found.packages.get(name := canonicalize_name(name), version) != version:
            found.repeated.add(name)
        found.packages[name] = version

    for raw in _COLOUR.sub("", text).splitlines():
        unstamped = _STAMP.sub("", raw[:1000].lstrip("> "))
        line = " ".join(unstamped.replace("\udca0", " ").replace("|", " ").split()).strip("`> ")
        if python := _PYTHON.match(line):
            # collect_env's own line outranks a program's output, which outranks a person's sentence.
            rank = 2 if ":" in python[0] else 1 if _BANNER.match(line) else 0
            pythons.setdefault(rank, []).append(python[1] + ("t" if "free-threading" in line else ""))
        elif re.match("(?i)python platform ?:", line) or (re.match("OS ?:", line) and not found.platform):
            found.platform = _platform(line.lower())
        elif torch := _TORCH.match(line):
            imported["torch"] = torch[1]
        elif row := _CONDA.fullmatch(line):
            conda[canonicalize_name("torch" if row[1] == "pytorch" else row[1])] = row[2]
        elif row := _FROZEN.fullmatch(line) or _BY_URL.fullmatch(unquote(line)):
            add(row[1], row[2])
        elif re.match(r"(?i)package version", line):
            in_table = True
        # Without the table's header, a word and a number are a package only if the number has a dot.
        elif (row := _LISTED.fullmatch(line)) and (in_table or "." in row[2]):
            add(row[1], row[2])
    for name, version in _AS_JSON.findall(text):
        add(name, version)
    if pythons:
        found.python = (best := pythons[max(pythons)])[-1]
        found.repeated |= {"Python"} if len(set(best)) > 1 else set()
    # The torch that Python imported is the one in use, whatever pip or conda list.
    found.packages = conda | found.packages | imported
    return found


def _platform(line: str) -> str | None:
    arm = "aarch64" in line or "arm64" in line
    if "windows" in line:
        return None if arm else "windows-amd64"
    if "macos" in line or "darwin" in line:
        return "macos-arm64" if arm else None
    return "linux-aarch64" if arm else "linux-x86_64" if "x86_64" in line else None
