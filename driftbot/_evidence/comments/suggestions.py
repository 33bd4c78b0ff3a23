"""The `Until:` line that a temporary pin's comment amounts to. It is nothing rather than a guess."""

import re
from collections.abc import Collection, Iterator
from datetime import date

from packaging.utils import canonicalize_name

from driftbot._pins.line import NAME, Line
from driftbot._policy.auto_evidence import Suggestion
from driftbot._util.names import SLUG

_VERSION = r"v?(?P<version>\d+(?:\.\d+)*(?:(?:a|b|rc)\d+)?)(?:\.x|\+)?"
_REFERENCE = re.compile(
    rf"https?://(?:www\.|redirect\.)?github\.com/(?P<repo>{SLUG})/(?P<kind>issues|pull)/(?P<number>\d+)[\w/#-]*"
    rf"|(?<![\w/.-])(?P<short>(?:{SLUG})?#\d+)",
    re.ASCII,
)
_WAITS = re.compile(
    r"(?i)\b(?:(?P<time>once|when|after|as soon as)"
    r"|untill?|till|pending|waiting (?:for|on)|blocked (?:by|on)):? "
    r"(?P<clause>.+?)(?=[.,;!](?: |$)| \(|\)| see | - |$)"
)
"""The clause that says what the pin waits for."""

_LIFTS = re.compile(r"(?i)\b(?:un-?(?:pin|cap)|remov|delet|drop|lift|relax|loosen|revert|upgrad|updat|bump)")
"""Without such a verb in its sentence, "when" and "after" say when the fault shows, and not when it ends."""

_DONE = (
    r"(?:is|are|gets?|has been|was) (?:fixed|resolved|closed|merged|released|solved|addressed|done|out|in)"
)
_FIXED = (
    rf"(?i)(?:(?:the |this |that |a )?(?:upstream )?(?:issue|bug|pr|fix(?: for| in)?|fixing|it|this|that) ?)?"
    rf"<?(?P<link>LINK)?>? ?(?:{_DONE}|lands|fixed|resolved|merged)?(?: and released| upstream)?"
)
_RELEASED = (
    rf"(?i)(?:(?P<name>{NAME})(?: version | ?(?P<operator>>=|==|>) ?| ))?{_VERSION}"
    r"(?P<out> (?:(?:is|gets|has been) (?:released|out|available|published)|ships|comes out)(?: .*)?)?"
)
_SUPPORTS = (
    rf"(?i)(?P<by>{NAME}) (?:supports|allows|is compatible with|works with"
    r"|adds support for|is (?:updated|upgraded) to support) "
    rf"(?:it|(?P<name>{NAME})(?:(?: ?>= ?| ){_VERSION})?)"
)
_LEFT_UNSAID = r"(?i)(?<= is compatible)$"
_ASIDE = re.compile(r"(?i) \([^()]*\)(?= (?:does|is|still|requires|needs|pins))")
_HOLDS_BACK = re.compile(
    rf"(?i)(?P<by>{NAME}) (?:(?:does not|doesn't) (?:yet )?support|is(?: not|n't) (?:yet )?compatible with"
    rf"|(?:still )?(?:requires|needs|pins)(?= {NAME} ?< ?\d)) "
    rf"(?:recent |newer )?(?P<name>{NAME})(?:(?: ?(?:>=|<) ?| ){_VERSION})?"
)
_DROPS_PYTHON = (
    r"(?i)(?:we )?(?:drop(?:ped|ping)?|stop supporting|no longer support) (?:support for )?"
    r"(?:python ?|py)3\.?(?P<minor>\d\d?)(?: support)?"
    r"|(?:support for )?(?:python ?|py)3\.?(?P<dropped>\d\d?) (?:support )?is (?:dropped|no longer supported)"
)
_NEEDS_PYTHON = (
    r"(?i)(?:(?:we require python|(?:our |the )?minimum python(?: version)? is) ?(?:>= ?)?|python ?>= ?)"
    r"3\.(?P<minor>\d\d?)\+?"
)
_RELEASES_NEED_PYTHON = re.compile(
    r"(?i)\b(?:requires?|needs?|uses?|contains?) (?:python ?|py)(?:>= ?)?3\.(?P<minor>\d\d?)(?!\d)"
    r"|\b(?:drop(?:s|ped)|no longer supports?) (?:support for )?(?:python ?|py)3\.(?P<dropped>\d\d?)(?!\d)"
)
_CAUSED_BY = re.compile(
    r"(?i)\b(?:work[- ]?around (?:for|to)|todo|fixme|tracking issue|issue for unpinning)\W{1,3}LINK"
)
_HERE_TO_STAY = re.compile(r"(?i)\b(?:drop|remov|deprecat|renam|requir|breaking change)")
"""An issue about a deliberate change is closed with no fix."""

