"""The lines that `derive` prints."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

from packaging.utils import canonicalize_name

from driftbot._env.upstreams import Upstreams, read_from_checkout
from driftbot._pins.cells import EVERYWHERE
from driftbot._pins.entry import Entry
from driftbot._pins.line import Line
from driftbot._pins.markers import confined
from driftbot._pins.pin import Pin
from driftbot._policy.tracked import TrackedFile
from driftbot._util.errors import UsageError
from driftbot._util.records import replace


def derive_lines(
    upstreams: Upstreams, words: Sequence[str], file: Path | None, constraints: bool
) -> list[str]:
    """`words` are a branch and then packages. Beside a `file`, the branch may be left out."""
    if file is None:
        if not words:
            raise UsageError("give a branch: driftbot derive owner/repo@branch [PACKAGE]...")
        return _lines(upstreams.named(words[0]), words[1:], constraints)
    where = None
    if words and "@" in words[0]:
        where, *words = words
    return _lines([read_from_checkout(file, where, upstreams.session.settings)], words, constraints)


def _lines(files: Sequence[TrackedFile], names: Sequence[str], constraints: bool) -> list[str]:
    packages: list[str] = list(dict.fromkeys(map(canonicalize_name, names)))
    _check_listed(files, packages)
    _check_agreement(files, packages)
    lines = []
    for file in files:
        for pin in _chosen_pins(file, packages, constraints):
            lines.append(_source_comment(file))
            lines += dict.fromkeys(str(_line(entry, pin, constraints)) for entry in pin.entries)
    return lines


def _chosen_pins(file: TrackedFile, packages: Sequence[str], constraints: bool) -> list[Pin]:
    pins = file.listing.pins
    if packages:
        return [pins[package] for package in packages if package in pins]
    return [pin for pin in pins.values() if constraints or not pin.constraint]


def _source_comment(file: TrackedFile) -> str:
    if file.commit or file.is_release:
        return f"# Source: {file.origin}"
    return f"# Source: {file.file}, at no known commit"


def _line(entry: Entry, pin: Pin, constraints: bool) -> Line:
    line = entry.line
    if constraints:
        return replace(line, head=pin.package) if line.extras else line
    if not entry.constraint or line.opaque:
        return line
    # As a requirement, a constraint's line would install the package where nothing asks for it.
    asked = [other.line.marker for other in pin.entries if not other.constraint]
    return line.with_marker(confined(line.marker, asked))


def _check_listed(files: Sequence[TrackedFile], packages: Sequence[str]) -> None:
    listed = {package for file in files for package in file.listing.pins}
    if missing := [package for package in packages if package not in listed]:
        paths = " and ".join(file.file for file in files)
        raise UsageError(f"{files[0].where} {paths} does not list {', '.join(missing)}")


def _check_agreement(files: Sequence[TrackedFile], packages: Sequence[str]) -> None:
    for one, other in combinations(files, 2):
        for package in packages or one.listing.pins:
            ours = one.listing.values(package, EVERYWHERE)
            theirs = other.listing.values(package, EVERYWHERE)
            pairs = {(ours[cell], theirs[cell]) for cell in ours.keys() & theirs.keys()}
            if any(our.excludes(their) for our, their in pairs):
                raise UsageError(
                    f"{one.file} and {other.file} rule each other out for {package}; "
                    f"name one, as in {one.where}:{one.file}"
                )
