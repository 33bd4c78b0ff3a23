"""Whether an edit harms an environment, tested or not.

No environment may gain the package, lose it, or be left with lines that contradict each other.
Markers can tell only so many environments apart, so one of each kind is enough to look at.
"""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import product
from math import prod
from typing import NamedTuple

from driftbot._pins.cells import PYTHONS, Matrix, matrix_of, python_order
from driftbot._pins.line import Line
from driftbot._pins.marker_tree import Comparison, Environment, tree_of
from driftbot._pins.markers import reach_of, telling_patches
from driftbot._pins.values import value_of

_MOST_ENVIRONMENTS = 200_000
_OTHER = "other"
_SYSTEMS = (
    {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix"},
    {"sys_platform": "win32", "platform_system": "Windows", "os_name": "nt"},
    {"sys_platform": "darwin", "platform_system": "Darwin", "os_name": "posix"},
    {"sys_platform": _OTHER, "platform_system": _OTHER, "os_name": "posix"},
)
_IMPLEMENTATIONS = (
    {"implementation_name": "cpython", "platform_python_implementation": "CPython"},
    {"implementation_name": "pypy", "platform_python_implementation": "PyPy"},
    {"implementation_name": _OTHER, "platform_python_implementation": _OTHER},
)
_PYTHON_VARIABLES = ("python_version", "python_full_version", "implementation_version")


class Harm(Enum):
    """What an edit can do to an environment."""

    GAIN = auto()
    LOSS = auto()
    OLD_PYTHONS_GAIN = auto()
    """Only Pythons older than any tested one gain the package."""
    OLD_PYTHONS_LOSS = auto()
    CONTRADICTION = auto()
    TOO_TANGLED = auto()
    """The markers tell too many environments apart to look at them all."""


class Lines(NamedTuple):
    """A package's lines in all its files."""

    asking: Sequence[Line]
    constraining: Sequence[Line] = ()


class _Kind(NamedTuple):
    """All the environments that give the same answer to each marker."""

    is_old: bool
    holding: frozenset[str]
    """The markers that hold there."""


def harms(before: Lines, after: Lines, matrix: Matrix) -> set[Harm]:
    """Whatever the step from one set of lines to the other does to any environment."""
    markers = frozenset(line.marker for lines in (*before, *after) for line in lines)
    kinds = _kinds(markers, min(python_order(cell.python)[:2] for cell in matrix))
    if kinds is None:
        return {Harm.TOO_TANGLED}
    found = set()
    for kind in kinds:
        had, has = _extras(before, kind), _extras(after, kind)
        if has - had:
            found.add(Harm.OLD_PYTHONS_GAIN if kind.is_old else Harm.GAIN)
        if had - has:
            found.add(Harm.OLD_PYTHONS_LOSS if kind.is_old else Harm.LOSS)
        if _contradict(after, kind) and not _contradict(before, kind):
            found.add(Harm.CONTRADICTION)
    return found


def holds_only_on_untested_platforms(line: Line, matrix: Matrix) -> bool:
    reach = reach_of(line.marker, _with_every_python(matrix))
    return not reach.holds and not reach.unsettled


@lru_cache(maxsize=64)
def _with_every_python(matrix: Matrix) -> Matrix:
    return matrix_of(PYTHONS, [cell.platform for cell in matrix])


def _extras(lines: Lines, kind: _Kind) -> set[str]:
    """What is installed there: the empty name for the package itself, and its extras."""
    # A file that only constrains is judged as if it asked.
    holding = [line for line in lines.asking or lines.constraining if line.marker in kind.holding]
    return {name for line in holding for name in ("", *line.extras)}


def _contradict(lines: Lines, kind: _Kind) -> bool:
    holding = [line for line in (*lines.asking, *lines.constraining) if line.marker in kind.holding]
    return value_of(*(line.specifier for line in holding)).range.is_empty


@lru_cache(maxsize=4096)
def _kinds(markers: frozenset[str], oldest: tuple[int, int]) -> frozenset[_Kind] | None:
    trees = {marker: tree_of(marker) for marker in markers}
    tests = {test for tree in trees.values() for test in tree.comparisons()}
    pythons = _distinct(list(_pythons(markers, oldest)), tests)
    choices = [pythons, *(_distinct(options, tests) for options in _other_choices(tests))]
    if prod(map(len, choices)) > _MOST_ENVIRONMENTS:
        return None
    kinds = set()
    for parts in product(*choices):
        environment = {name: value for part in parts for name, value in part.items()}
        holding = frozenset(marker for marker, tree in trees.items() if tree.holds(environment))
        kinds.add(_Kind(bool(environment["is_old"]), holding))
    return frozenset(kinds)


def _pythons(markers: frozenset[str], oldest: tuple[int, int]) -> Iterator[Environment]:
    for python, patch in product(PYTHONS, telling_patches(markers)):
        versions = (python, f"{python}.{patch}", f"{python}.{patch}")
        is_old = "yes" if python_order(python)[:2] < oldest else ""
        yield dict(zip(_PYTHON_VARIABLES, versions, strict=True)) | {"is_old": is_old}


def _other_choices(tests: set[Comparison]) -> Iterator[list[Environment]]:
    """For each thing that varies by itself, the values to try. Variables that go together stay together."""
    named: dict[str, set[str]] = {}
    for test in tests:
        # `in` takes a list of words, and a release is compared with those around it.
        values = {test.literal, *re.split(r"[ ,]+", test.literal), f"{test.literal}.1"}
        named.setdefault(test.variable, set()).update(values)
    for known in (_SYSTEMS, _IMPLEMENTATIONS):
        options: list[Environment] = list(known)
        for variable in known[-1]:
            unheard_of = named.pop(variable, set()) - {option[variable] for option in known}
            options += [known[-1] | {variable: value} for value in sorted(unheard_of)]
        yield options
    for variable, values in named.items():
        if variable not in _PYTHON_VARIABLES:
            yield [{variable: value} for value in sorted({*values, "0", "999", _OTHER})]


def _distinct(options: list[Environment], tests: set[Comparison]) -> list[Environment]:
    """One of each group of options that no test tells apart."""
    by_answers = {
        (option.get("is_old"), *(test.holds(option) for test in tests)): option for option in options
    }
    return list(by_answers.values())
