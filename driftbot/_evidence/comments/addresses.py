"""The files in other repositories that comments and flags name."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from driftbot._evidence.comments.copies import says_partial
from driftbot._formats.listing import Listing
from driftbot._pins.comments import Label, read_comment
from driftbot._util.names import SLUG, inside_path, is_branch, is_slug

_COPIED = re.compile(r"(?i)copied from|in sync with|same as|retrieved from")
_SLASHES_IN_A_REF = 3


class FileAddress(NamedTuple):
    """A file in another repository that a comment or a flag names."""

    repo: str
    ref: str | None
    """The branch, tag or commit, if it is named apart from the path."""
    path: str
    """In a link: the ref and the path together, since only the repository knows where one ends."""
    is_a_link: bool = False
    line: int | None = None
    is_partial: bool = False
    """Whether the comment says that only a part came from there, so that the two are not meant to match."""

    def readings(self) -> Iterator[tuple[str, str]]:
        """Each ref and path that it may mean, the shortest ref first."""
        if not self.is_a_link:
            if self.ref:
                yield self.ref, self.path
            return
        parts = self.path.split("/")
        for end in range(1, min(len(parts), _SLASHES_IN_A_REF + 2)):
            ref, path = "/".join(parts[:end]), "/".join(parts[end:])
            if is_branch(ref) and inside_path(path) == path:
                yield ref, path

    @property
    def likeliest_path(self) -> str:
        return self.path.partition("/")[2] if self.is_a_link else self.path


def address_in_url(url: str, server_url: str) -> FileAddress | None:
    hosts = rf"(?:https?://(?:www\.)?github\.com|{re.escape(server_url)})"
    page = rf"{hosts}/({SLUG})/(?:blob|raw|tree)/|https?://raw\.githubusercontent\.com/({SLUG})/"
    found = re.match(rf"(?:{page})(?:refs/(?:heads|tags)/)?([^\s#?]+/[^\s#?]+)", url, re.ASCII)
    if found is None:
        return None
    ref_and_path = unquote(found[3]).rstrip(".,;:)>]`'\"")
    return FileAddress(found[1] or found[2], None, ref_and_path, is_a_link=True)


def upstream_addresses(text: str, server_url: str) -> list[FileAddress]:
    """`Source:` and `Mirror:` comments come first, since they say the most."""
    sources, addresses = [], []
    copied = is_partial = False
    for number, line in enumerate(text.splitlines(), 1):
        start = re.search(r"(?:^|\s)#", line[:2000])
        comment = line[start.start() : 2000].strip() if start else ""
        # A sentence may go on in the next comment line.
        goes_on = copied and re.match(r"(?i)#\W*(and\W+)?\w+://", comment)
        copied = bool(goes_on or _COPIED.search(comment))
        if not goes_on:
            is_partial = says_partial(comment)
        ours = read_comment(comment)
        if ours and ours.origin and ours.label is not Label.PORTED:
            if is_slug(ours.origin.repo):
                sources.append(
                    FileAddress(ours.origin.repo, ours.origin.branch, ours.origin.file, line=number)
                )
        elif copied or re.match(r"(?i)#+\s*source:", comment):
            for url in re.findall(r"\w+://\S+", comment):
                if address := address_in_url(url, server_url):
                    addresses.append(address._replace(line=number, is_partial=is_partial))
    return sources + addresses


def section_text(listing: Listing, section: str | None) -> str:
    """A pyproject.toml's array up to its last pin, with the comments and table header just above."""
    own = [entry for entry in listing.entries if entry.section == section]
    if not own:
        return ""
    lines, first = listing.documents[own[0].path].lines, min(entry.first for entry in own)
    while first and not re.match(r"[^#=]*=\s*\[", lines[first]):
        first -= 1
    while first and re.match(r"\s*(#|\[[\w.-]+\])", lines[first - 1]):
        first -= 1
    return "".join(lines[first : max(entry.last for entry in own) + 1])
