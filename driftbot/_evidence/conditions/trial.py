"""`until.trial`: the pin goes when the project's own CI passes without it. The writer runs the trial."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Self

from packaging.utils import canonicalize_name
from packaging.version import Version

from driftbot._config.schema import Until
from driftbot._evidence.conditions.installed import Install, installs_of, may_hold
from driftbot._evidence.conditions.interface import CommentForm, PinContext, Words
from driftbot._evidence.conditions.requirement_text import OPERATOR
from driftbot._pins.comments import names_package
from driftbot._pins.line import NAME
from driftbot._pins.values import value_of
from driftbot._policy.until import Answer, Evidence, WantedTrial
from driftbot._util.words import listed

_COMMENT = r"\bCI\s+passes\b"
_MOST_NAMED = 10
# Nearly every English word is some package's name, so one that no list has must be marked as one.
_MARKED_NAMES = (
    rf"\b({NAME}){OPERATOR}",
    rf"`({NAME})`",
    rf"/({NAME})(?:#|/issues/|/pull/)\d",
    rf"\b({NAME})\s+supports\b",
)


@dataclass(frozen=True)
class CiPasses:
    """It is never met by itself. When nothing else is missing, its answer asks for a trial."""

    form: ClassVar[CommentForm | None] = CommentForm("CI passes", _COMMENT)

    @classmethod
    def from_config(cls, until: Until) -> Self | None:
        return cls() if until.trial else None

    @classmethod
    def from_comment(cls, text: str) -> Self | None:
        return cls() if re.match(_COMMENT, text, re.IGNORECASE) else None

    def words(self) -> Words:
        return Words(awaited="CI passes without it")

    def evidence(self, context: PinContext) -> Iterator[Evidence]:
        # While another condition is not met, that one gives the answer.
        others_are_met = all(item.answer is Answer.YES for item in context.earlier if item.counts)
        is_repeated = any(item.trial for item in context.earlier)
        if others_are_met and not is_repeated:
            yield _trial(context)


def _trial(context: PinContext) -> Evidence:
    installs = installs_of(context, context.package)
    if isinstance(installs, Evidence):
        return installs
    blocked = [version for install in installs if (version := _blocked(context, install))]
    if not blocked:
        return Evidence(Answer.NO, "it blocks no release, so there is nothing to try")
    newest = max(blocked)
    versions = [(context.package, str(newest))]
    for package in _named_packages(context):
        if admitted := context.index.project(package).admitted(value_of()):
            versions.append((package, str(admitted[0])))
    why = f"it shuts out {installs[0].release(newest)}, which is still to be tried"
    if others := [f"{package} {version}" for package, version in versions[1:]]:
        why += f" with {listed(others)}"
    return Evidence(Answer.NO, why, trial=WantedTrial(tuple(versions)))


def _blocked(context: PinContext, install: Install) -> Version | None:
    """The release that this cell would get without the pin, if it is newer than the one that it gets now."""
    lines = [entry.line for entry in context.terms.entries if may_hold(entry.line, install.system.cell)]
    pinned = value_of(install.value.text, *(line.specifier for line in lines))
    present, lifted = install.project.choose(pinned, install.system), install.version
    if lifted and (present is None or lifted > present):
        return lifted
    return None


def _named_packages(context: PinContext) -> list[str]:
    """The other packages that the pin's comments, or its `reason` in the config, speak of."""
    texts = [context.rule.reason or ""]
    for entry in context.terms.entries:
        texts += [*entry.comments, entry.inline]
    in_lists = {package for file in context.snapshot.files for package in file.listing.whole.pins}
    named = {package for package in in_lists if names_package(texts, package)}
    for pattern in _MARKED_NAMES:
        named.update(map(canonicalize_name, re.findall(pattern, "\n".join(texts))))
    return sorted(named - {context.package, "python"})[:_MOST_NAMED]
