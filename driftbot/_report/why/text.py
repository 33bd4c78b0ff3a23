"""A package's story for a terminal."""

import re
import shutil
import textwrap
from collections.abc import Iterator, Sequence

from driftbot._pins.comments import label_of
from driftbot._policy.tracked import branch_list
from driftbot._report import sentences
from driftbot._report.markup import without_addresses
from driftbot._report.names import place_of
from driftbot._report.proposal.conditions import how_long
from driftbot._report.result import Result
from driftbot._report.why.next_step import what_to_do
from driftbot._report.why.story import Installs, Story, StoryPlace
from driftbot._util.names import SHORT_COMMIT
from driftbot._util.safe_text import explain, printable, redact, shorten, without_commands
from driftbot._util.words import counted, listed, some_of

_LABEL_WIDTH = 12
_MOST_GROUPS = 4
_MOST_NAMES = 3
_COMMENT_CHARACTERS = 240
_NO_BREAK = "\N{NO-BREAK SPACE}"


def render(story: Story, *, everything: bool) -> str:
    lines = [f"{story.package}: {counted(len(story.places), 'place')}"]
    lines += [f"error: {explain(error)}" for error in story.errors]
    lines += [f"{path} has {listed(versions)}" for path, versions in story.locked.items()]
    groups: dict[object, list[StoryPlace]] = {}
    for place in story.places:
        groups.setdefault((tuple(place.decision.before), *_rows(place, story)), []).append(place)
    shown = list(groups.values())
    if not everything:
        shown = [group for group in shown if _is_news(group[0])][:_MOST_GROUPS] or shown[:1]
    for group in shown:
        lines += ["", *_group(group, story, everything)]
    if rest := [place for group in groups.values() if group not in shown for place in group]:
        lines += ["", *_the_rest(rest)]
    for result in story.pull_requests:
        lines += ["", *_pull_request(result, everything)]
    return without_commands("".join(f"{printable(redact(line))}\n" for line in lines))


def _is_news(place: StoryPlace) -> bool:
    """A bare name or a floor that nothing happens to needs no more than a mention."""
    pin = place.decision.pin
    return bool(place.decision.edit or pin.opaque or any(line.value.ceiling for line in pin.lines))


def _the_rest(places: Sequence[StoryPlace]) -> Iterator[str]:
    by_lines: dict[str, list[str]] = {}
    for place in places:
        by_lines.setdefault(listed(place.decision.before), []).append(place_of(place.decision))
    yield "Other places, of which --all tells more:"
    for written, wheres in by_lines.items():
        yield f"  {written}  at {some_of(wheres, 1)}"


def _group(group: Sequence[StoryPlace], story: Story, everything: bool) -> Iterator[str]:
    places = some_of([place_of(place.decision) for place in group], len(group) if everything else _MOST_NAMES)
    yield f"{listed(group[0].decision.before) or 'no line yet'}  at {places}"
    for label, words in _rows(group[0], story):
        yield from _wrapped(label.ljust(_LABEL_WIDTH), words)


def _rows(place: StoryPlace, story: Story) -> Iterator[tuple[str, str]]:
    decision = place.decision
    if comment := _comment(place):
        yield "comment", comment
    if commit := place.commit:
        age = f", {how_long(commit.day, story.today)} ago on {commit.day}" if commit.day else ""
        yield "came with", f"{commit.id[:SHORT_COMMIT]}{age}: {commit.subject}"
    if place.installs:
        yield from _installs(place.installs, is_conda=any(entry.is_conda for entry in decision.pin.entries))
    verdict = f"{decision.action} ({decision.reason}): {sentences.describe(decision.detail)}"
    yield "decision", verdict if place.is_watched else f"no watch covers it; with `auto`, {verdict}"
    status = place.snapshot.status(decision.pin)
    if status and not decision.edit:
        if progress := sentences.progress(status):
            yield "so far", progress
        for (answer, why), wheres in sentences.branches_by_evidence(status).items():
            yield "", f"{answer} on {branch_list(wheres)}: {why}"
    if step := what_to_do(place, story.today):
        yield "Next:", step


def _comment(place: StoryPlace) -> str:
    entries = place.decision.pin.entries
    written = dict.fromkeys(line.strip() for entry in entries for line in (*entry.comments, entry.inline))
    own = [line for line in written if label_of(line)]
    prose = " ".join(line.strip("# ") for line in written if line not in own)
    return " ".join([shorten(prose, _COMMENT_CHARACTERS), *own]).strip()


def _installs(installs: Installs, *, is_conda: bool) -> Iterator[tuple[str, str]]:
    words = str(installs.now or "cannot be told")
    if installs.without:
        without = "the same" if installs.without == installs.now else installs.without
        words += f"; without this limit, {without}"
    caveat = "; by the package index, and a conda channel may lag" if is_conda and installs.now else ""
    yield "installs", f"{words} (Python {installs.cell}{caveat})"
    if installs.held_by:
        yield "held by", some_of(map(sentences.describe, installs.held_by), _MOST_NAMES)


def _pull_request(result: Result, everything: bool) -> Iterator[str]:
    assert result.proposal
    yield f"{result.noun}: {result.proposal.title} (from {result.proposal.branch})"
    body = result.proposal.body
    if everything:
        yield from (f"  {line}".rstrip() for line in body.splitlines())
        return
    opening = body.partition("\n## ")[0]
    for line in opening.splitlines():
        if not line.startswith("## "):
            yield from _wrapped("", without_addresses(line))


def _wrapped(label: str, words: str) -> list[str]:
    """What stands in backticks stays on one line, since it is there to be copied."""
    first = f"  {label}"
    lines = textwrap.wrap(
        re.sub(r"(`+).{1,100}?\1", lambda span: span[0].replace(" ", _NO_BREAK), words),
        shutil.get_terminal_size((120, 24)).columns,
        initial_indent=first,
        subsequent_indent=" " * len(first),
        break_long_words=False,
        break_on_hyphens=False,
    )
    return [line.replace(_NO_BREAK, " ") for line in lines]
