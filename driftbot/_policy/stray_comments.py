"""`Until:` comments that name no package under them, and so would be ignored without a word."""

import re
from collections.abc import Iterator

from packaging.utils import canonicalize_name

from driftbot._formats.interface import Document
from driftbot._pins.comments import names_package
from driftbot._pins.entry import Entry
from driftbot._policy.findings import Finding, stuck
from driftbot._policy.snapshot import Snapshot
from driftbot._util.fact import Fact

_NAMED_UNTIL = re.compile(r"(?i)#\s*until\s*\(\s*([^()]{1,100}?)\s*\)\s*:")


class StrayUntil(Fact, frozen=True):
    """`Until (name):` stands above no package of that name."""

    name: str


def stray_comments(snapshot: Snapshot) -> Iterator[Finding]:
    """One finding for each such comment, at the first pin under it."""
    seen = set()
    for target in snapshot.targets:
        for pin in target.listing.pins.values():
            for entry in pin.entries:
                for comment in (*entry.comments, entry.inline):
                    named = _NAMED_UNTIL.search(comment[:2000])
                    if named is None or (entry.path, comment) in seen:
                        continue
                    if not _is_under(named[1], entry, target.listing.documents[entry.path]):
                        seen.add((entry.path, comment))
                        yield stuck(pin, snapshot.where, StrayUntil(named[1]))


def _is_under(name: str, entry: Entry, document: Document) -> bool:
    package = canonicalize_name(name)
    if package == entry.line.package:
        return True
    if entry.can_split and not entry.shares_comments:
        return False
    # A command's bare names are no entries, so its file's text is searched.
    code = (line.partition("#")[0] for line in document.lines)
    return "," not in name and " " not in name and names_package(code, package)
