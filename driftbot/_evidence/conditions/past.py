"""Which release of a package the project had on the day when a cap came."""

from datetime import UTC, date, datetime, time
from typing import NamedTuple

from packaging.version import Version

from driftbot._evidence.conditions.install import Install
from driftbot._evidence.conditions.interface import PinContext
from driftbot._evidence.history.reader import History
from driftbot._pins.environment import Environment, may_hold
from driftbot._pins.history import CapOrigin, OriginState
from driftbot._pins.line import Line
from driftbot._resolve.catalog import has_upload_times


class InstalledThen(NamedTuple):
    """The day of the commit that brought the cap, and the package's release at the end of it."""

    day: date
    version: Version


def installed_when_capped(context: PinContext, install: Install) -> InstalledThen | None:
    """It is None unless the history shows that the cap came into an existing file."""
    history, origin = _origin(context)
    if not (origin.commit and origin.day and origin.in_existing_file):
        return None
    value = install.value_of(_lines_at(history, origin.commit.id, context, install))
    project = install.catalog.whole_project(install.package)
    if not value.exact:
        if not has_upload_times(project):
            return None
        then = Environment(install.cell, (), install.pins.settings)
        then = then.as_of(datetime.combine(origin.day, time.max, UTC))
        project = install.resolver.catalog(then).project(install.package)
    version = project.choose(value, install.system)
    return InstalledThen(origin.day, version) if version else None


def _origin(context: PinContext) -> tuple[History, CapOrigin]:
    """A server's whole history is fetched only if its newest commits do not show the cap's."""
    entries = context.terms.entries
    entry = next((entry for entry in entries if entry.line.value.ceiling is not None), entries[0])
    history = context.history
    if history.origins([entry])[0].state is OriginState.UNSEEN:
        history = context.services.history(context.snapshot, whole=True)
    return history, history.origins([entry])[0]


def _lines_at(history: History, commit: str, context: PinContext, install: Install) -> list[Line]:
    """The package's lines of that day. Where a file of then cannot be read, its lines of today stand in."""
    lines = []
    for path in dict.fromkeys((context.target.file, *(entry.path for entry in install.entries))):
        entries = [entry for entry in install.entries if entry.path == path]
        if (then := history.requirements_at(commit, path)) is not None:
            sections = {entry.section for entry in (*entries, *context.terms.entries)}
            entries = [entry for entry in then.get(install.package, ()) if entry.section in sections]
        lines += [entry.line for entry in entries if may_hold(entry.line, install.cell)]
    return lines
