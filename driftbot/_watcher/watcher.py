"""From watches to snapshots."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from functools import cache, partial
from typing import TYPE_CHECKING

from msgspec import Struct, field

from driftbot._config.schema import Config, FromTarget, Watch
from driftbot._evidence.conditions.interface import Services
from driftbot._evidence.conditions.statuses import statuses_of
from driftbot._formats.listing import Listing
from driftbot._git.checkout import Checkout
from driftbot._git.refs import GitRef, RefKind
from driftbot._pins.cells import PYTHON, Matrix, matrix_of
from driftbot._policy.rule_book import rules_for
from driftbot._policy.same_caps import with_shared_trials
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.table import origins_in_doubt
from driftbot._policy.tracked import TrackedFile
from driftbot._session import Session
from driftbot._util import limits
from driftbot._util.errors import DriftbotError, ReadError
from driftbot._util.records import replace
from driftbot._util.safe_text import explain
from driftbot._watcher.config_faults import config_faults
from driftbot._watcher.hook_tags import with_hook_tags
from driftbot._watcher.overlap import without_shared_lines, without_sources
from driftbot._watcher.reader import ListingReader
from driftbot._watcher.release_hashes import with_hashes
from driftbot._watcher.remotes import Remotes, Want
from driftbot._watcher.revisions import Revision, WorkingRevision
from driftbot._watcher.sources.registry import source_for
from driftbot._watcher.target_values import values_from
from driftbot._watcher.targets import Targets, known_paths, read_companions, read_targets
from driftbot._watcher.upstreams import Followed, expected_want, first_moved, followed, paths_at

if TYPE_CHECKING:
    from driftbot._watcher.auto import AutoReader


class WorkingTree(Struct, frozen=True):
    """A checkout that stands in for the targets, and the base branch that it stands for in each watch."""

    checkout: Checkout
    bases: dict[str, str]
    is_scan: bool = False
    """A scan asks nothing about pull requests, and in it a read that fails costs only its own answer."""


class _Draft(Struct):
    """One watch on one base branch, whose upstreams have been chosen but not read."""

    snapshot: Snapshot
    base: Revision | None = None
    targets: Targets = field(default_factory=Targets)
    auto: "AutoReader | None" = None
    companions: Targets = field(default_factory=Targets)
    followed: list[Followed] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @contextmanager
    def noting_errors(self) -> Iterator[None]:
        try:
            yield
        except DriftbotError as error:
            self.errors.append(explain(error))


class Watcher:
    """Reads all that the policy needs: the targets, their upstreams, and how each condition stands."""

    def __init__(
        self,
        session: Session,
        config: Config,
        today: date,
        tree: WorkingTree | None = None,
        *,
        ages: bool = False,
    ) -> None:
        self._session = session
        self._config = config
        self._tree = tree
        self._checkout = tree.checkout if tree else None
        self._is_scan = tree is not None and tree.is_scan
        self._remotes = Remotes(session, config)
        self._reader = ListingReader()
        on_dashboard = {watch.name for watch in config.watch if ages or config.has_dashboard(watch)}
        self._services = Services(session, today, self._reader.read_beside, self._checkout, on_dashboard)

    def read(self, watches: Sequence[Watch], *, conditions: bool = True) -> Iterator[Snapshot]:
        """One snapshot for each watch and base branch. A failed read is in its `errors`."""
        # A target may say which revisions to follow, so what could not be expected takes a second round.
        self._remotes.prefetch(want for watch in watches for want in self._expected_wants(watch))
        drafts = [draft for watch in watches for draft in self._drafts(watch)]
        self._remotes.prefetch(want for draft in drafts for want in _chosen_wants(draft))
        for draft in drafts:
            snapshot = self._with_upstreams(draft)
            if draft.auto and not snapshot.errors:
                snapshot = self._with_evidence(snapshot, draft.auto)
            if conditions and not snapshot.errors:
                snapshot = self._with_conditions(snapshot)
            yield snapshot

    def base_of(self, snapshot: Snapshot) -> Revision:
        """The target as the snapshot was read from it."""
        watch = snapshot.watch
        return self._working_revision(watch) or self._remotes.branch(watch.repo, snapshot.base)

    def moved(self, snapshot: Snapshot) -> TrackedFile | None:
        """An upstream that is no longer as it was read, if there is one."""
        with self._session.afresh() as session:
            return first_moved(Remotes(session, self._config), snapshot)

    def _expected_wants(self, watch: Watch) -> Iterator[Want]:
        tree = self._working_revision(watch)
        if tree is None:
            paths = known_paths(watch)
            for upstream in watch.upstream:
                paths += source_for(watch, upstream).target_files()
            yield Want(watch.repo, partial(self._bases, watch), tuple(paths))
        for upstream in watch.upstream:
            yield expected_want(self._remotes, watch, upstream, tree)

    def _working_revision(self, watch: Watch) -> WorkingRevision | None:
        if self._tree is None:
            return None
        base = GitRef(RefKind.BRANCH, self._tree.bases[watch.name])
        return WorkingRevision(watch.repo, base, self._tree.checkout)

    def _bases(self, watch: Watch) -> Sequence[Revision]:
        if tree := self._working_revision(watch):
            return [tree]
        return self._remotes.branches(watch.repo, watch.branches)

    def _drafts(self, watch: Watch) -> list[_Draft]:
        try:
            bases = self._bases(watch)
        except DriftbotError as error:
            return [_Draft(Snapshot(watch, ", ".join(watch.branches)), errors=[explain(error)])]
        return [self._draft(watch, base) for base in bases]

    def _draft(self, watch: Watch, base: Revision) -> _Draft:
        draft = _Draft(Snapshot(watch, base.ref.name, read=cache(base.read)), base)
        with draft.noting_errors():
            draft.targets = read_targets(watch, base, self._session.store)
            draft.snapshot = replace(draft.snapshot, commit=base.commit)
            if watch.auto:
                from driftbot._watcher.auto import AutoReader

                draft.auto = AutoReader(self._services, self._remotes, self._reader, base, watch)
                watch = draft.auto.completed_watch(draft.targets.lists)
            draft.snapshot = replace(draft.snapshot, watch=watch, matrix=_matrix(watch, base))
            draft.companions = read_companions(watch, base)
        if draft.errors:
            return draft
        so_far = replace(
            draft.snapshot,
            targets=self._track(base, draft.targets.lists),
            companions=self._track(base, draft.companions.lists),
        )
        if draft.auto:
            watch = draft.auto.with_named_packages(so_far)
            so_far, draft.snapshot = replace(so_far, watch=watch), replace(draft.snapshot, watch=watch)
        for upstream in watch.upstream:
            with draft.noting_errors():
                draft.followed += followed(self._remotes, so_far, upstream, base)
        return draft

    def _with_upstreams(self, draft: _Draft) -> Snapshot:
        if draft.base is None:
            return replace(draft.snapshot, errors=tuple(draft.errors))
        watch = draft.snapshot.watch
        upstreams = self._read_upstreams(draft)
        found = without_sources(draft.targets, watch, upstreams)
        targets = self._track(draft.base, found.lists)
        own = TrackedFile(watch.repo, draft.snapshot.base, "", watch.file, Listing({}, {}))
        errors = draft.errors or config_faults(watch, upstreams, own)
        return replace(
            draft.snapshot,
            targets=targets,
            companions=self._track(draft.base, draft.companions.lists),
            unreadable={**draft.companions.unreadable, **found.unreadable},
            paths=draft.targets.paths,
            idle_comments=draft.targets.idle_comments,
            upstreams=upstreams,
            rules=rules_for(watch, targets, upstreams),
            errors=tuple(dict.fromkeys(errors)),
        )

    def _read_upstreams(self, draft: _Draft) -> tuple[TrackedFile, ...]:
        """A list that two of the config's upstreams lead to is there once."""
        watch = draft.snapshot.watch
        found: dict[Listing, TrackedFile] = {}
        for upstream, revision, because, same_repo in draft.followed:
            with draft.noting_errors():
                listing = self._reader.listing(revision, upstream.file, upstream.section)
                part = without_shared_lines(listing, draft.targets, watch) if same_repo else listing
                tracked = self._reader.track(revision, part, same_repo=same_repo, because=because)
                found.setdefault(listing, tracked)
        return tuple(found.values())

    def _track(self, base: Revision, lists: Sequence[Listing]) -> tuple[TrackedFile, ...]:
        return tuple(self._reader.track(base, listing) for listing in lists)

    def _with_evidence(self, snapshot: Snapshot, auto: "AutoReader") -> Snapshot:
        from driftbot._policy.auto_rules import auto_rules
        from driftbot._policy.house_style import with_house_style

        evidence = auto.evidence(snapshot, self._config.watch, with_messages=not self._is_scan)
        snapshot = replace(snapshot, auto=evidence)
        snapshot = replace(snapshot, watch=with_house_style(snapshot.watch, snapshot.auto.recent_messages))
        rules = auto_rules(snapshot, self._services.today, can_try=not self._session.is_offline)
        return replace(snapshot, rules=rules, errors=() if self._is_scan else snapshot.auto.failures)

    def _with_conditions(self, snapshot: Snapshot) -> Snapshot:
        try:
            statuses = statuses_of(snapshot, self._services, goes_on=self._is_scan)
            snapshot = self._with_baselines(with_shared_trials(replace(snapshot, statuses=statuses)))
            snapshot = with_hashes(self._session, snapshot, goes_on=self._is_scan)
            return with_hook_tags(self._session, snapshot, goes_on=self._is_scan)
        except DriftbotError as error:
            return replace(snapshot, errors=(explain(error),))

    def _with_baselines(self, snapshot: Snapshot) -> Snapshot:
        """Add the sources as they were at those commits in `Source:` lines on which a decision turns."""
        baselines = {}
        for origin in origins_in_doubt(snapshot):
            from driftbot._watcher.baselines import read_baseline

            baselines[origin] = read_baseline(self._remotes, self._reader, self._checkout, snapshot, origin)
        return replace(snapshot, baselines=baselines)


def _chosen_wants(draft: _Draft) -> Iterator[Want]:
    for item in draft.followed:
        yield Want.of(item.revision, paths_at(draft.snapshot.watch, item.upstream))


def _matrix(watch: Watch, base: Revision) -> Matrix:
    if isinstance(watch.python, FromTarget):
        pythons = values_from(base, watch.python, "Python version", PYTHON.fullmatch)
    else:
        pythons = watch.python
    if len(pythons) > limits.PYTHONS:
        raise ReadError(
            f"{base.repo}@{base.ref.name}: a watch may have {limits.PYTHONS} Python versions at most"
        )
    return matrix_of(pythons, watch.platforms)
