"""The requirements in the working folder, as an environment for this machine."""

import os
import platform
import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from packaging.markers import Marker

from driftbot._config.schema import InstallCheck
from driftbot._formats.requirements import read_requirement
from driftbot._git.checkout import Checkout
from driftbot._pins.cells import PLATFORMS, Cell
from driftbot._pins.environment import Environment
from driftbot._pins.line import Line
from driftbot._policy.capping import InstalledList
from driftbot._policy.pin_set import PinSet
from driftbot._policy.requested import Requested, requested_by_project, requested_in_files
from driftbot._resolve.resolver import Resolver, resolver_for
from driftbot._session import Session
from driftbot._util import log
from driftbot._util.errors import UsageError
from driftbot._util.records import replace

_PLATFORMS = {
    ("Linux", "x86_64"): "linux-x86_64",
    ("Linux", "aarch64"): "linux-aarch64",
    ("Darwin", "arm64"): "macos-arm64",
}


class LocalRequirements(NamedTuple):
    """What `-r` and `--with` name, or else the project with its test dependencies."""

    checkout: Checkout
    requested: Requested
    added: tuple[Line, ...]
    """The requirements of `--with`."""


def read_requirements(session: Session, files: Sequence[str], added: Sequence[str] = ()) -> LocalRequirements:
    """A file may name one of its lists, as in `pyproject.toml:dependency-groups.test`."""
    here = Path.cwd().resolve()
    named = [_file_and_section(text) for text in files]
    timeout = session.settings.git_timeout
    top = Checkout(here, timeout).top() or here
    checkout = Checkout(Path(os.path.commonpath([top, here, *(file.parent for file, _ in named)])), timeout)
    folder = "/".join(here.relative_to(checkout.root).parts)
    if files or added:
        lists = [
            InstalledList(file.relative_to(checkout.root).as_posix(), section) for file, section in named
        ]
        requested = requested_in_files(checkout.read, folder, lists)
    else:
        requested = requested_by_project(checkout.read, folder)
    lines = []
    for text in added:
        try:
            line = read_requirement(text.strip())
        except ValueError as error:
            raise UsageError(f"cannot read --with {text!r}: {error}") from None
        if line and not line.opaque:
            lines.append(line)
        else:
            requested = requested._replace(locations=(*requested.locations, text))
    if not (requested.pins.pins or requested.locations or lines):
        raise UsageError(f"found no requirement in {', '.join(files) or 'this project'}")
    return LocalRequirements(checkout, requested, tuple(lines))


def this_platform() -> str:
    name = _PLATFORMS.get((platform.system(), platform.machine()))
    if name is None:
        raise UsageError(f"this machine is none of {', '.join(_PLATFORMS.values())}")
    return name


def applies_here(line: Line, cell: Cell, extras: Collection[str] = ()) -> bool:
    """Whether its marker holds. What the cell does not say is taken from this machine."""
    variables = PLATFORMS[cell.platform]._asdict()
    variables |= {"python_version": cell.version, "python_full_version": f"{cell.version}.99"}
    return not line.marker or any(
        Marker(line.marker).evaluate(variables | {"extra": e}) for e in ("", *extras)
    )


def environment_for(session: Session, local: LocalRequirements, cell: Cell) -> tuple[Resolver, Environment]:
    """The user has named these files, so the indexes that they name are asked, as an installer would."""
    settings = local.requested.pins.settings
    usual = session.index(None).urls
    main = os.path.expandvars(settings.main_index or usual[0])
    merged = [*usual[1:], *map(os.path.expandvars, local.requested.extra_indexes)]
    by_name = [*settings.first_indexes, *(address for _, address in settings.sources if address)]
    check = InstallCheck(index_url=main, extra_index_urls=list(dict.fromkeys([*merged, *by_name])))
    resolver = resolver_for(session, _for_this_machine(check))
    # pip takes its indexes together. An index that the project names for one package supplies no other.
    settings = settings._replace(main_index=None if merged else main, has_extra_index=False)
    entries = []
    for entry in local.requested.pins.entries:
        if applies_here(entry.line, cell):
            entries.append(replace(entry, line=entry.line.with_marker("")))
    # Without an index of their own, packages from a folder or a repository are passed over.
    environment = PinSet.of_entries(entries, settings._replace(main_index=None)).environment(cell)
    environment = environment._replace(settings=settings)
    environment = _without_conda_only(resolver, environment, local.requested.pins)
    return resolver, environment.requiring(*Environment.of_lines(local.added, cell).requirements)


def _file_and_section(text: str) -> tuple[Path, str | None]:
    name, _, section = text.partition(":")
    if Path(text).is_file():
        return Path(text).resolve(), None
    if not Path(name).is_file():
        raise UsageError(f"there is no file {name}")
    return Path(name).resolve(), section


def _for_this_machine(check: InstallCheck) -> InstallCheck:
    """The resolver must choose among the wheels that can be installed here."""
    if glibc := re.match(r"2\.\d+", platform.libc_ver()[1]):
        return replace(check, glibc=glibc[0])
    if macos := re.match(r"\d+\.\d+", platform.mac_ver()[0]):
        return replace(check, macos=macos[0])
    return check


def _without_conda_only(resolver: Resolver, environment: Environment, pins: PinSet) -> Environment:
    """conda also supplies compilers and C libraries, which the package index has no wheel of."""
    from_conda = {entry.line.package for entry in pins.entries if entry.is_conda}
    left_out = []
    for package in sorted(from_conda):
        releases = resolver.catalog(environment).whole_project(package).releases
        if not any(file.is_wheel for files in releases.values() for file in files):
            left_out.append(package)
    if from_conda:
        log.warning(
            "the package index stands in for conda's channels", left_out=", ".join(left_out) or "nothing"
        )
    kept = tuple(item for item in environment.requirements if item.package not in left_out)
    return environment._replace(requirements=kept)
