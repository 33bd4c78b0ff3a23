"""The HTTP server: the REST API below /api/v3, as on GitHub Enterprise, and git beside it."""

import base64
import contextlib
import functools
import json
import math
import re
import socket
import socketserver
import subprocess
import threading
import time
import traceback
from collections import Counter
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, unquote, urlencode

from . import actions, auth, checks, faults, installations, mutations, openapi, routes, rulesets  # noqa: F401 (they add routes)
from .forge import Forge, Refused
from .host import GIT_ENV
from .shapes import number

API = "/api/v3"
GRAPHQL = "/api/graphql"
THROTTLED = (
    "GitHub is temporarily limiting some unauthenticated downloads to protect the stability of the platform. "
    "Please retry later or authenticate."
)


@dataclass
class Request:
    method: str
    path: str  # Unquoted, and without /api/v3. GraphQL's is /graphql.
    query: dict
    body: object = None
    login: str | None = None
    status: int | None = None  # None if no reply was sent.
    fault: str | None = None
    authorization: str | None = None
    accept: str = ""
    api_version: str | None = None
    is_graphql: bool = False

    def __str__(self):
        return f"{self.method} {self.path}"


class GitHub(Forge):
    def __init__(self, root):
        super().__init__(root)
        self.private, self.uninstalled, self.denied, self.verified = set(), set(), set(), set()
        self.requests, self.git_requests, self.violations = [], [], []
        self.ip_allow_lists = set()  # The owners whose list lacks this machine.
        self.suspended = set()  # The owners who have suspended the App.
        self.settings = {}  # For some repositories, fields such as `archived`.
        self.spent = Counter()  # The requests of each owner's installation. Only the headers tell of it.
        self.anonymous_git = True  # False throttles every fetch that comes without a token.
        self.api_versions = ["2022-11-28", "2026-03-10"]
        self.default_api_version = "2022-11-28"
        self.latency = 0
        self.trickle = 0  # Seconds between two bytes of a reply.
        self.retry_after = 0  # Seconds, both for Retry-After and until the primary limit's reset.
        self.hang = 2
        self.anonymous_limit = 60
        self._anonymous = 0
        self._faults, self._callbacks = [], []
        self._stopping = threading.Event()
        self._description = openapi.description()

    def __enter__(self):
        self._server = Server(self)
        self.server_url = f"http://127.0.0.1:{self._server.server_address[1]}"
        self.api_url = self.server_url + API
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, kind, error, trace):
        self._stopping.set()
        self._server.stop()
        if "log_host" in vars(self):
            self.log_host.stop()
        if self.violations:
            report = "\n".join(["Traffic that does not match GitHub's API:", *self.violations])
            if not error:
                raise AssertionError(report)
            error.add_note(report)

    @functools.cached_property
    def log_host(self):
        return actions.LogHost()

    def env(self, token=None, http_git=False):
        env = {
            "GITHUB_SERVER_URL": self.server_url if http_git else self.host.url,
            "GITHUB_API_URL": self.api_url,
        }
        return env | ({"GH_TOKEN": token} if token else {})

    def app(self):
        return {"DRIFTBOT_APP_ID": str(auth.APP_ID), "DRIFTBOT_PRIVATE_KEY": auth.private_key()}

    def expire_tokens(self):
        """Expire the installation tokens minted so far."""
        with self.host.lock:
            for token in self.tokens.values():
                token.expired = bool(token.owner)

    @property
    def writes(self):
        """Attempts count, whatever their status."""
        return [r for r in self.requests if r.method != "GET" and not r.path.endswith("/access_tokens")]

    def fail(self, kind, at=None, match=None, times=1):
        """Fail `times` API requests (None: all), from the `at`-th on. With `match`, only matches count."""
        assert kind in (*faults.KINDS, *faults.REFUSALS), kind
        with self.host.lock:
            self._faults.append(faults.Fault(kind, match, at or 0, math.inf if times is None else times))

    def clear_faults(self):
        with self.host.lock:
            self._faults.clear()

    def before(self, match, callback):
        """Call `callback()` once, just before the next API request whose "METHOD path" matches."""
        with self.host.lock:
            self._callbacks.append((match, callback))

    def serve_api(self, request):
        """Status, headers and body, or None to drop the connection."""
        with self.host.lock:
            redirect = self._redirect(request)
            self.requests.append(request)
            request.login = getattr(self.tokens.get(secret(request)), "login", None)
            fault = request.fault = faults.pick(self._faults, str(request))
            due = [entry for entry in self._callbacks if re.search(entry[0], str(request))]
            self._callbacks = [entry for entry in self._callbacks if entry not in due]
        for _, callback in due:
            callback()
        route = routes.find(request)
        if not route and not request.is_graphql:
            self._note(request, ["the stand-in has no such route"])
        elif route:
            self._note(request, [f"{name} is not modelled" for name in request.query.keys() - route.query])
            if self._description:
                self._note(request, self._description.check_request(route, request))
        if not fault or fault in faults.TAKE_EFFECT:
            reply = redirect or self._answer(request, route)
        if fault == "timeout":
            self._stopping.wait(self.hang)
        if fault in faults.NO_REPLY:
            return None
        if fault:
            return faults.reply(fault, self.retry_after, request.is_graphql)
        return reply

    def _redirect(self, request):
        """The reply for a repository's old name. It leads to /repositories/ID, which is resolved here too."""
        if found := re.match(r"/repositories/(\d+)", request.path):
            (repo,) = [name for name in self.host.names() if number(name) == int(found[1])]
            request.path = f"/repos/{repo}{request.path[found.end() :]}"
            return None
        found = re.match(r"/repos/([^/]+/[^/]+)", request.path)
        if not found or not (new := self.renamed.get(found[1].lower())):
            return None
        url = f"{self.api_url}/repositories/{number(new)}{quote(request.path[found.end() :])}"
        if request.query:
            url += f"?{urlencode(request.query)}"
        status = 301 if request.method == "GET" else 307
        return status, {"Location": url}, {"message": "Moved Permanently", "url": url}

    def _note(self, request, problems):
        self.violations.extend([f"{request}: {problem}" for problem in problems])

    def _answer(self, request, route):
        general = False
        version = request.api_version or self.default_api_version
        try:
            with self.host.lock:
                self.sync()
                if request.is_graphql:
                    token = request.authorization and auth.identify(self, secret(request))
                    return 200, {}, mutations.answer(self, token, request.body)
                if not route:
                    raise routes.not_found()
                if version not in self.api_versions:
                    message = f"Unsupported 'X-GitHub-Api-Version' {version}"
                    raise Refused(410, message, general=True)
                call = routes.Call(self, request, route, self._admit(request, route))
                status, headers, body = route.status, call.headers, call.answer()
        except Refused as refusal:
            status, headers, body, general = refusal.status, refusal.headers, refusal.body, refusal.general
        if route and self._description:
            self._note(request, self._description.check_reply(route, status, body, general))
        if version >= "2026-03-10":
            for thing in body if isinstance(body, list) else [body]:
                if isinstance(thing, dict):
                    thing.pop("merge_commit_sha", None)
        limit = 5000 if request.authorization else self.anonymous_limit
        left = limit - 1 if request.authorization else max(limit - self._anonymous, 0)
        if owner := getattr(self.tokens.get(secret(request)), "owner", None):
            self.spent[owner] += 1
            left = max(limit - self.spent[owner], 1)
        quota = {"Limit": limit, "Remaining": left, "Reset": int(time.time()) + 3600}
        return status, {f"X-RateLimit-{name}": value for name, value in quota.items()} | headers, body

    def _admit(self, request, route):
        if route.needs == "jwt":
            return auth.verify_jwt(request.authorization)
        if request.authorization:
            return auth.identify(self, secret(request))
        if self._anonymous >= self.anonymous_limit:
            raise faults.refusal("403-primary", self.retry_after)
        self._anonymous += 1
        return None

    def serve_git(self, request, query, headers, data):
        """Fetches only: `git http-backend` refuses a push, since no REMOTE_USER is set."""
        self.git_requests.append(request)
        challenge = 401, {"WWW-Authenticate": 'Basic realm="GitHub"'}, b"Invalid username or token.\n"
        match = re.fullmatch(r"/([^/]+/[^/]+?)(?:\.git)?/(info/refs|git-\w+-pack)", request.path)
        repo, token = match and self.host.find(self.renamed.get(match[1].lower(), match[1])), None
        if request.authorization:
            token = (
                self.tokens.get(secret(request))
                if request.authorization.lower().startswith("basic ")
                else None
            )
            if not token or token.expired:
                return challenge
            request.login = token.login
        if not auth.can_see(self, token, repo):
            return (404, {}, b"Repository not found.\n") if token else challenge
        try:
            auth.check_address(self, token, repo)
        except Refused as refusal:
            return 403, {"Content-Type": "text/plain"}, f"{refusal.body['message']}\n".encode()
        if not token and not self.anonymous_git:
            return throttled(request)
        env = GIT_ENV | {
            "GIT_PROJECT_ROOT": str(self.host.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": headers.get("Git-Protocol", ""),
            "PATH_INFO": f"/{repo}.git/{match[2]}",
            "QUERY_STRING": query,
            "REQUEST_METHOD": request.method,
            "CONTENT_TYPE": headers.get("Content-Type", ""),
            "CONTENT_LENGTH": str(len(data)),
            "HTTP_CONTENT_ENCODING": headers.get("Content-Encoding", ""),
        }
        output = subprocess.run(["git", "http-backend"], input=data, env=env, capture_output=True).stdout
        head, _, body = output.partition(b"\r\n\r\n")
        fields = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return int(fields.pop("Status", "200")[:3]), fields, body


def throttled(request):
    """Status 200, so git asks no credential helper, with an error in git's own protocol."""
    kind = "advertisement" if request.method == "GET" else "result"
    line = f"ERR {THROTTLED}"
    return (
        200,
        {"Content-Type": f"application/x-git-upload-pack-{kind}"},
        f"{len(line) + 4:04x}{line}".encode(),
    )


def secret(request):
    """The token in an Authorization header. Under Basic it is the password, or else the user name."""
    scheme, _, value = (request.authorization or "").partition(" ")
    if scheme.lower() != "basic":
        return value
    name, _, password = base64.b64decode(value).decode().partition(":")
    return password or name


class Server(ThreadingHTTPServer):
    request_queue_size = 128
    server_bind = socketserver.TCPServer.server_bind  # HTTPServer's own looks up the host's name.

    def __init__(self, gh):
        super().__init__(("127.0.0.1", 0), Handler)
        self.gh, self.connections = gh, set()

    def stop(self):
        self.shutdown()
        self.server_close()
        for connection in list(self.connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def handle(self):
        self.server.connections.add(self.connection)
        with contextlib.suppress(ConnectionError):
            super().handle()
        self.server.connections.discard(self.connection)

    def read_body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def respond(self):
        gh, data = self.server.gh, self.read_body()
        path, _, query = self.path.partition("?")
        request = Request(self.command, unquote(path).removeprefix(API), dict(parse_qsl(query)))
        request.authorization, request.accept = self.headers["Authorization"], self.headers.get("Accept", "")
        request.api_version = self.headers["X-GitHub-Api-Version"]
        if path == GRAPHQL:
            request.path, request.is_graphql = "/graphql", True
        gh._stopping.wait(gh.latency)
        try:
            if request.is_graphql or path.startswith(f"{API}/"):
                request.body = json.loads(data) if data else None
                reply = gh.serve_api(request)
            else:
                reply = gh.serve_git(request, query, self.headers, data)
        except Exception:
            gh.violations.append(f"{request}: {traceback.format_exc()}")
            reply = 500, {}, {"message": "The stand-in failed"}
        if not reply:
            self.close_connection = True
            return
        request.status, headers, body = reply
        if isinstance(body, dict | list):
            headers, body = (
                headers | {"Content-Type": "application/json; charset=utf-8"},
                json.dumps(body).encode(),
            )
        self.send_response(request.status)
        for name, value in (headers | {"Content-Length": len(body or b"")}).items():
            self.send_header(name, str(value))
        self.end_headers()
        while gh.trickle and body and not gh._stopping.wait(gh.trickle):
            self.wfile.write(body[:1])
            body = body[1:]
        self.wfile.write(body or b"")

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = respond
