"""What the package index says of the releases that a line shuts out."""

from collections.abc import Mapping, Sequence
from datetime import date
from functools import cached_property
from typing import NamedTuple

from packaging.version import Version

from driftbot._pins.bounds import without_label
from driftbot._pins.cells import EVERYWHERE, newest_cell
from driftbot._pins.entry import Entry
from driftbot._pins.releases import Project
from driftbot._pins.values import value_of
from driftbot._policy.environments import Environments
from driftbot._policy.scanned_pins import ShutOutRelease
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import TrackedFile
from driftbot._policy.until import Release
from driftbot._resolve.catalog import has_upload_times, released_at
from driftbot._resolve.holders import held_by
from driftbot._resolve.resolver import Resolver, resolver_for
from driftbot._session import Session, side_by_side
from driftbot._util.words import counted


class _Asked(NamedTuple):
    """A line, the list that holds it, and its package's releases."""

    entry: Entry
    target: TrackedFile
    project: Project


class ShutOutReleases:
    """Answers for the lines of one snapshot. Where the index cannot be read, it raises `ReadError`."""

    def __init__(self, session: Session, snapshot: Snapshot) -> None:
        self._session = session
        self._snapshot = snapshot
        self._environments = Environments.of(snapshot)

    def earliest(self, caps: Sequence[Entry]) -> dict[Entry, Release | None]:
        """The first release above each cap. A cap is left out if the index cannot tell."""
        found: dict[Entry, Release | None] = {}
        for entry, _, project in self._ask(caps):
            # A conda package may share its name with another project, whose versions it then lacks.
            if has_upload_times(project) and project.admitted(entry.line.value):
                found[entry] = _earliest_above(entry, project)
        return found

    def newest(self, entries: Sequence[Entry], temporary: Sequence[Entry]) -> Mapping[Entry, ShutOutRelease]:
        """What each line keeps from being installed. For the `temporary` ones, it says what else does too."""
        found = {}
        for asked in self._ask([entry for entry in entries if _may_shut_out_the_newest(entry)]):
            if version := self._newest(asked):
                holders = self._holders(asked, version) if asked.entry in temporary else ()
                found[asked.entry] = ShutOutRelease(version, holders)
        return found

    @cached_property
    def _resolver(self) -> Resolver:
        return resolver_for(self._session, self._snapshot.watch.install_check)

    def _ask(self, entries: Sequence[Entry]) -> list[_Asked]:
        wanted = {entry for entry in entries if entry.on_index or entry.is_conda}
        if not wanted:
            return []
        questions = []
        for target in self._snapshot.targets:
            own = [e for e in target.listing.entries if e in wanted]
            if own:
                environment = self._environments.configured(target).environment(self._snapshot.matrix[0])
                catalog = self._resolver.catalog(environment)
                questions += [(entry, target, catalog) for entry in own]
        packages = sorted({entry.line.package for entry in wanted})
        self._session.progress(f"asking the index about {counted(len(packages), 'package')}")
        suppliers = {e.line.package: c for e, _, c in questions if c.unnamed_index(e.line.package) is None}
        names = list(suppliers)
        # The first is asked alone, so that an index that is down is waited for only once.
        for some in (names[:1], names[1:]):
            side_by_side(lambda name: suppliers[name].whole_project(name), some)
        return [_Asked(e, target, catalog.whole_project(e.line.package)) for e, target, catalog in questions]

    def _newest(self, asked: _Asked) -> Version | None:
        """The newest release that a cell would take without the line, if the line keeps it out."""
        line = asked.entry.line
        value = without_label(line.value)
        kept_out = []
        environment = self._environments.configured(asked.target).environment(self._snapshot.matrix[0])
        old_enough = self._resolver.catalog(environment.with_min_age(self._snapshot.min_age)).project(
            line.package
        )
        for cell in line.cells(self._snapshot.matrix) or line.cells(EVERYWHERE):
            version = old_enough.choose(value_of(), self._resolver.system(cell))
            if version is None or (value.floor and version <= value.floor):
                continue
            if not value.specifiers.contains(version, prereleases=True):
                kept_out.append(version)
        return max(kept_out, default=None)

    def _holders(self, asked: _Asked, version: Version) -> tuple[str, ...]:
        """It is asked in the newest cell that could install the release."""
        holding = asked.entry.line.cells(self._snapshot.matrix)
        cells = [cell for cell in self._environments.cells(asked.target) if cell in holding]
        cells = [cell for cell in cells if asked.project.offer(version, self._resolver.system(cell))]
        if not cells:
            return ()
        cell = newest_cell(cells)
        environment = self._environments.configured(asked.target).environment(cell)
        if version not in self._resolver.catalog(environment).project(asked.project.name).releases:
            return ()
        return tuple(
            holder.package for holder in held_by(self._resolver, environment, asked.project.name, version)
        )


def _may_shut_out_the_newest(entry: Entry) -> bool:
    value = entry.line.value
    return entry.on_index and (value.ceiling is not None or "!=" in value.text)


def _earliest_above(entry: Entry, project: Project) -> Release | None:
    """The next release counts even if it was yanked, as it may be why the cap came. Others are mishaps."""
    ceiling = entry.line.value.ceiling
    assert ceiling is not None
    above: list[tuple[date, Version]] = []
    versions = sorted(v for v in project.releases if not v.is_prerelease and v not in ceiling)
    for version in versions:
        if version != versions[0] and all(file.is_yanked for file in project.releases[version]):
            continue
        if moment := released_at(project, version):
            above.append((moment.date(), version))
    if not above:
        return None
    day, version = min(above)
    return Release(project.name, str(version), day)
