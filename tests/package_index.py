"""A package index on loopback, with tiny wheels."""

import base64
import hashlib
import html
import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, unquote

from driftbot._demo.samples import wheel

ANY = "py3-none-any"


def binary(*minors):
    """Tags for Linux and Windows."""
    return [f"cp3{m}-cp3{m}-{platform}" for m in minors for platform in ("manylinux2014_x86_64", "win_amd64")]


class PackageIndex(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}/simple/"
        self.projects, self.files, self.requests = {}, {}, []
        self.html = False
        self.trickle = 0  # seconds between two bytes of a reply
        self.cache_control = None
        self.failing = None  # a pattern of paths that answer 503
        self.forbidden = None  # a pattern of paths that answer 403
        self.missing = 404  # PyTorch's and AMD's indexes answer 403 for what they lack
        self.login = None  # "user:password", if one is needed
        self.link_text = None  # what HTML links say in place of the file's name
        self.ranges = "all"  # or "none", "refused", or as "nexus" or "artifactory" serve them
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def publish(
        self, name, version, tags=(ANY,), requires=(), sdist=True, python=None, yanked=False, uploaded=None
    ):
        stem = f"{name.replace('-', '_')}-{version}"
        extras = [f"Provides-Extra: {extra}" for extra in re.findall(r"extra == .([\w-]+)", str(requires))]
        files = {f"{stem}-{tag}.whl": wheel(name, version, requires, extras) for tag in tags}
        files |= {f"{name}-{version}.tar.gz": b"never to be fetched"} if sdist else {}
        self.files |= files
        self.projects.setdefault(name, []).extend(
            {
                "filename": file,
                "url": f"../../files/{quote(file)}",
                "hashes": {"sha256": hashlib.sha256(files[file]).hexdigest()},
                "requires-python": python,
                "yanked": yanked,
                "upload-time": uploaded,
            }
            for file in files
        )

    def replace(self, name, filename, data):
        """Give a published file other bytes, and their hash."""
        self.files[filename] = data
        (listed,) = [file for file in self.projects[name] if file["filename"] == filename]
        listed["hashes"] = {"sha256": hashlib.sha256(data).hexdigest()}

    def page(self, name):
        if not self.html:
            body = {"meta": {"api-version": "1.0"}, "name": name, "files": self.projects[name]}
            return "application/vnd.pypi.simple.v1+json", json.dumps(body).encode()
        links = (
            f'<a href="{file["url"]}#sha256={file.get("hashes", {}).get("sha256", 0)}"'
            + (
                f' data-requires-python="{html.escape(file["requires-python"])}"'
                if file["requires-python"]
                else ""
            )
            + (' data-yanked=""' if file["yanked"] else "")
            + f">{self.link_text or file['filename']}</a><br>"
            for file in self.projects[name]
        )
        return "text/html", f"<!DOCTYPE html><html><body>{''.join(links)}</body></html>".encode()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        status, headers, body = self.reply(self.server)
        self.server.requests.append((self.path, status, self.headers.get("Authorization")))
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        while self.server.trickle and body:
            self.wfile.write(body[:1])
            body = body[1:]
            time.sleep(self.server.trickle)
        self.wfile.write(body)

    def do_HEAD(self):
        """uv asks whether ranges are served, and is told nothing."""
        self.send_response(200)
        self.end_headers()

    def reply(self, index):
        name = unquote(self.path.rstrip("/").rpartition("/")[2])
        if index.failing and re.search(index.failing, self.path):
            return 503, {}, b""
        if index.forbidden and re.search(index.forbidden, self.path):
            return 403, {}, b""
        if (
            index.login
            and self.headers["Authorization"] != f"Basic {base64.b64encode(index.login.encode()).decode()}"
        ):
            return 401, {"WWW-Authenticate": "Basic"}, b""
        if self.path == "/simple/":
            links = "".join(f'<a href="{package}/">{package}</a>' for package in index.projects)
            return 200, {"Content-Type": "text/html"}, links.encode()
        if self.path.startswith("/simple/") and name in index.projects:
            kind, body = index.page(name)
            headers = {"Content-Type": kind, "ETag": f'"{hashlib.sha256(body).hexdigest()}"'}
            headers |= {"Cache-Control": index.cache_control} if index.cache_control else {}
            return (
                (304, headers, b"")
                if self.headers.get("If-None-Match") == headers["ETag"]
                else (200, headers, body)
            )
        if (data := index.files.get(name)) is None:
            return index.missing, {}, b""
        return self.part_of(data, index.ranges)

    def part_of(self, data, ranges):
        if "Range" not in self.headers or ranges == "none":
            return 200, {}, data
        first, last = self.headers["Range"].removeprefix("bytes=").split("-")
        if ranges == "refused":
            return 501, {}, b""
        if ranges == "nexus" and not first:
            return 404, {}, b""
        if ranges == "artifactory" and not first and len(data) < int(last):
            return 416, {}, b""
        start, stop = (int(first), int(last) + 1) if first else (max(0, len(data) - int(last)), len(data))
        return 206, {"Content-Range": f"bytes {start}-{stop - 1}/{len(data)}"}, data[start:stop]

    def log_message(self, *_):
        pass
