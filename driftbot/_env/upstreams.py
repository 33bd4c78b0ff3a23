"""The upstream branch that a command's argument names."""

from collections.abc import Sequence
from datetime import UTC, datetime

from driftbot._cli.common import chosen_watches
from driftbot._policy.tracked import Tracked, branch_list
from driftbot._remote.session import Session
from driftbot._util.errors import ReadError, UsageError
from driftbot._watcher.branches import Branches
from driftbot._watcher.config_source import find_config, parse_address
from driftbot._watcher.watcher import Watcher


def tracked_branches(session: Session, config_name: str | None, names: Sequence[str]) -> list[Tracked]:
    config = find_config(config_name, session.settings.server_url).load(session)
    watcher = Watcher(session, config, datetime.now(UTC).date())
    found: list[Tracked] = []
    for snapshot in watcher.read(chosen_watches(config, names), conditions=False):
        if snapshot.errors:
            raise ReadError(snapshot.errors[0])
        found += snapshot.upstreams
    return list(dict.fromkeys(found))


def named_files(session: Session, text: str, config_name: str | None, names: Sequence[str]) -> list[Tracked]:
    """`owner/repo@branch:path` needs no config; without a path, the config says which file."""
    address, branches = parse_address(text, session.settings.server_url), Branches(session)
    if address and address.path:
        return [branches.read(address.repo, address.branch, address.path, None)]
    if address:
        watches = chosen_watches(find_config(config_name, session.settings.server_url).load(session), names)
        upstreams = [
            upstream for watch in watches for upstream in watch.upstream if upstream.repo == address.repo
        ]
        listing = [
            u for u in upstreams if isinstance(u.branches, list) and address.branch in u.branches
        ] or upstreams
        if not listing:
            raise UsageError(
                f"the config tracks no file in {address.repo}; write {text}:path/to/requirements.txt"
            )
        return list(dict.fromkeys(branches.read(u.repo, address.branch, u.file, u.section) for u in listing))
    tracked = tracked_branches(session, config_name, names)
    found = [branch for branch in tracked if branch.matches(text)]
    if len({branch.where for branch in found}) != 1:
        raise UsageError(
            f"{text!r} does not name one of the tracked branches: {branch_list(b.where for b in tracked)}"
        )
    return found
