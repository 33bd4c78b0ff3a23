"""The upstream lists that a command's arguments name."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from msgspec import Struct

from driftbot._config.repos import Repo
from driftbot._config.schema import Config, Upstream
from driftbot._config.settings import Settings
from driftbot._formats.listing import Listing, load_listing
from driftbot._git.checkout import Checkout
from driftbot._policy.tracked import TrackedFile, branch_list
from driftbot._session import Session
from driftbot._util.errors import NoSuchCommit, ReadError, UsageError
from driftbot._util.records import replace
from driftbot._watcher.config_source import Address, find_config, parse_address, usual_config
from driftbot._watcher.named import read_named
from driftbot._watcher.watcher import Watcher


class Upstreams(Struct, frozen=True):
    """Reads upstream lists. The config is loaded only if the arguments leave something open."""

    session: Session
    config_name: str | None
    watch_names: Sequence[str]

    @property
    def has_config(self) -> bool:
        return self.config_name is not None or usual_config([Path()]) is not None

    def tracked(self) -> list[TrackedFile]:
        """Every list that the chosen watches track."""
        config = self._config()
        watcher = Watcher(self.session, config, datetime.now(UTC).date())
        found: dict[Listing, TrackedFile] = {}
        for snapshot in watcher.read(config.watches_named(self.watch_names), conditions=False):
            if snapshot.errors:
                raise ReadError(snapshot.errors[0])
            for file in snapshot.upstreams:
                found.setdefault(file.listing.whole, replace(file, listing=file.listing.whole))
        return list(found.values())

    def named(self, text: str) -> list[TrackedFile]:
        """The lists of one branch, tag or commit. `owner/repo@branch:path` needs no config."""
        address = parse_address(text, self.session.settings.server_url)
        if address is None:
            return self._among_tracked(text)
        if address.path is None:
            return self._configured_files(address, text)
        return [read_named(self.session, address.repo, address.branch, address.path)]

    def _config(self) -> Config:
        return find_config(self.config_name, self.session.settings.server_url).load(self.session)

    def _among_tracked(self, text: str) -> list[TrackedFile]:
        """A repository or a path alone stands for whichever revision the config leads to today."""
        tracked = self.tracked()
        found = [file for file in tracked if file.matches(text)]
        found = found or [file for file in tracked if file.repo.is_named(text) or file.file == text]
        if len({file.where for file in found}) != 1:
            known = branch_list(file.where for file in tracked) or "there are none"
            raise UsageError(f"{text!r} does not name one of the tracked branches: {known}")
        return found

    def _configured_files(self, address: Address, text: str) -> list[TrackedFile]:
        """The files that the config tracks on this branch, or else on the repository's other branches."""
        in_repo = []
        for watch in self._config().watches_named(self.watch_names):
            in_repo += [upstream for upstream in watch.upstream if watch.repo_of(upstream) == address.repo]
        if not in_repo:
            raise UsageError(
                f"the config tracks no file in {address.repo}; write {text}:path/to/requirements.txt"
            )
        meant = [upstream for upstream in in_repo if _names(upstream, address.branch)] or in_repo
        read = partial(read_named, self.session, address.repo, address.branch)
        # A branch may have a tag's name, and a config that follows tags means the tag.
        tag_first = all(upstream.ref for upstream in meant)
        files = dict.fromkeys((upstream.file, upstream.section) for upstream in meant)
        try:
            return [read(file, section, tag_first=tag_first) for file, section in files]
        except NoSuchCommit:
            # Reports name a followed commit by a short id, which git cannot fetch.
            if found := [file for file in self.tracked() if file.name == text]:
                return found
            raise


def _names(upstream: Upstream, revision: str) -> bool:
    return upstream.ref == revision or (isinstance(upstream.branches, list) and revision in upstream.branches)


def read_from_checkout(file: Path, where: str | None, settings: Settings) -> TrackedFile:
    """A file on this machine. `where` is the `owner/repo@branch` that it stands for, if the user said."""
    file = file.resolve()
    top = Checkout(file.parent, settings.git_timeout).top()
    checkout = Checkout(top or file.parent, settings.git_timeout)
    path = file.relative_to(checkout.root).as_posix()
    if where is None:
        repo = Repo(checkout.remote_name(settings.server_url) or ".", "")
        branch = checkout.branch() or ""
    elif address := parse_address(where, settings.server_url):
        repo, branch = address.repo, address.branch
    else:
        raise UsageError(f"{where!r} is not owner/repo@branch")
    listing = load_listing(checkout.read, path, "the checkout's")
    # The commit is named only if it really holds these lines.
    is_committed = all(checkout.is_committed(name, own.data) for name, own in listing.documents.items())
    commit = checkout.commit() if is_committed else None
    return TrackedFile(repo, branch, commit or "", path, listing)
