"""What `init` found, as settings that it leaves commented out. No pin is handed over unasked."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from driftbot._discover.config_text import (
    CommentedSettings,
    UpstreamDraft,
    WatchDraft,
    pin_lines,
    settings,
    upstream_lines,
    watch_lines,
)
from driftbot._discover.inventory import Inventory, PinKind, ScannedPin
from driftbot._discover.submodules import Submodule
from driftbot._formats.listing import Listing
from driftbot._util.names import is_slug
from driftbot._util.safe_text import shorten
from driftbot._util.words import listed

_MOST = 10
"""How many proposals of one sort are made. `scan` has the rest."""


def for_watch(
    watch: WatchDraft, pins: Sequence[ScannedPin], submodules: Sequence[Submodule]
) -> list[CommentedSettings]:
    """`pins` are those in the watch's files."""
    proposals = [_following(watch, pins)] if watch.upstreams else []
    by_package: dict[str, list[ScannedPin]] = {}
    for pin in pins:
        if not pin.pin.generated:
            by_package.setdefault(pin.package, []).append(pin)
    ending, aligning = [], []
    for places in by_package.values():
        temporary = [pin for pin in places if pin.kind is PinKind.TEMPORARY]
        if unwritten := [pin for pin in temporary if not pin.written_until]:
            ending.append(_ending(watch, unwritten[0], is_alone=len(temporary) == len(places)))
        elif not temporary and _are_worth_aligning(places):
            aligning.append(_aligning(places))
    proposals += [*ending[:_MOST], *aligning[:_MOST]]
    if not watch.upstreams:
        proposals += map(_of_submodule, submodules[:_MOST])
    proposals.append(
        CommentedSettings(["To find pins that have no wheel for a tested Python:"], ["[watch.install_check]"])
    )
    return proposals


def _following(watch: WatchDraft, pins: Sequence[ScannedPin]) -> CommentedSettings:
    explanation = ["Pins are only reported.", "To have them all follow upstream:"]
    if followers := list(dict.fromkeys(pin.package for pin in pins if pin.pin.annotations.source)):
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


def _ending(watch: WatchDraft, pin: ScannedPin, *, is_alone: bool) -> CommentedSettings:
    explanation = [f"{pin.place} says of {pin.requirement}: {shorten(pin.comment, 160)}"]
    if not is_alone:
        # An `until` in the config would lift the package's other pins too.
        until = "an Until comment that says what it waits for"
        if pin.suggestion:
            until = f"`Until: {pin.suggestion.comment}`"
        return CommentedSettings([*explanation, f"To have it lifted in time, write {until} above that line."])
    lines = pin_lines(pin.package, "follow" if pin.pin.annotations.source else "keep")
    if pin.suggestion is None:
        explanation.append(
            "Name what it waits for: until.pr, .issue, .released, .supports, .python or .date."
        )
        return CommentedSettings(explanation, [*lines, 'until.pr = "owner/repo#N"'])
    _, key, value = pin.suggestion
    if isinstance(value, str) and value.startswith("#"):
        value = (watch.repo if is_slug(watch.repo) else "owner/repo") + value
    return CommentedSettings(explanation, lines + settings(**{f"until.{key}": value}))


def _are_worth_aligning(places: Sequence[ScannedPin]) -> bool:
    """Exact pins in several files. Those that differ within one file are meant to, so are not proposed."""
    exact = {(pin.entry.path, pin.specifier) for pin in places if pin.entry.line.value.exact}
    paths = {path for path, _ in exact}
    return len(paths) > 1 and len(exact) == len(paths)


def _aligning(places: Sequence[ScannedPin]) -> CommentedSettings:
    paths = list(dict.fromkeys(pin.entry.path for pin in places))
    shown = [*paths[:3], f"{len(paths) - 3} more"] if len(paths) > 4 else paths
    package = places[0].package
    explanation = f"{package} is pinned in {listed(shown)}. To have them move together:"
    if len({pin.specifier for pin in places if pin.entry.line.value.exact}) > 1:
        explanation = (
            f"{package} differs between {listed(shown)}. Unless it is meant to, raise all to the highest:"
        )
    return CommentedSettings([explanation], pin_lines(package, "align"))


def _of_submodule(submodule: Submodule) -> CommentedSettings:
    upstream = UpstreamDraft(submodule.repo, "", "requirements.txt", submodule=submodule.path)
    explanation = f"To compare the pins with a list in the submodule {submodule.path}, correct its file here:"
    return CommentedSettings([explanation], upstream_lines(upstream))


def for_copies_in_same_repo(inventory: Inventory, pattern: WatchDraft) -> list[CommentedSettings]:
    """A watch for each file whose comments say that it must match another. `pattern` has the common keys."""
    copies: dict[tuple[str, str], list[ScannedPin]] = {}
    for pin in inventory.of_kind(PinKind.COPIED):
        source = next(iter(pin.sources), "")
        # Files often point at each other, and only one of them can follow.
        if source != pin.entry.path and (source, pin.entry.path) not in copies:
            copies.setdefault((pin.entry.path, source), []).append(pin)
    proposals: list[CommentedSettings] = []
    for (path, source), pins in copies.items():
        watch = replace(pattern, name=f"copy-{len(proposals) + 1}", files=[path])
        proposals += _of_copy(watch, pins, inventory.lists.get(source, ()))
    return proposals[:_MOST]


def _of_copy(
    watch: WatchDraft, pins: Sequence[ScannedPin], lists: Sequence[Listing]
) -> Iterator[CommentedSettings]:
    def shared(listing: Listing) -> list[str]:
        return list(dict.fromkeys(pin.package for pin in pins if pin.package in listing.pins))

    source = max(lists, key=lambda listing: len(shared(listing)), default=None)
    if source is None or not (packages := shared(source)):
        return
    entry = source.pins[packages[0]].entries[0]
    upstream = UpstreamDraft("", "", entry.path, entry.section if entry.can_split else None)
    lines = watch_lines(replace(watch, upstreams=[upstream]))
    for package in packages:
        lines += pin_lines(package, "follow")
    yield CommentedSettings(
        [f"{pins[0].place} says that it must match {entry.path}. To have it follow that file:"], lines
    )
