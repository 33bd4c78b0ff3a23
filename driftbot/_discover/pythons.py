"""The Pythons and platforms that a project tests, as far as its own files tell."""

import re
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from fnmatch import filter as matching
from typing import NamedTuple

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from driftbot._formats.listing import Read
from driftbot._pins.cells import PLATFORMS, python_order
from driftbot._util.encoding import decode
from driftbot._util.errors import ReadError
from driftbot._util.words import listed

_METADATA = ("pyproject.toml", "setup.cfg", "setup.py")
_TOX = ("tox.ini", "tox.toml", "pyproject.toml", "setup.cfg")
_WORKFLOWS = ".github/workflows/*"

_CLASSIFIER = re.compile(r"(?m)^[^#\n]*?Programming Language :: Python :: (3\.\d\d?)\b")
_REQUIRES = re.compile(r"""(?m)^[ \t]*(?:requires-python|python_requires) *= *["']?([<>=~!][\d.,<>=~!* ]+)""")
_MATRIX = re.compile(
    r"""(?im)^[ \t{-]*["']?py(?:thon)?(?:[-_]ver(?:sion)?)?s?["']?:"""
    r"""(?: *\[[^\]]{0,1000}|[^\n]*(?:\n[ \t]*(?:- *["']?(?:\d|pypy)|#)[^\n]*)*)"""
)
_ENVIRONMENTS = re.compile(r"(?m)^env_?list *=[^\n]*(?:\n[ \t][^\n]*)*")
_MOST = 20


class Pythons(NamedTuple):
    """Python versions, and where they were found."""

    versions: Sequence[str]
    source: str
    is_a_guess: bool = False
    """Whether nothing in the project says which Pythons it supports."""


def tested_pythons(read: Read, paths: Collection[str], markers: str, today: date) -> Pythons:
    """`markers` are those of the pins, which are the last clue before the Python that is running."""
    metadata = "\n".join(_texts(read, _METADATA))
    allowed = _requires_python(metadata)

    def usable(versions: Iterable[str]) -> list[str]:
        found = {version for version in versions if allowed is None or f"{version}.99" in allowed}
        return sorted(found, key=python_order)[-_MOST:]

    if versions := usable(_CLASSIFIER.findall(metadata)):
        return Pythons(versions, "the classifiers")
    in_ci = {
        "the workflows": usable(_in_workflows(_texts(read, matching(paths, _WORKFLOWS)))),
        "tox": usable(_in_tox(_texts(read, _TOX))),
    }
    tested = Pythons(
        usable(version for versions in in_ci.values() for version in versions),
        listed([source for source, versions in in_ci.items() if versions]),
    )
    # A single version in CI is often only the one that lints or publishes.
    if len(tested.versions) > 1:
        return tested
    # Python 3.N comes out in October of the year 2011 + N, and projects take it up in the next.
    if allowed and (versions := usable(f"3.{minor}" for minor in range(6, today.year - 2011))):
        return Pythons(versions, "requires-python")
    if versions := usable(_in_markers(markers)):
        return Pythons(versions, "the markers", is_a_guess=True)
    if tested.versions:
        return tested._replace(is_a_guess=True)
    return Pythons([f"3.{sys.version_info.minor}"], "the Python that runs driftbot", is_a_guess=True)


def tested_platforms(markers: str) -> list[str]:
    """Linux, and the others that a marker asks for."""
    usual = set(PLATFORMS["linux-x86_64"])
    unusual = set(re.findall(r"""==\s*["'](\w+)""", markers)) - usual
    return [name for name, facts in PLATFORMS.items() if set(facts) == usual or unusual & set(facts)]


def _texts(read: Read, paths: Iterable[str]) -> Iterator[str]:
    for path in paths:
        # A file that cannot be read is only one clue fewer, and `scan` reports it if it may hold pins.
        with suppress(ReadError):
            text, _ = decode(read(path) or b"", path)
            yield text.replace("\r\n", "\n")


def _requires_python(metadata: str) -> SpecifierSet | None:
    found = _REQUIRES.search(metadata)
    try:
        return SpecifierSet(found[1]) if found else None
    except InvalidSpecifier:
        return None


def _in_workflows(texts: Iterable[str]) -> Iterator[str]:
    for text in texts:
        for value in _MATRIX.findall(text):
            yield from re.findall(r"(?<![\w.-])(3\.\d\d?)(?!\d)", re.sub(r"#.*", "", value))


def _in_tox(texts: Iterable[str]) -> Iterator[str]:
    """tox writes 3.12 as `py312`, as `3.12`, or in a group such as `py3{11,12}` or `py{311,312}`."""
    for text in texts:
        for value in _ENVIRONMENTS.findall(text):
            for prefix, group in re.findall(r"\bpy(3?)\{([^}]*)\}", value):
                value += "".join(f" py{prefix}{item.strip()}" for item in group.split(","))
            for minor in re.findall(r"""(?:\bpy3\.?|(?<=[\s,="'{])3\.)(\d\d?)(?!\d)""", value):
                yield f"3.{minor}"


def _in_markers(markers: str) -> list[str]:
    """Every version from the lowest that a marker speaks of to the highest, if that is more than one."""
    minors = set()
    for operator, minor in re.findall(r"""python_version\s*([<>=!~]+)\s*["']3\.([0-9]{1,2})\b""", markers):
        minors.add(int(minor))
        # `< "3.12"` is there for 3.11, and `> "3.12"` for 3.13.
        if operator == "<":
            minors.add(max(int(minor) - 1, 0))
        elif operator == ">":
            minors.add(min(int(minor) + 1, 99))
    if len(minors) < 2:
        return []
    return [f"3.{minor}" for minor in range(min(minors), max(minors) + 1)]
