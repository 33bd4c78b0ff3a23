"""One HTTP response from GitHub's API, and what it means. No I/O."""

import time
from collections.abc import Mapping
from http import HTTPStatus
from typing import NamedTuple

from msgspec import Struct

from driftbot._util.records import replace
from driftbot._util.safe_text import shorten

_DEFAULT_WAIT_SECONDS = 60.0
_GRAPHQL_STATUSES = {
    "FORBIDDEN": HTTPStatus.FORBIDDEN,
    "INSUFFICIENT_SCOPES": HTTPStatus.FORBIDDEN,
    "RATE_LIMIT": HTTPStatus.TOO_MANY_REQUESTS,
    "RATE_LIMITED": HTTPStatus.TOO_MANY_REQUESTS,
}


class Quota(NamedTuple):
    """The requests that one identity has for an hour, those that are left, and when the hour ends."""

    limit: int
    remaining: int
    reset: int


class Response(Struct, frozen=True):
    """The status, the headers by their lower-case names, and the decoded body."""

    status: int
    headers: Mapping[str, str]
    data: object

    def from_graphql(self) -> "Response":
        """The same as REST would put it. GraphQL answers 200 with either `errors` or `data`."""
        if not self.is_success:
            return self
        match self.data:
            case {"errors": [dict(first), *_]}:
                status = _GRAPHQL_STATUSES.get(str(first.get("type")), HTTPStatus.UNPROCESSABLE_ENTITY)
                return replace(self, status=status.value)
            case {"data": dict(data)}:
                return replace(self, data=data)
        return replace(self, data="neither data nor errors")

    @property
    def is_success(self) -> bool:
        return self.status in range(200, 300)

    @property
    def is_refusal(self) -> bool:
        """Whether GitHub certainly did nothing, and would answer the same again."""
        if self.status == HTTPStatus.NOT_IMPLEMENTED:
            return True
        return self.status in range(300, 500) and self.status != HTTPStatus.REQUEST_TIMEOUT

    @property
    def has_next_page(self) -> bool:
        return 'rel="next"' in self.headers.get("link", "")

    @property
    def quota(self) -> Quota | None:
        numbers = [self.headers.get(f"x-ratelimit-{name}", "") for name in ("limit", "remaining", "reset")]
        if not all(number.isdecimal() for number in numbers):
            return None
        return Quota(*map(int, numbers))

    @property
    def message(self) -> str:
        """GitHub's own explanation of an error."""
        if not isinstance(self.data, dict):
            return "with no explanation"
        parts = [self.data.get("message")]
        if isinstance(errors := self.data.get("errors"), list):
            for error in errors:
                parts.append(error.get("message") if isinstance(error, dict) else error)
        return ": ".join(shorten(str(part), 300) for part in parts if part)

    @property
    def rate_limit_seconds(self) -> float | None:
        """How long a rate limit asks us to wait, or None if this is no rate limit."""
        if self.status not in (HTTPStatus.FORBIDDEN, HTTPStatus.TOO_MANY_REQUESTS):
            return None
        retry_after = self.headers.get("retry-after", "")
        if retry_after.isdecimal():
            return float(retry_after)
        is_used_up = self.headers.get("x-ratelimit-remaining") == "0"
        reset = self.headers.get("x-ratelimit-reset", "")
        if is_used_up and reset.isdecimal():
            return max(0.0, int(reset) - time.time())
        says_so = self.status == HTTPStatus.TOO_MANY_REQUESTS or "rate limit" in self.message.lower()
        if says_so or is_used_up or retry_after:
            return _DEFAULT_WAIT_SECONDS
        return None
