"""Reads pip's requirements format the way pip does, but keeps every byte and opens no file."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from driftbot._formats.interface import Document, File, Include
from driftbot._formats.splicing import comments_above, edit_lines
from driftbot._pins.edit import PartEdit
from driftbot._pins.entry import Entry
from driftbot._pins.line import NAME, Line, opaque_line, parse_line
from driftbot._util import limits, slow_imports
from driftbot._util.encoding import decode, lookalike_fault
from driftbot._util.errors import BadFile
from driftbot._util.safe_text import shorten

_COMMENT = re.compile(r"(?:^|(?<=\s))#")
_VARIABLE = re.compile(r"\$\{[A-Z0-9_]+\}")
_NAMED = re.compile(rf"({NAME})\s*(?:\[[^\]]*\]\s*)?(@|[<>=!~;(]|\[.*\$)")
_ARCHIVE = re.compile(r"\.(?:whl|zip|tar|tgz|tbz|txz|tlz|tar\.(?:gz|bz2|xz|lz|lzma))(?:\[.*\])?$", re.I)
_URL = re.compile(r"(?i)(?:https?|ftp|file|(?:git|hg|svn|bzr)(?:\+\w+)?):|[^\s<>=!;]*://")
_PATH = re.compile(r"\.|[^<>=!;]*[/\\]")

_SHORT = {"-r": "--requirement", "-c": "--constraint", "-e": "--editable", "-i": "--index-url"}
_SHORT |= {"-f": "--find-links", "-C": "--config-settings"}
_INDEX = ("--index-url", "--pypi-url", "--extra-index-url", "--find-links", "--no-index")
_FLAGS = ("--no-index", "--prefer-binary", "--require-hashes", "--no-require-hashes", "--pre")
_OPTIONS = frozenset(
    (
        *_SHORT.values(),
        *_INDEX,
        *_FLAGS,
        *("--no-binary", "--only-binary", "--all-releases", "--only-final", "--trusted-host"),
        *("--use-feature", "--hash", "--global-option"),
    )
)


@dataclass(frozen=True, slots=True, kw_only=True)
class PipEntry(Entry):
    """A requirement in pip's format, which may have options after it."""

    options: str = ""
    hashed: bool = False

    @property
    def attachment(self) -> str:
        return self.options

    @property
    def obstacle(self) -> str | None:
        return "hashes" if self.hashed else None


class Requirements:
    """pip's requirements and constraints files."""

    can_add = True

    def takes(self, path: str) -> bool:
        return path.lower().endswith((".txt", ".in"))

    def sections(self, file: File) -> list[str]:
        return []

    def section_fault(self, path: str, section: str) -> str | None:
        return f"is for a pyproject.toml, and {path} is none"

    def parse(self, file: File, section: str | None) -> Document:
        return _parse(self, *file)

    def render(self, document: Document, edits: Sequence[PartEdit]) -> str:
        return edit_lines(document, edits, lambda entry, line: str(line) + entry.attachment)


def _parse(own: Requirements, path: str, data: bytes, origin: str) -> Document:
    text, encoding = decode(data, f"{origin} {path}")
    lines = tuple(text.splitlines(keepends=True))
    entries: list[Entry] = []
    includes: list[Include] = []
    index_options: list[str] = []
    floor = 0
    for first, last, joined in _logical_lines(lines):
        comment = _COMMENT.search(joined)
        code = joined[: comment.start() if comment else None].rstrip()
        inline, code = joined[len(code) :], code.lstrip()
        try:
            if len(joined) > limits.LINE_CHARACTERS:
                raise ValueError(f"a line may have {limits.LINE_CHARACTERS:,} characters at most")
            if not code:
                continue
            cut = re.search(r"(?:^| )-", code)
            requirement = code[: cut.start() if cut else None].rstrip()
            rest = code[len(requirement) :]
            options = _options(rest)
            line = _requirement(requirement) if requirement else None
            if not requirement and "--editable" in options:
                line = _located(options["--editable"], code, editable=True)
        except ValueError as error:
            raise BadFile(
                f"{origin} {path}:{first + 1}: cannot read `{shorten(code, 120)}`: {error}"
            ) from None
        if line:
            comments = comments_above(lines, first, floor)
            kept = rest if requirement else ""
            entries.append(
                PipEntry(
                    line=line,
                    path=path,
                    first=first,
                    last=last,
                    comments=comments,
                    inline=inline,
                    options=kept,
                    hashed="--hash" in options,
                )
            )
        elif not requirement:
            if named := options.get("--requirement") or options.get("--constraint"):
                includes.append(Include(named, "--requirement" not in options, first + 1))
            index_options += [f"{name} {options[name]}".strip() for name in _INDEX if name in options]
        floor = last + 1
    return Document(own, path, data, encoding, lines, tuple(entries), tuple(includes), tuple(index_options))


