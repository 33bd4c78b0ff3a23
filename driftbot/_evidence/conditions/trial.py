"""`until.trial`: the pin goes when the project's own CI passes without it. The writer runs the trial."""

import re
from collections.abc import Iterator
from datetime import date
from typing import ClassVar, Self

from packaging.utils import canonicalize_name
from packaging.version import Version

from driftbot._config.schema import Until
from driftbot._evidence.conditions.install import HeldBack, Install, TooNew, resolved
from driftbot._evidence.conditions.installed import CannotRead, installs_of, lifted_lines, with_left_out
from driftbot._evidence.conditions.interface import CommentForm, PinContext, Words
from driftbot._evidence.conditions.requirement_text import OPERATOR
from driftbot._pins.comments import TRIAL, names_package
from driftbot._pins.drop import only_constrains
from driftbot._pins.entry import Entry
from driftbot._pins.environment import may_hold
from driftbot._pins.line import NAME, Line
from driftbot._pins.new_cap import CapNote, cap_note
from driftbot._pins.values import Value, value_of
from driftbot._policy.pin_set import PinSet
from driftbot._policy.same_caps import lines_with_the_same_cap
from driftbot._policy.until import Answer, Doubt, Evidence, Release, WantedTrial, WrittenUntil
from driftbot._resolve.catalog import released_at
from driftbot._resolve.resolution import Holder
from driftbot._util.fact import Fact

_COMMENT = r"\bCI\s+passes\b"
_MOST_NAMED = 10
_LOWEST = Version("0")
# Nearly every English word is some package's name, so one that no list has must be marked as one.
_MARKED_NAMES = (
    rf"\b({NAME}){OPERATOR}",
    rf"`({NAME})`",
    rf"/({NAME})(?:#|/issues/|/pull/)\d",
    rf"\b({NAME})\s+supports\b",
)


class NothingToTry(Fact, frozen=True):
    """The pin shuts out no release that counts."""

    too_new: TooNew | None


class BrokeCi(Fact, frozen=True):
    """driftbot added the cap, which counts as a trial that failed on that day. Nothing has come out since."""

    package: str
    version: str
    day: date


class HeldElsewhere(Fact, frozen=True):
    """The pin shuts the release out, but lifting it would change nothing."""

    release: Release
    held: HeldBack


class StillToBeTried(Fact, frozen=True):
    """Lifting the pin would install this release."""

    release: Release
    others: tuple[tuple[str, str], ...]
    """The packages that the pin's comment names, with their newest versions."""
    doubts: tuple[Doubt, ...]


class CiPasses(Fact, frozen=True):
    """It is never met by itself. When nothing else is missing, its answer asks for a trial."""

    form: ClassVar[CommentForm | None] = CommentForm(TRIAL, _COMMENT)

    @classmethod
    def from_config(cls, until: Until) -> Self | None:
        return cls() if until.trial else None

    @classmethod
    def from_comment(cls, text: str) -> Self | None:
        return cls() if re.match(_COMMENT, text, re.IGNORECASE) else None

    def words(self) -> Words:
        return Words(awaited=self)

    def evidence(self, context: PinContext) -> Iterator[Evidence]:
        # While another condition is not met, that one gives the answer.
        if all(item.answer is Answer.YES for item in context.earlier if item.counts):
            yield _trial(context)


def _trial(context: PinContext) -> Evidence:
    elsewhere = lines_with_the_same_cap(context.snapshot, context.terms, _asks_only_for_a_trial)
    lift, answers = lifted_lines(context, elsewhere), []
    for pins in _environments_of(context):
        installs = installs_of(context, context.package, pins, lift)
        answer = installs if isinstance(installs, Evidence) else _answer(context, installs, elsewhere)
        if answer.trial:
            return answer
        answers.append(answer)
    return answers[0]


def _asks_only_for_a_trial(terms: WrittenUntil) -> bool:
    if terms.fault:
        return False
    if terms.configured:
        return terms.configured == Until(trial=True)
    return all(map(CiPasses.from_comment, terms.comments))


def _environments_of(context: PinContext) -> list[PinSet]:
    """The environments in which CI may meet the pin. A change in one of them is worth a trial."""
    environments, target = context.environments, context.target
    if all(map(only_constrains, context.terms.entries)) and environments.including(target):
        return [environments.configured(other) for other in environments.including(target)]
    own = environments.configured(target)
    return [own.joined([passed]) for passed in environments.passed_to_pip(target)] or [own]


