"""GitHub's REST API through PyGithub, with driftbot's own retries in place of PyGithub's."""

import random
import re
import threading
import time
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import quote

import msgspec

from driftbot import __version__
from driftbot._config.settings import Settings
from driftbot._util import log
from driftbot._util.errors import DriftbotError, ReadError, WriteError
from driftbot._util.retrying import ATTEMPTS as ATTEMPTS
from driftbot._util.retrying import back_off as back_off
from driftbot._util.retrying import pause
from driftbot._util.safe_text import shorten

if TYPE_CHECKING:
    from github.Auth import Auth
    from github.Requester import Requester

T = TypeVar("T")

_PAGE = 100
_MOST_PAGES = 50
_PERMISSIONS = (
    (r"/(git|contents|commits|compare)\b", "Contents"),
    (r"/pulls\b|/issues/\d+/(comments|labels|events)|/issues/comments", "Pull requests"),
    (r"/issues\b", "Issues"),
)


class Rejected(DriftbotError):
    """GitHub understood and said no, so nothing took effect."""

    def __init__(self, message: str, status: int, advice: str = "") -> None:
        super().__init__(message + advice)
        self.advice = advice
        self.status = status


class Uncertain(WriteError):
    """A write may or may not have taken effect. Look before sending it again."""


class Hold:
    """A rate limit that was too long to wait for. Until it lifts, nothing is sent."""

    def __init__(self) -> None:
        self._until = 0.0

    def start(self, seconds: float) -> None:
        self._until = time.time() + seconds

    @property
    def left(self) -> float:
        return max(0.0, self._until - time.time())


