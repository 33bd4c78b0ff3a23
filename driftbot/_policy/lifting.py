"""The decision table's rows for a pin with an `until`: what a met condition lifts, and what it leaves."""

from collections.abc import Callable, Sequence
from functools import cached_property

from msgspec import Struct

from driftbot._pins.comments import Label
from driftbot._pins.drop import (
    PIN_LABELS,
    NewValues,
    drop,
    has_a_remark,
    prose_of,
    without_ceilings,
    without_versions,
    without_what_else_limits,
)
from driftbot._pins.edit import Edit, Retired
from driftbot._pins.entry import Entry
from driftbot._pins.harm import holds_only_on_untested_platforms
from driftbot._pins.new_cap import cap_note, values_before_caps
from driftbot._pins.values import Value
from driftbot._policy.case import Case
from driftbot._policy.decisions import Decision, Reason
from driftbot._policy.grounds import ConditionsMet, ConditionsNeedATrial, ConditionsUnknown, Ground
from driftbot._policy.rule_book import RuleBook
from driftbot._policy.tracked import TrackedFile
from driftbot._policy.until import Answer, UntilStatus, WrittenUntil
from driftbot._util.records import replace

Decide = Callable[[Case], Decision]
"""The whole table, which is asked what the next plan would say."""


def condition_met(case: Case, decide: Decide) -> Decision | None:
    met = {terms: status for terms, status in case.statuses.items() if status.answer is Answer.YES}
    met = {terms: status for terms, status in met.items() if not _is_below_a_half_met_line(case, terms)}
    if not met:
        return None
    detail = ConditionsMet(tuple(met.values()))
    lift = _Lift(case, list(met), decide)
    if edit := lift.edit():
        return case.drop(Reason.CONDITION_MET, detail, edit, *_asked(case, list(met.values())))
    if any(status.answer is Answer.UNKNOWN or status.trial for status in case.statuses.values()):
        return None
    if case.pin.generated:
        return None
    has_only_a_floor = bool(without_versions(lift.entries))
    return case.keep(Reason.ALREADY_DROPPED, ConditionsMet(detail.statuses, has_only_a_floor))


def on_trial(case: Case, decide: Decide) -> Decision | None:
    tried = {terms: status for terms, status in case.statuses.items() if status.trial}
    edit = _Lift(case, list(tried), decide).edit() if tried else None
    if edit is None:
        return None
    detail = ConditionsNeedATrial(tuple(tried.values()))
    return case.drop(Reason.ON_TRIAL, detail, edit, *_asked(case, list(tried.values())))


def condition_unknown(case: Case) -> Decision | None:
    """What `auto` has read into a comment asks nothing of a person, so that pin only goes on waiting."""
    written = [status for terms, status in case.statuses.items() if not terms.inferred_from]
    unknown = [status for status in written if status.answer is Answer.UNKNOWN]
    if not unknown:
        return None
    return case.keep(Reason.UNKNOWN, ConditionsUnknown(tuple(unknown)))


def lift_of(case: Case, terms: WrittenUntil, decide: Decide) -> Edit | None:
    """The edit that would follow if these lines had a condition, and it were met."""
    return _Lift(replace(case, rule=replace(case.rule, until=(terms,))), [terms], decide).edit()


def _is_below_a_half_met_line(case: Case, terms: WrittenUntil) -> bool:
    """Whether, without their own comment, the lines would come under a met one that has to stay.

    It has to if its line still waits for an `Until:` at its end. The next plan would lift their floors too.
    """
    if not terms.comments or terms.configured or not terms.entries[0].annotations.until:
        return False
    (part,) = (part for part in case.pin.parts if terms.entries[0] in part)
    above = part[: part.index(terms.entries[0])]
    for other, status in case.statuses.items():
        line = other.entries[0]
        is_half_met = status.answer is not Answer.YES and any(e.answer is Answer.YES for e in status.evidence)
        if is_half_met and line in above and line.inline_until and line.annotations.until:
            return True
    return False


def _asked(case: Case, statuses: Sequence[UntilStatus]) -> list[TrackedFile]:
    branches = {branch for status in statuses for branch in status.by_branch()}
    return [upstream for upstream in case.snapshot.upstreams if upstream.where in branches]


