"""Whether a comment says that a pin must match another place, and which place that is."""

import re
from collections.abc import Collection, Iterator

from driftbot._evidence.comments.remarks import Remarks, mentions
from driftbot._util.names import inside_path
from driftbot._util.paths import path_beside

_PLACE = re.compile(
    r"""(?x)
    https?://[^\s<>()`'"]+ /(?:blob|raw|tree)/ [^\s<>()`'"]*[\w/]
    | https?://raw\.[^\s<>()`'"]*\w
    | (?<![\w./:@-]) [\w./-]{0,200}
      (?: \w\.(?:txt|in|toml|cfg|ini|py|ya?ml|sh|lock|json|bzl)
        | Dockerfile(?:\.\w+)? | Makefile | Pipfile ) \b
    """
)
"""A file's address or path."""

_MUST_MATCH = re.compile(
    r"""(?ix)
    \b (?: in[- ]sync | (?:keep|kept)\ [\w ]{0,30}aligned\ with | to\ align\ with\ \S+[<>=]\d+
      | sync(?:ed|hroni[sz]ed?)?\ (?:this\ |these\ )?with | in\ lock-?step
      | (?:must|should|needs?\ to|has\ to|have\ to)\ (?:always\ |exactly\ )?(?:match|be\ the\ same)
      | same\ (?:\w+\ )?(?:versions?|pins?)\ as | mirrored\ in | (?:bump|update)\ [\w ]{0,20}together
      | also\ in\ ["'`\[] ) (?<!\bnot\ in\ sync)
    """
)
"""These words say so by themselves."""

_RELATES = re.compile(
    r"""(?ix)
    \b (?: match(?:es|ing)? | same\ (?:\w+\ )?(?:as|in) | mirrors? | align(?:ed|s)? | consistent\ with
      | duplicated? | identical | (?:copied|copy|taken|retrieved|synced)\ (?:\w+\ )?(?:from|of) | source:
      | also\ (?:be\ )?(?:update|change|bump|pin|defined|specified|listed|set|in\b)\w*
      | (?:update|change|bump)\w* (?=\ .{0,120}\b(?:too|as\ well|accordingly)\b) ) (?!\w{3})
    """
)
"""These words say so only where a file follows."""

_PARTIAL = re.compile(r"(?i)\b(?:partially|partly|in part|originally|initially|loosely|adapted|mostly)\b")
_MANY = re.compile(
    r"(?i)\b(?:these|those|following|below|list|versions|pins|requirements|dependencies|deps|packages)\b"
)
_ONE = re.compile(r"(?i)\b(?:the|this) (?:[\w-]+ )?(?:version|specifier|pin|revision)\b")


def copy_comment(remarks: Remarks) -> str | None:
    """The nearest comment that says that this pin is a copy."""
    for text in _comments_on(remarks):
        if _MUST_MATCH.search(text):
            return text
        if found := _RELATES.search(text):
            rest_of_the_clause, *_ = re.split(r"\. | but ", text[found.end() :])
            if _PLACE.search(rest_of_the_clause):
                return text
    return None


def _comments_on(remarks: Remarks) -> Iterator[str]:
    yield from (text for text in (remarks.inline, remarks.above) if text)
    heading = remarks.heading
    if heading and (mentions(heading, remarks.entry.line.package) or _covers_its_paragraph(remarks)):
        yield heading
    if remarks.preface and not _ONE.search(remarks.preface):
        yield remarks.preface


def _covers_its_paragraph(remarks: Remarks) -> bool:
    words = _PLACE.sub("", remarks.heading)
    if _ONE.search(words):
        return False
    if _MANY.search(words):
        return True
    names_a_file = words != remarks.heading
    return names_a_file and remarks.heading_starts_paragraph and not remarks.heading_names_a_neighbour


def says_partial(comment: str) -> bool:
    """Whether it tells only where some of the lines once came from, and not that they must match."""
    return bool(_PARTIAL.search(comment)) and not _MUST_MATCH.search(comment)


def places_in(comment: str) -> list[str]:
    """The addresses and paths in a copy's comment. Those after the words that make it a copy count first."""
    words = _MUST_MATCH.search(comment) or _RELATES.search(comment)
    return _PLACE.findall(comment, words.start() if words else 0) or _PLACE.findall(comment)


def path_of(place: str, comment: str, own: str, paths: Collection[str]) -> str | None:
    """The repository's file that a comment in the file `own` means by `place`, if that can be told."""
    beside = path_beside(own, place)
    from_root = inside_path(place.lstrip("/"))
    says_root = re.search(r"(?i)\b(?:root|top-level)\b", comment)
    for path in (from_root, beside) if says_root else (beside, from_root):
        if path in paths and path != own:
            return path
    if own in (beside, from_root):
        return own
    ending = f"/{place}"
    endings = [path for path in paths if path.endswith(ending) and path != own]
    return endings[0] if len(endings) == 1 else None
