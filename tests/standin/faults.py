"""Failures to inject, and the replies that GitHub gives for them."""

import re
import time
from dataclasses import dataclass

from .forge import Refused

KINDS = ("500", "502", "403-primary", "403-secondary", "429", "timeout", "lost", "applied-502")
# Refusals that only some requests meet, so they are for use with `match`.
REFUSALS = {
    "422-node": (422, "Could not resolve to a node with the global id of 'PR_1'."),
    "422": (422, "Server Error: Sorry, this diff is taking too long to generate."),
    "404": (404, "Not Found"),
    "405": (405, "Method Not Allowed"),
    "501": (501, "Not Implemented"),
    "403-denied": (403, "Resource not accessible by integration"),
}
TAKE_EFFECT = ("lost", "applied-502")
NO_REPLY = ("lost", "timeout")


@dataclass
class Fault:
    kind: str
    match: str | None
    skip: int
    times: float

    def due(self, line):
        """Count a request, and say whether its turn has come."""
        if self.match and not re.search(self.match, line):
            return False
        self.skip -= 1
        return self.skip < 0 < self.times


def pick(faults, line):
    """The kind of the first fault that is due. Every fault counts the request."""
    due = [fault for fault in faults if fault.due(line)]
    if not due:
        return None
    due[0].times -= 1
    return due[0].kind


def refusal(kind, wait):
    if kind in REFUSALS:
        return Refused(*REFUSALS[kind], general=True)
    if kind == "403-primary":
        headers = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time() + wait)}
        return Refused(403, "API rate limit exceeded for 127.0.0.1.", headers=headers, general=True)
    if kind in ("403-secondary", "429"):
        message = "You have exceeded a secondary rate limit. Please wait a few minutes before you try again."
        return Refused(int(kind[:3]), message, headers={"Retry-After": wait}, general=True)
    return Refused(int(kind[-3:]), "Server Error", general=True)


def reply(kind, wait, is_graphql):
    """Status, headers and body. GraphQL reports these two with status 200."""
    refused = refusal(kind, wait)
    error = {"403-primary": "RATE_LIMITED", "422-node": "NOT_FOUND"}.get(kind)
    if is_graphql and error:
        return 200, refused.headers, {"errors": [{"type": error, "message": refused.body["message"]}]}
    return refused.status, refused.headers, refused.body
