"""What the names of tox's environments, and the conditions on its lines, say of Pythons and platforms."""

import re
from collections.abc import Iterable
from itertools import islice, product
from typing import NamedTuple

from driftbot._pins.line import Line
from driftbot._pins.markers import all_of, any_of

FACTORS = r"([\w{}.,!*? -]+):\s+"
"""What stands before a line that is for some environments only."""
_MOST_NAMES = 2000
_NAMED_PYTHON = re.compile(r"(py|cpython|pypy)([23])\.?(\d{1,2})(t?d?)")
_DOTTED_PYTHON = re.compile(r"()([23])\.(\d{1,2})(t?d?)")
_ANY_PYTHON = re.compile(r"(?!py$)(?:py|pypy|cpython|jython|graalpy)(?:[2-9][\d.]*t?d?)?|[23]\.\d+t?d?")
_PLATFORMS = ("linux", "darwin", "win32")


class FactorMeaning(NamedTuple):
    """What some factors mean for a requirement."""

    marker: str = ""
    """It holds wherever the factors do."""
    says_more: bool = False
    """Whether they also choose among environments that the marker cannot tell apart."""


class Factors:
    """The factors of one file."""

    def __init__(self, environments: Iterable[str]) -> None:
        """`environments` are as the file writes them, with braces."""
        self._beside_a_python: set[str] = set()
        for name in (name for written in environments for name in expanded(written)):
            pythons = list(filter(_ANY_PYTHON.fullmatch, name.split("-")))
            # In `py312-3.2`, 3.2 is a version of something else.
            if len(pythons) > 1:
                self._beside_a_python.update(pythons)

    def condition(self, written: str) -> FactorMeaning:
        """For what stands before a line's colon, or for an environment's name."""
        groups = [[self._test(factor) for factor in name.split("-")] for name in expanded(written)]
        markers = [all_of(*(test.marker for test in group)) for group in groups]
        says_more = any(test.says_more for group in groups for test in group)
        if not markers or not all(markers) or len(set(markers)) > 50:
            return FactorMeaning("", says_more=bool(written))
        return FactorMeaning(any_of(*markers), says_more)

    def _test(self, factor: str) -> FactorMeaning:
        name = factor.removeprefix("!")
        operator = "==" if name == factor else "!="
        if name in _PLATFORMS:
            return FactorMeaning(f'sys_platform {operator} "{name}"')
        found = _NAMED_PYTHON.fullmatch(name)
        if name not in self._beside_a_python:
            found = found or _DOTTED_PYTHON.fullmatch(name)
        is_special = found is not None and bool(found[4] or found[1] == "pypy")
        if found is None or (is_special and name != factor):
            return FactorMeaning("", says_more=True)
        return FactorMeaning(f'python_version {operator} "{found[2]}.{found[3]}"', is_special)


def expanded(written: str) -> list[str]:
    """The names that `py3{9,11-13}-a, lint` stands for. There are none if they cannot all be listed."""
    names: list[str] = []
    for entry in re.findall(r"(?:\{[^{}]*\}|[^,{}\s])+", written[:10_000]):
        pieces = re.split(r"\{([^{}]*)\}", entry)
        choices = [_choices(piece) if index % 2 else [piece] for index, piece in enumerate(pieces)]
        names += map("".join, islice(product(*choices), _MOST_NAMES + 1))
        if len(names) > _MOST_NAMES:
            return []
    return names


def _choices(braced: str) -> list[str]:
    choices: list[str] = []
    for choice in map(str.strip, braced.split(",")):
        if numbers := re.fullmatch(r"(\d{1,3})-(\d{1,3})", choice):
            low, high = sorted(map(int, numbers.groups()))
            choices += map(str, range(low, high + 1))
        else:
            # Where `{10-}` ends depends on the version of tox.
            choices.append("?" if re.fullmatch(r"\d+-|-\d+", choice) else choice)
    return choices


def names_the_version(written: str, line: Line) -> bool:
    """Whether a factor is there for this very version, as in `dj42: Django>=4.2,<5`."""
    if line.opaque or line.value.floor is None or line.value.ceiling is None:
        return False
    major, minor = line.value.floor.major, line.value.floor.minor
    for factor in (factor for name in expanded(written) for factor in name.split("-")):
        found = re.fullmatch(rf"([a-z_]*)(?:{major}|{major}[._]?{minor}[\d.]*)x?", factor.lower())
        if found and found[1] != "py" and line.package.startswith(found[1][:1]):
            return True
    return False
