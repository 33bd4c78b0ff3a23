"""HTTP reads from a package index, and `file:` ones from a folder laid out like one."""

import io
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from driftbot import __version__
from driftbot._util import slow_imports
from driftbot._util.errors import ReadError
from driftbot._util.retrying import retry
from driftbot._util.safe_text import redact

_ATTEMPTS = 3
_PAGE_BYTES = 2**27


class Reply(NamedTuple):
    """What a server answered, and from which address after any redirects."""

    status: int
    url: str
    headers: Mapping[str, str]
    body: bytes


class _Unanswered(Exception):
    """A request failed in a way that may pass."""


class Web:
    """A run's connections to package indexes. A host that keeps failing is not asked again."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._session = slow_imports.requests.Session()
        self._session.headers["User-Agent"] = f"driftbot/{__version__}"
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, slow_imports.requests.adapters.HTTPAdapter(pool_maxsize=64))
        self._down: dict[str, ReadError] = {}

    def close(self) -> None:
        self._session.close()

    def get(self, url: str, headers: Mapping[str, str] | None = None, *, most: int = _PAGE_BYTES) -> Reply:
        """A reply of 2xx, 304, 404 or 410. `most` limits the body's bytes; at 0 the body is not read."""
        if url.startswith("file:"):
            return _read_file(url)
        try:
            return retry(lambda: self._attempt(url, headers, most), on=_Unanswered, attempts=_ATTEMPTS)
        except _Unanswered as fault:
            error = ReadError(f"the package index is down or out of reach: {redact(url)}: {fault}")
            raise self._down.setdefault(urlsplit(url).netloc, error) from None

    def _attempt(self, url: str, headers: Mapping[str, str] | None, most: int) -> Reply:
        if known := self._down.get(urlsplit(url).netloc):
            raise known
        try:
            with self._session.get(url, headers=headers, timeout=self._timeout, stream=True) as reply:
                status = reply.status_code
                if reply.ok or status in (404, 410):
                    return Reply(status, reply.url, reply.headers, self._body(reply, most) if most else b"")
        except slow_imports.requests.RequestException as error:
            raise _Unanswered(f"no answer ({type(error).__name__})") from None
        if status >= 500 or status in (408, 429):
            raise _Unanswered(f"it answered {status}")
        raise ReadError(f"the package index refused {redact(url)}: it answered {status}")

    def _body(self, reply: "slow_imports.requests.Response", most: int) -> bytes:
        body = io.BytesIO()
        deadline = time.monotonic() + 10 * self._timeout
        for chunk in reply.iter_content(2**20):
            body.write(chunk)
            if body.tell() > most or time.monotonic() > deadline:
                raise ReadError(f"the package index sent too much, or too slowly, for {redact(reply.url)}")
        return body.getvalue()


def _read_file(url: str) -> Reply:
    path = Path(unquote(urlsplit(url).path))
    if url.endswith("/"):
        path /= "index.html"
    try:
        body = path.read_bytes()
    except FileNotFoundError:
        return Reply(404, url, {}, b"")
    except OSError as error:
        raise ReadError(f"cannot read the package index at {url}: {error.strerror}") from None
    return Reply(200, url, {"content-type": "text/html"}, body)
