"""What the comments in a requirements file say about where its pins came from, and when they can go."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from driftbot._formats.listing import Listing
from driftbot._pins.cells import PLATFORMS
from driftbot._pins.comments import label_of, read_annotations
from driftbot._util.names import SLUG, is_slug

_COPIED = re.compile(r"(?i)copied from|in sync with|same as|retrieved from")
_TEMPORARY = re.compile(
    r"(?i)\b(?:remove|unpin|drop)\b.{0,40}?\b(?:once|when|after)\b|\bTODO ?\(\S{0,80}#\d+\)"
)
_REFERENCE = re.compile(
    rf"https?://[^/\s]+/({SLUG})/(pull|issues)/(\d+)|(?<![\w/.-])({SLUG})?#(\d+)", re.ASCII
)


class Hint(NamedTuple):
    repo: str
    branch: str | None
    path: str
    """From an address: the ref and the path together, since only the repository knows where one ends."""
    from_address: bool = False
    line: int | None = None


class Suggestion(NamedTuple):
    package: str
    comment: str
    reference: str | None
    is_pull: bool


def hint_from_address(url: str, server_url: str) -> Hint | None:
    hosts = rf"(?:https?://(?:www\.)?github\.com|{re.escape(server_url)})"
    page = rf"{hosts}/({SLUG})/(?:blob|raw|tree)/|https?://raw\.githubusercontent\.com/({SLUG})/"
    found = re.match(rf"(?:{page})(?:refs/heads/)?([^\s#?]+/[^\s#?]+)", url, re.ASCII)
    return Hint(found[1] or found[2], None, unquote(found[3]).rstrip(".,;:)>]`'\""), True) if found else None


def upstream_hints(text: str, server_url: str) -> list[Hint]:
    """`Source:` comments come first, since they say the most."""
    sources, addresses = [], []
    copied = False
    for number, line in enumerate(text.splitlines(), 1):
        start = re.search(r"(?:^|\s)#", line[:2000])
        comment = line[start.start() : 2000].strip() if start else ""
        # A sentence may go on in the next comment line.
        copied = bool(_COPIED.search(comment)) or (
            copied and bool(re.match(r"(?i)#\W*(and\W+)?\w+://", comment))
        )
        if (origin := read_annotations([comment]).source) and is_slug(origin.repo):
            sources.append(Hint(origin.repo, origin.branch, origin.file, line=number))
        elif copied or re.match(r"(?i)#+\s*source:", comment):
            hints = (hint_from_address(url, server_url) for url in re.findall(r"\w+://\S+", comment))
            addresses += [hint._replace(line=number) for hint in hints if hint]
    return sources + addresses


def section_text(listing: Listing, section: str | None) -> str:
    """A pyproject.toml's array up to its last pin, with the comments and table header just above."""
    own = [entry for pin in listing.pins.values() for entry in pin.entries if entry.section == section]
    if not own:
        return ""
    lines, first = listing.documents[own[0].path].lines, min(entry.first for entry in own)
    while first and not re.match(r"[^#=]*=\s*\[", lines[first]):
        first -= 1
    while first and re.match(r"\s*(#|\[[\w.-]+\])", lines[first - 1]):
        first -= 1
    return "".join(lines[first : max(entry.last for entry in own) + 1])


def until_suggestions(listing: Listing, repo: str) -> Iterator[Suggestion]:
    for package, pin in listing.pins.items():
        lines = (c for entry in pin.entries for c in (*entry.comments, entry.inline) if c and not label_of(c))
        comment = " ".join(line.strip().lstrip("#").strip() for line in lines)[:2000]
        if (found := _TEMPORARY.search(comment)) and not pin.annotations.until:
            named = _REFERENCE.search(comment, found.start()) or _REFERENCE.search(comment)
            reference = f"{named[1] or named[4] or repo}#{named[3] or named[5]}" if named else None
            yield Suggestion(package, comment[found.start() :], reference, bool(named and named[2] == "pull"))


def pythons_in_markers(listing: Listing) -> list[str]:
    """Every version from the lowest that a marker speaks of to the highest, if that is more than one."""
    named = re.findall(r"""python_version\s*([<>=!~]+)\s*["']3\.([0-9]{1,2})\b""", _markers(listing))
    # `< "3.12"` is there for 3.11, and `> "3.12"` for 3.13.
    minors = {int(minor) + step for sign, minor in named for step in (0, {"<": -1, ">": 1}.get(sign, 0))}
    return [f"3.{n}" for n in range(max(min(minors), 0), max(minors) + 1)][-20:] if len(minors) > 1 else []


def platforms_in_markers(listing: Listing) -> list[str]:
    """Linux, and the others that a marker asks for."""
    named = set(re.findall(r"""==\s*["'](\w+)""", _markers(listing)))
    usual = set(PLATFORMS["linux-x86_64"])
    return [name for name, facts in PLATFORMS.items() if set(facts) == usual or named & set(facts) - usual]


def _markers(listing: Listing) -> str:
    return " ".join(line.marker for pin in listing.pins.values() for line in pin.lines)
