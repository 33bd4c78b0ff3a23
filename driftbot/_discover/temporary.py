"""Whether a comment says that a pin is temporary. A false alarm costs more than a miss."""

import re

from packaging.utils import canonicalize_name
from packaging.version import Version

from driftbot._pins.entry import Entry
from driftbot._pins.line import Line

_ADDRESS = re.compile(r"\w+://\S+")
_ISSUE = re.compile(r"://\S+/(?:issues?|pull|bugs?|ticket)/\S*\d|[\w (]#\d{2,}")
_VERSION = re.compile(r"(?i)(?<![\w.#-])(?:v|(?=\d+\.[\dx]))(\d{1,9}(?:\.\d{1,9}){0,4})")
_MAJOR = re.compile(r"(?<![\w.-])([\w.-]+)[ <>=]+(\d{1,9})(?!\.?\d)")
_PYTHON = re.compile(r"(?i)\b(?:c?python|py)[ <>=]*[23]\.\d+")

_WILL_GO = re.compile(
    r"""(?ix)
    \b un-?(?:pin(?:ning)?|cap|constrain) \b | \b be\ un-?(?:pinned|capped)
    | \b (?:remove|delete|drop|lift|relax|loosen|revert) (?:d|ed|ped)? \b [^.]{0,60}?
      \b (?:once|when|after|as\ soon\ as) \b
    | \b (?:once|when|after) \b .{0,160}? \b (?:remove|delete|drop|lift|relax|loosen|revert)
      \ (?:this|the\ (?:pin|cap|constraint|upper|limit|restriction))
    | \b (?:todo|fixme) \b [^.]{0,60}? \b (?:remove|drop|lift|relax|loosen|revert) \b
    | \b te?mp(?:orar\w+)? \ (?:pin|cap|constrain|fix|limit|restrict|work|downgrad|exclu)
    """
)
"""It says outright that the pin is to go, which holds for a pin of any shape."""

_WILL_STAY = re.compile(
    r"(?i)(?:\bnot|n't|\bnever) (?:be |ever )?(?:unpin|remove|delete|drop|lift|relax|loosen)"
    r"(?!.*\b(?:until|before|yet)\b)|\bnot temporary\b|\bpermanent"
)

_FOR_A_WHILE = re.compile(
    r"""(?ix)
    \b (?: temporar(?:y|ily) (?!\ (?:file|dir|folder)) | for\ now | for\ the\ (?:time\ being|moment)
      | untill? | till | pending | waiting\ (?:for|on) | blocked\ (?:by|on) | tracking\ issue
      | not\ yet | n't\ yet | yet(?=\W*$|[.,;]) | hot-?fix | fixme ) \b
    | \b todo \b [^.]{0,60}? \b (?:upgrade|update|bump|migrate|support|fix|switch|allow|investigate) \b
    | \b todo \W{0,3} (?:\w+:// | \S*\#\d)
    | \b (?:upgrade|update|bump|switch) \w* \b [^.]{0,60}? \b (?:once|as\ soon\ as) \b
    """
)
"""It says that a ceiling is there for a while."""

_FAULT = re.compile(
    r"""(?ix)
    \b (?: break(?:s|ing|age)? | broke | broken | bug(?:s|gy)? | regress\w+ | fail\w* | crash\w* | segfaults?
      | hangs? | leaks | memory\ leak | issues? | problems? | [a-z]*errors? | incompatib\w+ | conflicts\ with
      | removed | removes | deprecate[sd] | dropped | drops | work[- ]?around | causes | flaky ) \b
    | (?: not | n't | \bno\ longer ) \ (?:yet\ |currently\ |be\ )?
      (?: support | work | compatible | buil[dt] | install | import )
    | \b (?:no|missing|lacks) \ [\w. ]{0,20} wheels? \b
    | \b (?:requires?|needs?) \ (?:a\ )? newer \b
    """
)

_NEWER = re.compile(
    r"(?i)\b(?:newer|newest|later|latest|greater|higher|recent"
    r"|new (?:version|release)s?|old(?:er)? version)\b(?!\W+python)"
)
_HELD_BACK = re.compile(r"(?i)\b(?:pin(?:ned|ning)?|downgrad\w+|held back|work[- ]?around)\b")
_OF_THE_FLOOR = re.compile(
    r"(?i)\b(?:minimum|at least|lower bound|earlier|older versions|prior to|CVE-\d+"
    r"|fix(?:ed|es)|(?:the|to|and) fix)\b"
)
_PRECAUTION = re.compile(
    r"(?i)\b(?:may|might|could|future|potential|possible|in case|if it|next major|semver|often|tends?)\b"
)
_OLD_ON_PURPOSE = re.compile(
    r"(?i)(?<![a-z])(?:min(?:imum|imal)?[-_]?(?:deps|versions?)?|oldest|lowest)(?![a-z])"
)


def is_temporary(comment: str, entry: Entry) -> bool:
    """Whether the comment says that the pin is to go, or blames a fault that newer releases have."""
    words = _ADDRESS.sub("http://link", comment).replace("\u2019", "'")
    if _WILL_STAY.search(words):
        return False
    if _WILL_GO.search(words):
        return True
    if entry.line.opaque:
        return bool(_FOR_A_WHILE.search(words))
    if entry.line.value.ceiling is None:
        return False
    if _FOR_A_WHILE.search(words):
        return True
    # An environment that tests the oldest versions keeps its caps for good.
    if _OLD_ON_PURPOSE.search(f"{entry.path} {entry.section}") or _PRECAUTION.search(words):
        return False
    if not (_FAULT.search(words) or _ISSUE.search(comment)):
        return False
    return _is_about_the_ceiling(words, entry.line)


def _is_about_the_ceiling(words: str, line: Line) -> bool:
    """A fault may as well be the reason for the floor, or for one release that is shut out."""
    value, named = line.value, _versions_in(words, line.package)
    assert value.ceiling is not None
    excluded = {Version(s.version.removesuffix(".*")) for s in value.specifiers if s.operator == "!="}
    if _NEWER.search(words) or any(version not in value.ceiling for version in named - excluded):
        return True
    if value.floor is None:
        return not named & excluded
    if named & excluded or (named and min(named) <= value.floor) or _OF_THE_FLOOR.search(words):
        return False
    if value.exact:
        return bool(_HELD_BACK.search(words))
    # People write `~=`, or the next major version as a cap, with no fault in mind.
    has_a_cap = any(specifier.operator in ("<", "<=") for specifier in value.specifiers)
    return has_a_cap and Version(f"{value.floor.major}.999") not in value.ceiling


def _versions_in(words: str, package: str) -> set[Version]:
    """A number without a dot is a version only after a `v`, or after the package's name."""
    after_the_name = [number for word, number in _MAJOR.findall(words) if canonicalize_name(word) == package]
    return set(map(Version, [*_VERSION.findall(_PYTHON.sub("", words)), *after_the_name]))
