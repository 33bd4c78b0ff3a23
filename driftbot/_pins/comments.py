"""The `Source:`, `Until:` and `Ported from:` comments above a pin. A stored format: see docs/formats.md."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

LABELS = ("source", "until", "ported")

_LABEL = re.compile(r"#+\s*(source|until|ported\s+from)\s*:\s*(.*)", re.I | re.S)
_ORIGIN = re.compile(r"(\S+) (\S.*?) ?@ ?([0-9a-fA-F]{4,64})(?!\w)(?: ?\((\S+)\))?")


@dataclass(frozen=True)
class Origin:
    """Where lines were copied from."""

    repo: str
    file: str
    commit: str
    branch: str | None = None

    def __str__(self) -> str:
        return f"{self.repo} {self.file} @ {self.commit}" + (f" ({self.branch})" if self.branch else "")


@dataclass(frozen=True)
class Annotations:
    source: Origin | None = None
    until: tuple[str, ...] = ()
    """What follows `Until:` in each such comment."""

    def __bool__(self) -> bool:
        return bool(self.source or self.until)


def label_of(comment: str) -> str | None:
    """Which of driftbot's comments this is: "source", "until", "ported" or none."""
    label, text = _split(comment)
    return label if label == "until" or _origin(text) else None


def read_annotations(comments: Iterable[str]) -> Annotations:
    labelled = [_split(comment) for comment in comments]
    sources = [origin for label, text in labelled if label == "source" and (origin := _origin(text))]
    until = tuple(text for label, text in labelled if label == "until")
    return Annotations(sources[-1] if sources else None, until)


def source_remark(comments: Iterable[str]) -> str:
    """What a person wrote after the commit and branch on the `Source:` line."""
    found = [(text, _ORIGIN.match(text)) for label, text in map(_split, comments) if label == "source"]
    return next((text[origin.end() :] for text, origin in reversed(found) if origin), "")


def names_package(comments: Iterable[str], package: str) -> bool:
    spelling = "[-_.]+".join(map(re.escape, package.split("-")))
    pattern = re.compile(rf"(?<!\w)(?<!\w[-.]){spelling}(?!\w|[-.][a-z_])", re.I)
    return any(pattern.search(comment) for comment in comments)


def _split(comment: str) -> tuple[str | None, str]:
    found = _LABEL.match(" ".join(comment[:2000].replace("\udca0", " ").split()))
    return (found[1].split()[0].lower(), found[2]) if found else (None, "")


def _origin(text: str) -> Origin | None:
    found = _ORIGIN.match(text)
    return Origin(found[1], found[2], found[3].lower(), found[4]) if found else None
