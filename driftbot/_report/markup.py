"""Markdown in which other people's text stays text.

GitHub finds no mention, reference, link or HTML inside a code span, so every word that could be one goes
into a span.
"""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from driftbot._policy.tracked import Tracked
from driftbot._util.names import PullRef
from driftbot._util.safe_text import explain, printable, shorten

_BREAK = "\u200b"
_WORD = re.compile(r"`([^`]+)`|[^\s`]+|`")
_HARMLESS = re.compile(r"[A-Za-z0-9][A-Za-z0-9'-]*(?:\.[A-Za-z0-9-]+)*")
_REFERENCE = re.compile(r"(?i)gh-\d|www\.")
_LONGEST = 1500


def _tidy(text: str) -> str:
    # driftbot looks for its markers in the raw text, where a code span hides nothing.
    return explain(shorten(text, _LONGEST)).replace("<!--", f"<{_BREAK}!--")


def code(text: str) -> str:
    text = _tidy(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`" if text else ""


def prose(text: str) -> str:
    def safe(found: re.Match[str]) -> str:
        if found[1]:
            return code(found[1]) + " " * found.string.startswith("`", found.end())
        if found[0] == "`":
            return "'"
        word = found[0].lstrip("([").rstrip(".,:;)]")
        before, _, after = found[0].partition(word) if word else (found[0], "", "")
        if word and not (_HARMLESS.fullmatch(word) and not _REFERENCE.search(word)):
            word = code(word) + " " * (not after and found.string.startswith("`", found.end()))
        glued = " " * found.string.endswith("`", 0, found.start()) * (not before and word.startswith("`"))
        return glued + (before.replace("[", "(").replace("]", ")") + word + after.replace("]", ")"))

    return _WORD.sub(safe, _tidy(text))


def plain(text: str) -> str:
    """For a title or a commit message, where there are no code spans."""
    return re.sub(
        r"(?i)(#|\bgh-)(?=\d)|(?<!\w)(@)(?=\w)|(:)(?=//\S*/(?:issues|pull)/)",
        rf"\1\2\3{_BREAK}",
        _tidy(text),
    )


def block(text: str, language: str = "") -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{language}\n{printable(text.replace(chr(13) + chr(10), chr(10))).rstrip()}\n{fence}"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The cells are Markdown already. A bar ends a cell even inside a code span, unless it is escaped."""
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join(
        "| " + " | ".join(re.sub(r"\\*\|", r"\\|", cell) for cell in line) + " |" for line in lines
    )


def link(label: str, url: str | None) -> str:
    return f"[{label}]({url})" if url else label


def file_url(file: Tracked, package: str | None = None) -> str | None:
    """A permalink to the file, or to a package's lines in it."""
    if not (file.repo.slug and file.commit):
        return None
    path, lines = file.file, ""
    if pin := file.listing.pins.get(package or ""):
        entries = pin.parts[0]
        path, first, last = entries[0].path, entries[0].number, entries[-1].last + 1
        lines = f"#L{first}" + (f"-L{last}" if last > first else "")
    return f"{file.repo.url.removesuffix('.git')}/blob/{file.commit}/{quote(path)}{lines}"


def pull_link(pull: PullRef, server_url: str) -> str:
    """A link that leaves no backlink on the pull request; only github.com has one."""
    url = f"https://redirect.github.com/{pull.repo}/pull/{pull.number}"
    return link(code(str(pull)), url if server_url == "https://github.com" else None)
