"""driftbot's comments: `Source:`, `Until:`, `Ported from:` and `Mirror:`. docs/formats.md has their form."""

import re
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct
from packaging.utils import canonicalize_name

_COMMENT = re.compile(
    r"#+ ?(?P<label>source|until|ported from|mirror) ?(?:\( ?(?P<package>[\w.-]+) ?\) ?)?: ?(?P<text>.*)",
    re.IGNORECASE,
)
_INLINE_UNTIL = re.compile(
    r"\s*(?<!\S)#+\s*until\s*(?:\(\s*[\w.-]+\s*\)\s*)?:.*?(?=\s+#+\s*[a-z]|$)", re.IGNORECASE
)
_IGNORE = re.compile(r"(?i)(?<![\w`-])driftbot ?: ?ignore(?![\w-])")
_TAG = r"v?\d+(?:\.\d+)+(?:[.+-]?\w)*+|v\d+"
_ORIGIN = re.compile(
    rf"(?P<repo>\S+) (?P<file>\S.*?) ?@ ?(?:(?P<tag>{_TAG})|(?P<commit>[0-9a-fA-F]{{4,64}}))(?!\w)"
    r"(?: ?\((?P<branch>\S+)\))?"
)
_RELEASE = re.compile(r"(?P<package>[\w.-]+)(?:\[[\w, .-]*\])? ?== ?(?P<version>\d(?:[.!+]?\w)*+)")
_TRAILING = re.compile(r"(?i)#\s*(via\b|description:|pinned versions?:|tests? that imports?:)")
_DIRECTIVE = re.compile(
    r"""(?ix) [#;]+ \s*
    (?: (?: hadolint | shellcheck | yamllint | prettier-ignore | editorconfig-checker-disable[\w-]* )
        (?= \s*$ | \s+ (?: global | ignore | disable | enable | source | shell ) )
      | (?: renovate | dependabot | pyup | driftbot | zizmor | checkov | trivy | pragma | fmt | taplo | tombi
          | ruff | flake8 | pylint | cspell | codespell ) \s* :
      | (?: noqa | nosec | nosemgrep | kics-scan | type:\ ?ignore ) \b )
    """
)

TRIAL = "CI passes"
"""The condition that asks for a trial."""
_TRIAL_PUT_OFF = re.compile(r"CI\s+passes,?\s+after\s+(\d{4}-\d\d-\d\d.*)", re.IGNORECASE)


class Label(StrEnum):
    """Which of driftbot's comments a line is, as it is written."""

    SOURCE = "Source"
    UNTIL = "Until"
    PORTED = "Ported from"
    MIRROR = "Mirror"


class Origin(Struct, frozen=True):
    """Where lines were copied from."""

    repo: str
    file: str
    commit: str
    """In a comment that a person wrote, it may be shortened, or be a version tag."""
    branch: str | None = None

    @classmethod
    def of_release(cls, package: str, version: str) -> "Origin":
        """A published release has no file. Its package stands for the repository."""
        return cls(canonicalize_name(package), "", version, version)

    def __str__(self) -> str:
        if not self.file:
            return f"{self.repo}=={self.commit}"
        return f"{self.repo} {self.file} @ {self.commit}" + (f" ({self.branch})" if self.branch else "")


class Comment(NamedTuple):
    """One of driftbot's comments, taken apart."""

    label: Label
    package: str | None
    """The package that it names, as in `# Until (numpy): …`."""
    text: str
    origin: Origin | None = None
    remark: str = ""
    """What a person wrote after the origin."""


class Annotations(Struct, frozen=True):
    """What a pin's comments tell driftbot."""

    source: Origin | None = None
    until: tuple[str, ...] = ()
    """What follows `Until:` in each such comment."""

    def __bool__(self) -> bool:
        return bool(self.source or self.until)


def read_comment(line: str) -> Comment | None:
    """None for prose, which includes a `Source:` that names no file and commit."""
    found = _COMMENT.match(" ".join(line[:2000].replace("\udca0", " ").split()))
    if found is None:
        return None
    label, text = Label(found["label"].capitalize()), found["text"]
    package = canonicalize_name(found["package"]) if found["package"] else None
    if label is Label.UNTIL:
        return Comment(label, package, text)
    if release := _RELEASE.match(text):
        origin = Origin.of_release(release["package"], release["version"])
        return Comment(label, package, text, origin, text[release.end() :])
    named = _ORIGIN.match(text)
    if named is None:
        return None
    revision = named["tag"] or named["commit"].lower()
    origin = Origin(named["repo"], named["file"], revision, named["branch"] or named["tag"])
    return Comment(label, package, text, origin, text[named.end() :])


def says_ignore(comment: str) -> bool:
    return _IGNORE.search(comment) is not None


def is_loose_source(line: str) -> bool:
    """Whether it starts as a `Source:` comment does, but names no repository, file and commit."""
    return re.match(r"(?i)#+\s*source\s*:", line) is not None and read_comment(line) is None


def written(label: Label, text: str, package: str | None = None) -> str:
    return f"# {label} ({package}): {text}" if package else f"# {label}: {text}"


def label_of(line: str) -> Label | None:
    comment = read_comment(line)
    return comment.label if comment else None


def read_annotations(lines: Iterable[str]) -> Annotations:
    """What these comments say, whichever package they name. Of several `Source:` lines the last counts."""
    source, until = None, []
    for comment in filter(None, map(read_comment, lines)):
        if comment.label is Label.SOURCE:
            source = comment.origin
        elif comment.label is Label.UNTIL:
            until.append(comment.text)
    return Annotations(source, tuple(until))


def inline_until(inline: str) -> Comment | None:
    """The `Until:` in the comment at a line's end. Other remarks may stand round it, each after a `#`.

    Two of them read as one with "and", which leaves the pin to a person.
    """
    found = [read_comment(match[0].strip()) for match in _INLINE_UNTIL.finditer(inline[:2000])]
    comments = list(filter(None, found))
    if not comments:
        return None
    return comments[0]._replace(text=" and ".join(comment.text for comment in comments))


def without_until(inline: str) -> str:
    return _INLINE_UNTIL.sub("", inline)


def words_of(comments: Iterable[str]) -> str:
    """Some lines of comment as one text, without their comment signs."""
    return " ".join(word for comment in comments for word in comment.strip().lstrip("#;").split())


def is_trailing(line: str) -> bool:
    """Whether it is the sort of comment that stands below its pin, as pip-compile's and PyTorch's do."""
    return _TRAILING.match(line) is not None


def is_directive(line: str) -> bool:
    """Whether the comment is an instruction to a tool, which has to stay next to the line that it is for."""
    return _DIRECTIVE.match(line.lstrip()) is not None


def any_spelling(package: str) -> str:
    """A pattern for a canonical name, with whatever separators people write in it."""
    return "[-_.]+".join(map(re.escape, package.split("-")))


def names_package(lines: Iterable[str], package: str) -> bool:
    spelling = any_spelling(package)
    pattern = re.compile(rf"(?<!\w)(?<!\w[-.]){spelling}(?!\w|[-.][a-z_])", re.IGNORECASE)
    return any(pattern.search(line) for line in lines)


def one_condition_each(texts: Iterable[str]) -> tuple[str, ...]:
    """`CI passes after 2027-03-01` stands for two `Until:` lines: the date, and the trial."""
    conditions: list[str] = []
    for text in texts:
        if put_off := _TRIAL_PUT_OFF.fullmatch(text):
            conditions += [put_off[1], TRIAL]
        else:
            conditions.append(text)
    return tuple(conditions)
