"""What `bisect` does, from reading the requirements to writing the caps."""

import posixpath
import re
from collections.abc import Callable, Sequence
from datetime import date, datetime
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from driftbot._bisect.installer import Installer
from driftbot._bisect.locations import Locations
from driftbot._bisect.locks import renewed_locks
from driftbot._bisect.past import IndexThroughTime
from driftbot._bisect.runner import CommandRunner, UserCommand
from driftbot._bisect.search import find_culprits
from driftbot._bisect.uv_sources import uv_sources
from driftbot._env.local_requirements import LocalRequirements, environment_for, this_platform
from driftbot._pins.cells import Cell
from driftbot._pins.new_cap import NewCap
from driftbot._policy.blame import Blame
from driftbot._policy.capping import NoPlace, place_caps
from driftbot._policy.locks import changed_locks
from driftbot._policy.requested import ORIGIN
from driftbot._report.bisect import WrittenCaps, opening_line
from driftbot._session import Session

_MOST_WORDS_IN_A_COMMENT = 4


class Question(NamedTuple):
    """Which release, between these times, broke this command?"""

    command: UserCommand
    good: datetime | None
    bad: datetime
    python: str | None


def bisect(
    session: Session, local: LocalRequirements, question: Question, show: Callable[[str], None]
) -> tuple[Blame, Cell]:
    """The answer, and the Python and platform for which it holds."""
    with TemporaryDirectory(prefix="driftbot-") as folder:
        scratch = Path(folder).resolve()
        installer = Installer(scratch, Path.cwd(), question.python)
        cell = Cell(installer.python_version, this_platform())
        show(opening_line(local.requested, [str(line) for line in local.added], cell))
        resolver, environment = environment_for(session, local, cell)
        locations = Locations(installer, resolver.index.urls, local.checkout.root, scratch, cell)
        for location in local.requested.locations:
            locations.add(location)
        sources = uv_sources(local.checkout, local.requested.project)
        asked_for = [entry.line for entry in local.requested.pins.entries if not entry.constraint]
        environment = locations.completed(environment, [*asked_for, *local.added], sources)
        past = IndexThroughTime(resolver, environment, installer)
        runner = CommandRunner(question.command, installer, past, locations.to_install, scratch, show)
        return find_culprits(past, runner, question.good, question.bad), cell


def write_caps(
    session: Session, local: LocalRequirements, question: Question, verdict: Blame, cell: Cell
) -> WrittenCaps:
    """Nothing is written if a lock cannot be solved with the caps."""
    job, day = _name_of(question.command.words), question.bad.date()
    placed = place_caps(local.checkout.read, local.requested.lists, _caps(verdict, job, day), ORIGIN, cell)
    locks = renewed_locks(session, local.checkout, placed, cell)
    if locks.obstacle:
        return WrittenCaps({}, placed.unplaced | dict.fromkeys(placed.places, NoPlace.LOCK), locks)
    local.checkout.write([*placed.changes, *changed_locks(locks.renewed)])
    return WrittenCaps(placed.places, placed.unplaced, locks)


def _caps(verdict: Blame, job: str, day: date) -> list[NewCap]:
    return [NewCap(c.package, c.first_shut_out, job, day, c.required_by) for c in verdict.culprits]


def _name_of(words: Sequence[str]) -> str:
    """The command's first plain words. The rest may hold a secret, or a path of this machine."""
    plain = takewhile(re.compile(r"-[mc]|\w[\w./-]*").fullmatch, words[1:_MOST_WORDS_IN_A_COMMENT])
    return " ".join([posixpath.basename(words[0]), *plain])
