"""Looks up the tags that a watch's hooks would move to. Each repository costs a request, so no other is."""

from collections.abc import Iterator
from functools import partial

from driftbot._config.repos import locate
from driftbot._pins.tags import Tag, WantedTag
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.table import decide
from driftbot._policy.tags import tag_lacked_by
from driftbot._session import Session, side_by_side
from driftbot._util import log
from driftbot._util.errors import NoAccess, ReadError
from driftbot._util.records import replace


def with_hook_tags(session: Session, snapshot: Snapshot, *, goes_on: bool) -> Snapshot:
    """With `goes_on`, a read that fails costs only its own answer."""
    wanted = [] if session.is_offline else list(dict.fromkeys(_wanted_tags(snapshot)))
    repositories = list(dict.fromkeys(tag.repository for tag in wanted))
    tags: dict[WantedTag, Tag | None] = {}
    for found in side_by_side(partial(_look_up, session, snapshot, wanted, goes_on), repositories):
        tags |= found
    return replace(snapshot, tags=tags)


def _wanted_tags(snapshot: Snapshot) -> Iterator[WantedTag]:
    hooks = [
        (entry, rule)
        for pin, rule in snapshot.rules.items()
        for entry in pin.entries
        if entry.wanted_tag(entry.line) and (rule.policy != "report" or snapshot.watch.auto)
    ]
    if hooks:
        yield from filter(None, map(tag_lacked_by, decide(snapshot, {})))
    # Which branch's version a repair takes is decided later, by the install check.
    for entry in (entry for entry, rule in hooks if rule.policy == "repair"):
        for source in snapshot.upstreams:
            if theirs := source.listing.pins.get(entry.line.package):
                yield from filter(None, map(entry.wanted_tag, theirs.lines))


def _look_up(
    session: Session, snapshot: Snapshot, wanted: list[WantedTag], goes_on: bool, repository: str
) -> dict[WantedTag, Tag | None]:
    own = [tag for tag in wanted if tag.repository == repository]
    clone = session.clone(
        locate(repository, session.settings.server_url, None), visitor_from=snapshot.watch.repo
    )
    try:
        commits = clone.find_tags([name for tag in own for name in tag.names])
    except ReadError as error:
        # A passing fault must not withdraw a pull request. One that lasts must not stop all other pins.
        if not (goes_on or isinstance(error, NoAccess)):
            raise
        log.warning("a hook's tags cannot be read", cause=error)
        return {}
    return {
        tag: next((Tag(name, commits[name]) for name in tag.names if name in commits), None) for tag in own
    }
