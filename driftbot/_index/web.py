"""HTTP reads from a package index, and `file:` ones from a folder laid out like one."""

import io
from collections.abc import Collection, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, unquote_to_bytes, urlsplit

import requests

from driftbot import __version__
from driftbot._index.settings import IndexSettings
from driftbot._index.tls import IndexAdapter
from driftbot._util.deadline import within
from driftbot._util.errors import ReadError
from driftbot._util.retrying import retry
from driftbot._util.safe_text import redact

_ATTEMPTS = 3
_TIMEOUTS_FOR_A_REQUEST = 10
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

    def __init__(self, timeout: float, settings: IndexSettings) -> None:
        self._timeout = timeout
        self._session = requests.Session()
        self._session.headers["User-Agent"] = f"driftbot/{__version__}"
        adapter = IndexAdapter(settings)
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, adapter)
        self._down: dict[str, ReadError] = {}

    def close(self) -> None:
        self._session.close()

    def get(
        self,
        url: str,
        headers: Mapping[str, str] | None = None,
        *,
        most: int = _PAGE_BYTES,
        expected: Collection[int] = (),
    ) -> Reply:
        """A reply of 2xx, 304, 404, 410 or an `expected` status.

        `most` limits the body's bytes. At 0 the body is not read.
        """
        if url.startswith("file:"):
            return _read_file(url)
        seconds = _TIMEOUTS_FOR_A_REQUEST * self._timeout
        attempt = partial(within, seconds, lambda: self._attempt(url, headers, most, expected))
        try:
            return retry(attempt, on=_Unanswered, attempts=_ATTEMPTS)
        except TimeoutError:
            error = ReadError(f"the package index took over {seconds:g} s to answer for {redact(url)}")
            raise self._down.setdefault(urlsplit(url).netloc, error) from None
        except _Unanswered as fault:
            error = ReadError(f"the package index is down or out of reach: {redact(url)}: {fault}")
            raise self._down.setdefault(urlsplit(url).netloc, error) from None

    def _attempt(
        self, url: str, headers: Mapping[str, str] | None, most: int, expected: Collection[int]
    ) -> Reply:
        if known := self._down.get(urlsplit(url).netloc):
            raise known
        try:
            with self._session.get(
                url, headers=headers, auth=_login(url), timeout=self._timeout, stream=True
            ) as reply:
                status = reply.status_code
                if reply.ok or status in (404, 410, *expected):
                    return Reply(status, reply.url, reply.headers, self._body(reply, most) if most else b"")
        # A redirect to what is no URL raises the second.
        except (requests.RequestException, ValueError) as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise ReadError(
                    f"the certificate of the package index {redact(url)} is not trusted; "
                    "name its authority's file in PIP_CERT, SSL_CERT_FILE or pip's `cert`"
                ) from None
            raise _Unanswered(f"no answer ({type(error).__name__})") from None
        if status >= 500 or status in (408, 429):
            raise _Unanswered(f"it answered {status}")
        raise refused(url, status)

    def _body(self, reply: requests.Response, most: int) -> bytes:
        body = io.BytesIO()
        for chunk in reply.iter_content(2**20):
            body.write(chunk)
            if body.tell() > most:
                raise ReadError(f"the package index sent too much for {redact(reply.url)}")
        return body.getvalue()


def refused(url: str, status: int) -> ReadError:
    message = f"the package index refused {redact(url)}: it answered {status}"
    if status in (401, 403):
        message += "; check its login, in its address, in netrc or in UV_INDEX_<NAME>_USERNAME and _PASSWORD"
    return ReadError(message)


def _login(url: str) -> tuple[str, str] | None:
    """As in pip: a password in the address, else netrc, else a name alone, which may be a token."""
    parts = urlsplit(url)
    if parts.password is not None:
        return _as_sent(parts.username or ""), _as_sent(parts.password)
    if parts.username:
        return requests.utils.get_netrc_auth(url) or (_as_sent(parts.username), "")
    return None  # requests looks in netrc by itself.


def _as_sent(quoted: str) -> str:
    """requests sends a login as Latin-1, so this has one character for each of its bytes."""
    return unquote_to_bytes(quoted).decode("latin-1")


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
