"""Which comments speak of which requirement. What they say is for `temporary.py` and `copies.py`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache

from msgspec import Struct

from driftbot._pins.commented_out import is_commented_out
from driftbot._pins.comments import label_of, names_package
from driftbot._pins.entry import Entry

_LONGEST = 2000
_NEAR_LINES = 10
_OPENS_A_LIST = re.compile(r"(?P<code>[^#]*[\[(=:]|\s*\[[^#=]*\])\s*(?P<comment>#.*)?")


class Remarks(Struct, frozen=True):
    """The prose around one requirement, without comment signs and line breaks."""

    entry: Entry
    inline: str = ""
    above: str = ""
    """The block directly above it, unless that is about another package of the same command."""
    heading: str = ""
    """The nearest block above it in its paragraph, which may be its own."""
    heading_starts_paragraph: bool = False
    heading_is_near: bool = False
    """Far down a long list, a package that the heading names is only named in passing."""
    heading_names_a_neighbour: bool = False
    """Whether the heading names the first package below it, which is not this one."""
    preface: str = ""
    """The comments before the whole list."""

    @property
    def own(self) -> str:
        """All that is certainly about this requirement."""
        above = self.above
        if not above and self.heading_is_near and mentions(self.heading, self.entry.line.package):
            above = self.heading
        return ". ".join(text.removesuffix(".") for text in (above, self.inline) if text)


def remarks_of(entries: Sequence[Entry], lines: Sequence[str]) -> Iterator[Remarks]:
    """`entries` are one list's, in the order of the file whose `lines` are given."""
    preface = _preface(entries[0], lines)
    heading, below_heading, starts_paragraph = "", entries[0], False
    by_line: dict[int, list[Entry]] = {}
    by_comments: dict[tuple[str, ...], list[Entry]] = {}
    for entry in entries:
        by_line.setdefault(entry.first, []).append(entry)
        by_comments.setdefault(entry.comments, []).append(entry)

    @cache
    def meant_above(comments: tuple[str, ...]) -> set[str]:
        return _packages_meant(_prose(comments), by_comments[comments])

    previous = None
    for entry in entries:
        is_first = previous is None or not all(map(str.strip, lines[previous.last + 1 : entry.first]))
        block = _prose(entry.comments)
        is_new_block = bool(entry.comments) and not (entry.shares_comments and block == heading)
        if is_first or is_new_block:
            heading, below_heading, starts_paragraph = block, entry, is_first
        neighbour = below_heading.line.package
        inline = _prose([entry.inline])
        package = entry.line.package
        yield Remarks(
            entry,
            inline=inline if inline and package in _packages_meant(inline, by_line[entry.first]) else "",
            above=block if not entry.shares_comments or package in meant_above(entry.comments) else "",
            heading=heading,
            heading_starts_paragraph=starts_paragraph,
            heading_is_near=bool(heading) and entry.first - below_heading.first < _NEAR_LINES,
            heading_names_a_neighbour=neighbour != package and mentions(heading, neighbour),
            preface=preface,
        )
        previous = entry


def mentions(text: str, package: str) -> bool:
    """Whether the text names the package, or a family such as `social-auth-*` that it belongs to."""
    families = re.findall(r"[a-z][\w-]{2,100}\*", text.lower()) if "*" in text else []
    # `names_package` compiles a pattern for each package, which a long list cannot afford.
    is_named = package.partition("-")[0] in text.lower() and names_package([text], package)
    return is_named or any(fnmatchcase(package, family) for family in families)


def _packages_meant(text: str, sharing: Sequence[Entry]) -> set[str]:
    """A comment on several pins is about those that it names, or else about the only one with a ceiling."""
    packages = {entry.line.package for entry in sharing}
    if len(packages) < 2 or not text:
        return packages
    if named := tuple(f"{package}-" for package in packages if mentions(text, package)):
        return {package for package in packages if f"{package}-".startswith(named)}
    capped = {entry.line.package for entry in sharing if entry.line.value.ceiling is not None}
    return capped if len(capped) == 1 else set()


def _prose(comments: Iterable[str]) -> str:
    words: list[str] = []
    for comment in comments:
        comment = comment[:_LONGEST].strip()
        if is_commented_out(comment):
            # What stands above a requirement that is commented out was about that one.
            words.clear()
        elif not label_of(comment):
            words += comment.lstrip("#;").replace("\udca0", " ").split()
    return " ".join(words)[:_LONGEST]


def _preface(first: Entry, lines: Sequence[str]) -> str:
    """The comments at the line that opens the list, or at the top of a file that is one list."""
    index = first.first
    if not re.match(r"[^#=]*=\s*\[", lines[index]):
        while index and _is_comment(lines[index - 1]):
            index -= 1
        detached = _comments_before(index, lines, across_blank_lines=True)
        if len(detached) == index:
            return _prose(detached)
        opening = _OPENS_A_LIST.fullmatch(lines[index - 1][:_LONGEST].rstrip())
        if opening is None:
            return ""
        return _prose([*_comments_before(index - 1, lines), opening["comment"] or ""])
    return _prose(_comments_before(index, lines))


def _comments_before(index: int, lines: Sequence[str], *, across_blank_lines: bool = False) -> Sequence[str]:
    start = index
    while start and (_is_comment(lines[start - 1]) or (across_blank_lines and lines[start - 1].isspace())):
        start -= 1
    return lines[start:index]


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("#")
