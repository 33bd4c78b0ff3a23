"""Lines that are there to differ from the package's other places, and the names and comments that say so."""

import re
from enum import Enum, auto
from functools import lru_cache

from driftbot._pins.comments import any_spelling
from driftbot._util.fact import Fact

_OLDEST_WORD = r"(?:min|minimum|minimal|oldest|lowest|floor|pinned)(?:deps?|reqs?|vers?|versions?)?"
# A folder says that it holds oldest versions only if the rest of its name is as general as these words.
_GENERAL_WORD = (
    r"deps?|dependenc(?:y|ies)|req(?:uirement)?s?|constraints?|versions?|envs?|tests?|ci|supported"
)
_QUALIFIER = (
    r"supported|tested|required|allowed|compatible|possible|working|direct|dependency|package|library"
)


class Oldest(Fact, frozen=True):
    """The line belongs to an environment of oldest versions."""

    name: str | None = None
    """The name of the file, section, tox factor or job that says so. None if a comment does."""
    is_whole_file: bool = False


class Varies(Enum):
    """The package is given several values on purpose."""

    IN_A_MATRIX = auto()
    BETWEEN_BRANCHES = auto()


Deliberate = Oldest | Varies


@lru_cache(maxsize=4096)
def names_oldest(name: str) -> bool:
    """True for `test-min`, `py39_mindeps` and `old-versions`; false for `admin` and for tox's `!oldest`."""
    words = _words(name)
    if re.search(r"\bold(?:er)? ?(?:deps|dependencies|versions)\b", " ".join(words)):
        return True
    return any(re.fullmatch(_OLDEST_WORD, word) for word in words)


@lru_cache(maxsize=4096)
def path_names_oldest(path: str) -> bool:
    *folders, name = path.split("/")
    return names_oldest(name) or any(map(_folder_names_oldest, folders))


def _folder_names_oldest(folder: str) -> bool:
    """True for `min-deps`; false for `floor-planner`."""
    is_general = all(re.fullmatch(f"{_OLDEST_WORD}|{_GENERAL_WORD}|py", word) for word in _words(folder))
    return is_general and names_oldest(folder)


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    not_negated = re.sub(r"(?:!|\b(?:no|non|not)[-_ ])[a-z]+", " ", spaced)
    return re.findall(r"[a-z]+", not_negated)


def says_oldest(prose: str, package: str | None = None) -> bool:
    """Whether it speaks of oldest versions. With a package, one oldest version of that package will do."""
    qualifier, versions = _QUALIFIER, "versions"
    if package:
        qualifier, versions = f"{_QUALIFIER}|{any_spelling(package)}", "versions?"
    # "Minimal dependencies" are few, and not old.
    patterns = [
        rf"\b(?:oldest|lowest|minimum|minimal|min)[- ](?:(?:{qualifier})[- ]){{0,3}}{versions}\b",
        rf"\b(?:oldest|lowest)[- ](?:(?:{qualifier})[- ]){{0,3}}(?:deps|dependencies|requirements)\b",
    ]
    if package:
        patterns.append(rf"\b(?:oldest|lowest|minimum) supported(?:\W*$| {any_spelling(package)}\b)")
    of_something_else = r"(?! of (?:c?python|cmake|cuda|gcc|glibc|macos)\b)"
    return any(re.search(pattern + of_something_else, prose, re.IGNORECASE) for pattern in patterns)
