"""A release's metadata, read without downloading the release."""

import io
import re
import zlib

from driftbot._index.web import Web
from driftbot._pins.releases import Distribution, Metadata
from driftbot._util.errors import ReadError
from driftbot._util.safe_text import redact

_METADATA_BYTES = 2**23
_WHEEL_BYTES = 2**30
_RANGE_BYTES = 2**16
_RANGE_REFUSALS = (400, 403, 405, 416, 501)


def read_metadata(web: Web, file: Distribution, url: str) -> Metadata:
    """From the index's own copy if it has one, else from the wheel. A source archive is never opened."""
    if file.core_metadata:
        reply = web.get(f"{url}.metadata", most=_METADATA_BYTES, expected=[403])
        if reply.status == 200:
            return _parsed(reply.body)
    return _parsed(_from_wheel(web, url)) if file.is_wheel else Metadata()


def _parsed(data: bytes) -> Metadata:
    # The parser brings the email package, which is slow to import.
    from packaging.metadata import parse_email

    raw = parse_email(data.decode(errors="replace"))[0]
    urls = [*raw.get("project_urls", {}).values(), raw.get("home_page"), raw.get("download_url")]
    return Metadata(
        requirements=tuple(map(_unfolded, raw.get("requires_dist", ()))),
        requires_python=_unfolded(raw.get("requires_python", "")) or None,
        extras=tuple(map(_unfolded, raw.get("provides_extra", ()))),
        urls=tuple(_unfolded(url) for url in urls if url),
    )


def _unfolded(header: str) -> str:
    return " ".join(header.split())


def _from_wheel(web: Web, url: str) -> bytes:
    import zipfile

    unsound = ReadError(f"cannot read the metadata of {redact(url)}: it is no sound wheel")
    try:
        with zipfile.ZipFile(_RemoteFile(web, url)) as wheel:
            for name in wheel.namelist():
                if re.fullmatch(r"[^/]+\.dist-info/METADATA", name):
                    with wheel.open(name) as member:
                        return member.read(_METADATA_BYTES)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError):
        raise unsound from None
    raise unsound


class _RemoteFile(io.RawIOBase):
    """A file read by range requests, so that zipfile can open one member of a large wheel."""

    def __init__(self, web: Web, url: str) -> None:
        self._web = web
        self._url = url
        self._position = 0
        self._size = 0
        self._pieces: list[tuple[int, bytes]] = []
        """What has been fetched, each piece with its offset."""
        # A zip file's table of contents is at its end.
        if self._fetch_range(f"-{_RANGE_BYTES}"):
            return
        # Nexus and Artifactory refuse to count from the end. Any other range tells the file's size.
        if not self._fetch_range("0-0"):
            self._fetch_whole()
        self._hold(max(0, self._size - _RANGE_BYTES), self._size)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origins = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size}
        self._position = max(0, origins[whence] + offset)
        return self._position

    def read(self, size: int | None = -1) -> bytes:
        start, end = self._position, self._size
        if size is not None and size >= 0:
            end = min(end, start + size)
        if start >= end:
            return b""
        self._hold(start, end)
        self._position = end
        return self._fetched(start, end)

    def _hold(self, start: int, end: int) -> None:
        """Fetch those bytes and some that follow, unless they are here already."""
        if self._fetched(start, end):
            return
        ahead = min(self._size, start + _RANGE_BYTES)
        if not self._fetch_range(f"{start}-{max(end, ahead) - 1}"):
            self._fetch_whole()

    def _fetched(self, start: int, end: int) -> bytes:
        """Those bytes if one piece has them all, else none."""
        for offset, data in self._pieces:
            if offset <= start and end <= offset + len(data):
                return data[start - offset : end - offset]
        return b""

    def _fetch_range(self, span: str) -> bool:
        """Whether the server gave the range, or the whole file in its place."""
        headers = {"Range": f"bytes={span}", "Accept-Encoding": "identity"}
        reply = self._web.get(self._url, headers, most=_WHEEL_BYTES, expected=_RANGE_REFUSALS)
        given = re.fullmatch(r"bytes (\d+)-\d+/(\d+)", reply.headers.get("content-range", ""))
        if reply.status == 200:
            self._keep(0, reply.body, size=len(reply.body))
        elif reply.status == 206 and given:
            self._keep(int(given[1]), reply.body, size=int(given[2]))
        else:
            return False
        return True

    def _fetch_whole(self) -> None:
        reply = self._web.get(self._url, most=_WHEEL_BYTES)
        if reply.status != 200:
            raise ReadError(f"the package index lists {redact(self._url)}, but answers {reply.status} for it")
        self._keep(0, reply.body, size=len(reply.body))

    def _keep(self, offset: int, data: bytes, size: int) -> None:
        self._pieces.append((offset, data))
        self._size = size