class Api:
    """One identity's requests. Threads take turns, since a PyGithub client is not thread-safe."""

    def __init__(
        self, settings: Settings, prefix: str, sign_in: Callable[[bool], "Auth | None"], hold: Hold
    ) -> None:
        """`sign_in` is told whether what it gave before has been turned down."""
        self._settings = settings
        self._prefix = prefix
        self._sign_in = sign_in
        self._hold = hold
        self._requester: Requester | None = None
        self._turn = threading.Lock()

    def get(self, path: str, kind: type[T], **query: object) -> T:
        return self._request("GET", path, kind, query=query, repeatable=True)[0]

    def find(self, path: str, kind: type[T], **query: object) -> T | None:
        """Like `get`, but None where GitHub says that there is no such thing."""
        try:
            return self.get(path, kind, **query)
        except Rejected as error:
            if error.status in (404, 410, 422):
                return None
            raise

    def pages(self, path: str, kind: type[list[T]], /, **query: object) -> list[T]:
        items: list[T] = []
        for page in range(1, _MOST_PAGES + 1):
            paged = {**query, "per_page": _PAGE, "page": page}
            found, headers = self._request("GET", path, kind, query=paged, repeatable=True)
            items += found
            if 'rel="next"' not in headers.get("link", ""):
                return items
        raise ReadError(f"GET {self._prefix}{path} lists more than {_MOST_PAGES * _PAGE:,} items")

    def write(self, verb: str, path: str, body: object, kind: type[T], *, repeatable: bool = False) -> T:
        return self._request(verb, path, kind, body=body, repeatable=repeatable)[0]

    def close(self) -> None:
        if self._requester:
            self._requester.close()

    def _request(
        self, verb: str, path: str, kind: type[T], *, repeatable: bool, query: Any = None, body: object = None
    ) -> tuple[T, Mapping[str, str]]:
        what = f"{verb} {self._prefix}{path}"
        failure = ReadError if repeatable else WriteError
        if left := self._hold.left:
            raise failure(f"{what}: {self._limited(left)}")
        waited, renewed = 0.0, False
        for attempt in range(ATTEMPTS):
            status, headers, data = self._send(verb, path, query, body)
            log.debug("github", request=what, status=status)
            fault = f"{status} {_message(data)}" if status else f"no answer ({data})"
            if 200 <= status < 300:
                try:
                    return msgspec.convert({} if data is None else data, kind), headers
                except msgspec.ValidationError as error:
                    fault = f"a reply that is not GitHub's ({error}); check GITHUB_API_URL"
            elif status == 401 and self._settings.app and not renewed:
                renewed = True
                with self._turn:
                    self._connect(stale=True)
                continue
            elif (wait := _limit_wait(status, headers, data)) is not None:
                waited += wait
                if waited > self._settings.max_wait or attempt == ATTEMPTS - 1:
                    self._hold.start(wait)
                    raise failure(f"{what}: {self._limited(wait)}")
                log.info("waiting for GitHub's rate limit", seconds=round(wait))
                pause(wait + random.uniform(0, 0.5))
                continue
            elif 300 <= status < 500 and status != 408:
                raise Rejected(f"{what}: {fault}", status, self._advice(status, verb, path, fault))
            if not repeatable:
                raise Uncertain(f"{what}: {fault}")
            if attempt < ATTEMPTS - 1:
                back_off(attempt)
        raise failure(f"{what}: {fault}")

    def _limited(self, seconds: float) -> str:
        hint = "" if self._settings.has_credentials else "; set GH_TOKEN for a higher limit"
        return f"GitHub's rate limit, which lifts in {seconds:.0f} s{hint}"

    def _send(self, verb: str, path: str, query: Any, body: object) -> tuple[int, Mapping[str, str], Any]:
        """The status is 0 when no whole reply came."""
        with self._turn:
            requester = self._requester or self._connect(stale=False)
            try:
                status, headers, text = requester.requestJson(
                    verb, quote(self._prefix + path), query, None, body
                )
            # The last two: a redirect that it refuses.
            except (OSError, RuntimeError, AssertionError) as error:
                return 0, {}, f"{type(error).__name__} from {self._settings.api_url}"
        try:
            return status, headers, msgspec.json.decode(text) if text else None
        except msgspec.DecodeError:
            return status, headers, text

    def _connect(self, *, stale: bool) -> "Requester":
        from github import Github

        if not self._settings.api_url.startswith("http"):
            raise ReadError("GitHub's API is needed, and GITHUB_API_URL is not set")
        auth = self._sign_in(stale)
        self.close()
        self._requester = Github(
            auth=auth,
            base_url=self._settings.api_url,
            user_agent=f"driftbot/{__version__}",
            timeout=max(1, round(self._settings.api_timeout)),
            retry=0,  # its default sends a POST again and again
            seconds_between_requests=0,
            seconds_between_writes=self._settings.write_interval,
        ).requester
        return self._requester

    def _advice(self, status: int, verb: str, path: str, fault: str) -> str:
        if status == 401:
            names = (
                "DRIFTBOT_APP_ID and the private key" if self._settings.app else "GH_TOKEN or GITHUB_TOKEN"
            )
            return f"; check {names}"
        if "workflow" in fault and "permission" in fault:
            return "; the base's workflow files came along: grant Workflows: write, or press Update branch"
        if "not permitted to create" in fault:
            return (
                "; turn on 'Allow GitHub Actions to create and approve pull requests' "
                "under Settings, Actions, General"
            )
        needed = next((name for pattern, name in _PERMISSIONS if re.match(pattern, path)), None)
        if needed and (status == 403 or (status == 404 and verb != "GET")):
            holder = "the App" if self._settings.app else "the token (in a workflow: under `permissions:`)"
            return f"; give {holder} the permission {needed}: {'read' if verb == 'GET' else 'write'}"
        return ""


def _message(data: object) -> str:
    if not isinstance(data, dict):
        return "with no explanation"
    errors = data.get("errors")
    details = (
        [e.get("message") if isinstance(e, dict) else e for e in errors] if isinstance(errors, list) else []
    )
    return ": ".join(shorten(str(part), 300) for part in (data.get("message"), *details) if part)


def _limit_wait(status: int, headers: Mapping[str, str], data: object) -> float | None:
    """How long a rate limit asks us to wait, or None if this reply is no rate limit."""
    if status not in (403, 429):
        return None
    if (after := headers.get("retry-after", "")).isdecimal():
        return float(after)
    exhausted = headers.get("x-ratelimit-remaining") == "0"
    if exhausted and (reset := headers.get("x-ratelimit-reset", "")).isdecimal():
        return max(0.0, int(reset) - time.time())
    return 60.0 if status == 429 or exhausted or after or "rate limit" in _message(data).lower() else None
