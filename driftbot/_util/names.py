"""Checks for names that reach git or the disk, wherever they were read."""

import posixpath
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

INSTALL_FOLDERS = frozenset(("site-packages", "dist-packages", "node_modules", "__pypackages__"))
"""What they hold is other projects' files."""
SHORT_COMMIT = 12
SLUG = r"[A-Za-z0-9_][\w-]*/(?!\.\.?(?![\w.-]))[\w.-]+"

# These are git-check-ref-format's rules. A leading dash is refused too, since git would read an option.
_BAD_BRANCH = re.compile(
    r"^[-/.]|[/.]$|^@$|\.\.|//|/\.|@\{|\.lock(/|$)|[\x00-\x20\x7f-\x9f~^:\\\u2028\u2029\ud800-\udfff]"
)
_SAFE_PATH = re.compile(r"(?![-/]|\w:)[^\x00-\x1f\x7f-\x9f\\\u2028\u2029\ud800-\udfff]*")


class PullRef(NamedTuple):
    """A pull request, by its repository and number."""

    repo: str
    number: int

    def __str__(self) -> str:
        return f"{self.repo}#{self.number}"


def is_slug(text: str) -> bool:
    return re.fullmatch(SLUG, text, re.ASCII) is not None


def is_glob(text: str) -> bool:
    return any(character in text for character in "*?[")


def is_among(branch: str, patterns: Iterable[str]) -> bool:
    """Whether a list of names and globs has the branch."""
    return any(fnmatchcase(branch, pattern) for pattern in patterns)


def branch_part(where: str, repo: str, file: str) -> tuple[str, bool]:
    """`owner/repo@branch:file` without this repository and file, and whether it named the repository."""
    prefix = f"{repo}@".lower()
    named = where.lower().startswith(prefix)
    if named:
        where = where[len(prefix) :]
    return where.removesuffix(f":{file}"), named


def is_branch(name: str, *, glob: bool = False) -> bool:
    """Whether git takes this as a branch's name. With `glob`, it may hold wildcards."""
    if not name or len(name) > 250 or _BAD_BRANCH.search(name):
        return False
    return glob or not is_glob(name)


def inside_path(path: str) -> str | None:
    """The path in normal form, or None unless it names a file inside a repository."""
    normal = posixpath.normpath(path)
    if not _SAFE_PATH.fullmatch(normal):
        return None
    if not {".", "..", ".git"}.isdisjoint(normal.lower().split("/")):
        return None
    return normal


def natural(name: str) -> list[str]:
    """A sort key that puts release/2.9 before release/2.10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def is_address(text: str) -> bool:
    return "://" in text


def is_called(name: str, glob: str) -> bool:
    """A job's name such as `test [3.12]` stands for itself, although it reads as a glob too."""
    return name == glob or fnmatchcase(name, glob)
