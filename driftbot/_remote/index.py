"""The simple index: JSON where it is offered, else HTML."""

import hashlib
import re
import threading
import time
import zipfile
import zlib
from collections.abc import Callable, Collection, Sequence
from typing import Any, TypeVar
from urllib.parse import urldefrag, urljoin, urlsplit

import msgspec

from driftbot._local.store import Store
from driftbot._pins.releases import File, Project, releases_of
from driftbot._remote.web import RemoteFile, Web
from driftbot._util.errors import ReadError
from driftbot._util.safe_text import redact, without_password

T = TypeVar("T")

JSON = "application/vnd.pypi.simple.v1+json"
_ACCEPT = f"{JSON}, application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.1"
_METADATA_BYTES = 2**23


class _Page(msgspec.Struct):
    url: str
    is_json: bool
    body: bytes
    validators: dict[str, str]
    fresh_until: float


class _Files(msgspec.Struct):
    files: list[File]


def default_index(store: Store) -> str:
    def ask() -> str:
        from pypi_simple import PYPI_SIMPLE_ENDPOINT

        return str(PYPI_SIMPLE_ENDPOINT)

    return store.remember("default index", str, ask)  # the import takes half a second


class Index:
    """One or more indexes, taken together as pip takes them. Asks for each thing once, from any thread."""

    def __init__(self, urls: Sequence[str], web: Web, store: Store) -> None:
        self.urls = tuple(url.rstrip("/") + "/" for url in urls)
        self._web = web
        self._store = store
        self._known: dict[object, Any] = {}
        self._turns: dict[object, threading.Lock] = {}

    def fingerprint(self, name: str) -> str:
        """Changes whenever what the index says of the package does."""

        def digest() -> str:
            return "+".join(hashlib.sha256(page.body).hexdigest()[:20] for page in self._pages(name))

        return self._once(("fingerprint", name), digest)

    def project(self, name: str) -> Project:
        def parse() -> Project:
            return Project(name, releases_of(name, (f for page in self._pages(name) for f in _files(page))))

        return self._once(("project", name), parse)

    def check_alive(self, names: Collection[str]) -> None:
        """An address that knows none of the packages is more likely wrong than all of them are."""
        if not names or any(self._pages(name) and self.project(name).releases for name in names):
            return
        if len(names) > 2 or self._web.get(self.urls[0], most=0).status != 200:
            raise ReadError(
                f"the package index {redact(self.urls[0])} knows none of the packages; check its address"
            )

    def metadata(self, name: str, file: File) -> str:
        """The headers of a file's METADATA that resolving needs. A published file never changes."""

        def read() -> str:
            url = self._located(name, file)
            reply = self._web.get(f"{url}.metadata", most=_METADATA_BYTES) if file.core_metadata else None
            data = (
                reply.body
                if reply and reply.status == 200
                else self._from_wheel(url)
                if file.is_wheel
                else b""
            )
            headers = re.sub(r"\r?\n[ \t]+", " ", re.split(r"\r?\n\r?\n", data.decode(errors="replace"))[0])
            return "\n".join(
                re.findall(r"(?im)^(?:requires-dist|requires-python|provides-extra):[^\r\n]*", headers)
            )

        key = "metadata", self.urls, file.filename, file.url
        return self._once(key, lambda: self._store.remember(key, str, read))

    def _once(self, key: object, make: Callable[[], T]) -> T:
        with self._turns.setdefault(key, threading.Lock()):
            if key not in self._known:
                self._known[key] = make()
        answer: T = self._known[key]
        return answer

    def _pages(self, name: str) -> list[_Page]:
        return self._once(
            ("pages", name), lambda: list(filter(None, (self._page(u, name) for u in self.urls)))
        )

    def _page(self, index: str, name: str) -> _Page | None:
        url = f"{index}{name}/"
        key = "page", url
        page = self._store.get(key, _Page)
        if page and time.time() < page.fresh_until:
            return page
        reply = self._web.get(url, {"Accept": _ACCEPT, **(page.validators if page else {})})
        if reply.status in (404, 410):
            return None
        control = reply.headers.get("cache-control", "")
        lifetime = None if "no-cache" in control else re.search(r"\bmax-age=(\d{1,9})", control)
        fresh_until = time.time() + min(int(lifetime[1]), 600) if lifetime else 0
        if reply.status == 304 and page:
            page.fresh_until = fresh_until
        else:
            sort = reply.headers.get("content-type", "")
            if "json" not in sort and "html" not in sort:
                raise ReadError(f"{redact(url)} is no page of a package index: it is {sort or 'of no type'}")
            if "json" not in sort and not _is_about(name, reply.body):
                raise ReadError(
                    f"{redact(url)} says nothing of {name}: the package index is down, or wants a login"
                )
            asks = {"If-None-Match": "etag", "If-Modified-Since": "last-modified"}
            validators = {ask: reply.headers[told] for ask, told in asks.items() if told in reply.headers}
            page = _Page(without_password(reply.url), "json" in sort, reply.body, validators, fresh_until)
        if (fresh_until or (page.validators and reply.status == 200)) and "no-store" not in control:
            self._store.put(key, page)
        return page

    def _located(self, name: str, file: File) -> str:
        """The file's address, with the index's password if it is on the index's own host."""
        pages = self._pages(name)
        page = pages[0] if len(pages) == 1 else next(page for page in pages if file in _files(page))
        url = urlsplit(urldefrag(urljoin(page.url, file.url)).url)
        if url.scheme not in ("http", "https") and not page.url.startswith("file:"):
            raise ReadError(f"the package index lists {file.filename} at a {url.scheme}: address")
        for index in map(urlsplit, self.urls):
            if (index.scheme, index.netloc.rpartition("@")[2]) == (url.scheme, url.netloc):
                return url._replace(netloc=index.netloc).geturl()
        return url.geturl()

    def _from_wheel(self, url: str) -> bytes:
        try:
            with zipfile.ZipFile(RemoteFile(self._web, url)) as wheel:
                name = next(n for n in wheel.namelist() if re.fullmatch(r"[^/]+\.dist-info/METADATA", n))
                with wheel.open(name) as member:
                    return member.read(_METADATA_BYTES)
        except (zipfile.BadZipFile, zlib.error, StopIteration, EOFError, NotImplementedError):
            raise ReadError(f"cannot read the metadata of {redact(url)}: it is no sound wheel") from None


def _is_about(name: str, html: bytes) -> bool:
    """A notice or a login form can come with status 200, and must not pass for a list with no releases."""
    start = html[:65536].decode(errors="replace").lower()
    text, spelt = re.sub(r"<[^<>]*>", " ", start), name.replace("-", "[-_.]+")
    return bool(
        "pypi:repository-version" in start
        or re.search(rf"(?<![a-z0-9]){spelt}-v?\d|links for|index of", text)
        or not re.sub(spelt, "", text).strip()
    )


def _files(page: _Page) -> list[File]:
    try:
        if page.is_json:
            return msgspec.json.decode(page.body, type=_Files).files
        from pypi_simple import RepositoryPage

        return [
            File(
                link.text.strip(),
                link.url,
                str(link.attrs.get("data-requires-python", "")),
                "data-yanked" in link.attrs and (str(link.attrs["data-yanked"]) or True),
                "data-core-metadata" in link.attrs or "data-dist-info-metadata" in link.attrs,
            )
            for link in RepositoryPage.from_html(page.body).links
        ]
    except Exception as error:  # each parser has its own errors
        raise ReadError(f"{redact(page.url)} is no page of a package index: {error}") from None
