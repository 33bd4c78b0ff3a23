"""Environment markers: the cells where one holds, and a readable marker for some cells."""

import re
from collections.abc import Collection
from functools import lru_cache

from packaging.markers import Marker, UndefinedComparison, UndefinedEnvironmentName

from driftbot._pins.cells import EVERYWHERE, PLATFORMS, Cell, Matrix, python_order, runs

_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")


@lru_cache(maxsize=4096)
def cells_where(marker: str, matrix: Matrix) -> frozenset[Cell] | None:
    """The cells where the marker holds, or None if a cell says too little to tell."""
    if not marker:
        return frozenset(matrix)
    parsed = Marker(marker)
    # A cell names no patch release, so the answer has to be the same for all of them.
    patches = {"0"}
    if re.search("full_version|implementation_version", marker):
        patches |= {"999", *re.findall(r"\d\.\d+\.(\d+)", marker)}
    try:
        answers = {
            cell: {parsed.evaluate_prepared(_environment(cell, patch)) for patch in patches}
            for cell in matrix
        }
    except (UndefinedComparison, UndefinedEnvironmentName, ValueError):
        return None
    if any(len(answer) > 1 for answer in answers.values()):
        return None
    return frozenset(cell for cell, answer in answers.items() if True in answer)


def _environment(cell: Cell, patch: str) -> dict[str, str]:
    """Only what the cell knows: a marker on anything else must fail, not see this machine."""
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
    return set(re.findall(r"[\w.]+", _QUOTED.sub("", marker))) <= {"python_version", "and", "or"}


def confined(marker: str, others: Collection[str]) -> str:
    """`marker`, only where one of the others holds too."""
    return _all_of(marker, _any_of(*others)) if others and all(others) else marker


def narrowed(marker: str, cells: Collection[Cell], among: Matrix) -> str:
    """`marker`, which holds in `among`, cut down to `cells`.

    The markers for the parts of one split leave no gap between them, even outside the matrix.
    """
    part = _marker_for(frozenset(cells), among)
    both = _all_of(marker, part)
    if marker and only_python(both):
        short = _marker_for(cells_where(both, EVERYWHERE) or frozenset(), EVERYWHERE)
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
    return _any_of(*(_all_of(pythons, _platforms(names, platforms)) for pythons, names in by_pythons.items()))


def _pythons(chosen: set[str], versions: list[str]) -> str:
    terms = []
    for first, last in runs(chosen, versions):
        lower = versions[first] if first else None
        upper = versions[last + 1] if last + 1 < len(versions) else None
        if lower and upper and python_order(upper)[1] == python_order(lower)[1] + 1:
            terms.append(f'python_version == "{lower}"')
        else:
            bounds = ((">=", lower), ("<", upper))
            terms.append(_all_of(*(f'python_version {op} "{version}"' for op, version in bounds if version)))
    return _any_of(*terms)


def _platforms(chosen: list[str], among: list[str]) -> str:
    """The first platform also stands for every platform that is not tested."""
    negate = among[0] in chosen
    named = [name for name in among if (name in chosen) != negate]
    terms = []
    for name in named:
        system, _, machine, _ = PLATFORMS[name]
        shared = any(PLATFORMS[other].sys_platform == system for other in among if other not in named)
        variable, value = ("platform_machine", machine) if shared else ("sys_platform", system)
        terms.append(f'{variable} {"!=" if negate else "=="} "{value}"')
    return _all_of(*terms) if negate else _any_of(*terms)


def _all_of(*terms: str) -> str:
    parts = [term for term in dict.fromkeys(terms) if term]
    return " and ".join(f"({p})" if len(parts) > 1 and re.search(r"\bor\b", p) else p for p in parts)


def _any_of(*terms: str) -> str:
    parts = list(dict.fromkeys(terms))
    return " or ".join(f"({p})" if len(parts) > 1 and " and " in p else p for p in parts)