_NO_PACKAGE = frozenset(
    {"we", "it", "this", "that", "they", "upstream", "ci", "python", "version", "release"}
)


def suggest_until(
    comment: str, line: Line, packages: Collection[str], neighbours: Collection[str]
) -> Suggestion | None:
    """The repository's `packages` tell a name from a word. `neighbours` are those in the pin's own list."""
    references = list(dict.fromkeys(map(_reference, _REFERENCE.finditer(comment))))
    reference = references[0] if len(references) == 1 else None
    words = _REFERENCE.sub("LINK", comment.replace("`", "").replace("\u2019", "'"))
    clauses = list(_awaited_clauses(words))
    if len(clauses) > 1:
        return None
    if clauses:
        return _awaited(clauses[0], line, reference)
    if _CAUSED_BY.search(words):
        return reference
    found = _HOLDS_BACK.search(_ASIDE.sub("", words))
    if found and canonicalize_name(found["by"]) in packages:
        return _supports(found, line)
    if _HERE_TO_STAY.search(words):
        return None
    return reference if reference and _is_a_neighbours_issue(reference, neighbours) else None


def python_needed(comment: str) -> str | None:
    """The condition under which a cap can go, if its comment says that newer releases need a newer Python."""
    found = _RELEASES_NEED_PYTHON.search(comment)
    if found is None:
        return None
    if found["dropped"]:
        return _python(int(found["dropped"]) + 1).comment
    return _python(int(found["minor"])).comment


def _awaited_clauses(words: str) -> Iterator[str]:
    for sentence in re.split(r"(?<=[.;!]) ", words):
        for found in _WAITS.finditer(sentence):
            if not found["time"] or _LIFTS.search(sentence):
                yield found["clause"].strip()


def _is_a_neighbours_issue(reference: Suggestion, neighbours: Collection[str]) -> bool:
    """A pull request may be the fault's cause, and the pin itself may close an issue of the project's own."""
    repository = reference.comment.partition("#")[0].partition("/")[2]
    return reference.key == "issue" and canonicalize_name(repository) in neighbours


def _awaited(clause: str, line: Line, reference: Suggestion | None) -> Suggestion | None:
    """Each form must fit the whole clause, so a second condition is never passed over."""
    if re.fullmatch(_FIXED, clause):
        return reference
    if re.fullmatch(r"\d{4}-\d\d-\d\d", clause):
        return _day(clause)
    if found := re.fullmatch(_DROPS_PYTHON, clause):
        return _python(int(found["minor"] or found["dropped"]) + 1)
    if found := re.fullmatch(_NEEDS_PYTHON, clause):
        return _python(int(found["minor"]))
    if found := re.fullmatch(_SUPPORTS, re.sub(_LEFT_UNSAID, " with it", clause)):
        return _supports(found, line)
    if (found := re.fullmatch(_RELEASED, clause)) and not re.search(r" (?:and|or) ", clause):
        return _released(found, line)
    return None


def _reference(found: re.Match[str]) -> Suggestion:
    text = found["short"] or f"{found['repo']}#{found['number']}"
    return Suggestion(text, "pr" if found["kind"] == "pull" else "issue", text)


def _python(minor: int) -> Suggestion:
    return Suggestion(f"python>=3.{minor}", "python", f">=3.{minor}")


def _day(text: str) -> Suggestion | None:
    try:
        return Suggestion(text, "date", date.fromisoformat(text))
    except ValueError:
        return None


def _released(found: re.Match[str], line: Line) -> Suggestion | None:
    name = canonicalize_name(found["name"] or line.package)
    if name in _NO_PACKAGE or not (found["out"] or found["operator"]):
        return None
    names_the_cap = name == line.package and found["version"] in _caps(line)
    if names_the_cap and not found["out"]:
        return None
    operator = ">" if found["operator"] == ">" else ">="
    requirement = f"{name}{operator}{found['version']}"
    return Suggestion(requirement, "released", requirement)


def _supports(found: re.Match[str], line: Line) -> Suggestion | None:
    by = canonicalize_name(found["by"])
    is_about_this_package = canonicalize_name(found["name"] or line.package) == line.package
    if by in _NO_PACKAGE or by == line.package or not is_about_this_package:
        return None
    version = found["version"] or next(iter(_caps(line)), None)
    if version is None:
        return None
    what = f"{line.package}>={version}"
    return Suggestion(f"{by} supports {what}", "supports", {"by": by, "what": what})


def _caps(line: Line) -> list[str]:
    return [specifier.version for specifier in line.value.specifiers if specifier.operator == "<"]
