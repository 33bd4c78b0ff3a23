"""Reads the places that a watch's own comments name as the sources of its pins."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from driftbot._config.repos import Repo, locate
from driftbot._config.schema import Upstream, Watch
from driftbot._evidence.comments.addresses import FileAddress, address_in_url
from driftbot._formats.interface import Document
from driftbot._formats.listing import Listing, load_sections
from driftbot._formats.lists import lists_of_parsed, read_lists
from driftbot._git.refs import RefKind
from driftbot._pins.comments import Origin
from driftbot._pins.entry import Entry
from driftbot._pins.environment import Requirement
from driftbot._pins.values import value_of
from driftbot._policy.auto_evidence import CommentEvidence
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import TrackedFile
from driftbot._session import Offline
from driftbot._util.errors import BadFile, NoAccess, NoSuchCommit, ReadError
from driftbot._util.names import inside_path, is_branch, is_slug
from driftbot._util.safe_text import explain
from driftbot._watcher.named import find_named
from driftbot._watcher.reader import ListingReader
from driftbot._watcher.remotes import Remotes
from driftbot._watcher.revisions import Revision
from driftbot._watcher.upstreams import followed

_GONE = (NoSuchCommit, BadFile, NoAccess)
"""Comments go stale, or lead to private repositories. Unlike a server in trouble, that stops no run."""


class NamedSources:
    """The sources of one watch on one base branch. Each place is read once."""

    def __init__(self, remotes: Remotes, reader: ListingReader, watch: Watch, base: Revision) -> None:
        self.unread: dict[Entry, str] = {}
        """For the first copy of each place that is not there, the cause."""
        self.failures: list[ReadError] = []
        """The reads that may succeed another time."""
        self._remotes = remotes
        self._reader = reader
        self._watch = watch
        self._base = base
        self._server_url = remotes.session.settings.server_url
        self._lists: dict[str, list[TrackedFile]] = {}
        self.parsed: dict[str, Document] = {}
        """The base's files that need not be parsed again, by path."""

    def upstreams(self, comments: Mapping[Entry, CommentEvidence]) -> list[Upstream]:
        """The files elsewhere that `Source:` and `Mirror:` comments name, and the config does not."""
        copies: dict[tuple[str, str, str | None], list[Entry]] = {}
        for entry, comment in comments.items():
            origin = comment.origin
            if origin is None or self._is_on_the_base(origin) or self._is_tracked(origin):
                continue
            if origin.file and is_slug(origin.repo):
                copies.setdefault((origin.repo, origin.file, origin.branch), []).append(entry)
        upstreams = []
        for (repo, file, name), entries in copies.items():
            try:
                upstreams.append(self._upstream(self._locate(repo), file, name, entries))
            except ReadError as error:
                self._note(error, entries[0])
        return upstreams

    def packages(self, comments: Mapping[Entry, CommentEvidence], snapshot: Snapshot) -> list[Upstream]:
        """The published packages that those comments name, with the extras that the lists ask of them."""
        first_copies: dict[str, Entry] = {}
        for entry, comment in comments.items():
            if comment.origin and not comment.origin.file and not self._is_tracked(comment.origin):
                first_copies.setdefault(comment.origin.repo, entry)
        upstreams = []
        for package, entry in first_copies.items():
            pins = [target.listing.pins.get(package) for target in snapshot.targets]
            extras = {extra for pin in pins if pin for line in pin.lines for extra in line.extras}
            upstream = Upstream(package=str(Requirement(package, value_of(), tuple(sorted(extras)))))
            try:
                for item in followed(self._remotes, snapshot, upstream, self._base):
                    item.revision.read("")
                upstreams.append(upstream)
            except ReadError as error:
                self._note(error, entry)
        return upstreams

    def sources(self, comments: Mapping[Entry, CommentEvidence]) -> dict[Entry, tuple[TrackedFile, ...]]:
        """For each other copy, the lists that pin its package in the first of its places that has any."""
        sources = {}
        for entry, comment in comments.items():
            for place in self._places(comment):
                pinning = tuple(file for file in self._lists_at(place, entry) if _is_a_source_of(entry, file))
                if pinning:
                    sources[entry] = pinning
                    break
        return sources

    def _places(self, comment: CommentEvidence) -> Sequence[str]:
        origin = comment.origin
        if origin is None:
            return () if comment.is_partial else comment.places
        return [origin.file] if self._is_on_the_base(origin) and not self._is_tracked(origin) else []

    def _is_on_the_base(self, origin: Origin) -> bool:
        return self._is_own(origin.repo) and origin.branch in (None, self._base.ref.name)

    def _upstream(self, repo: Repo, file: str, name: str | None, entries: Sequence[Entry]) -> Upstream:
        name = name or self._remotes.default_branch(repo)
        if not is_branch(name) or inside_path(file) != file:
            raise BadFile(f"{name}:{file} is no branch and path in {repo}")
        revision = find_named(self._remotes.session, repo, name)
        section = closest_section(revision, file, {entry.line.package for entry in entries})
        if revision.ref.kind is RefKind.BRANCH:
            return Upstream(file, repo, branches=[name], section=section)
        return Upstream(file, repo, ref=name, section=section)

    def _lists_at(self, place: str, entry: Entry) -> list[TrackedFile]:
        if place not in self._lists:
            self._lists[place] = []
            try:
                self._lists[place] = list(self._read(place))
            except ReadError as error:
                self._note(error, entry)
        return self._lists[place]

    def _read(self, place: str) -> Iterator[TrackedFile]:
        address = address_in_url(place, self._server_url)
        if address is None:
            yield from self._lists_on_the_base(place)
            return
        revision, path = self._find(address)
        if revision is self._base:
            yield from self._lists_on_the_base(path)
            return
        for listing in read_lists(revision.read, path, revision.label):
            yield self._reader.track(revision, listing.whole)

    def _lists_on_the_base(self, path: str) -> Iterator[TrackedFile]:
        """Prose also names files that are elsewhere or hold no list, so that is no fault."""
        lists: Sequence[Listing] = ()
        if path in self.parsed:
            lists = lists_of_parsed(self.parsed[path], self._base.read, self._base.label)
        elif inside_path(path) == path:
            with suppress(BadFile):
                lists = read_lists(self._base.read, path, self._base.label, self._watch.pattern)
        for listing in lists:
            yield self._reader.track(self._base, listing.whole, same_repo=True)

    def _find(self, address: FileAddress) -> tuple[Revision, str]:
        for name, path in address.readings():
            if self._is_own(address.repo) and name == self._base.ref.name:
                return self._base, path
            with suppress(NoSuchCommit):
                return find_named(self._remotes.session, self._locate(address.repo), name), path
        raise NoSuchCommit(f"{address.repo} has no such branch, tag or commit")

    def _locate(self, slug: str) -> Repo:
        repo = locate(slug, self._server_url, None)
        # Where an App is not installed there, it signs in as it does for the target.
        self._remotes.session.clone(repo, visitor_from=self._watch.repo)
        return repo

    def _is_own(self, name: str) -> bool:
        return self._watch.repo.is_named(name)

    def _is_tracked(self, origin: Origin) -> bool:
        return self._watch.tracks(origin.repo, origin.file)

    def _note(self, error: ReadError, entry: Entry) -> None:
        if isinstance(error, _GONE):
            self.unread[entry] = explain(error)
        elif not isinstance(error, Offline):
            self.failures.append(error)


def closest_section(revision: Revision, file: str, packages: set[str]) -> str | None:
    """The section of the file that has the most of these packages. A file that is one list has none."""
    lists = load_sections(revision.read, file, revision.label)
    return max(lists, key=lambda section: len(lists[section].pins.keys() & packages))


def _is_a_source_of(copy: Entry, file: TrackedFile) -> bool:
    """A list is none if it includes the copy, leaves the package unpinned, or is there to differ."""
    pin = file.listing.pins.get(copy.line.package)
    if pin is None or pin.stands_apart or all(line.value.bare for line in pin.lines):
        return False
    return not (file.same_repo and any(entry.spot == copy.spot for entry in pin.entries))
