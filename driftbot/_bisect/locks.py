"""Renews the checkout's locks with the caps that `--write` adds."""

import posixpath

from driftbot._formats.locks.names import possible_locks
from driftbot._git.checkout import Checkout
from driftbot._locks.finding import find_locks
from driftbot._locks.renewal import Renewer
from driftbot._locks.scratch import Machine
from driftbot._pins.cells import Cell
from driftbot._policy.capping import PlacedCaps
from driftbot._policy.locks import Renewal
from driftbot._session import Session


def renewed_locks(session: Session, checkout: Checkout, placed: PlacedCaps, cell: Cell) -> Renewal:
    locks = find_locks(possible_locks(_paths(checkout, placed)), checkout.read)
    machine = Machine(session.settings.cache.resolve(), session.index(None).urls)
    renewer = Renewer(locks, checkout.read, machine, [cell.version], is_on=True, young_releases=lambda _: ())
    return renewer.renew(placed.changes, placed.pins)


def _paths(checkout: Checkout, placed: PlacedCaps) -> set[str]:
    """Outside a repository the folder may be a whole home, so only the edited files' neighbours count."""
    if checkout.is_repository():
        return set(checkout.paths())
    folders = {posixpath.dirname(change.path) for change in placed.changes}
    return {
        posixpath.join(folder, file.name) for folder in folders for file in (checkout.root / folder).iterdir()
    }
