"""Reads lists of requirements at revisions."""

from driftbot._formats.listing import load_listing
from driftbot._policy.tracked import Tracked
from driftbot._util import log
from driftbot._util.errors import ReadError
from driftbot._watcher.revisions import Revision


class Reader:
    """Parses each file once, however many watches share it, and remembers where it came from."""

    def __init__(self) -> None:
        self._lists: dict[object, Tracked | ReadError] = {}
        self._revisions: dict[Tracked, Revision] = {}

    def read(self, revision: Revision, file: str, section: str | None) -> Tracked:
        # The label is in the key because two watches may spell one repository differently.
        key = revision, revision.label, file, section
        if key not in self._lists:
            try:
                self._lists[key] = self._parse(revision, file, section)
            except ReadError as error:
                self._lists[key] = error
        found = self._lists[key]
        if isinstance(found, ReadError):
            raise type(found)(str(found))
        return found

    def read_beside(self, file: Tracked, path: str) -> bytes | None:
        """Another file of the revision that this one was read from."""
        return self._revisions[file].read(path)

    def _parse(self, revision: Revision, file: str, section: str | None) -> Tracked:
        listing = load_listing(revision.read, file, revision.label, section)
        log.debug("parsed", repo=revision.repo, branch=revision.name, file=file)
        tracked = Tracked(revision.repo, revision.name, revision.commit, file, listing, link=revision.link)
        self._revisions[tracked] = revision
        return tracked
