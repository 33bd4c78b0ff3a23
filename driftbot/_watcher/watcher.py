"""From watches to snapshots."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import NamedTuple

from driftbot._conditions.asking import statuses_of
from driftbot._conditions.fixes import Fixes
from driftbot._conditions.interface import Outside
from driftbot._config.schema import Config, FromTarget, Upstream, Watch
from driftbot._formats.listing import Listing, load_listing
from driftbot._local.checkout import Checkout
from driftbot._pins.cells import PYTHON, matrix_of
from driftbot._pins.comments import Origin
from driftbot._policy.rule_book import rules_for, untracked_names
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import Tracked
from driftbot._remote import replies
from driftbot._remote.clone import NoSuchCommit, NotAFile
from driftbot._remote.session import Session
from driftbot._util import limits
from driftbot._util.errors import BadFile, DriftbotError, ReadError
from driftbot._util.names import is_branch
from driftbot._util.safe_text import explain, shorten
from driftbot._watcher.branches import Branches, Want
from driftbot._watcher.lists import strings_from


class WorkingTree(NamedTuple):
    """A checkout that stands in for the targets, and the base branch that it stands for in each watch."""

    checkout: Checkout
    bases: dict[str, str]


@dataclass(frozen=True)
class _Base:
    """One watch on one base branch, before its upstreams are read."""

    snapshot: Snapshot
    upstreams: tuple[tuple[Upstream, tuple[str, ...]], ...] = ()


class Watcher:
    def __init__(
        self, session: Session, config: Config, today: date, tree: WorkingTree | None = None
    ) -> None:
        self._session = session
        self._tree = tree
        self._branches = Branches(session, config)
        self._outside = Outside(session, today, self._read_beside, Fixes(session))

    def read(self, watches: Sequence[Watch], *, conditions: bool = True) -> Iterator[Snapshot]:
        """One snapshot for each watch and base branch. A failed read is in its `errors`."""
        self._branches.prefetch(want for watch in watches for want in self._first_wants(watch))
        bases = [base for watch in watches for base in self._bases(watch)]
        self._branches.prefetch(_want(b.snapshot.watch, *upstream) for b in bases for upstream in b.upstreams)
        for base in bases:
            snapshot = self._with_upstreams(base)
            yield self._with_conditions(snapshot) if conditions and not snapshot.errors else snapshot

    def baseline(self, snapshot: Snapshot, origin: Origin) -> Listing | None:
        """The source as it was at the commit in a `Source:` line; None if there is no such commit or file."""
        upstream = next(
            u for u in snapshot.watch.upstream if u.repo.is_named(origin.repo) and u.file == origin.file
        )
        heads = (u.commit for u in snapshot.upstreams if u.repo == upstream.repo)
        commit = next(
            (c for c in (origin.commit, *heads) if len(c) == 40 and c.startswith(origin.commit)), None
        )
        if commit is None and (slug := upstream.repo.slug):
            # git cannot fetch a short id.
            api = self._session.api(slug, visitor_from=snapshot.watch.repo)
            found = self._session.store.remember(
                ("commit", upstream.repo.url, origin.commit),
                replies.Sha,
                partial(api.find, f"/commits/{origin.commit}", replies.Sha),
            )
            commit = found.sha if found and found.sha.startswith(origin.commit) else None
        if commit is None:
            return None
        try:
            return self._branches.read(
                upstream.repo, commit[:12], upstream.file, upstream.section, commit
            ).listing
        except (NoSuchCommit, NotAFile, BadFile):
            return None

    def moved(self, snapshot: Snapshot) -> Tracked | None:
        """An upstream whose branch is no longer at the commit that was read, if there is one."""
        with self._session.afresh() as session:
            Branches(session).prefetch(Want(u.repo, (u.branch,), ()) for u in snapshot.upstreams)
            for upstream in snapshot.upstreams:
                if session.clone(upstream.repo).head(upstream.branch) != upstream.commit:
                    return upstream
        return None

    def _first_wants(self, watch: Watch) -> Iterator[Want]:
        if self._tree is None:
            lists = (
                x.file
                for x in (watch.python, *(u.branches for u in watch.upstream))
                if isinstance(x, FromTarget)
            )
            yield Want(watch.repo, tuple(watch.branches), (watch.file, *lists))
        for upstream in watch.upstream:
            # A list that comes from the target is guessed to be last run's, so as not to wait for the target.
            known = (
                upstream.branches if isinstance(upstream.branches, list) else self._last_list(watch, upstream)
            )
            yield _want(watch, upstream, tuple(known))

    def _last_list(self, watch: Watch, upstream: Upstream) -> list[str]:
        return self._session.store.get(("branches", watch.repo, upstream), list[str]) or []

    def _bases(self, watch: Watch) -> Iterator[_Base]:
        try:
            names = (
                [self._tree.bases[watch.name]]
                if self._tree
                else self._branches.named(watch.repo, watch.branches)
            )
        except DriftbotError as error:
            yield _Base(Snapshot(watch, ", ".join(watch.branches), errors=(explain(error),)))
            return
        for name in names:
            snapshot = Snapshot(watch, name)
            try:
                target, read = self._target(watch, name)
                snapshot = replace(snapshot, commit=target.commit, targets=(target,))
                pythons = _listed(watch.python, read, snapshot.where, "Python version", PYTHON.fullmatch)
                if len(pythons) > limits.PYTHONS:
                    raise ReadError(
                        f"{snapshot.where}: a watch may have {limits.PYTHONS} Python versions at most"
                    )
                snapshot = replace(snapshot, matrix=matrix_of(pythons, watch.platforms))
                yield _Base(snapshot, tuple((u, self._patterns(snapshot, u, read)) for u in watch.upstream))
            except DriftbotError as error:
                yield _Base(replace(snapshot, errors=(explain(error),)))

    def _target(self, watch: Watch, base: str) -> tuple[Tracked, Callable[[str], bytes | None]]:
        if self._tree is None:
            target = self._branches.read(watch.repo, base, watch.file, watch.section)
            return target, partial(self._session.clone(watch.repo).read, target.commit)
        checkout = self._tree.checkout
        listing = load_listing(checkout.read, watch.file, f"{watch.repo}@{base} (checkout)", watch.section)
        return Tracked(watch.repo, base, checkout.commit() or "", watch.file, listing), checkout.read

    def _patterns(
        self, snapshot: Snapshot, upstream: Upstream, read: Callable[[str], bytes | None]
    ) -> tuple[str, ...]:
        names = _listed(upstream.branches, read, snapshot.where, "branch name", partial(is_branch, glob=True))
        if isinstance(upstream.branches, FromTarget) and names != self._last_list(snapshot.watch, upstream):
            self._session.store.put(("branches", snapshot.watch.repo, upstream), names)
        return tuple(names)

    def _with_upstreams(self, base: _Base) -> Snapshot:
        snapshot, watch = base.snapshot, base.snapshot.watch
        errors = list(snapshot.errors)
        upstreams: dict[Tracked, None] = {}
        for upstream, patterns in base.upstreams:
            own = (upstream.repo, upstream.file, upstream.section) == (watch.repo, watch.file, watch.section)
            names: list[str] = []
            with _noting(errors):
                names = self._branches.named(upstream.repo, patterns)
            for name in names:
                with _noting(errors):
                    if not (own and name == snapshot.base):
                        upstreams[
                            self._branches.read(upstream.repo, name, upstream.file, upstream.section)
                        ] = None
        if snapshot.target is None:
            return snapshot
        errors = errors or untracked_names(watch, list(upstreams), snapshot.target)
        rules = rules_for(watch, snapshot.targets, list(upstreams))
        return replace(snapshot, upstreams=tuple(upstreams), rules=rules, errors=tuple(dict.fromkeys(errors)))

    def _with_conditions(self, snapshot: Snapshot) -> Snapshot:
        try:
            return replace(snapshot, statuses=statuses_of(snapshot, self._outside))
        except DriftbotError as error:
            return replace(snapshot, errors=(explain(error),))

    def _read_beside(self, file: Tracked, path: str) -> bytes | None:
        return self._session.clone(file.repo).read(file.commit, path)


def _want(watch: Watch, upstream: Upstream, patterns: tuple[str, ...]) -> Want:
    probes = (pin.until.probe.file for pin in watch.pins.values() if pin.until and pin.until.probe)
    return Want(upstream.repo, patterns, (upstream.file, *probes))


def _listed(
    given: list[str] | FromTarget,
    read: Callable[[str], bytes | None],
    origin: str,
    noun: str,
    good: Callable[[str], object],
) -> list[str]:
    if isinstance(given, list):
        return given
    where = f"{origin} {given.file}"
    found = strings_from(given, read(given.file), where)
    for item in found:
        if not good(item):
            raise ReadError(f"{where}: {shorten(item, 80)!r} is no {noun}")
    return found


@contextlib.contextmanager
def _noting(errors: list[str]) -> Iterator[None]:
    try:
        yield
    except DriftbotError as error:
        errors.append(explain(error))
