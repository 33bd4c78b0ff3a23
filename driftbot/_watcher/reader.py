"""Reads lists of requirements at revisions."""

from driftbot._formats.listing import Listing, load_listing
from driftbot._policy.tracked import TrackedFile
from driftbot._util import log
from driftbot._util.errors import ReadError
from driftbot._util.fact import Fact
from driftbot._watcher.revisions import Revision


class ListingReader:
    """Parses each upstream once, however many watches share it, and remembers where each list came from."""

    def __init__(self) -> None:
        self._listings: dict[object, Listing | ReadError] = {}
        self._tracked: dict[object, TrackedFile] = {}
        self._revisions: dict[TrackedFile, Revision] = {}

    def listing(self, revision: Revision, file: str, section: str | None) -> Listing:
        # The label is in the key because two watches may spell one repository differently.
        key = revision, revision.label, file, section
        if key not in self._listings:
            try:
                self._listings[key] = load_listing(revision.read, file, revision.label, section)
                log.debug("parsed", repo=revision.repo, branch=revision.ref.name, file=file)
            except ReadError as error:
                self._listings[key] = error
        found = self._listings[key]
        if isinstance(found, ReadError):
            raise type(found)(str(found))
        return found

    def track(
        self, revision: Revision, listing: Listing, *, same_repo: bool = False, because: Fact | None = None
    ) -> TrackedFile:
        """The list with its revision. The same arguments give the same object."""
        key = listing, same_repo, because
        if key not in self._tracked:
            tracked = TrackedFile(
                revision.repo,
                revision.ref.name,
                revision.commit,
                listing.document.path,
                listing,
                link=revision.link,
                same_repo=same_repo,
                chosen_because=because,
            )
            self._tracked[key] = tracked
            self._revisions[tracked] = revision
        return self._tracked[key]

    def revision_of(self, file: TrackedFile) -> Revision:
        return self._revisions[file]

    def read_beside(self, file: TrackedFile, path: str) -> bytes | None:
        """Another file of the revision that this one was read from."""
        return self._revisions[file].read(path)
