"""The index as uv is shown it, on loopback: one cell's releases, as metadata and nothing else.

Each release that pip could install in the cell, from a wheel or from source, appears as one pure wheel.
So uv chooses versions as pip would, does not stop at the first package without a wheel, and never sees
a package's code or a password.
"""

import re
import secrets
import socket
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import quote, unquote

import msgspec
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from driftbot._pins.releases import System
from driftbot._remote.index import JSON, Index
from driftbot._util.errors import DriftbotError

_EXACT = re.compile(r"(?i)requires-dist: *([\w.-]+)(?![\w.-])[^;]*?===? *([^\s,;)]+)")


@dataclass
class View:
    system: System
    lenient: Collection[str]
    """Packages whose releases are all shown, even those that cannot be installed."""
    url: str = ""
    asked: set[str] = field(default_factory=set)
    exact: set[tuple[str, Version]] = field(default_factory=set)
    """The versions that the metadata shown so far pins exactly. uv's messages write a range so too."""
    error: DriftbotError | None = None


class IndexViews(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, index: Index) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self._index = index
        self._views: dict[str, View] = {}
        self._pages: dict[tuple[str, System, bool], bytes] = {}
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, request: object, client_address: object) -> None:
        """uv hangs up on what it no longer needs; any other fault makes it fail, which is reported."""

    @contextmanager
    def view(self, system: System, lenient: Collection[str]) -> Iterator[View]:
        key = secrets.token_hex(12)
        self._views[key] = View(system, lenient, f"http://127.0.0.1:{self.server_port}/{key}/")
        try:
            yield self._views[key]
        finally:
            del self._views[key]

    def answer(self, path: str) -> tuple[int, bytes]:
        found = re.fullmatch(
            r"/(\w+)/([a-z0-9-]+)/(?:[^-]+-([^-]+)-py3-none-any\.whl\.metadata)?", unquote(path)
        )
        if not found or not (view := self._views.get(found[1])):
            return 404, b""
        view.asked.add(name := found[2])
        try:
            return 200, self._metadata(name, Version(found[3]), view) if found[3] else self._page(name, view)
        except DriftbotError as error:
            view.error = error
            return 400, b""

    def _page(self, name: str, view: View) -> bytes:
        key = name, view.system, name in view.lenient
        if key not in self._pages:
            project = self._index.project(name)
            files = []
            for version in project.releases:
                if (offer := project.offer(version, view.system)) or name in view.lenient:
                    wheel = f"{name.replace('-', '_')}-{version}-py3-none-any.whl"
                    yanked = bool(offer and offer.is_yanked)
                    files.append(
                        {
                            "filename": wheel,
                            "url": quote(wheel),
                            "hashes": {},
                            "core-metadata": True,
                            "yanked": yanked,
                        }
                    )
            self._pages[key] = msgspec.json.encode(
                {"meta": {"api-version": "1.0"}, "name": name, "files": files}
            )
        return self._pages[key]

    def _metadata(self, name: str, version: Version, view: View) -> bytes:
        project = self._index.project(name)
        offer = project.offer(version, view.system)
        # Only a build could say what a source release needs; another cell's wheel is the best guide.
        wheels = (file for file in (offer, *reversed(project.releases[version])) if file and file.is_wheel)
        file = next(wheels, project.releases[version][0])
        # A dependency by URL would send uv to another host.
        unwanted = r"(?i)requires-dist:[^;]*@" + ("|requires-python" if name in view.lenient else "")
        headers = [
            line for line in self._index.metadata(name, file).splitlines() if not re.match(unwanted, line)
        ]
        for pin in filter(None, map(_EXACT.match, headers)):
            with suppress(InvalidVersion):
                view.exact.add((canonicalize_name(pin[1]), Version(pin[2])))
        return "\n".join(
            ("Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}", *headers, "")
        ).encode()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: IndexViews

    def setup(self) -> None:
        super().setup()
        self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def do_GET(self) -> None:
        status, body = self.server.answer(self.path)
        self.send_response_only(status)
        self.send_header("Content-Type", JSON if self.path.endswith("/") else "text/plain")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass
