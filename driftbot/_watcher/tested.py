"""The Pythons and platforms that a project tests, as far as its own files tell."""

import re
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from typing import get_args

from driftbot._formats.listing import Listing, Read
from driftbot._formats.projects import PROJECT_FILES, nearest_project
from driftbot._pins.cells import PLATFORMS, PlatformName, python_order
from driftbot._policy.pythons import Pythons, PythonsFrom
from driftbot._util import limits
from driftbot._util.encoding import decode
from driftbot._util.errors import BadFile

_TOX = ("tox.ini", "tox.toml", "pyproject.toml", "setup.cfg")
_CI_FILE = re.compile(
    r"(\.github/workflows/[^/]+|\.gitlab-ci|\.?azure-pipelines[^/]*(/[^/]+)?|\.circleci/config|\.travis)\.ya?ml"
)

_CLASSIFIER = re.compile(r"(?m)^[^#\n]*?Programming Language :: Python :: (3\.\d\d?)\b")
# A search jumps to a pattern's first character, so a line's start is written `\n` here, and not `^`.
_PYTHON_KEY = re.compile(
    r"""[\n{,-][ \t]*+["']?[pP](?i:y(?:thon)?(?:[-_.]?v(?:er(?:sion)?)?)?s?)["']?:"""
    r"""(?:\s*\[[^\]]{0,1000}|[^\n,]*(?:\n[ \t]*(?:- *["']?(?i:\d|pypy)[^\n]*)?(?=\n))*)"""
)
_PYTHON_VALUE = re.compile(r"(?<![\w.-])(3\.\d\d?)(?:t|\.\d+|\.x)?(?![\w.-])")
"""It leaves out `3.15-dev` and `pypy-3.9`."""
_PYTHON_FACTOR = re.compile(r"(?<![a-z])py3\.?(\d\d?)(?!\d)")
_ENVIRONMENTS = re.compile(r"(?m)^env_?list *=[^\n]*(?:\n[ \t][^\n]*)*")
_RUNNER = re.compile(r"""\n[ \t-]*+["']?(?i:runs-on|os|vmImage|executor)["']?:[^\n]*""")
_RUNNER_NAMES: dict[PlatformName, re.Pattern[str]] = {
    "windows-amd64": re.compile(r"(?i)(?<![a-z])windows(?![a-z])"),
    "macos-arm64": re.compile(r"(?i)(?<![a-z])(?:macos|osx)(?![a-z])"),
}


def is_a_clue(path: str) -> bool:
    """Whether the file may say what the project tests."""
    return path in PROJECT_FILES or path in _TOX or bool(_CI_FILE.fullmatch(path))


def markers_in(lists: Iterable[Listing]) -> str:
    """The markers in these lists and in what they include. Those that a program wrote are left out."""
    markers = []
    for listing in lists:
        for pin in listing.whole.pins.values():
            if not pin.generated:
                markers += [line.marker for line in pin.lines if line.marker]
    return " ".join(markers)


def tested_pythons(read: Read, ci_files: Sequence[str], markers: str, today: date) -> Pythons:
    """`markers` are those of the pins, which are the last clue before the Python that is running."""
    metadata = "\n".join(_texts(read, PROJECT_FILES))
    allowed = nearest_project(read, "", "the project's").pythons
    # Python 3.N comes out in October of the year 2011 + N.
    newest = today.year - 2011 if today.month > 10 else today.year - 2012

    def usable(versions: Iterable[str]) -> list[str]:
        found = {version for version in versions if not allowed or version in allowed}
        released = [version for version in found if python_order(version)[1] <= newest]
        return sorted(released, key=python_order)[-limits.PYTHONS :]

    in_matrices = usable(_in_matrices(ci_files))
    # A single version in CI is often only the one that lints or publishes.
    if len(in_matrices) > 1:
        return Pythons(in_matrices, PythonsFrom.CI)
    if versions := usable(_CLASSIFIER.findall(metadata)):
        return Pythons(versions, PythonsFrom.CLASSIFIERS)
    in_tox = usable(_in_tox(_texts(read, _TOX)))
    if len(in_tox) > 1:
        return Pythons(in_tox, PythonsFrom.TOX)
    # Projects take a Python up in the year after it has come out.
    if allowed and (versions := usable(f"3.{minor}" for minor in range(6, today.year - 2011))):
        return Pythons(versions, PythonsFrom.REQUIRES_PYTHON)
    in_jobs = usable([*in_matrices, *in_tox, *_under_python_keys("\n".join(ci_files))])
    if len(in_jobs) > 1:
        return Pythons(in_jobs, PythonsFrom.CI)
    if versions := usable(_in_markers(markers)):
        return Pythons(versions, PythonsFrom.MARKERS)
    if in_jobs:
        return Pythons(in_jobs, PythonsFrom.ONE_JOB)
    return Pythons([f"3.{sys.version_info.minor}"], PythonsFrom.RUNNING)


def tested_platforms(ci_files: Sequence[str], markers: str) -> list[PlatformName]:
    """Linux, and the others that CI runs on. Where there is no CI to tell, those that a marker asks for."""
    if not ci_files:
        usual = set(PLATFORMS["linux-x86_64"])
        unusual = set(re.findall(r"""==\s*["'](\w+)""", markers)) - usual
        facts = {name: set(PLATFORMS[name]) for name in get_args(PlatformName)}
        return [name for name, own in facts.items() if own == usual or unusual & own]
    runners = []
    for text in ci_files:
        runners += [*_RUNNER.findall("\n" + text), *_matrices(text)]
    everywhere = "\n".join(runners)
    return ["linux-x86_64", *(name for name, words in _RUNNER_NAMES.items() if words.search(everywhere))]


def _texts(read: Read, paths: Iterable[str]) -> Iterator[str]:
    for path in paths:
        # Such a file is only one clue fewer, and it is reported if it may hold pins.
        with suppress(BadFile):
            text, _ = decode((read(path) or b"")[: limits.FILE_BYTES], path)
            yield text.replace("\r\n", "\n")


def ci_texts(read: Read, paths: Collection[str]) -> list[str]:
    """CI's files, without their comments."""
    texts = _texts(read, sorted(filter(_CI_FILE.fullmatch, paths)))
    return [re.sub(r"#(?<!\S#).*", "", text) + "\n" for text in texts]


def _matrices(text: str) -> Iterator[str]:
    """All that stands under each `matrix:` key."""
    if "matrix:" not in text:
        return
    for found in re.finditer(r"\n( *+)matrix:.*(?:\n(?:\1[ -].*| *)(?=\n))*", "\n" + text):
        yield found[0] + "\n"


def _in_matrices(texts: Iterable[str]) -> Iterator[str]:
    for text in texts:
        for matrix in _matrices(text):
            yield from _under_python_keys(matrix)
            yield from (f"3.{minor}" for minor in _PYTHON_FACTOR.findall(matrix))


def _under_python_keys(text: str) -> Iterator[str]:
    for value in _PYTHON_KEY.findall("\n" + text):
        yield from _PYTHON_VALUE.findall(value)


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
