"""Finds the floors in a hook's or a tool's list that the project itself has outgrown."""

import posixpath
from collections.abc import Iterator

from packaging.version import Version

from driftbot._pins.entry import Entry, Place
from driftbot._policy.common_lines import lines_in_common
from driftbot._policy.findings import Finding, FindingKind
from driftbot._policy.snapshot import Snapshot
from driftbot._util.fact import Fact

_TOOL_FILES = (
    ".pre-commit-config.yaml",
    ".pre-commit-config.yml",
    "tox.ini",
    "tox.toml",
    "hatch.toml",
    "noxfile.py",
)
_TOOL_SECTIONS = ("tool.hatch.envs.", "tool.tox.")
_EXTRAS_AND_BUILD = ("optional-dependencies", "extras", "build-system", "setup_requires", "tests_require")


class LowFloor(Fact, frozen=True):
    """A tool's list admits versions that the project does not support."""

    ours: Version
    needed: Version
    place: Place


def low_floors(snapshot: Snapshot) -> Iterator[Finding]:
    floors = [(pin, entry) for _, pin, entry in lines_in_common(snapshot) if entry.line.value.floor]
    needed: dict[tuple[str, str], Entry] = {}
    for pin, entry in floors:
        if _is_always_needed(entry):
            needed[posixpath.dirname(entry.path), pin.package] = entry
    for pin, entry in floors:
        own = needed.get((posixpath.dirname(entry.path), pin.package))
        if own is None or not _is_for_a_tool(entry) or entry.line.value.ceiling is not None:
            continue
        ours, theirs = entry.line.value.floor, own.line.value.floor
        if ours and theirs and ours < theirs:
            fact = LowFloor(ours, theirs, own.place)
            place = entry.place
            yield Finding(FindingKind.LOW_FLOOR, pin.package, snapshot.where, (), fact, pin, place)


def _is_always_needed(entry: Entry) -> bool:
    is_optional = any(word in entry.section for word in _EXTRAS_AND_BUILD)
    return entry.published and not is_optional and not entry.line.marker


def _is_for_a_tool(entry: Entry) -> bool:
    return posixpath.basename(entry.path) in _TOOL_FILES or entry.section.startswith(_TOOL_SECTIONS)
