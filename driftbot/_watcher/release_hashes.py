"""Looks up the releases that a watch's lines with `--hash` options would move to."""

from contextlib import suppress
from typing import TYPE_CHECKING

from driftbot._pins.cells import Matrix
from driftbot._pins.environment import with_extras
from driftbot._pins.hashes import HashedRelease, WantedHashes
from driftbot._pins.line import Line, parse_line
from driftbot._policy.environments import Environments
from driftbot._policy.hashes import hashes_lacked_by
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.table import decide
from driftbot._policy.tracked import TrackedFile
from driftbot._session import Session
from driftbot._util import log
from driftbot._util.errors import ReadError
from driftbot._util.records import replace

if TYPE_CHECKING:
    from driftbot._resolve.catalog import Catalog


def with_hashes(session: Session, snapshot: Snapshot, *, goes_on: bool) -> Snapshot:
    """With `goes_on`, a read that fails costs only its own answer."""
    hand_kept = (entry for pin in snapshot.rules if not pin.generated for entry in pin.entries)
    if session.is_offline or not any(entry.has_hashes for entry in hand_kept):
        return snapshot
    from driftbot._resolve.resolver import resolver_for

    environments = Environments.of(snapshot)
    # A pin with several lines tells what it lacks one line at a time.
    while lacked := _lacked(snapshot):
        found = {}
        for wanted, target in lacked.items():
            environment = environments.configured(target).environment(snapshot.matrix[0])
            try:
                catalog = resolver_for(session, snapshot.watch.install_check).catalog(environment)
                found[wanted] = _look_up(catalog, wanted, snapshot.matrix)
            except ReadError as error:
                if not goes_on:
                    raise
                log.warning("a release's hashes cannot be read", cause=error)
                return snapshot
        snapshot = replace(snapshot, hashes={**snapshot.hashes, **found})
    return snapshot


def _lacked(snapshot: Snapshot) -> dict[WantedHashes, TrackedFile]:
    decisions = decide(snapshot, {})
    return {wanted: decision.target for decision in decisions if (wanted := hashes_lacked_by(decision))}


def _look_up(catalog: "Catalog", wanted: WantedHashes, matrix: Matrix) -> HashedRelease:
    package = wanted.new.package
    project = catalog.whole_project(package)
    files = [file for version in project.admitted(wanted.new.value) for file in project.releases[version]]
    if not files:
        return HashedRelease()
    digests = catalog.supplier(package).digests(package)
    hashes = {f"sha256:{digests[file.url]}" for file in files if file.url in digests}
    newly_required = _required(catalog, wanted.new, matrix) - _required(catalog, wanted.old, matrix)
    return HashedRelease(tuple(sorted(hashes)), frozenset(newly_required))


def _required(catalog: "Catalog", line: Line, matrix: Matrix) -> set[str]:
    """The packages that the line's release brings along, in any of the line's cells."""
    packages = set()
    for version in catalog.whole_project(line.package).admitted(line.value)[:1]:
        for text in catalog.metadata(line.package, version).requirements:
            with suppress(ValueError):
                required = with_extras(parse_line(text), line.extras)
                if required.cells(matrix) & line.cells(matrix):
                    packages.add(required.package)
    return packages
