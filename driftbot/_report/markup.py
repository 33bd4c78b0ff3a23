"""Markdown in which other people's text stays text.

GitHub finds no mention, reference, link or HTML inside a code span, so every word that could be one goes
into a span.
"""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from driftbot._policy.decisions import Decision
from driftbot._policy.tracked import TrackedFile
from driftbot._util.names import PullRef
from driftbot._util.safe_text import explain, printable, shorten

_BREAK = "\u200b"
_WORD = re.compile(r"`([^`]+)`|[^\s`]+|`")
_HARMLESS = re.compile(r"[A-Za-z0-9][A-Za-z0-9'-]*(?:\.[A-Za-z0-9-]+)*")
_REFERENCE = re.compile(r"(?i)gh-\d|www\.")
# In a commit's message these turn CI off, and a squash merge may make one of a pull request's body.
_SKIPS_CI = re.compile(
    r"""(?ix) \[ (?= \s* (?: skip [\s_-] | no [\s_-] ci \b | [\w.\s-]{1,30} [\s_-] skip \s* \] ) )
    | \*{3} (?= NO_CI ) | \b skip (?= -checks \s* : )"""
)
_SPAN_OR_LINK = r"(`++).*?\1|\[(?P<label>(?:`[^`]*`|[^\]`])++)\]\(\w+://[^\s)]*\)"
_ROUND_BRACKETS = str.maketrans("[]", "()")
_LONGEST = 1500


def _tidy(text: str) -> str:
    # driftbot looks for its markers in the raw text, where a code span hides nothing.
    text = explain(shorten(text, _LONGEST)).replace("<!--", f"<{_BREAK}!--")
    return _SKIPS_CI.sub(rf"\g<0>{_BREAK}", text)


def _fence(text: str, shortest: int) -> str:
    """More backticks than stand in a row anywhere in the text."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(shortest, longest + 1)


def code(text: str) -> str:
    text = _tidy(text)
    if "`" in text:
        fence = _fence(text, 1)
        return f"{fence} {text} {fence}"
    return f"`{text}`" if text else ""


def prose(text: str) -> str:
    """A sentence in which only harmless words stand outside code spans."""
    return _WORD.sub(_safe_word, _tidy(text))


def _safe_word(found: re.Match[str]) -> str:
    if found[0] == "`":
        return "'"
    safe = code(found[1]) if found[1] else _spanned(found[0])
    # Two spans that touch would read as one with a longer fence, so a space parts them.
    if not found[1] and safe.startswith("`") and found.string.endswith("`", 0, found.start()):
        safe = f" {safe}"
    if safe.endswith("`") and found.string.startswith("`", found.end()):
        safe = f"{safe} "
    return safe


def _spanned(text: str) -> str:
    """A word in a span if it needs one. The punctuation round it stays outside, but can make no link."""
    word = text.lstrip("([").rstrip(".,:;)]")
    if not word:
        return text.translate(_ROUND_BRACKETS)
    before, _, after = text.partition(word)
    if not _HARMLESS.fullmatch(word) or _REFERENCE.search(word):
        word = code(word)
    return before.translate(_ROUND_BRACKETS) + word + after.translate(_ROUND_BRACKETS)


def plain(text: str) -> str:
    """For a title or a commit message, where there are no code spans."""
    return re.sub(
        r"(?i)(#|\bgh-)(?=\d)|(?<!\w)(@)(?=\w)|(:)(?=//\S*/(?:issues|pull)/)",
        rf"\1\2\3{_BREAK}",
        _tidy(text),
    )


def block(text: str, language: str = "") -> str:
    fence = _fence(text, 3)
    content = printable(text.replace("\r\n", "\n")).rstrip()
    return f"{fence}{language}\n{content}\n{fence}"


def log_block(lines: Iterable[str]) -> str:
    """Lines of a log. Inside the block they can still neither forge a marker nor turn CI off."""
    return block("\n".join(map(_tidy, lines)), "text")


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The cells are Markdown already."""
    return "\n".join(map(_row, (header, ["---"] * len(header), *rows)))


def _row(cells: Sequence[str]) -> str:
    # A bar ends a cell even inside a code span, unless it is escaped.
    escaped = [re.sub(r"\\*\|", r"\\|", cell) for cell in cells]
    return f"| {' | '.join(escaped)} |"


def folded(summary: str, paragraphs: Sequence[str]) -> str:
    """A part that opens on a click. The summary is read as HTML, so it must hold only our own words."""
    return "\n\n".join((f"<details><summary>{summary}</summary>", *paragraphs, "</details>"))


def link(label: str, url: str | None) -> str:
    return f"[{label}]({url})" if url else label


def without_addresses(markdown: str) -> str:
    """The text with each link's label in the place of the link. What stands in a code span is no link."""
    return re.sub(_SPAN_OR_LINK, lambda found: found["label"] or found[0], markdown)


def file_url(file: TrackedFile, package: str | None = None) -> str | None:
    """A permalink to the file, or to a package's lines in it."""
    pin = file.listing.pins.get(package or "")
    if not (pin and pin.entries):
        return _blob_url(file, file.file, "")
    entries = pin.parts[0]
    first, last = entries[0].number, entries[-1].last + 1
    return _blob_url(file, entries[0].path, f"#L{first}-L{last}" if last > first else f"#L{first}")


def place_url(decision: Decision) -> str | None:
    """A permalink to the place that a decision is about."""
    return _blob_url(decision.target, decision.file, f"#L{decision.line}" if decision.line else "")


def _blob_url(file: TrackedFile, path: str, anchor: str) -> str | None:
    if not (file.repo.slug and file.commit):
        return None
    return f"{file.repo.page}/blob/{file.commit}/{quote(path)}{anchor}"


def pull_link(pull: PullRef, server_url: str) -> str:
    """A link that leaves no backlink on the pull request; only github.com has one."""
    url = f"https://redirect.github.com/{pull.repo}/pull/{pull.number}"
    return link(code(str(pull)), url if server_url == "https://github.com" else None)
