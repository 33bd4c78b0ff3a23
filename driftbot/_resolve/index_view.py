"""The index as uv is shown it, on loopback: one cell's releases, as metadata and nothing else.

Each release that pip could install in the cell, from a wheel or from source, appears as one pure wheel.
So uv chooses versions as pip would, does not stop at the first package without a wheel, and never sees
a package's code or a password.
"""

import re
import secrets
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import quote, unquote

import msgspec
from msgspec import Struct, field
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from driftbot._index.pages import JSON
from driftbot._pins.releases import Metadata, System
from driftbot._resolve.catalog import Catalog
from driftbot._util.errors import DriftbotError

_PATH = re.compile(
    r"/(?P<view>\w+)/(?P<package>[a-z0-9-]+)/(?:[^-]+-(?P<version>[^-]+)-py3-none-any\.whl\.metadata)?"
)
_EXACT = re.compile(r"([\w.-]+)(?![\w.-])[^;]*?===? *([^\s,;)]+)")


class IndexView(Struct):
    """What one run of uv is shown, and what it asked for."""

    catalog: Catalog
    system: System
    shown_whole: Collection[str]
    """Packages whose releases are all shown, even those that cannot be installed."""
    versions_only: Collection[str]
    """Packages whose releases are all shown, as if none were yanked or needed anything."""
    url: str = ""
    asked: set[str] = field(default_factory=set)
    exact: set[tuple[str, Version]] = field(default_factory=set)
    """The versions that the metadata shown so far pins exactly. uv's messages write a range so too."""
    refused: set[str] = field(default_factory=set)
    """The packages of which uv tried a release whose metadata pip refuses."""
    error: DriftbotError | None = None


class IndexViews(ThreadingHTTPServer):
    """Serves each view under an address of its own that cannot be guessed."""

    request_queue_size = 256

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self._views: dict[str, IndexView] = {}
        self._page = cache(self._make_page)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, request: object, client_address: object) -> None:
        """uv hangs up on what it no longer needs; any other fault makes it fail, which is reported."""

    @contextmanager
    def view(
        self, catalog: Catalog, system: System, shown_whole: Collection[str], versions_only: Collection[str]
    ) -> Iterator[IndexView]:
        key = secrets.token_hex(12)
        self._views[key] = IndexView(
            catalog, system, shown_whole, versions_only, f"http://127.0.0.1:{self.server_port}/{key}/"
        )
        try:
            yield self._views[key]
        finally:
            del self._views[key]

    def answer(self, path: str) -> tuple[int, bytes]:
        found = _PATH.fullmatch(unquote(path))
        if not found or not (view := self._views.get(found["view"])):
            return 404, b""
        package = found["package"]
        view.asked.add(package)
        try:
            if found["version"]:
                return 200, self._metadata(package, Version(found["version"]), view)
            return 200, self._page(
                view.catalog, package, view.system, package in view.shown_whole, package in view.versions_only
            )
        except DriftbotError as error:
            view.error = error
            return 400, b""

    def _make_page(
        self, catalog: Catalog, package: str, system: System, whole: bool, versions_only: bool
    ) -> bytes:
        project = catalog.project(package)
        files = []
        for version in project.releases:
            offer = None if versions_only else project.offer(version, system)
            if offer or whole or versions_only:
                wheel = f"{package.replace('-', '_')}-{version}-py3-none-any.whl"
                file = {"filename": wheel, "url": quote(wheel), "hashes": {}, "core-metadata": True}
                files.append(file | {"yanked": offer is not None and offer.is_yanked})
        return msgspec.json.encode({"meta": {"api-version": "1.0"}, "name": package, "files": files})

    def _metadata(self, package: str, version: Version, view: IndexView) -> bytes:
        metadata = Metadata()
        if package not in view.versions_only:
            metadata = view.catalog.metadata(package, version, view.system)
        lines = ["Metadata-Version: 2.1", f"Name: {package}", f"Version: {version}"]
        if metadata.invalid_requirement:
            view.refused.add(package)
            # uv mends some invalid requirements. It cannot mend this one, so it skips the release too.
            unmendable = () if package in view.shown_whole else ("!",)
            metadata = Metadata(requirements=unmendable)
        if metadata.requires_python and package not in view.shown_whole:
            lines.append(f"Requires-Python: {metadata.requires_python}")
        lines += [f"Provides-Extra: {extra}" for extra in metadata.extras]
        for requirement in metadata.requirements:
            # A dependency by URL would send uv to another host.
            if "@" in requirement.partition(";")[0]:
                continue
            lines.append(f"Requires-Dist: {requirement}")
            if pin := _EXACT.match(requirement):
                with suppress(InvalidVersion):
                    view.exact.add((canonicalize_name(pin[1]), Version(pin[2])))
        return "".join(f"{line}\n" for line in lines).encode()


class _Handler(BaseHTTPRequestHandler):
    """Sends uv what `IndexViews.answer` gives."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: IndexViews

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
