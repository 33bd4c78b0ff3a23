"""What `why` does: it plans a checkout as `plan` does, and gathers what concerns one package."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime

from driftbot._config.schema import Config
from driftbot._evidence.history.reader import History
from driftbot._formats.interface import File
from driftbot._formats.locks.names import is_lock
from driftbot._formats.locks.readers import read_lock
from driftbot._git.checkout import Checkout
from driftbot._pins.cells import newest_cell
from driftbot._pins.environment import Requirement
from driftbot._pins.values import value_of
from driftbot._pipeline import commands
from driftbot._policy.decisions import Reason
from driftbot._policy.environments import Environments
from driftbot._report.result import Result
from driftbot._report.why.story import Installs, Story, StoryPlace
from driftbot._resolve.holders import held_by
from driftbot._resolve.resolver import resolver_for
from driftbot._session import Session, side_by_side
from driftbot._util.errors import BadFile, ReadError, UsageError
from driftbot._util.records import replace
from driftbot._util.safe_text import explain
from driftbot._util.spelling import nearest
from driftbot._watcher.config_source import auto_config

_UNWATCHED = "the rest"
"""The name of the watch that finds the places which the config leaves out. No config can have it."""
_MOST_RESOLVED = 12


def story_of(session: Session, config: Config, checkout: Checkout, base: str | None, package: str) -> Story:
    config = _covering_everything(session, config, checkout)
    results = commands.plan(session, config, config.watch, checkout.root, base)
    errors = list(dict.fromkeys(error for result in results for error in result.errors))
    places = _with_commits(session, checkout, _places(results, package))
    locked = dict(_locked(checkout, package))
    if not (places or locked or errors):
        known = {decision.package for result in results for decision in result.plan.decisions}
        hint = f"; the nearest is {meant}" if (meant := nearest(package, known)) else ""
        raise UsageError(f"no file here names {package}{hint}")
    try:
        places = _with_installs(session, places)
    except ReadError as error:
        errors.append(explain(error))
    offered = [result for result in results if result.proposal and _offers(result, package)]
    return Story(package, datetime.now(UTC).date(), places, locked, offered, list(dict.fromkeys(errors)))


def _covering_everything(session: Session, config: Config, checkout: Checkout) -> Config:
    (rest,) = auto_config(checkout.root, session.settings).watch
    if any(watch.auto and watch.files == rest.files and not watch.exclude for watch in config.watch):
        return config
    if len({watch.repo for watch in config.watch}) == 1:
        first = config.watch[0]
        rest = replace(rest, repo=first.repo, branches=first.branches)
    return replace(config, watch=[*config.watch, replace(rest, name=_UNWATCHED)])


def _offers(result: Result, package: str) -> bool:
    is_watched = result.plan.snapshot.watch.name != _UNWATCHED
    return is_watched and any(decision.package == package for decision in result.plan.edited)


def _places(results: Sequence[Result], package: str) -> list[StoryPlace]:
    """Each list once, under the watch that looks after it. Those with an edit or a ceiling come first."""
    by_spot: dict[object, StoryPlace] = {}
    for result in results:
        snapshot = result.plan.snapshot
        for decision in result.plan.decisions:
            if decision.package != package:
                continue
            place = StoryPlace(decision, snapshot, is_watched=snapshot.watch.name != _UNWATCHED)
            spots: list[object] = [entry.spot for entry in decision.pin.entries] or [decision.file]
            earlier = next((by_spot[spot] for spot in spots if spot in by_spot), None)
            if earlier is None or (place.is_watched and earlier.decision.reason is Reason.NOT_MANAGED):
                by_spot |= dict.fromkeys(spots, place)
    places = {id(place): place for place in by_spot.values()}.values()
    return sorted(places, key=lambda place: (not place.decision.edit, not _is_limited(place)))


def _is_limited(place: StoryPlace) -> bool:
    return any(line.value.ceiling or "!=" in line.value.text for line in place.decision.pin.lines)


def _with_commits(session: Session, checkout: Checkout, places: list[StoryPlace]) -> list[StoryPlace]:
    entries = {}
    for index, place in enumerate(places):
        versioned = [entry for entry in place.decision.pin.entries if not entry.line.value.bare]
        capped = [entry for entry in versioned if entry.line.value.ceiling]
        edit = place.decision.edit
        changing = [entry for entry in versioned if edit and entry in edit.slots]
        if versioned:
            entries[index] = (changing or capped or versioned)[0]
    patterns = list(dict.fromkeys(pattern for place in places for pattern in place.snapshot.watch.pattern))
    origins = History.of_checkout(checkout, session.store, patterns).origins(list(entries.values()))
    commits = {index: origin.commit for index, origin in zip(entries, origins, strict=True)}
    return [replace(place, commit=commits.get(index)) for index, place in enumerate(places)]


def _with_installs(session: Session, places: list[StoryPlace]) -> list[StoryPlace]:
    """Each place costs a resolution or three, so only those that limit the package are asked."""
    asked = [place for place in places if _is_limited(place)][:_MOST_RESOLVED] or places[:1]
    answers = side_by_side(lambda place: replace(place, installs=_installs(session, place)), asked)
    return [*answers, *(place for place in places if not any(place is other for other in asked))]


def _installs(session: Session, place: StoryPlace) -> Installs | None:
    """What is installed with and without the pin, on the newest Python where the pin holds."""
    snapshot, pin = place.snapshot, place.decision.pin
    environments = Environments.of(snapshot)
    values = {} if pin.opaque else pin.values(snapshot.matrix)
    cells = [cell for cell in environments.cells(place.decision.target) if cell in values]
    cells = [cell for cell in cells if values[cell].ceiling] or cells
    if not cells:
        return None
    cell = newest_cell(cells)
    resolver = resolver_for(session, snapshot.watch.install_check)
    together = environments.configured(place.decision.target).with_stand_ins
    # A constraint asks for no package, but something must have done so for it to matter.
    asked_for = Requirement(pin.package, value_of())
    now = together.environment(cell).requiring(asked_for)
    is_on_an_index = all(map(together.is_on_an_index, together.pins[pin.package].entries))
    if not is_on_an_index or resolver.catalog(now).doubtful_index(pin.package) is not None:
        return Installs(cell, now=None, without=None)
    version = resolver.resolve(now).version(pin.package)
    if not _is_limited(place):
        free, without = now, None
    else:
        bare = {entry: [entry.line.with_value(value_of())] for entry in pin.entries}
        free = together.with_lines(pin.package, bare).environment(cell).requiring(asked_for)
        without = resolver.resolve(free).version(pin.package)
    newest = resolver.catalog(free).project(pin.package).choose(value_of(), resolver.system(cell))
    holders = held_by(resolver, free, pin.package, newest) if newest and version else []
    return Installs(cell, version, without, tuple(holders))


def _locked(checkout: Checkout, package: str) -> Iterator[tuple[str, list[str]]]:
    for path in filter(is_lock, checkout.paths()):
        # A lock that cannot be read matters only to an edit, whose finding then names it.
        with suppress(BadFile):
            locked = read_lock(File(path, checkout.read(path) or b"", "the checkout"))
            if versions := [item.version for item in locked if item.name == package and item.version]:
                yield path, list(dict.fromkeys(versions))
