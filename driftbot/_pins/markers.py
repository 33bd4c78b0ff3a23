"""Environment markers: the cells where one holds, and a readable marker for some cells."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from packaging.markers import Marker

from driftbot._pins.cells import EVERYWHERE, PLATFORMS, Cell, Matrix, python_order, runs
from driftbot._pins.marker_tree import tree_of

_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")


class Reach(NamedTuple):
    """Where a marker holds in a matrix."""

    holds: frozenset[Cell]
    unsettled: frozenset[Cell]
    """The cells that say too little to tell."""


@lru_cache(maxsize=4096)
def reach_of(marker: str, matrix: Matrix) -> Reach:
    if not marker:
        return Reach(frozenset(matrix), frozenset())
    tree, patches = tree_of(marker), telling_patches([marker])
    holds, unsettled = set(), set()
    for cell in matrix:
        # A cell names no patch release, so the answer has to be the same for all of them.
        answers = {tree.holds(_environment(cell, patch)) for patch in patches}
        if answers == {True}:
            holds.add(cell)
        elif answers != {False}:
            unsettled.add(cell)
    return Reach(frozenset(holds), frozenset(unsettled))


def cells_where(marker: str, matrix: Matrix) -> frozenset[Cell]:
    """The cells where the marker surely holds."""
    return reach_of(marker, matrix).holds


def telling_patches(markers: Collection[str]) -> set[int]:
    """Patch releases that between them give every answer which these markers can give."""
    patches = {0}
    for marker in markers:
        if re.search("full_version|implementation_version", marker):
            named = [int(patch) for patch in re.findall(r"\d\.\d+\.(\d{1,4})", marker)]
            patches |= {999, *named, *(patch + 1 for patch in named)}
    return patches


def _environment(cell: Cell, patch: int) -> dict[str, str]:
    return {
        **PLATFORMS[cell.platform]._asdict(),
        "python_version": cell.version,
        "python_full_version": f"{cell.version}.{patch}",
        "implementation_version": f"{cell.version}.{patch}",
        "implementation_name": "cpython",
        "platform_python_implementation": "CPython",
        "extra": "",
    }


def nesting(marker: str) -> int:
    depth = deepest = 0
    for bracket in re.findall(r"[()]", _QUOTED.sub("", marker)):
        depth += 1 if bracket == "(" else -1
        deepest = max(deepest, depth)
    return deepest


def only_python(marker: str) -> bool:
    return all(test.variable == "python_version" for test in tree_of(marker).comparisons())


@lru_cache(maxsize=4096)
def canonical_marker(marker: str) -> str:
    """One spelling for markers that differ only in quotes, spaces and brackets."""
    return str(Marker(marker)) if marker else ""


def confined(marker: str, others: Collection[str]) -> str:
    """`marker`, only where one of the others holds too."""
    return all_of(marker, any_of(*others)) if others and all(others) else marker


def narrowed(marker: str, cells: Collection[Cell], among: Matrix) -> str:
    """`marker`, which holds in `among`, cut down to `cells`.

    The markers for the parts of one split leave no gap between them, even outside the matrix.
    """
    both = all_of(marker, _marker_for(frozenset(cells), among))
    if marker and only_python(both):
        short = _marker_for(cells_where(both, EVERYWHERE), EVERYWHERE)
        if cells_where(short, among) == cells_where(both, among):
            return short
    return both


@lru_cache(maxsize=4096)
def _marker_for(cells: frozenset[Cell], among: Matrix) -> str:
    platforms = [name for name in PLATFORMS if any(cell.platform == name for cell in among)]
    by_pythons: dict[str, list[str]] = {}
    for platform in platforms:
        if chosen := {cell.version for cell in cells if cell.platform == platform}:
            versions = {cell.version for cell in among if cell.platform == platform}
            by_pythons.setdefault(_pythons(chosen, sorted(versions, key=python_order)), []).append(platform)
    return any_of(*(all_of(pythons, _platforms(names, platforms)) for pythons, names in by_pythons.items()))


def _pythons(chosen: set[str], versions: list[str]) -> str:
    """The oldest version also stands for all older ones, and each other for those up to the next."""
    terms = []
    for first, last in runs(chosen, versions):
        lower = versions[first] if first else None
        upper = versions[last + 1] if last + 1 < len(versions) else None
        if lower and upper and python_order(upper)[1] == python_order(lower)[1] + 1:
            terms.append(f'python_version == "{lower}"')
        else:
            bounds = ((">=", lower), ("<", upper))
            terms.append(
                all_of(*(f'python_version {sign} "{version}"' for sign, version in bounds if version))
            )
    return any_of(*terms)


def _platforms(chosen: list[str], among: list[str]) -> str:
    """The first platform also stands for every platform that is not tested."""
    others = [name for name in among if name not in chosen]
    if among[0] in chosen:
        return all_of(*(_platform_test(name, "!=", chosen) for name in others))
    return any_of(*(_platform_test(name, "==", others) for name in chosen))


def _platform_test(name: str, operator: str, rest: list[str]) -> str:
    """It names the operating system, unless that does not tell the platform from the rest."""
    platform = PLATFORMS[name]
    if any(PLATFORMS[other].sys_platform == platform.sys_platform for other in rest):
        return f'platform_machine {operator} "{platform.platform_machine}"'
    return f'sys_platform {operator} "{platform.sys_platform}"'


def all_of(*terms: str) -> str:
    parts = [term for term in dict.fromkeys(terms) if term]
    if len(parts) == 1:
        return parts[0]
    return " and ".join(f"({part})" if re.search(r"\bor\b", part) else part for part in parts)


def any_of(*terms: str) -> str:
    parts = list(dict.fromkeys(terms))
    if len(parts) == 1:
        return parts[0]
    return " or ".join(f"({part})" if " and " in part else part for part in parts)
