"""Gathers the evidence for a watch with `auto`: comments, the places that they name, history and releases."""

from collections.abc import Sequence
from functools import cache, cached_property

from driftbot._config.schema import Watch
from driftbot._evidence.ci.out_of_reach import out_of_reach
from driftbot._evidence.comments.reading import read_comments
from driftbot._evidence.conditions.interface import Services
from driftbot._evidence.history.reader import History
from driftbot._formats.cooldowns import cooldown_days
from driftbot._formats.listing import Listing
from driftbot._pins.deliberate import path_names_oldest
from driftbot._pins.entry import Entry
from driftbot._pins.history import LeftBehind
from driftbot._pins.pin import Pin
from driftbot._policy.auto_evidence import AutoEvidence
from driftbot._policy.common_lines import is_a_sample, lines_in_common
from driftbot._policy.pythons import Pythons
from driftbot._policy.rule_book import RuleBook
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.temporary_caps import has_a_cap
from driftbot._policy.until import Release
from driftbot._util.errors import ReadError
from driftbot._util.records import replace
from driftbot._util.safe_text import explain
from driftbot._watcher.named_sources import NamedSources
from driftbot._watcher.reader import ListingReader
from driftbot._watcher.remotes import Remotes
from driftbot._watcher.revisions import Files, Revision
from driftbot._watcher.targets import watch_matcher
from driftbot._watcher.tested import ci_texts, is_a_clue, markers_in, tested_platforms, tested_pythons

_USUAL_MIN_AGE = 3


class AutoReader:
    """Reads for one watch on one base branch."""

    def __init__(
        self, services: Services, remotes: Remotes, reader: ListingReader, base: Revision, watch: Watch
    ) -> None:
        self._services = services
        self._base = base
        self._watch = watch
        self._paths = base.paths()
        self._named = NamedSources(remotes, reader, watch, base)
        self._evidence = AutoEvidence()

    def completed_watch(self, lists: Sequence[Listing]) -> Watch:
        """The watch with its Pythons, platforms and `min_age`, and the upstreams that its comments name."""
        watch, comments = self._watch, read_comments(lists, self._paths)
        if watch.files and not watch.pattern:
            self._named.parsed = {listing.document.path: listing.document for listing in lists}
        pythons: Pythons | None = None
        if not (watch.python and watch.platforms):
            markers = markers_in(lists)
            if not watch.python:
                pythons = tested_pythons(
                    cache(self._read_clue), self._ci_files, markers, self._services.today
                )
                watch = replace(watch, python=list(pythons.versions))
            if not watch.platforms:
                watch = replace(watch, platforms=tested_platforms(self._ci_files, markers))
        if watch.min_age is None:
            days = cooldown_days(self._base.read)
            watch = replace(watch, min_age=_USUAL_MIN_AGE if days is None else days)
        self._evidence = AutoEvidence(pythons, comments)
        return replace(watch, upstream=[*watch.upstream, *self._named.upstreams(comments)])

    def with_named_packages(self, snapshot: Snapshot) -> Watch:
        """Which release of a package is followed depends on the cells, so these upstreams come last."""
        packages = self._named.packages(self._evidence.comments, snapshot)
        return replace(snapshot.watch, upstream=[*snapshot.watch.upstream, *packages])

    def evidence(self, snapshot: Snapshot, watches: Sequence[Watch], *, with_messages: bool) -> AutoEvidence:
        """`watches` are all that the config has. The recent messages tell only how to word a commit."""
        sources = self._named.sources(self._evidence.comments)
        failures = list(self._named.failures)
        caps = [e for lst, _, e in lines_in_common(snapshot) if has_a_cap(e, lst.documents[e.path].lines)]
        commented = [e for e, said in self._evidence.comments.items() if said.is_temporary or said.until]
        blamed = [other for entry in caps for other in self._evidence.comment(entry).blamed]

        self._services.session.progress("reading the history")
        history = self._services.history(snapshot, whole=True)
        dated = list(dict.fromkeys((*caps, *commented, *blamed)))
        origins = dict(zip(dated, history.origins(dated), strict=True))
        left_behind = _left_behind(snapshot, history)
        recent_messages = history.recent_messages() if with_messages else []
        # A checkout has what its owner has fetched. A server that fails must not make the evidence vanish.
        if history.failure and not self._services.checkout:
            failures.append(ReadError(f"cannot read the history of {snapshot.where}: {history.failure}"))

        first_shut_out = {}
        try:
            first_shut_out = self._first_shut_out(snapshot, [entry for entry in caps if origins[entry].day])
        except ReadError as error:
            failures.append(error)

        return replace(
            self._evidence,
            sources=sources,
            unread_sources=self._named.unread,
            origins=origins,
            first_shut_out=first_shut_out,
            out_of_reach=self._out_of_reach(caps),
            left_behind=left_behind,
            recent_messages=recent_messages,
            elsewhere=_in_other_watches(snapshot, watches),
            is_history_cut=history.is_cut or history.failure is not None,
            failures=tuple(dict.fromkeys(map(explain, failures))),
        )

    @cached_property
    def _clues(self) -> Files:
        return self._base.files(is_a_clue)

    def _read_clue(self, path: str) -> bytes | None:
        return self._clues.read(path) if path in self._clues.paths else None

    @cached_property
    def _ci_files(self) -> list[str]:
        return ci_texts(self._clues.read, self._clues.paths)

    def _first_shut_out(self, snapshot: Snapshot, caps: Sequence[Entry]) -> dict[Entry, Release | None]:
        if self._services.session.is_offline:
            return {}
        from driftbot._evidence.shut_out import ShutOutReleases

        return ShutOutReleases(self._services.session, snapshot).earliest(caps)

    def _out_of_reach(self, caps: Sequence[Entry]) -> frozenset[str]:
        if not caps:
            return frozenset()
        ci_text = "".join(self._ci_files)
        return out_of_reach({cap.path for cap in caps}, self._base.read, ci_text, self._base.ref.name)


