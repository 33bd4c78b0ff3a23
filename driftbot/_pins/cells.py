"""Cells: the environments that a project tests."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, TypeVar

T = TypeVar("T")

PYTHON = re.compile(r"[23]\.[0-9]{1,2}t?")


class Platform(NamedTuple):
    """What markers see of a platform."""

    sys_platform: str
    platform_system: str
    platform_machine: str
    os_name: str


PlatformName = Literal["linux-x86_64", "linux-aarch64", "windows-amd64", "macos-arm64"]
PLATFORMS: dict[str, Platform] = {
    "linux-x86_64": Platform("linux", "Linux", "x86_64", "posix"),
    "linux-aarch64": Platform("linux", "Linux", "aarch64", "posix"),
    "windows-amd64": Platform("win32", "Windows", "AMD64", "nt"),
    "macos-arm64": Platform("darwin", "Darwin", "arm64", "posix"),
}


class Cell(NamedTuple):
    """One tested environment."""

    python: str
    platform: str

    def __str__(self) -> str:
        return f"{self.python}/{self.platform}"

    @property
    def version(self) -> str:
        """The Python version as markers see it: they cannot tell a free-threaded build."""
        return self.python.removesuffix("t")


Matrix = tuple[Cell, ...]


def python_order(python: str) -> tuple[int, int, bool]:
    major, minor = python.removesuffix("t").split(".")
    return int(major), int(minor), python.endswith("t")


def matrix_of(pythons: Iterable[str], platforms: Collection[str]) -> Matrix:
    ordered = sorted(set(pythons), key=python_order)
    return tuple(Cell(python, platform) for python in ordered for platform in dict.fromkeys(platforms))


# These are wider than any project's matrix, so that edits can look at environments that are not tested.
PYTHONS = ("2.7", *(f"3.{minor}" for minor in range(5, 25)))
EVERYWHERE = matrix_of(PYTHONS, PLATFORMS)


def describe(cells: Collection[Cell], matrix: Matrix) -> str:
    """Cells in few words: `3.10-3.12`, or `3.13 on windows-amd64`."""
    pythons = list(dict.fromkeys(cell.python for cell in matrix))
    platforms = list(dict.fromkeys(cell.platform for cell in matrix))
    by_span: dict[str, list[str]] = {}
    for platform in platforms:
        if span := _span([cell.python for cell in cells if cell.platform == platform], pythons):
            by_span.setdefault(span, []).append(platform)
    return " and ".join(
        span if names == platforms else f"{span} on {', '.join(names)}" for span, names in by_span.items()
    )


def runs(chosen: Collection[str], ordered: list[str]) -> list[tuple[int, int]]:
    """The first and last index of each unbroken stretch of chosen items."""
    found: list[tuple[int, int]] = []
    for index, item in enumerate(ordered):
        if item in chosen:
            goes_on = bool(found) and found[-1][1] == index - 1
            first = found.pop()[0] if goes_on else index
            found.append((first, index))
    return found


def _span(chosen: Collection[str], pythons: list[str]) -> str:
    stretches = []
    for first, last in runs(chosen, pythons):
        stretches.append(pythons[first] if first == last else f"{pythons[first]}-{pythons[last]}")
    return ", ".join(stretches)


def grouped(by_cell: Mapping[Cell, T]) -> dict[T, list[Cell]]:
    """The cells that share each value, in their order."""
    groups: dict[T, list[Cell]] = {}
    for cell, value in by_cell.items():
        groups.setdefault(value, []).append(cell)
    return groups


def newest_cell(cells: Sequence[Cell]) -> Cell:
    """Of some cells in a matrix's order, the one with the newest Python on the first platform."""
    return [cell for cell in cells if cell.platform == cells[0].platform][-1]
