"""The releases that one environment can see: from the index that supplies each package, up to its cutoff."""

import threading
from datetime import UTC, datetime, timedelta

from packaging.version import Version

from driftbot._config.schema import InstallCheck
from driftbot._index.index import Index
from driftbot._pins.environment import InstallSettings
from driftbot._pins.releases import Distribution, Metadata, Project, System
from driftbot._session import Session
from driftbot._util.errors import ReadError
from driftbot._util.records import replace
from driftbot._util.safe_text import redact


class NoUploadTimes(ReadError):
    """An index does not say when its files came, so nothing can be resolved as of a past time."""


class Catalog:
    """An index that a repository's files name is asked only if the config names it too."""

    def __init__(
        self, session: Session, check: InstallCheck, settings: InstallSettings, now: datetime
    ) -> None:
        self._session = session
        self._check = check
        self._settings = settings
        self._now = settings.as_of or now
        self._usual = session.index(check)
        self._sources = dict(settings.sources)
        self._cutoffs = dict(settings.exclude_newer_of)
        self._projects: dict[str, Project] = {}
        self._lock = threading.Lock()

    def unnamed_index(self, package: str) -> str | None:
        """The index that supplies the package, if the config does not name it. It is empty if not known."""
        address = self._sources.get(package, self._settings.main_index)
        if address is None or self._session.named_index(self._check, address):
            return None
        return address

    def doubtful_index(self, package: str) -> str | None:
        """An index that supplies the package or may do so, and that the config does not name."""
        if package not in self._sources:
            for address in self._settings.first_indexes:
                index = self._session.named_index(self._check, address)
                if index is None:
                    return address
                if index.project(package).releases:
                    return None
        return self.unnamed_index(package)

    def cutoff(self, package: str) -> datetime | None:
        """The last moment whose uploads count."""
        moments = []
        if self._settings.as_of or self._settings.min_age:
            moments.append(self._now - self._settings.min_age)
        written = self._cutoffs.get(package, self._settings.exclude_newer)
        if isinstance(written, timedelta):
            moments.append(self._now - written)
        elif written:
            moments.append(written)
        return min(moments, default=None)

    def delay(self, package: str) -> timedelta:
        """How long after its upload the project's own installs first see a release."""
        written = self._cutoffs.get(package, self._settings.exclude_newer)
        return written if isinstance(written, timedelta) else timedelta()

    def whole_project(self, package: str) -> Project:
        """All the package's releases, those after the cutoff too."""
        if self.unnamed_index(package) is not None:
            return Project(package, {})
        project = self.supplier(package).project(package)
        return replace(project, takes_prereleases=True) if self._settings.takes_prereleases else project

    def project(self, package: str) -> Project:
        """The releases that count. There are none if the index lacks the package, or may not be asked."""
        whole, cutoff = self.whole_project(package), self.cutoff(package)
        if cutoff is None:
            return whole
        with self._lock:
            if package not in self._projects:
                self._projects[package] = self._up_to(cutoff, whole)
            return self._projects[package]

    def metadata(self, package: str, version: Version, system: System | None = None) -> Metadata:
        return self.supplier(package).metadata(package, version, system)

    def fingerprint(self, package: str) -> str:
        """Changes whenever `project` does, be it by an upload or by a cutoff that moves on."""
        if self.unnamed_index(package) is not None:
            return ""
        pages = self.supplier(package).fingerprint(package)
        if self.cutoff(package) is None:
            return pages
        return f"{pages}:{sum(map(len, self.project(package).releases.values()))}"

    def supplier(self, package: str) -> Index:
        if package not in self._sources:
            for address in self._settings.first_indexes:
                index = self._session.named_index(self._check, address)
                if index and index.project(package).releases:
                    return index
        own = self._sources.get(package, self._settings.main_index)
        return (own and self._session.named_index(self._check, own)) or self._usual

    def _up_to(self, cutoff: datetime, project: Project) -> Project:
        """A file of unknown age is as old as its release. If that is unknown too, it counts only today."""
        is_past = self._settings.as_of is not None
        if is_past and project.releases and not has_upload_times(project):
            address = redact(self.supplier(project.name).urls[0])
            raise NoUploadTimes(
                f"the package index {address} does not say when {project.name} was uploaded, "
                "so nothing can be resolved as of a past time; use an index that gives `upload-time`"
            )

        def counts(file: Distribution, version: Version) -> bool:
            uploaded = uploaded_at(file) or released_at(project, version)
            return uploaded <= cutoff if uploaded else not is_past

        releases = {}
        for version, files in project.releases.items():
            if counted := [file for file in files if counts(file, version)]:
                releases[version] = counted
        return replace(project, releases=releases)


def uploaded_at(file: Distribution) -> datetime | None:
    try:
        moment = datetime.fromisoformat(file.upload_time or "")
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def released_at(project: Project, version: Version) -> datetime | None:
    """When the release's first file was uploaded, if the index tells."""
    return min(filter(None, map(uploaded_at, project.releases[version])), default=None)


def has_upload_times(project: Project) -> bool:
    return any(released_at(project, version) for version in project.releases)
