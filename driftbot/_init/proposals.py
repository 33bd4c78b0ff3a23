"""Settings that `init` leaves commented out under a file's watch, where no pin is handed over unasked."""

from collections.abc import Sequence

from driftbot._init.config_text import (
    CommentedSettings,
    UpstreamDraft,
    WatchDraft,
    pin_lines,
    settings,
    upstream_lines,
)
from driftbot._init.repository import CheckoutFacts
from driftbot._init.submodules import Submodule
from driftbot._pins.entry import Entry
from driftbot._pins.pin import Pin
from driftbot._util.names import is_slug
from driftbot._util.safe_text import shorten

_MOST = 10
"""How many proposals of one sort are made. `scan` has the rest."""


def proposals_for(repository: CheckoutFacts, watch: WatchDraft, file: str) -> list[CommentedSettings]:
    pins = []
    for listing in repository.lists.get(file, ()):
        for pin in listing.whole.pins.values():
            is_in_section = not watch.section or pin.entries[0].section == watch.section
            if is_in_section and not pin.generated and any(not line.value.bare for line in pin.lines):
                pins.append(pin)
    proposals = [_following(watch, pins)] if watch.upstreams else []
    proposals += _endings(repository, watch, pins)[:_MOST]
    if not watch.upstreams:
        proposals += map(_of_submodule, repository.submodules[:_MOST])
    checking = CommentedSettings(
        ["To find pins that have no wheel for a tested Python:"], ["[watch.install_check]"]
    )
    return [*proposals, checking]


def _following(watch: WatchDraft, pins: Sequence[Pin]) -> CommentedSettings:
    explanation = ["Pins are only reported.", "To have them all follow upstream:"]
    if followers := list(dict.fromkeys(pin.package for pin in pins if pin.annotations.source)):
        named = ", ".join(followers[:_MOST])
        explanation[0] = f"{named}: followed already, by a Source comment. Other pins are only reported."
    elif pins:
        explanation[1] = (
            f'To have them all follow upstream (for one, write {pins[0].package} in place of "*"):'
        )
    lines = pin_lines("*", "follow")
    first = watch.upstreams[0]
    if len(watch.upstreams) > 1 and not first.submodule:
        lines += settings(source=str(first))
    return CommentedSettings(explanation, lines)


def _endings(repository: CheckoutFacts, watch: WatchDraft, pins: Sequence[Pin]) -> list[CommentedSettings]:
    """One for each package that only prose calls temporary."""
    endings = []
    for package in dict.fromkeys(pin.package for pin in pins):
        own = [pin for pin in pins if pin.package == package]
        entries = [entry for pin in own for entry in pin.entries if entry in repository.comments]
        temporary = [entry for entry in entries if repository.comments[entry].is_temporary]
        if temporary and not any(pin.annotations.until for pin in own):
            endings.append(_ending(repository, watch, temporary[0], is_alone=temporary == entries))
    return endings


def _ending(
    repository: CheckoutFacts, watch: WatchDraft, entry: Entry, *, is_alone: bool
) -> CommentedSettings:
    comment = repository.comments[entry]
    explanation = [f"{entry.path}:{entry.number} says of {entry.line}: {shorten(comment.text, 160)}"]
    if not is_alone:
        # An `until` in the config would lift the package's other pins too.
        until = "an Until comment that says what it waits for"
        if comment.suggestion:
            until = f"`Until: {comment.suggestion.comment}`"
        return CommentedSettings([*explanation, f"To have it lifted in time, write {until} above that line."])
    lines = pin_lines(entry.line.package, "follow" if entry.annotations.source else "keep")
    if comment.suggestion is None:
        explanation.append(
            "Name what it waits for: until.pr, .issue, .released, .supports, .python or .date."
        )
        return CommentedSettings(explanation, [*lines, 'until.pr = "owner/repo#N"'])
    _, key, value = comment.suggestion
    if isinstance(value, str) and value.startswith("#"):
        value = (watch.repo if is_slug(watch.repo) else "owner/repo") + value
    return CommentedSettings(explanation, lines + settings(**{f"until.{key}": value}))


def _of_submodule(submodule: Submodule) -> CommentedSettings:
    upstream = UpstreamDraft(submodule.repo, "", "requirements.txt", submodule=submodule.path)
    explanation = f"To compare the pins with a list in the submodule {submodule.path}, correct its file here:"
    return CommentedSettings([explanation], upstream_lines(upstream))
