"""From watches to snapshots."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from typing import NamedTuple

from driftbot._conditions.asking import statuses_of
from driftbot._conditions.fixes import Fixes
from driftbot._conditions.interface import Outside
from driftbot._config.schema import Config, FromTarget, Upstream, Watch
from driftbot._formats.listing import Listing
from driftbot._local.checkout import Checkout
from driftbot._pins.cells import PYTHON, Matrix, matrix_of
from driftbot._pins.comments import Origin
from driftbot._policy.rule_book import rules_for, untracked_names
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import Tracked
from driftbot._remote.session import Session
from driftbot._util import limits
from driftbot._util.errors import DriftbotError, ReadError
from driftbot._util.safe_text import explain
from driftbot._watcher.baselines import read_baseline
from driftbot._watcher.reader import Reader
from driftbot._watcher.remotes import Remotes, Want
from driftbot._watcher.revisions import Revision, WorkingRevision
from driftbot._watcher.sources.interface import Choice
from driftbot._watcher.sources.registry import source_for
from driftbot._watcher.target_values import values_from


class WorkingTree(NamedTuple):
    """A checkout that stands in for the targets, and the base branch that it stands for in each watch."""

    checkout: Checkout
    bases: dict[str, str]


@dataclass
class _Draft:
    """One watch on one base branch, whose upstreams have been chosen but not read."""

    snapshot: Snapshot
    chosen: list[tuple[Upstream, Choice]] = field(default_factory=list)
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
        self, session: Session, config: Config, today: date, tree: WorkingTree | None = None
    ) -> None:
        self._session = session
        self._tree = tree
        self._remotes = Remotes(session, config)
        self._reader = Reader()
        self._outside = Outside(session, today, self._reader.read_beside, Fixes(session))

    def read(self, watches: Sequence[Watch], *, conditions: bool = True) -> Iterator[Snapshot]:
        """One snapshot for each watch and base branch. A failed read is in its `errors`."""
        # A target may say which revisions to follow, so what could not be expected takes a second round.
        self._remotes.prefetch(want for watch in watches for want in self._expected_wants(watch))
        drafts = [draft for watch in watches for draft in self._drafts(watch)]
        self._remotes.prefetch(want for draft in drafts for want in _chosen_wants(draft))
        for draft in drafts:
            snapshot = self._with_upstreams(draft)
            if conditions and not snapshot.errors:
                snapshot = self._with_conditions(snapshot)
            yield snapshot

    def baseline(self, snapshot: Snapshot, origin: Origin) -> Listing | None:
        """The source as it was at the commit in a `Source:` line; None if there is no such commit or file."""
        return read_baseline(self._remotes, self._reader, snapshot, origin)

    def moved(self, snapshot: Snapshot) -> Tracked | None:
        """An upstream whose branch is no longer at the commit that was read, if there is one."""
        with self._session.afresh() as session:
            remotes = Remotes(session)
            remotes.prefetch(Want.of(remotes.branch(u.repo, u.branch)) for u in snapshot.upstreams)
            for upstream in snapshot.upstreams:
                if remotes.branch(upstream.repo, upstream.branch).commit != upstream.commit:
                    return upstream
        return None

    def _expected_wants(self, watch: Watch) -> Iterator[Want]:
        sources = [source_for(watch, upstream) for upstream in watch.upstream]
        if self._tree is None:
            paths = [watch.file]
            if isinstance(watch.python, FromTarget):
                paths.append(watch.python.file)
            for source in sources:
                paths += source.target_files()
            yield Want(watch.repo, partial(self._bases, watch), tuple(paths))
        for upstream, source in zip(watch.upstream, sources, strict=True):
            yield Want(upstream.repo, partial(source.expected, self._remotes), _paths(watch, upstream))

    def _bases(self, watch: Watch) -> Sequence[Revision]:
        if self._tree:
            return [WorkingRevision(watch.repo, self._tree.bases[watch.name], self._tree.checkout)]
        return self._remotes.branches(watch.repo, watch.branches)

    def _drafts(self, watch: Watch) -> list[_Draft]:
        try:
            bases = self._bases(watch)
        except DriftbotError as error:
            return [_Draft(Snapshot(watch, ", ".join(watch.branches)), errors=[explain(error)])]
        return [self._draft(watch, base) for base in bases]

    def _draft(self, watch: Watch, base: Revision) -> _Draft:
        draft = _Draft(Snapshot(watch, base.name))
        with draft.noting_errors():
            target = self._reader.read(base, watch.file, watch.section)
            draft.snapshot = replace(draft.snapshot, commit=base.commit, targets=(target,))
            draft.snapshot = replace(draft.snapshot, matrix=_matrix(watch, base))
        if draft.errors:
            return draft
        for upstream in watch.upstream:
            with draft.noting_errors():
                for choice in source_for(watch, upstream).choose(self._remotes, base):
                    if not _is_the_target(watch, base, upstream, choice.revision):
                        draft.chosen.append((upstream, choice))
        return draft

    def _with_upstreams(self, draft: _Draft) -> Snapshot:
        snapshot = draft.snapshot
        upstreams: list[Tracked] = []
        for upstream, choice in draft.chosen:
            with draft.noting_errors():
                tracked = self._reader.read(choice.revision, upstream.file, upstream.section)
                if tracked not in upstreams:
                    upstreams.append(tracked)
        errors = draft.errors or untracked_names(snapshot.watch, upstreams, snapshot.targets[0])
        rules = rules_for(snapshot.watch, snapshot.targets, upstreams)
        return replace(snapshot, upstreams=tuple(upstreams), rules=rules, errors=tuple(dict.fromkeys(errors)))

    def _with_conditions(self, snapshot: Snapshot) -> Snapshot:
        try:
            return replace(snapshot, statuses=statuses_of(snapshot, self._outside))
        except DriftbotError as error:
            return replace(snapshot, errors=(explain(error),))


def _chosen_wants(draft: _Draft) -> Iterator[Want]:
    for upstream, choice in draft.chosen:
        yield Want.of(choice.revision, _paths(draft.snapshot.watch, upstream))


def _paths(watch: Watch, upstream: Upstream) -> tuple[str, ...]:
    """The files that will be read at each of the upstream's revisions."""
    probes = [pin.until.probe.file for pin in watch.pins.values() if pin.until and pin.until.probe]
    return (upstream.file, *probes)


def _is_the_target(watch: Watch, base: Revision, upstream: Upstream, revision: Revision) -> bool:
    """A list is never its own upstream, so sibling branches can share one list of branches."""
    is_the_base = revision.repo == base.repo and revision.name == base.name
    return is_the_base and upstream.file == watch.file and upstream.section == watch.section


def _matrix(watch: Watch, base: Revision) -> Matrix:
    if isinstance(watch.python, FromTarget):
        pythons = values_from(base, watch.python, "Python version", PYTHON.fullmatch)
    else:
        pythons = watch.python
    if len(pythons) > limits.PYTHONS:
        raise ReadError(f"{base.repo}@{base.name}: a watch may have {limits.PYTHONS} Python versions at most")
    return matrix_of(pythons, watch.platforms)
