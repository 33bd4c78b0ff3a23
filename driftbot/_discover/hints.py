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
    """A file in another repository that a comment or a flag names."""

    repo: str
    branch: str | None
    path: str
    """From an address: the ref and the path together, since only the repository knows where one ends."""
    from_address: bool = False
    line: int | None = None


class Suggestion(NamedTuple):
    """A pin whose comment says that it is to go, and the issue or pull request that it names."""

    package: str
    comment: str
    reference: str | None
    is_pull: bool


def hint_from_address(url: str, server_url: str) -> Hint | None:
    hosts = rf"(?:https?://(?:www\.)?github\.com|{re.escape(server_url)})"
    page = rf"{hosts}/({SLUG})/(?:blob|raw|tree)/|https?://raw\.githubusercontent\.com/({SLUG})/"
    found = re.match(rf"(?:{page})(?:refs/heads/)?([^\s#?]+/[^\s#?]+)", url, re.ASCII)
    if found is None:
        return None
    ref_and_path = unquote(found[3]).rstrip(".,;:)>]`'\"")
    return Hint(found[1] or found[2], None, ref_and_path, from_address=True)


def upstream_hints(text: str, server_url: str) -> list[Hint]:
    """`Source:` comments come first, since they say the most."""
    sources, addresses = [], []
    copied = False
    for number, line in enumerate(text.splitlines(), 1):
        start = re.search(r"(?:^|\s)#", line[:2000])
        comment = line[start.start() : 2000].strip() if start else ""
        # A sentence may go on in the next comment line.
        goes_on = copied and re.match(r"(?i)#\W*(and\W+)?\w+://", comment)
        copied = bool(goes_on or _COPIED.search(comment))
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
        lines = []
        for entry in pin.entries:
            lines += [line for line in (*entry.comments, entry.inline) if line and not label_of(line)]
        comment = " ".join(line.strip().lstrip("#").strip() for line in lines)[:2000]
        found = _TEMPORARY.search(comment)
        if found is None or pin.annotations.until:
            continue
        excerpt = comment[found.start() :]
        if named := _REFERENCE.search(comment, found.start()) or _REFERENCE.search(comment):
            reference = f"{named[1] or named[4] or repo}#{named[3] or named[5]}"
            yield Suggestion(package, excerpt, reference, is_pull=named[2] == "pull")
        else:
            yield Suggestion(package, excerpt, None, is_pull=False)


def pythons_in_markers(listing: Listing) -> list[str]:
    """Every version from the lowest that a marker speaks of to the highest, if that is more than one."""
    named = re.findall(r"""python_version\s*([<>=!~]+)\s*["']3\.([0-9]{1,2})\b""", _markers(listing))
    minors = set()
    for operator, minor in named:
        minors.add(int(minor))
        # `< "3.12"` is there for 3.11, and `> "3.12"` for 3.13.
        if operator == "<":
            minors.add(int(minor) - 1)
        elif operator == ">":
            minors.add(int(minor) + 1)
    if len(minors) < 2:
        return []
    return [f"3.{minor}" for minor in range(max(min(minors), 0), max(minors) + 1)][-20:]


def platforms_in_markers(listing: Listing) -> list[str]:
    """Linux, and the others that a marker asks for."""
    named = set(re.findall(r"""==\s*["'](\w+)""", _markers(listing)))
    usual = set(PLATFORMS["linux-x86_64"])
    unusual = named - usual
    return [name for name, facts in PLATFORMS.items() if set(facts) == usual or unusual & set(facts)]


def _markers(listing: Listing) -> str:
    return " ".join(line.marker for pin in listing.pins.values() for line in pin.lines)
