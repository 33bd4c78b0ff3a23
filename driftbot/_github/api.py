"""GitHub's API through PyGithub, with driftbot's own retries in place of PyGithub's."""

import threading
import time
from collections.abc import Callable, Iterator
from http import HTTPStatus
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import quote

import msgspec
from msgspec import Struct

from driftbot import __version__
from driftbot._config.settings import Settings
from driftbot._github import replies
from driftbot._github.rejections import RejectionCause, advice_for, cause_of
from driftbot._github.response import Quota, Response
from driftbot._util import log
from driftbot._util.deadline import within
from driftbot._util.errors import DriftbotError, ReadError, WriteError
from driftbot._util.names import is_slug
from driftbot._util.retrying import Passing, retry

if TYPE_CHECKING:
    from github.Auth import Auth
    from github.Requester import Requester

T = TypeVar("T")

# Later versions leave out fields that driftbot reads, such as `merge_commit_sha`.
API_VERSION = "2022-11-28"
_GRAPHQL = "/graphql"
_PAGE = 100
_MOST_PAGES = 50
_TIMEOUTS_FOR_A_REQUEST = 4
_NO_SUCH_THING = (HTTPStatus.NOT_FOUND, HTTPStatus.GONE, HTTPStatus.UNPROCESSABLE_ENTITY)


class Rejected(DriftbotError):
    """GitHub understood and said no, so nothing took effect."""

    def __init__(
        self, message: str, status: int, advice: str = "", cause: RejectionCause | None = None
    ) -> None:
        super().__init__(message + advice)
        self.advice = advice
        self.status = status
        self.cause = cause


class Uncertain(WriteError):
    """A write may or may not have taken effect. Look before sending it again."""


class RateLimitHold:
    """A rate limit that was too long to wait for. Until it lifts, nothing is sent."""

    def __init__(self) -> None:
        self._until = 0.0
        self.quota: Quota | None = None
        """As the latest reply gave it."""

    def start(self, seconds: float) -> None:
        self._until = time.time() + seconds

    @property
    def left(self) -> float:
        return max(0.0, self._until - time.time())

    @property
    def is_near(self) -> bool:
        """Whether it has begun, or less than a tenth of this hour's requests is left."""
        if self.quota and self.quota.reset > time.time() and self.quota.remaining < self.quota.limit / 10:
            return True
        return bool(self.left)


class _Request(Struct):
    """What to send, and what its attempts have used up so far."""

    verb: str
    path: str
    repeatable: bool
    """Whether sending it twice does no harm."""
    query: dict[str, Any] | None = None
    body: object = None
    wants_redirect: bool = False
    waited: float = 0
    signed_in_again: bool = False


