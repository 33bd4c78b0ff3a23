"""Whether a comment says that a pin is temporary. A false alarm costs more than a miss."""

import re
from collections.abc import Collection

from packaging.utils import canonicalize_name
from packaging.version import Version

from driftbot._pins.bounds import is_capped
from driftbot._pins.entry import Entry
from driftbot._pins.line import Line
from driftbot._pins.values import Value
from driftbot._pins.wording import FOR_A_WHILE, WILL_GO, WILL_STAY, plain_words

_ISSUE = re.compile(r"://\S+/(?:issues?|pull|bugs?|ticket)/\S*\d|[\w (]#\d{2,}")
_VERSION = re.compile(r"(?i)(?<![\w.#-])(?:v|(?=\d+\.[\dx]))(\d{1,9}(?:\.\d{1,9}){0,4})")
_MAJOR = re.compile(r"(?<![\w.-])([\w.-]+)[ <>=]+(\d{1,9})(?!\.?\d)")
_NAME_AND_VERSION = re.compile(r"(?i)(?<![\w.-])([a-z][\w.-]*)([ <>=~!]+)\d[\w.,<>=!*]*(?<![.,])")
_PYTHON = re.compile(r"(?i)\b(?:c?python|py)[ <>=]*[23]\.\d+")

_BY_CHOICE = re.compile(
    r"""(?ix)
    \b (?: on\ purpose | intentional\w* | deliberate\w* | by\ design | policy | licen[cs]\w+ | lts
      | (?:last|final|latest)\ (?:\w+\ )?(?:version|release|series)\ (?:that|to|with|which|supporting|for)
      | last\ (?:one\ )?(?:to|that)\ supports? | ^test(?:s|ing)?\ (?:with\ |against\ )?[\w.-]+(?=\ ?<)
      | (?:we\ )?only\ supports? | (?:we\ )?supports?\ only | (?:stay|stick|remain)s?\ (?:on|with|at|to)
      | (?:will|would)\ (?:never|not\ be\ (?:supported|ported|fixed))
      | won't\ (?:be\ )?(?:support|port|fix)\w*
      | no\ plans? | (?:must|has\ to|needs\ to)\ stay | (?:do\ not|don't|never)\ (?:upgrade|update|bump|raise)
      | (?:tests?|testing|tested)\ (?:against|with)\ (?:the\ |an\ )?(?:old|legacy|previous)\w* ) \b
    """
)
"""It gives a reason that no release will take away."""

_NEEDS_A_PERSON = re.compile(
    r"""(?ix)
    \b (?: (?:remove|drop|lift|unpin) \b [^.]{0,60}? \b by\ [a-z]+ing
      | (?:todo|fixme|we|until\ we|once\ we|needs?\ to) \b [^.]{0,30}? \b (?:migrate|port|rewrite|refactor)
      | (?:ci|our|runner)'?s? \ [\w ]{0,20}? (?:gpus?|hardware|drivers?)
      | pypi-publish | publish(?:ing)?\ (?:action|job|step|workflow) | twine | in\ production ) \b
    """
)
"""It waits for work on the project's own code or machines, or for what no pull request's CI can test."""

_CHANGED_ON_PURPOSE = re.compile(r"(?i)\b(?:breaking|backwards?[- ]incompatible|api) changes?\b")
"""No later release takes such a change back, so the project has to follow it."""

_ABOUT_THE_INSTALLER = re.compile(r"(?i)\b(?:pip|pipx|uv|conda|apt|pypi)(?: install)? for now\b")
_FOR_REPEATABLE_BUILDS = re.compile(
    r"(?i)\b(?:repeatab\w+|reproducib\w+|deterministic|hermetic)\b(?! (?:bug|crash|error|fail|hang))"
)
"""It gives the lasting reason for an exact pin, so a "for now" nearby is about something else."""

_FAULT = re.compile(
    r"""(?ix)
    \b (?: break(?:s|ing|age)? | broke | broken | bug(?:s|gy)? | regress\w+ | fail\w* | crash\w* | segfaults?
      | hangs? | leaks | memory\ leak | issues? | problems? | [a-z]*errors? | incompatib\w+ | conflicts\ with
      | removed | removes | deprecate[sd] | dropped | drops | work[- ]?around | causes | flaky
      | can't | cannot | refactoring ) \b
    | (?: not | n't | \bno\ longer ) \ (?:yet\ |currently\ |be\ )?
      (?: support | work | compatible | buil[dt] | install | import )
    | \b (?:no|missing|lacks) \ [\w. ]{0,20} wheels? \b
    | \b (?:requires?|needs?) \ (?:(?:a\ )?newer | changes) \b
    """
)

