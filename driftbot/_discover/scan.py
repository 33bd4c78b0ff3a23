"""`scan`: a checkout's pins and what is wrong with them, without a config."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from driftbot._discover import findings
from driftbot._discover.annotate import with_until_lines, writable
from driftbot._discover.inventory import Inventory, PinKind, ScannedPin, take_inventory
from driftbot._discover.lookups import Lookups
from driftbot._discover.pythons import Pythons, tested_platforms, tested_pythons
from driftbot._git.checkout import Checkout
from driftbot._pins.cells import matrix_of
from driftbot._policy.findings import unreadable
from driftbot._policy.severity import Rated, rate
from driftbot._session import Session
from driftbot._watcher.config_source import DEFAULT_PATHS


@dataclass(frozen=True)
class Options:
    """What the user's flags settle."""

    pythons: Sequence[str] = ()
    offline: bool = False
    write: bool = False
    lists_every_pin: bool = False
    """Otherwise the index is asked only about the temporary pins, since no others are shown."""


@dataclass(frozen=True)
class Scan:
    """All that a scan found."""

    today: date
    pythons: Pythons
    inventory: Inventory
    findings: Sequence[Rated]
    """The gravest come first."""
    errors: Sequence[str]
    offline: bool
    has_config: bool
    written: Sequence[ScannedPin] | None
    """The pins that `--write` gave an `Until:` line, as they were before. It is None without that flag."""


def scan_checkout(session: Session, root: Path, options: Options, today: date) -> Scan:
    checkout = Checkout(root, session.settings.git_timeout)
    inventory = _inventory(session, checkout)
    written = None
    if options.write:
        written = writable(inventory.pins)
        checkout.write(with_until_lines(written))
        # The new lines have moved the pins below them.
        inventory = _inventory(session, checkout)
    markers = inventory.markers(inventory.lists)
    if options.pythons:
        pythons = Pythons(list(dict.fromkeys(options.pythons)), "--python")
    else:
        pythons = tested_pythons(checkout.read, inventory.paths, markers, today)
    matrix = matrix_of(pythons.versions, tested_platforms(markers))

    lookups = Lookups(session, checkout, inventory, matrix, today)
    lookups.find_ages()
    found = list(lookups.liftable(pythons, offline=options.offline))
    found += findings.copies_drifted_in_same_repo(inventory, matrix)
    if not options.offline:
        shown = inventory.pins if options.lists_every_pin else inventory.of_kind(PinKind.TEMPORARY)
        lookups.find_blocked_releases(shown)
        found += lookups.drifted_from_other_repositories()
    found += findings.inconsistencies(inventory.pins, matrix)
    found += [unreadable(path, cause.strip(), path) for path, cause in inventory.unreadable.items()]

    rated = sorted(map(rate, found), key=lambda item: item.severity.rank)
    has_config = any((checkout.root / path).is_file() for path in DEFAULT_PATHS)
    return Scan(today, pythons, inventory, rated, lookups.errors, options.offline, has_config, written)


def _inventory(session: Session, checkout: Checkout) -> Inventory:
    def read(path: str) -> bytes | None:
        session.progress(f"reading {path}")
        return checkout.read(path)

    session.progress("listing the files")
    return take_inventory(read, frozenset(checkout.paths()))
