"""Requirements that come from a folder or an address. They are built once, and stay the same in every try."""

import re
import shutil
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote, urlsplit

from driftbot._bisect.installer import Built, Installer
from driftbot._env.local_requirements import applies_here
from driftbot._local.installed import holds_installed_packages
from driftbot._pins.cells import Cell
from driftbot._pins.environment import Environment
from driftbot._pins.line import Line, parse_line
from driftbot._util.errors import ReadError, UsageError
from driftbot._util.safe_text import redact

_EXTRAS = re.compile(r"\[([\w,. -]*)\]")


class Locations:
    """Builds each folder or address once, on a copy of the checkout, since a build writes there."""

    def __init__(
        self, installer: Installer, indexes: Sequence[str], root: Path, scratch: Path, cell: Cell
    ) -> None:
        self._installer = installer
        self._indexes = indexes
        self._root = root
        self._scratch = scratch
        self._cell = cell
        self._copies: dict[Path, Path] = {}
        self._built: dict[str, Built] = {}
        self._extras: dict[str, set[str]] = {}
        self.to_install: dict[str, str] = {}
        """What uv is given for each of these packages."""

    def add(self, written: str) -> None:
        """Takes what pip would: `.[test]`, `-e ../lib`, `git+https://…` or `name[extra] @ URL`."""
        text = re.sub(r"^(-e|--editable)[ =]*", "", written.partition("; ")[0].strip())
        extras = {name.strip() for found in _EXTRAS.findall(text) for name in found.split(",")}
        location = self._copied(re.sub(r"^[\w.-]+ *@ *", "", _EXTRAS.sub("", text)))
        try:
            built = self._installer.build(location, self._indexes)
        except ReadError as error:
            raise ReadError(f"cannot build {redact(text)}: {error}") from None
        self._built.setdefault(built.package, built)
        self.to_install.setdefault(built.package, location)
        self._extras.setdefault(built.package, set()).update(extras)

    def completed(
        self, environment: Environment, lines: Sequence[Line], sources: Mapping[str, str]
    ) -> Environment:
        """The environment with all that these packages require, and without the packages themselves.

        `lines` are the environment's own, which may name addresses or ask for more of their extras.
        `sources` has the folder or the address of packages that lines ask for by name alone.
        """
        required = self._requirements()
        waiting = [*required, *(line for line in lines if applies_here(line, self._cell))]
        while True:
            for line in waiting:
                location = line.head if line.opaque == "a URL" else sources.get(line.package)
                if location and line.package not in self._built:
                    self.add(location)
                if line.package in self._built:
                    self._extras[line.package] |= line.extras
            waiting = [line for line in self._requirements() if line not in required]
            if not waiting:
                break
            required += waiting
        own = [parse_line(package) for package in self._built]
        extended = environment.requiring(*Environment.of_lines([*required, *own], self._cell).requirements)
        told_by_a_build = {line.package for line in lines if line.opaque}
        # A build's metadata names a package from elsewhere like any other, and the index may have a namesake.
        unknown = [item for item in environment.requirements if item.package not in told_by_a_build]
        for requirement in (*unknown, *extended.requirements):
            if requirement.opaque and requirement.package not in self._built:
                raise UsageError(
                    f"cannot tell which {requirement.package} to install; "
                    "name its version, folder or address with --with"
                )
        return extended.passing_over(self._built)

    def _requirements(self) -> list[Line]:
        lines = []
        for package, built in self._built.items():
            lines += lines_that_apply(built, self._extras[package], self._cell)
        return lines

    def _copied(self, location: str) -> str:
        if location.startswith("file:"):
            location = unquote(urlsplit(location).path)
        if "://" in location:
            return location
        path = Path(location).resolve()
        if not path.is_dir() or path.is_relative_to(self._scratch):
            return str(path)
        root = self._root
        if not path.is_relative_to(root):
            root = path
        if root not in self._copies:
            self._copies[root] = self._scratch / f"copy{len(self._copies)}" / root.name
            _copy(root, self._copies[root])
        return str(self._copies[root] / path.relative_to(root))


def lines_that_apply(built: Built, extras: Collection[str], cell: Cell) -> list[Line]:
    """The package's requirements that apply in the cell with these extras, without their markers."""
    lines = map(parse_line, built.requirements)
    return [line.with_marker("") for line in lines if applies_here(line, cell, extras)]


def _copy(root: Path, copy: Path) -> None:
    """Files that git ignores are copied too, since a build may need them. Environments and caches are not."""

    def passed_over(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if _is_not_for_a_build(Path(folder, name), copy)]

    try:
        shutil.copytree(root, copy, symlinks=True, ignore=passed_over)
        # Many projects take their version from git's tags.
        if (root / ".git").exists():
            (copy / ".git").symlink_to(root / ".git")
    except OSError as error:
        raise ReadError(f"cannot copy {root} in order to build it: {error}") from None


def _is_not_for_a_build(path: Path, copy: Path) -> bool:
    if path.is_symlink() or path.is_file():
        return path.name == ".git"
    is_cache = re.fullmatch(r"\.git|\.[tn]ox|\.\w+_cache|__pycache__", path.name)
    is_old_build = path.name == "build" and any(path.glob("bdist.*"))
    is_special = not path.is_dir() or copy.is_relative_to(path)
    return bool(is_cache or is_old_build or is_special or holds_installed_packages(path))
