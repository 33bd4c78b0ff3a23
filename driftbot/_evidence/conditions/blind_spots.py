"""Where a pin's file may hold a package back in a way that driftbot does not read."""

import re

from driftbot._evidence.conditions.interface import PinContext
from driftbot._formats.requirements import Requirements
from driftbot._pins.comments import any_spelling
from driftbot._pins.entry import Place
from driftbot._util.fact import Fact

# These follow a package's name, and may hold it back.
_UNREAD_LIMITS = (
    r"""\s*(?:>=?[\w.]+,\s*)?(?:[=<~]=?)\s*["']?[<=]*\d""",  # conda install numba=0.61
    r"\s+\d[\w.*]*\s+\w[\w*]*_[\w*]+\s*$",  # numba 0.61.2 py312_0
    r"\[version\s*=",  # numba[version="<0.62"]
    r"\s*=\s*\{.*\b(?:git|url|path|build)\s*=",  # numba = { git = "…" }
    r"\$[\w{(]",  # numba$SPEC
)


class UnreadIncludes(Fact, frozen=True):
    """What a file includes cannot be parsed."""

    path: str
    package: str


class UnreadLimit(Fact, frozen=True):
    """A line seems to limit the package, in a form that is no pin to driftbot."""

    place: Place
    package: str


def blind_spot(context: PinContext, package: str) -> UnreadIncludes | UnreadLimit | None:
    """Why the lines that were read may not be all that limit the package."""
    listing = context.target.listing.whole
    if not isinstance(listing.document.format, Requirements):
        return _unread_limit(context, package)
    if listing.document.includes and len(listing.documents) == 1 and not listing.unread:
        return UnreadIncludes(context.target.file, package)
    return None


def _unread_limit(context: PinContext, package: str) -> UnreadLimit | None:
    listing, path = context.target.listing, context.target.file
    read: set[int] = set()
    for other in (listing, *context.environments.lists_in(path)):
        for entry in other.entries_of(package):
            if entry.path == path:
                read.update(range(entry.first, entry.last + 1))
    name = any_spelling(package)
    limit = re.compile(rf"(?<![\w.-]){name}(?:{'|'.join(_UNREAD_LIMITS)})", re.IGNORECASE)
    for index, code in enumerate(listing.document.code_lines):
        if index not in read and limit.search(code):
            return UnreadLimit(Place(path, index + 1), package)
    return None
