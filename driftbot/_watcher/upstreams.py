"""Which revisions a watch's upstreams are read at, and whether those have moved since."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from driftbot._config.schema import Upstream, Watch
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import TrackedFile
from driftbot._util.fact import Fact
from driftbot._watcher.remotes import Remotes, Want
from driftbot._watcher.revisions import Revision, is_same_ref
from driftbot._watcher.sources.registry import source_for


class Followed(NamedTuple):
    """An upstream of the config, at one of its revisions."""

    upstream: Upstream
    revision: Revision
    because: Fact | None
    same_repo: bool


def followed(remotes: Remotes, snapshot: Snapshot, upstream: Upstream, base: Revision) -> Iterator[Followed]:
    watch = snapshot.watch
    for choice in source_for(watch, upstream).choose(remotes, base, snapshot):
        if not is_same_ref(choice.revision, base):
            yield Followed(upstream, choice.revision, choice.because, same_repo=False)
        elif upstream.file != watch.file or upstream.section != watch.section:
            # A list is never its own upstream, so sibling branches can share one list of branches.
            yield Followed(upstream, base, choice.because, same_repo=True)


def expected_want(remotes: Remotes, watch: Watch, upstream: Upstream, tree: Revision | None) -> Want:
    """What can be fetched before the target has come. A working tree's own branch never is."""

    def revisions() -> Sequence[Revision]:
        expected = source_for(watch, upstream).expected(remotes)
        return [revision for revision in expected if not (tree and is_same_ref(revision, tree))]

    return Want(watch.repo_of(upstream), revisions, paths_at(watch, upstream))


def paths_at(watch: Watch, upstream: Upstream) -> tuple[str, ...]:
    """The files that will be read at each of the upstream's revisions."""
    probes = [pin.until.probe.file for pin in watch.pins.values() if pin.until and pin.until.probe]
    return (upstream.file, *probes)


def first_moved(remotes: Remotes, snapshot: Snapshot) -> TrackedFile | None:
    """An upstream that would not be the same if it were read now. `remotes` must have read nothing yet."""
    watch = snapshot.watch
    base = remotes.branch(watch.repo, snapshot.base)
    now = {}
    for upstream in watch.upstream:
        for item in followed(remotes, snapshot, upstream, base):
            now[item.revision.repo, item.revision.ref.name] = item.revision
    remotes.prefetch(Want.of(revision) for revision in now.values())
    for tracked in snapshot.upstreams:
        revision = now.get((tracked.repo, tracked.branch))
        if revision is None or _differs(tracked, revision):
            return tracked
    return None


def _differs(tracked: TrackedFile, revision: Revision) -> bool:
    if revision.commit == tracked.commit:
        return False
    if not tracked.same_repo:
        return True
    # No comment names this commit, so only the files count.
    documents = tracked.listing.documents
    return any(revision.read(path) != document.data for path, document in documents.items())
