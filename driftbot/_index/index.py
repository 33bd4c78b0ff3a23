"""The package index: each package's releases, and each release's metadata."""

import hashlib
import re
import threading
from collections.abc import Callable, Collection, Sequence
from typing import ParamSpec, TypeVar
from urllib.parse import urldefrag, urljoin, urlsplit

import cachetools
from packaging.utils import canonicalize_name
from packaging.version import Version

from driftbot._index.metadata import read_metadata
from driftbot._index.pages import NoPage, ProjectPage, is_served, listed_packages, read_page
from driftbot._index.web import Web, refused
from driftbot._local.store import Store
from driftbot._pins.releases import Distribution, Metadata, Project, System, releases_of
from driftbot._util.errors import ReadError
from driftbot._util.safe_text import redact, shorten, without_password

P = ParamSpec("P")
T = TypeVar("T")

_OTHERS_TRIED = 3


def _once(function: Callable[P, T]) -> Callable[P, T]:
    """Remember the function's results. A thread waits for one that another thread is working out."""
    return cachetools.cached({}, condition=threading.Condition())(function)


class Index:
    """One or more indexes, taken together as pip takes them. Asks for each thing once, from any thread."""

    def __init__(self, urls: Sequence[str], web: Web, store: Store) -> None:
        self.urls = tuple(url.rstrip("/") + "/" for url in urls)
        self._web = web
        self._store = store
        self._main_has: list[str] = []
        self._main_forbids: list[str] = []
        self._main_serves_others = False
        self._has_releases = False
        self._pages = _once(self._read_pages)
        self._fingerprints = _once(self._digest_pages)
        self._projects = _once(self._parse_pages)
        self._metadata = _once(self._read_metadata)

    def fingerprint(self, package: str) -> str:
        """Changes whenever what the index says of the package does."""
        return self._fingerprints(package)

    def project(self, package: str) -> Project:
        """It has no releases if the index lacks the package."""
        project = self._projects(package)
        if package in self._main_forbids:
            self.check_forbidden()
        return project

    def digests(self, package: str) -> dict[str, str]:
        """The SHA-256 of each of the package's files for which the index gives one, by the file's `url`."""
        return {url: digest for page in self._pages(package) for url, digest in page.digests().items()}

    def metadata(self, package: str, version: Version, system: System | None = None) -> Metadata:
        """A release's metadata, from its wheel for `system` if it has one.

        It is empty for a release without any wheel, unless the index publishes it.
        """
        return self._metadata(package, self.project(package).described_by(version, system))

    def check_alive(self, packages: Collection[str]) -> None:
        """An address that knows none of the packages is more likely wrong than all of them are."""
        if not packages or any(self.project(package).releases for package in packages):
            return
        if self._main_serves_others or self._has_releases:
            return
        if len(packages) > 2 or self._web.get(self.urls[0], most=0).status != 200:
            raise ReadError(
                f"the package index {redact(self.urls[0])} knows none of the packages; check its address"
            )

    def check_forbidden(self) -> None:
        """A 403 from the main index means that it lacks a package only if it serves some other."""
        if not self._main_forbids or self._main_serves_others:
            return
        main = self.urls[0]
        # A page that this run has may be a stored one, so it is asked for again.
        others = self._main_has or map(canonicalize_name, listed_packages(self._web, main))
        untried = [package for package in others if package not in self._main_forbids]
        if not any(is_served(self._web, main, package) for package in untried[:_OTHERS_TRIED]):
            raise refused(f"{main}{min(self._main_forbids)}/", 403)
        self._main_serves_others = True

    def _read_pages(self, package: str) -> list[ProjectPage]:
        if not re.fullmatch(r"[A-Za-z0-9][\w.-]*", package):  # It would lead to another address.
            return []
        pages = [read_page(self._web, self._store, url, package) for url in self.urls]
        if pages[0] is NoPage.FORBIDDEN:
            self._main_forbids.append(package)
        elif isinstance(pages[0], ProjectPage):
            self._main_has.append(package)
        return [page for page in pages if isinstance(page, ProjectPage)]

    def _digest_pages(self, package: str) -> str:
        return "+".join(hashlib.sha256(page.body).hexdigest()[:20] for page in self._pages(package))

    def _parse_pages(self, package: str) -> Project:
        files = [file for page in self._pages(package) for file in self._files_on(page)]
        releases = releases_of(package, files)
        if releases:
            self._has_releases = True
        return Project(package, releases)

    def _files_on(self, page: ProjectPage) -> list[Distribution]:
        """HTML is slow to parse, and its parser slow to load, so what such a page lists is stored."""
        if page.is_json:
            return page.files()
        key = "files on a page", hashlib.sha256(page.body).hexdigest()
        return self._store.remember(key, list[Distribution], page.files)

    def _read_metadata(self, package: str, file: Distribution) -> Metadata:
        try:
            urlsplit(file.url).port  # noqa: B018 - it raises where the link is no address
        except ValueError:
            index, link = redact(self.urls[0]), shorten(redact(file.url), 80)
            return Metadata(unreadable=f"the index {index} links {package} to `{link}`, which is no URL")
        # A published file never changes, so the stored answer needs no check.
        return self._store.remember(
            ("release metadata", self.urls, file.filename, file.url),
            Metadata,
            lambda: read_metadata(self._web, file, self._address(package, file)),
        )

    def _address(self, package: str, file: Distribution) -> str:
        """The file's address, with the index's password if it is on the index's own host."""
        *others, page = self._pages(package)
        page = next(
            (other for other in others if any(own.url == file.url for own in self._files_on(other))), page
        )
        url = urlsplit(urldefrag(urljoin(page.url, file.url)).url)
        if url.scheme not in ("http", "https") and not page.url.startswith("file:"):
            raise ReadError(f"the package index lists {file.filename} at a {url.scheme}: address")
        # Two indexes on one host may have different logins, so the page's own index comes first.
        indexes = sorted(self.urls, key=lambda index: not page.url.startswith(without_password(index)))
        for index in map(urlsplit, indexes):
            host = index.netloc.rpartition("@")[2]
            if index.scheme == url.scheme and host == url.netloc:
                return url._replace(netloc=index.netloc).geturl()
        return url.geturl()