def _logical_lines(lines: tuple[str, ...]) -> Iterator[tuple[int, int, str]]:
    parts: list[str] = []
    for index, physical in enumerate(lines):
        text = physical.splitlines()[0]
        is_comment = text.lstrip().startswith("#")
        continued = text.endswith("\\") and not is_comment
        parts.append(text.strip("\\") if continued else f" {text}" if is_comment and parts else text)
        if not continued or index == len(lines) - 1:
            yield index + 1 - len(parts), index, "".join(parts)
            parts = []


def _options(text: str) -> dict[str, str]:
    """Each option under its long name, with its first value."""
    found: dict[str, str] = {}
    if fault := lookalike_fault(text):
        raise ValueError(fault)
    words = iter(shlex.split(text) if text else ())
    for word in words:
        if not word.startswith("-"):
            continue  # pip passes over stray words too
        name, equals, value = word.partition("=")
        if word[:2] in _SHORT:
            name, equals, value = _SHORT[word[:2]], "", word[2:]
        fitting = [name] if name in _OPTIONS else [known for known in _OPTIONS if known.startswith(name)]
        if len(fitting) != 1:
            hint = "".join(f"; did you mean {near}?" for near in get_close_matches(name, _OPTIONS, 1))
            raise ValueError(f"pip has no option {shorten(name, 40)} for requirements files{hint}")
        if fitting[0] not in _FLAGS and not (value := value if value or equals else next(words, "")):
            raise ValueError(f"{fitting[0]} needs a value")
        if fitting[0] == "--hash" and not re.match(r"sha(256|384|512):|\$\{", value):
            raise ValueError("--hash takes sha256:, sha384: or sha512: and a digest")
        found.setdefault(fitting[0], value)
    return found


def _requirement(text: str) -> Line | None:
    named = _NAMED.match(text)
    if named and named[2] == "@":
        return opaque_line(named[1], text, "a URL")
    if not named and _is_location(text.partition(";")[0].rstrip()):
        return _located(text, text, editable=False)
    if _VARIABLE.search(text):
        if named:
            return opaque_line(named[1], text, "a variable")
        if _VARIABLE.search(text.split()[0]):
            return None
    return parse_line(text.removesuffix(";").rstrip())


def _is_location(text: str) -> bool:
    """Whether a path is there cannot be known without the disk, but one with a version in it is a typo."""
    if _URL.match(text) or _ARCHIVE.search(text):
        return True
    return bool(_PATH.match(text)) and not re.search("[=!~]=|[<>]", text)


def _located(location: str, text: str, *, editable: bool) -> Line | None:
    """A path or URL. It is a pin only if it says which package it holds."""
    if (named := _NAMED.match(location + " @" * (" @ " in text))) and named[2] == "@":
        return opaque_line(named[1], text, "a URL")
    if not editable and " " in location.partition(";")[0].strip() and not re.search(r"[/\\]", location):
        raise ValueError("it is neither a requirement nor a path")
    location = location.partition("; ")[0].strip()
    name = None
    if wheel := re.search(rf"(?:^|[/\\])({NAME})-\d[^/\\]*\.whl(?:$|[#?\[])", location[-300:]):
        name = wheel[1].partition("-")[0]
    elif "egg=" in location and len(location) <= limits.REQUIREMENT_CHARACTERS:
        reader = slow_imports.requirements.requirement.Requirement
        parse = reader.parse_editable if editable else reader.parse_line
        try:
            name = parse(location).name
        except (ValueError, AssertionError, TypeError):
            return None
    found = re.match(NAME, name or "")
    return opaque_line(found[0], text, "a URL") if found else None