class Api:
    """One identity's requests. Threads take turns, since a PyGithub client is not thread-safe."""

    def __init__(
        self,
        settings: Settings,
        prefix: str,
        sign_in: Callable[[bool], "Auth | None"],
        hold: RateLimitHold,
        anonymous: "Api | None" = None,
    ) -> None:
        """`sign_in` is told whether what it gave before has been turned down.

        `anonymous` takes over the reads of a public repository whose IP allow list refuses this identity.
        """
        self._settings = settings
        self._prefix = prefix
        self._sign_in = sign_in
        self._hold = hold
        self._anonymous = anonymous
        self._shut_out: Rejected | None = None
        self._requester: Requester | None = None
        self._turn = threading.Lock()

    def get(self, path: str, kind: type[T], **query: object) -> T:
        return self._read(path, kind, query)[0]

    def find(self, path: str, kind: type[T], **query: object) -> T | None:
        """Like `get`, but None where GitHub says that there is no such thing."""
        try:
            return self.get(path, kind, **query)
        except Rejected as error:
            if error.status in _NO_SUCH_THING and error.cause is not RejectionCause.API_VERSION:
                return None
            raise

    def location(self, path: str) -> str | None:
        """The address to which GitHub redirects a download, or None if there is nothing to download."""
        request = _Request("GET", path, repeatable=True, wants_redirect=True)
        try:
            return self._ask(request, replies.Anything)[1].headers.get("location")
        except Rejected as error:
            if error.status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
                return None
            raise

    def pages(self, path: str, kind: type[list[T]], /, **query: object) -> list[T]:
        """All the items of a list."""
        items: list[T] = []
        for page in self.each_page(path, kind, **query):
            items += page
        return items

    def each_page(self, path: str, kind: type[T], most: int = _MOST_PAGES, /, **query: object) -> Iterator[T]:
        for number in range(1, most + 1):
            page, response = self._read(path, kind, {**query, "per_page": _PAGE, "page": number})
            yield page
            if not response.has_next_page:
                return
        raise ReadError(f"GET {self._prefix}{path} lists more than {most * _PAGE:,} items")

    def write(self, verb: str, path: str, body: object, kind: type[T], *, repeatable: bool = False) -> T:
        """Unless it is `repeatable`, a write whose reply is lost raises `Uncertain` and is not sent again."""
        return self._ask(_Request(verb, path, repeatable, body=body), kind)[0]

    def graphql(self, query: str, variables: dict[str, Any], kind: type[T]) -> T:
        """Send a mutation, as a write, and give its `data`. Its `errors` are a 422, or a 403 if forbidden."""
        return self.write("POST", _GRAPHQL, {"query": query, "variables": variables}, kind)

    def close(self) -> None:
        if self._requester:
            self._requester.close()

    def _read(self, path: str, kind: type[T], query: dict[str, Any]) -> tuple[T, Response]:
        if not self._shut_out:
            try:
                return self._ask(_Request("GET", path, repeatable=True, query=query), kind)
            except Rejected as error:
                if error.cause is not RejectionCause.IP_ALLOW_LIST or not self._is_public():
                    raise
                log.warning("an IP allow list refuses the token; reading without it", repo=self._repo)
                self._shut_out = error
        assert self._anonymous
        try:
            return self._anonymous._read(path, kind, query)
        except Rejected as error:
            if error.cause is RejectionCause.CREDENTIALS:
                raise self._shut_out from None
            raise

    def _is_public(self) -> bool:
        """Without a token, all of a private repository is "not found", which must not pass for an answer."""
        return bool(self._anonymous and self._anonymous.find("", replies.Repository))

    def _ask(self, request: _Request, kind: type[T]) -> tuple[T, Response]:
        if left := self._hold.left:
            raise self._rate_limited(request, left)
        try:
            return retry(lambda: self._attempt(request, kind), on=Passing)
        except Passing as fault:
            if fault.seconds is None:
                raise self._failure(request, str(fault)) from None
            self._hold.start(fault.seconds)
            raise self._rate_limited(request, fault.seconds) from None

    def _attempt(self, request: _Request, kind: type[T]) -> tuple[T, Response]:
        response = self._send(request)
        if response.status == HTTPStatus.UNAUTHORIZED and self._settings.app and not request.signed_in_again:
            # An installation's token lasts an hour.
            request.signed_in_again = True
            with self._turn:
                self._connect(stale=True)
            response = self._send(request)
        if response.status == HTTPStatus.TEMPORARY_REDIRECT and self._follow_rename():
            response = self._send(request)
        if (seconds := response.rate_limit_seconds) is not None:
            raise self._wait_or_give_up(request, seconds)
        if request.wants_redirect and response.status == HTTPStatus.FOUND:
            return msgspec.convert({}, kind), response
        fault = f"{response.status} {response.message}"
        if response.is_refusal:
            cause = cause_of(request.verb, request.path, request.body, response)
            advice = advice_for(cause, request.verb, request.path, as_app=bool(self._settings.app))
            raise Rejected(f"{self._name(request)}: {fault}", response.status, advice, cause)
        if not response.is_success:
            raise self._unanswered(request, fault)
        if not request.path:
            self._note_name(response)
        try:
            return msgspec.convert({} if response.data is None else response.data, kind), response
        except msgspec.ValidationError as error:
            fault = f"a reply that is not GitHub's ({error}); check GITHUB_API_URL"
            raise self._unanswered(request, fault) from None

    def _follow_rename(self) -> bool:
        """Whether the repository has a new name. PyGithub follows a read's redirect, but not a write's."""
        before = self._prefix
        if before:
            self.get("", replies.Repository)
        return self._prefix != before

    def _note_name(self, repository: Response) -> None:
        match repository.data:
            case {"full_name": str(name)} if name.lower() != self._repo.lower() and is_slug(name):
                log.warning(
                    "the repository was renamed; put its new name in the config", old=self._repo, new=name
                )
                self._prefix = f"/repos/{name}"

    @property
    def _repo(self) -> str:
        return self._prefix.removeprefix("/repos/")

    def _send(self, request: _Request) -> Response:
        with self._turn:
            requester = self._requester or self._connect(stale=False)
            url = requester.graphql_url if request.path == _GRAPHQL else quote(self._prefix + request.path)
            seconds = _TIMEOUTS_FOR_A_REQUEST * self._settings.api_timeout + self._settings.write_interval
            try:
                status, headers, text = within(
                    seconds,
                    lambda: requester.requestJson(request.verb, url, request.query, None, request.body),
                )
            # PyGithub raises the last two for a redirect that it will not follow.
            except (OSError, RuntimeError, AssertionError) as error:
                log.debug("github", request=self._name(request), status=0)
                if isinstance(error, TimeoutError):
                    # The request that was given up still holds this connection.
                    self._requester = None
                fault = f"no answer ({type(error).__name__} from {self._settings.api_url})"
                raise self._unanswered(request, fault) from None
        log.debug("github", request=self._name(request), status=status)
        try:
            response = Response(status, headers, msgspec.json.decode(text) if text else None)
        except msgspec.DecodeError:
            response = Response(status, headers, text)
        if request.path == _GRAPHQL:  # It has a quota of its own.
            return response.from_graphql()
        self._hold.quota = response.quota or self._hold.quota
        return response

    def _connect(self, *, stale: bool) -> "Requester":
        import github

        if not self._settings.api_url.startswith("http"):
            raise ReadError("GitHub's API is needed, and GITHUB_API_URL is not set")
        auth = self._sign_in(stale)
        self.close()
        self._requester = github.Github(
            auth=auth,
            base_url=self._settings.api_url,
            user_agent=f"driftbot/{__version__}",
            timeout=max(1, round(self._settings.api_timeout)),
            api_version=API_VERSION,
            retry=0,  # Its default sends a POST again and again.
            seconds_between_requests=0,
            seconds_between_writes=self._settings.write_interval,
        ).requester
        return self._requester

    def _unanswered(self, request: _Request, fault: str) -> Exception:
        """What to raise when there is no telling what GitHub did."""
        if request.repeatable:
            return Passing(fault)
        return Uncertain(f"{self._name(request)}: {fault}")

    def _wait_or_give_up(self, request: _Request, seconds: float) -> Exception:
        """What to raise at a rate limit."""
        request.waited += seconds
        if request.waited > self._settings.max_wait:
            self._hold.start(seconds)
            return self._rate_limited(request, seconds)
        log.info("waiting for GitHub's rate limit", seconds=round(seconds))
        return Passing("GitHub's rate limit", seconds)

    def _rate_limited(self, request: _Request, seconds: float) -> DriftbotError:
        hint = "" if self._settings.has_credentials else "; set GH_TOKEN for a higher limit"
        return self._failure(request, f"GitHub's rate limit, which lifts in {seconds:.0f} s{hint}")

    def _failure(self, request: _Request, fault: str) -> DriftbotError:
        kind = ReadError if request.repeatable else WriteError
        return kind(f"{self._name(request)}: {fault}")

    def _name(self, request: _Request) -> str:
        if request.path == _GRAPHQL:
            return f"POST {_GRAPHQL} for {self._repo}"
        return f"{request.verb} {self._prefix}{request.path}"