class _Lift(Struct, frozen=True, dict=True):
    """Works out the edit for the lines whose conditions are met."""

    case: Case
    met: Sequence[WrittenUntil]
    decide: Decide

    def edit(self) -> Edit | None:
        """None means that there is nothing left to lift."""
        edit = self._written(comments_go=True)
        if edit is None or self._is_configured or not self._would_come_back(edit):
            return edit
        # Were the comments to stay, the next plan would take them from above the lines that stay with them.
        gentler = self._written(comments_go=True, lines_stay=True)
        if gentler and gentler.slots != edit.slots and not self._would_come_back(gentler):
            return gentler
        return self._written(comments_go=False)

    @cached_property
    def entries(self) -> list[Entry]:
        """The lines that may change."""
        return [entry for terms in self.met for entry in self._liftable(terms)]

    def _liftable(self, terms: WrittenUntil) -> list[Entry]:
        """A line for an untested platform keeps its version, unless a comment is about such lines alone."""
        entries = [entry for entry in terms.entries if entry.path not in self.case.pin.generators]
        tested = [e for e in entries if not holds_only_on_untested_platforms(e.line, self.case.matrix)]
        return tested if tested or terms.configured else entries

    @property
    def _is_configured(self) -> bool:
        return any(terms.configured for terms in self.met)

    @cached_property
    def _governed(self) -> list[Entry]:
        return [e for terms in self.met for e in terms.entries if e.path not in self.case.pin.generators]

    def _written(self, *, comments_go: bool, lines_stay: bool = False) -> Edit | None:
        pin = self.case.pin
        values: dict[Entry, Value | None] = {}
        for terms in self.met:
            values |= self._values(terms, comments_go)
        freed = self._governed if comments_go and not lines_stay else []
        anchored = [entry for entry in pin.entries if _has_until(entry) and entry not in freed]
        for terms in self.met:
            # A comment that stays keeps a line, or the next plan would read it as speaking of others.
            if terms.comments and self._head_of(terms.entries[0]) in anchored and not terms.configured:
                anchored += self._liftable(terms)[:1]
        edit = drop(pin, values, self.case.matrix, anchored)
        retired = self._retired(edit, comments_go)
        only_tidies = not any(map(edit.changes, pin.entries))
        if only_tidies and not (retired and self._is_worth_tidying(comments_go)):
            return None
        edit = replace(edit, retired=retired)
        if comments_go:
            edit = self.case.target.listing.without_outdated_prose(edit)
        return replace(edit, leaves_prose=any(_keeps_prose(edit, entry) for entry in self._governed))

    def _head_of(self, entry: Entry) -> Entry:
        """The line above which the entry's `Until:` comments stand, or else the entry itself."""
        (part,) = (part for part in self.case.pin.parts if entry in part)
        above = reversed(part[: part.index(entry) + 1])
        return next((other for other in above if other.annotations.until), entry)

    def _is_worth_tidying(self, comments_go: bool) -> bool:
        """With no version to lift, comments alone are taken out only from above the bare name."""
        return bool(self.entries) and not without_versions(self.entries) and (comments_go or self._is_whole)

    def _values(self, terms: WrittenUntil, comments_go: bool) -> NewValues:
        entries = self._liftable(terms)
        if self.case.rule.drop == "remove":
            return dict.fromkeys(entries)
        if self.case.rule.drop == "unpin":
            return without_versions(entries)
        if values := without_ceilings(entries):
            return {**values, **values_before_caps(entries)}
        if comments_go and any(map(_has_until, terms.entries)):
            return without_what_else_limits(entries)
        return {}

    @property
    def _is_whole(self) -> bool:
        """Whether none of the pin's conditions is left."""
        return len(self.met) == len(self.case.rule.until)

    def _retired(self, edit: Edit, comments_go: bool) -> dict[Entry, Retired]:
        labels = set(PIN_LABELS) if self._is_whole else {Label.UNTIL}
        if not comments_go:
            labels &= {Label.SOURCE}
        retired = {}
        for entry in self._governed:
            own = {entry.own_label(line) for line in entry.comments} & labels
            if own or (entry.inline_until and comments_go):
                retired[entry] = Retired(labels)
            is_managed = bool(own - {Label.PORTED}) or entry.inline_until or not edit.slot(entry)
            if comments_go and is_managed and self._is_whole and self._is_left_bare(edit, entry):
                retired[entry] = self.case.target.listing.retired_with_prose(entry)
            if comments_go and (note := cap_note(entry)):
                retired[entry] = Retired(labels, (note.comment,))
        return retired

    def _is_left_bare(self, edit: Edit, entry: Entry) -> bool:
        """Whether the package keeps no version in the entry's file and section."""
        (part,) = (part for part in self.case.pin.parts if entry in part)
        return all(line.value.bare for other in part for line in edit.slot(other))

    def _would_come_back(self, edit: Edit) -> bool:
        """Whether the `Until:` comment is all that keeps the config from pinning the package again."""
        # A `Source:` counts only above a pin's first line, which another may now have become.
        wakes_a_source = edit.pin_after.annotations.source not in (None, self.case.pin.annotations.source)
        if wakes_a_source or self._next_decision(edit).edit:
            return True
        if (
            without_ceilings(self.entries)
            or not without_versions(self.entries)
            or self.case.rule.drop != "uncap"
        ):
            return False
        # An earlier drop may have left this comment above the floor for that very reason.
        untouched = self._next_decision(replace(edit, slots={}))
        return bool(untouched.edit) or untouched.reason is Reason.WOULD_DOWNGRADE

    def _next_decision(self, edit: Edit) -> Decision:
        case, pin = self.case, edit.pin_after
        rule = RuleBook(case.snapshot.watch, case.snapshot.upstreams).rule(pin)
        if not pin.entries and rule.policy != "mirror":
            return case.keep(Reason.NOT_MANAGED, Ground.NOT_HANDED_OVER)
        by_comments = {terms.comments: status for terms, status in case.statuses.items()}
        statuses = {
            terms: by_comments[terms.comments] for terms in rule.until if terms.comments in by_comments
        }
        if any(status.answer is Answer.YES or status.trial for status in statuses.values()):
            return case.keep(Reason.ALREADY_DROPPED, ConditionsMet(tuple(statuses.values())))
        return self.decide(replace(case, pin=pin, rule=rule, statuses=statuses, repair=None))


def _has_until(entry: Entry) -> bool:
    return bool(entry.annotations.until or entry.inline_until)


def _keeps_prose(edit: Edit, entry: Entry) -> bool:
    retired = edit.retired.get(entry, Retired())
    if prose_of(entry) and not retired.prose:
        return True
    return bool(edit.slot(entry)) and has_a_remark(entry) and not retired.inline
