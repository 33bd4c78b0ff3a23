"""One package's page in a simple index: JSON where it is offered, else HTML."""

import re
import time
from enum import Enum, auto
from typing import TYPE_CHECKING
from urllib.parse import unquote

import msgspec
from requests.utils import parse_dict_header

from driftbot._index.web import Reply, Web
from driftbot._local.store import Store
from driftbot._pins.releases import Distribution
from driftbot._util.errors import ReadError
from driftbot._util.safe_text import redact, without_password

if TYPE_CHECKING:
    from pypi_simple import Link

JSON = "application/vnd.pypi.simple.v1+json"
_ACCEPT = f"{JSON}, application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.1"
_FRESH_SECONDS = 600


class NoPage(Enum):
    """Why an index gave no page."""

    MISSING = auto()
    FORBIDDEN = auto()
    """Some indexes answer 403 for a package that they lack, and others for a wrong login."""


class _Package(msgspec.Struct):
    """One entry of the front page."""

    name: str


class _JsonRoot(msgspec.Struct):
    """The front page, in JSON."""

    projects: list[_Package]


class _JsonPage(msgspec.Struct):
    """A package's page, in JSON."""

    files: list[Distribution]


class _HashedFile(msgspec.Struct):
    """What few runs need of a file, and `Distribution` therefore leaves out."""

    url: str
    hashes: dict[str, str] = {}


class _HashedPage(msgspec.Struct):
    """A package's page, in JSON, for its hashes."""

    files: list[_HashedFile]


class ProjectPage(msgspec.Struct):
    """A page as it was sent. It is parsed only when a stored answer that rests on it will not do."""

    url: str
    is_json: bool
    body: bytes
    validators: dict[str, str]
    """The request headers that ask whether it has changed."""
    fresh_until: float

    def files(self) -> list[Distribution]:
        try:
            if self.is_json:
                return msgspec.json.decode(self.body, type=_JsonPage).files
            links = _links(self.body)
            return [_linked_file(link) for link in links]
        except Exception as error:  # Each parser has its own errors.
            raise ReadError(f"{redact(self.url)} is no page of a package index: {error}") from None

    def digests(self) -> dict[str, str]:
        """Each file's SHA-256, by its `url`."""
        given = {file.url: file.url.partition("#sha256=")[2] for file in self.files()}
        if self.is_json:
            try:
                files = msgspec.json.decode(self.body, type=_HashedPage).files
            except msgspec.DecodeError as error:
                raise ReadError(f"{redact(self.url)} is no page of a package index: {error}") from None
            given = {file.url: file.hashes.get("sha256", "") for file in files}
        return {url: text.lower() for url, text in given.items() if re.fullmatch("[0-9a-fA-F]{64}", text)}


def _linked_file(link: "Link") -> Distribution:
    yanked: bool | str = False
    if "data-yanked" in link.attrs:
        yanked = str(link.attrs["data-yanked"]) or True
    return Distribution(
        filename=_last_part(link.url),
        url=link.url,
        requires_python=str(link.attrs.get("data-requires-python", "")),
        yanked=yanked,
        core_metadata="data-core-metadata" in link.attrs or "data-dist-info-metadata" in link.attrs,
        upload_time=str(link.attrs.get("data-upload-time", "")) or None,
    )


def _links(html: bytes) -> list["Link"]:
    from pypi_simple import RepositoryPage

    return RepositoryPage.from_html(html).links


def _last_part(url: str) -> str:
    """As in pip, the name of what is linked comes from the address. The link's text can be anything."""
    return unquote(re.split("[?#]", url)[0].rstrip("/").rpartition("/")[2])


def listed_packages(web: Web, index: str) -> list[str]:
    """The packages on the index's front page; none if it has no such page."""
    reply = web.get(index, {"Accept": _ACCEPT}, expected=[403])
    if reply.status != 200:
        return []
    try:
        if "json" in reply.headers.get("content-type", ""):
            return [package.name for package in msgspec.json.decode(reply.body, type=_JsonRoot).projects]
        return [_last_part(link.url) for link in _links(reply.body)]
    except Exception:  # Each parser has its own errors.
        return []


def is_served(web: Web, index: str, package: str) -> bool:
    """Whether the index gives out the package's page right now."""
    return web.get(f"{index}{package}/", {"Accept": _ACCEPT}, most=0, expected=[403]).status == 200


def read_page(web: Web, store: Store, index: str, package: str) -> ProjectPage | NoPage:
    """The page, from the store for as long as the index allows."""
    url = f"{index}{package}/"
    key = "page", url
    stored = store.get(key, ProjectPage)
    if stored and time.time() < stored.fresh_until:
        return stored
    reply = web.get(url, {"Accept": _ACCEPT, **(stored.validators if stored else {})}, expected=[403])
    if reply.status == 403:
        return NoPage.FORBIDDEN
    if reply.status in (404, 410):
        return NoPage.MISSING
    page = stored if stored and reply.status == 304 else _new_page(reply, url, package)
    control = parse_dict_header(reply.headers.get("cache-control", ""))
    lifetime = control.get("max-age") or ""
    page.fresh_until = 0
    if re.fullmatch("[0-9]{1,9}", lifetime) and "no-cache" not in control:
        page.fresh_until = time.time() + min(int(lifetime), _FRESH_SECONDS)
    can_revalidate = page.validators and reply.status == 200
    if (page.fresh_until or can_revalidate) and "no-store" not in control:
        store.put(key, page)
    return page


def _new_page(reply: Reply, url: str, package: str) -> ProjectPage:
    content_type = reply.headers.get("content-type", "")
    is_json = "json" in content_type
    if not is_json and "html" not in content_type:
        raise ReadError(f"{redact(url)} is no page of a package index: it is {content_type or 'of no type'}")
    if not is_json and not _is_about(package, reply.body):
        raise ReadError(
            f"{redact(url)} says nothing of {package}: the package index is down, or wants a login"
        )
    validators = {}
    for request_header, reply_header in (("If-None-Match", "etag"), ("If-Modified-Since", "last-modified")):
        if reply_header in reply.headers:
            validators[request_header] = reply.headers[reply_header]
    return ProjectPage(without_password(reply.url), is_json, reply.body, validators, fresh_until=0)


def _is_about(package: str, html: bytes) -> bool:
    """A notice or a login form can come with status 200, and must not pass for a list with no releases."""
    start = html[:65536].decode(errors="replace").lower()
    if "pypi:repository-version" in start:
        return True
    any_spelling = package.replace("-", "[-_.]+")
    if re.search(rf"href=[^<>]*{any_spelling}-v?\d[^<>/]*\.(whl|zip|tar|tgz)", start):
        return True
    text = re.sub(r"<[^<>]*>", " ", start)
    if re.search(rf"(?<![a-z0-9]){any_spelling}-v?\d|links for|index of", text):
        return True
    # An empty list may have the package's name as its heading, and no other text.
    return not re.sub(any_spelling, "", text).strip()