_NEWER = re.compile(
    r"(?i)(?<!\bor )\b(?:newer|newest|later|latest|greater|higher|recent|new (?:version|release)s?)\b"
    r"(?!\W+python)"
)
_RELEASE_AS_SUBJECT = re.compile(
    r"(?i)(?:[a-z][\w.-]* ?(?:>= ?)?)?\bv?\d[\d.x*]*\+? (?=(?:now )?[a-z]+(?:s|ed) )"
)
_HELD_BACK = re.compile(
    r"(?i)\b(?:pin(?:ned|ning)?|downgrad\w+|held back|old(?:er)? version|work[- ]?around)\b"
)
_OF_THE_FLOOR = re.compile(
    r"(?i)\b(?:minimum|at least|lower bound|earlier|older versions|prior to|CVE-\d+"
    r"|fix(?:ed|es)|(?:the|to|and) fix)\b"
)
_PRECAUTION = re.compile(
    r"""(?ix)
    \b (?: (?:may|might|could)(?!\ (?:indicate|be\ (?:due|related|caused)))
      | can\ (?:happen|break|include|introduce) | future | regularly | historically
      | potential | possible | in\ case | if\ it | next\ major | semver | often | tends?
      | cautious | conservative | defensive | spurious | (?:on|in|between)\ (?:minor|patch) ) \b
    """
)
"""It fears a fault that no release has yet."""

_OLD_ON_PURPOSE = re.compile(
    r"(?i)(?<![a-z])(?:min(?:imum|imal)?[-_]?(?:deps|versions?)?|oldest|lowest)(?![a-z])"
)


def is_temporary(comment: str, entry: Entry, packages: Collection[str]) -> bool:
    """Whether the comment says that the pin is to go, or blames a fault that newer releases have.

    The repository's `packages` tell the versions of others from the pin's own.
    """
    words = plain_words(comment)
    if WILL_STAY.search(words):
        return False
    if WILL_GO.search(words):
        return True
    words = _ABOUT_THE_INSTALLER.sub("", words)
    if entry.line.value.exact and _FOR_REPEATABLE_BUILDS.search(words):
        return False
    if entry.line.opaque:
        return bool(FOR_A_WHILE.search(words))
    if entry.line.value.ceiling is None:
        return False
    if FOR_A_WHILE.search(words):
        return True
    # An environment that tests the oldest versions keeps its caps for good.
    if _OLD_ON_PURPOSE.search(f"{entry.path} {entry.section}") or _PRECAUTION.search(words):
        return False
    words = _without_others_versions(words, entry.line.package, packages)
    if any(_blames_newer_releases(sentence, entry.line) for sentence in re.split(r"(?<=[.;!]) ", words)):
        return True
    return bool(_FAULT.search(words) or _ISSUE.search(comment)) and _explains_the_ceiling(words, entry.line)


def is_lasting(comment: str) -> bool:
    """Whether a comment that does not make a cap temporary explains it as a choice or a precaution."""
    words = plain_words(comment)
    return any(pattern.search(words) for pattern in (WILL_STAY, _BY_CHOICE, _PRECAUTION))


def needs_a_person(comment: str) -> bool:
    words = plain_words(comment)
    if _CHANGED_ON_PURPOSE.search(words) and not (WILL_GO.search(words) or FOR_A_WHILE.search(words)):
        return True
    return bool(_NEEDS_A_PERSON.search(words))


def _without_others_versions(words: str, package: str, packages: Collection[str]) -> str:
    def kept(found: re.Match[str]) -> str:
        name = canonicalize_name(found[1])
        # Only a package's name has an operator joined to it, as in `scipy<2`.
        is_a_package = name in packages or " " not in found[2]
        return found[1] if is_a_package and name != package else found[0]

    return _NAME_AND_VERSION.sub(kept, words)


def _blames_newer_releases(sentence: str, line: Line) -> bool:
    """Whether the sentence speaks of a fault, and of releases that the ceiling shuts out."""
    shut_out = _shut_out(_versions_in(sentence, line.package), line)
    if _FAULT.search(sentence):
        return bool(shut_out or _NEWER.search(sentence))
    # In "8.0 asks for a host" the fault has no word of its own, but that release is why the cap is there.
    subject = _RELEASE_AS_SUBJECT.match(sentence)
    return bool(subject and not line.marker and _versions_in(subject[0], line.package) & shut_out)


def _explains_the_ceiling(words: str, line: Line) -> bool:
    """A fault that names no release may as well be the reason for the floor, or for one `!=`."""
    value, named = line.value, _versions_in(words, line.package)
    if _excluded(line) and (named & _excluded(line) or not named):
        return False
    if value.floor is None:
        return True
    if (named and min(named) <= value.floor) or _OF_THE_FLOOR.search(words):
        return False
    if _shut_out(named, line) or _NEWER.search(words):
        return True
    return bool(_HELD_BACK.search(words)) if value.exact else _has_a_tight_cap(value)


def _has_a_tight_cap(value: Value) -> bool:
    """People write `~=`, or the next major version (for 0.x, the next minor), with no fault in mind."""
    assert value.floor is not None
    assert value.ceiling is not None
    series = value.floor.major or f"0.{value.floor.minor}"
    return is_capped(value) and Version(f"{series}.999") not in value.ceiling


def _excluded(line: Line) -> set[Version]:
    return {Version(s.version.removesuffix(".*")) for s in line.value.specifiers if s.operator == "!="}


def _shut_out(versions: set[Version], line: Line) -> set[Version]:
    ceiling = line.value.ceiling
    assert ceiling is not None
    return {version for version in versions - _excluded(line) if version not in ceiling}


def _versions_in(words: str, package: str) -> set[Version]:
    """A number without a dot is a version only after a `v`, or after the package's name."""
    after_the_name = [number for word, number in _MAJOR.findall(words) if canonicalize_name(word) == package]
    return set(map(Version, [*_VERSION.findall(_PYTHON.sub("", words)), *after_the_name]))