def _left_behind(snapshot: Snapshot, history: History) -> list[LeftBehind]:
    """A raise counts only if it was made in a place that the others should agree with."""
    entries: list[Entry] = [entry for _, _, entry in lines_in_common(snapshot)]
    in_common = {(entry.path, entry.line.package) for entry in entries}
    apart = set()
    for target in snapshot.targets:
        apart |= {(pin.place.path, name) for name, pin in target.listing.pins.items() if pin.stands_apart}
    is_watched = watch_matcher(snapshot.watch)

    def counts(path: str, behind: LeftBehind) -> bool:
        if path_names_oldest(path) or is_a_sample(path) or not is_watched(path):
            return False
        return (path, behind.package) in in_common or (path, behind.package) not in apart

    found = []
    for behind in history.left_behind(entries):
        if raised_in := tuple(path for path in behind.raised_in if counts(path, behind)):
            found.append(replace(behind, raised_in=raised_in))
    return found


def _in_other_watches(snapshot: Snapshot, watches: Sequence[Watch]) -> dict[Pin, str]:
    """Two watches must not both offer one edit, so `auto` gives way, and a later `auto` to an earlier."""
    names: dict[Pin, str] = {}
    is_earlier = True
    for other in watches:
        if other.name == snapshot.watch.name:
            is_earlier = False
            continue
        if other.repo != snapshot.watch.repo or not other.has_base(snapshot.base):
            continue
        if other.auto and not is_earlier:
            continue
        book, is_watched = RuleBook(other, ()), watch_matcher(other)
        for pin in snapshot.rules:
            is_in_section = not other.section or any(e.section == other.section for e in pin.entries)
            if not (is_watched(pin.place.path) and is_in_section):
                continue
            if other.auto or book.has_entry_for(pin) or book.rule(pin).policy != "report":
                names.setdefault(pin, other.name)
    return names
