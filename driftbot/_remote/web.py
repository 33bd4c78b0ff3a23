"""HTTP reads from a package index, and `file:` ones from a folder laid out like one."""

import io
import re
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from driftbot import __version__
from driftbot._remote.github import back_off
from driftbot._util import slow_imports
from driftbot._util.errors import ReadError
from driftbot._util.safe_text import redact

_ATTEMPTS = 3
_CHUNK = 2**16


class Reply(NamedTuple):
    status: int
    url: str
    headers: Mapping[str, str]
    body: bytes


class Web:
    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._session = slow_imports.requests.Session()
        self._session.headers["User-Agent"] = f"driftbot/{__version__}"
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, slow_imports.requests.adapters.HTTPAdapter(pool_maxsize=64))
        self._down: dict[str, str] = {}

    def close(self) -> None:
        self._session.close()

    def get(self, url: str, headers: Mapping[str, str] | None = None, *, most: int = 2**27) -> Reply:
        """A reply of 2xx, 304, 404 or 410. With `most` at 0 the body is not read."""
        if url.startswith("file:"):
            return _local(url)
        host = urlsplit(url).netloc
        for attempt in range(_ATTEMPTS):
            if host in self._down:
                break
            try:
                with self._session.get(url, headers=headers, timeout=self._timeout, stream=True) as reply:
                    if reply.ok or reply.status_code in (404, 410):
                        return Reply(reply.status_code, reply.url, reply.headers, self._body(reply, most))
                    fault = f"it answered {reply.status_code}"
                    if reply.status_code < 500 and reply.status_code not in (408, 429):
                        raise ReadError(f"the package index refused {redact(url)}: {fault}")
            except slow_imports.requests.RequestException as error:
                fault = f"no answer ({type(error).__name__})"
            if attempt < _ATTEMPTS - 1:
                back_off(attempt)
            else:
                self._down.setdefault(host, f"{redact(url)}: {fault}")
        raise ReadError(f"the package index is down or out of reach: {self._down[host]}")

    def _body(self, reply: "slow_imports.requests.Response", most: int) -> bytes:
        body = io.BytesIO()
        deadline = time.monotonic() + 10 * self._timeout
        for chunk in reply.iter_content(2**20) if most else ():
            if body.write(chunk) and (body.tell() > most or time.monotonic() > deadline):
                raise ReadError(f"the package index sent too much, or too slowly, for {redact(reply.url)}")
        return body.getvalue()


def _local(url: str) -> Reply:
    path = Path(url2pathname(urlsplit(url).path))
    try:
        body = (path / "index.html" if url.endswith("/") else path).read_bytes()
    except FileNotFoundError:
        return Reply(404, url, {}, b"")
    except OSError as error:
        raise ReadError(f"cannot read the package index at {url}: {error.strerror}") from None
    return Reply(200, url, {"content-type": "text/html"}, body)


class RemoteFile(io.RawIOBase):
    """A file read by range requests, so that zipfile can open one member of a large wheel."""

    def __init__(self, web: Web, url: str) -> None:
        self._web, self._url = web, url
        self._position = self._size = 0
        self._parts: list[tuple[int, bytes]] = []
        self._fetch(f"-{_CHUNK}")

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        self._position = max(0, offset + (0, self._position, self._size)[whence])
        return self._position

    def read(self, size: int | None = -1) -> bytes:
        first = self._position
        end = self._size if size is None or size < 0 else min(self._size, first + size)
        if first >= end:
            return b""
        if not any(start <= first and end <= start + len(data) for start, data in self._parts):
            self._fetch(f"{first}-{min(self._size, max(end, first + _CHUNK)) - 1}")
        self._position = end
        held = (d[first - s : end - s] for s, d in self._parts if s <= first and end <= s + len(d))
        return next(held, b"")

    def _fetch(self, span: str) -> None:
        reply = self._web.get(
            self._url, {"Range": f"bytes={span}", "Accept-Encoding": "identity"}, most=2**30
        )
        if reply.status not in (200, 206):
            raise ReadError(f"the package index lists {redact(self._url)}, but answers {reply.status} for it")
        given = re.fullmatch(r"bytes (\d+)-\d+/(\d+)", reply.headers.get("content-range", ""))
        start, self._size = (int(given[1]), int(given[2])) if given else (0, len(reply.body))
        self._parts.append((start, reply.body))