def _answer(context: PinContext, installs: list[Install], elsewhere: tuple[Entry, ...]) -> Evidence:
    blocked = {install: version for install in installs if (version := _shut_out(context, install))}
    if not blocked:
        too_new = installs[0].too_new(installs[0].value)
        is_shut_out = too_new and not _pinned(context, installs[0]).specifiers.contains(
            too_new.release.version
        )
        return Evidence(Answer.NO, NothingToTry(too_new if is_shut_out else None))
    # One cell that would change is enough, so the likeliest is resolved first, and by itself.
    first, *others = sorted(blocked, key=lambda install: install.newest or _LOWEST, reverse=True)
    # A large environment takes long in each cell, and a trial that nobody asked for is not worth them all.
    if context.terms.inferred_from:
        others = others[-1:]
    held = []
    for batch in ([first], others):
        for install in resolved(batch):
            if install.resolution and install.resolution.unreadable:
                return Evidence(Answer.UNKNOWN, CannotRead(install.resolution.unreadable))
            if version := _if_shut_out(context, install, install.version):
                return _wanted(context, install, version, elsewhere)
            held.append(install)
    return Evidence(Answer.NO, _held_elsewhere(context, held[0], blocked[first]), is_held_elsewhere=True)


def _own_lines(context: PinContext, install: Install) -> list[Line]:
    return [entry.line for entry in context.terms.entries if may_hold(entry.line, install.cell)]


def _pinned(context: PinContext, install: Install) -> Value:
    return install.value_of(_own_lines(context, install))


def _shut_out(context: PinContext, install: Install) -> Version | None:
    """The release that this cell would get without the pin, if nothing else had a say."""
    lifted = [install.lift.line_after(e) for e in context.terms.entries if may_hold(e.line, install.cell)]
    return _if_shut_out(context, install, install.project.choose(install.value_of(lifted), install.system))


def _if_shut_out(context: PinContext, install: Install, version: Version | None) -> Version | None:
    """The version, if the pin keeps the cell from it."""
    pinned = _pinned(context, install)
    if version is None or pinned.specifiers.contains(version, prereleases=True):
        return None
    present = install.project.choose(pinned, install.system)
    return version if present is None or version > present else None


def _held_elsewhere(context: PinContext, install: Install, newest: Version) -> HeldElsewhere:
    against = [limit for limit in install.limits if newest not in limit.line.value.specifiers]
    holders: tuple[Holder, ...] = ()
    if version := _if_shut_out(context, install, install.newest):
        holders = install.holders(version)
    return HeldElsewhere(install.release(newest), HeldBack(tuple(against), holders))


def _wanted(
    context: PinContext, install: Install, version: Version, elsewhere: tuple[Entry, ...]
) -> Evidence:
    others: list[tuple[str, str]] = []
    news = [install.release(version)]
    if note := next(filter(None, map(cap_note, context.terms.entries)), None):
        others = _parents(install)
        news = list(_news_since(note, install, [(context.package, str(version)), *others]))
        if not news:
            return Evidence(Answer.NO, BrokeCi(context.package, str(note.release), note.day))
    for package in sorted(set(_named_packages(context)) - dict(others).keys()):
        if admitted := install.aged_catalog.project(package).admitted(value_of()):
            others.append((package, str(admitted[0])))
    caps = tuple(dict.fromkeys(entry.line.value for entry in context.terms.entries))
    trial = WantedTrial(((context.package, str(version)), *others), caps, elsewhere, tuple(news))
    doubts = tuple(dict.fromkeys(item.needs_trial for item in context.earlier if item.needs_trial))
    why = StillToBeTried(install.release(version), tuple(others), doubts)
    return Evidence(Answer.NO, with_left_out(why, [install]), trial=trial)


def _parents(install: Install) -> list[tuple[str, str]]:
    """The packages that require the lifted one, with the versions that would be installed."""
    if install.resolution is None:
        return []
    names = sorted(install.resolution.required_by.get(install.package, ()))
    return [(name, install.resolution.versions[name]) for name in names]


def _news_since(note: CapNote, install: Install, versions: list[tuple[str, str]]) -> Iterator[Release]:
    """Those of these releases that came after the cap's own failure, which already tested the older ones."""
    catalog = install.catalog
    broken = released_at(catalog.whole_project(install.package), note.release)
    for package, version in versions:
        released = released_at(catalog.whole_project(package), Version(version))
        is_recent = released is not None and (released + catalog.delay(package)).date() >= note.day
        if package == install.package:
            is_news = Version(version) > note.release and (is_recent or released is None)
        else:
            # The comment has only the day. A fix on that very day at least came after what it fixes.
            is_news = bool(is_recent and released and broken and released > broken)
        if is_news:
            yield Release(package, version, released.date() if released else None)


def _named_packages(context: PinContext) -> list[str]:
    """The other packages that the pin's comments, or its `reason` in the config, speak of."""
    texts = [context.rule.reason or ""]
    for entry in context.terms.entries:
        texts += [*entry.comments, entry.inline]
    text = "\n".join(texts)
    words = {canonicalize_name(word) for word in re.findall(NAME, text)}
    named: set[str] = {word for word in words & context.environments.packages if names_package(texts, word)}
    for pattern in _MARKED_NAMES:
        named.update(map(canonicalize_name, re.findall(pattern, text)))
    # A link to one of the project's own issues names no dependency.
    own = canonicalize_name(context.snapshot.watch.repo.name.rpartition("/")[2])
    return sorted(named - {context.package, own, "python"})[:_MOST_NAMED]
