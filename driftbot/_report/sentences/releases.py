"""The words for the conditions that ask what would be installed."""

from collections.abc import Iterable

from driftbot._evidence.conditions import blind_spots, install, installed, python, released, supports, trial
from driftbot._pins import cells
from driftbot._policy.until import Doubt
from driftbot._report.sentences.dispatch import advice, describe, fixed_sentences
from driftbot._resolve.resolution import Holder, LeftOut
from driftbot._util.safe_text import redact, shorten
from driftbot._util.words import counted, listed, some_of

_MOST_NAMED = 5

fixed_sentences(
    {
        Doubt.CHANNEL_MAY_LAG: "the conda channel may lag behind the package index",
        Doubt.METADATA_WAS_WRONG: "the metadata allowed it even on the day when the cap came",
    }
)
fixed_sentences(
    {
        LeftOut.NEEDS_BUILD: "would have to be built",
        LeftOut.NOT_ON_AN_INDEX: "cannot be looked up on an index",
        LeftOut.OWN_INDEX: "may come from an index that is not asked",
    }
)


def _some_of(names: Iterable[str]) -> str:
    return some_of(names, _MOST_NAMED)


@describe.register
def _limit(limit: install.Limit) -> str:
    return f"`{limit.line}` ({limit.path})"


@describe.register
def _holder(holder: Holder) -> str:
    name = f"{holder.package} {holder.version}" if holder.version else holder.package
    remarks = []
    if holder.requires:
        remarks.append(f"requires `{holder.requires}`")
    if holder.brought_by:
        remarks.append(f"comes with {_some_of(holder.brought_by)}")
    return f"{name} (which {listed(remarks)})" if remarks else name


@describe.register
def _too_new(fact: install.TooNew) -> str:
    if fact.min_age is None:
        return f"the project's `exclude-newer` shuts out {fact.release}"
    return f"{fact.release} has not been out for {counted(fact.min_age, 'day')} yet"


@describe.register
def _held_back(held: install.HeldBack) -> str:
    """It can follow "would be installed", and is empty if nothing holds the package back."""
    words = ""
    if held.limits:
        words += f" under {listed([describe(limit) for limit in held.limits])}"
    if held.holders:
        words += f" beside {_some_of([describe(holder) for holder in held.holders])}"
    if held.too_new:
        words += f", since {describe(held.too_new)}"
    return words


def _in_the_way(held: install.HeldBack) -> str:
    return _some_of([describe(item) for item in (*held.limits, *held.holders)]) or "the other requirements"


@describe.register
def _nothing_installed(fact: install.NothingInstalled) -> str:
    return f"no release of {fact.package} can be installed{describe(fact.held)}"


@describe.register
def _in_cells(fact: installed.InCells) -> str:
    return "; ".join(f"on {cells.describe(own, fact.matrix)}, {describe(why)}" for own, why in fact.reasons)


@describe.register
def _with_packages_left_out(fact: installed.WithPackagesLeftOut) -> str:
    by_cause: dict[LeftOut, list[str]] = {}
    for package, cause in fact.left_out:
        by_cause.setdefault(cause, []).append(package)
    clauses = [f"{_some_of(packages)}, which {describe(cause)}" for cause, packages in by_cause.items()]
    return f"{describe(fact.why)} (left out: {'; '.join(clauses)})"


@describe.register
def _hidden_version(fact: installed.HiddenVersion) -> str:
    if fact.hidden_by is None:
        return f"{fact.package} does not come from the package index ({fact.path})"
    return f"{fact.hidden_by} hides the version of {fact.package} ({fact.path})"


@describe.register
def _own_index(fact: installed.OwnIndex) -> str:
    if not fact.address:
        return f"{fact.package} comes from an index of the project's own, whose address is not known"
    address = shorten(redact(fact.address), 120)
    return f"the project looks for {fact.package} on `{address}`; name it in install_check.extra_index_urls"


@describe.register
def _not_on_the_index(fact: installed.NotOnTheIndex) -> str:
    return f"the index has no package {fact.package}"


@describe.register
def _cannot_read(fact: installed.CannotRead) -> str:
    return fact.cause


@describe.register
def _unread_includes(fact: blind_spots.UnreadIncludes) -> str:
    return f"what {fact.path} includes cannot be read, and may hold {fact.package} back"


@describe.register
def _unread_limit(fact: blind_spots.UnreadLimit) -> str:
    return f"{fact.place} may hold {fact.package} back, in a form that is not read"


@describe.register
def _release_awaited(fact: released.Released) -> str:
    return f"`{fact.wanted}` can be installed here"


@describe.register
def _no_such_release(fact: released.NoSuchRelease) -> str:
    if fact.too_new:
        return describe(fact.too_new)
    if fact.is_out:
        return f"no release of `{fact.wanted}` can be installed"
    return f"`{fact.wanted}` is not released"


@describe.register
def _shut_out(fact: released.ShutOut) -> str:
    return (
        f"{fact.release.package} {fact.release.version} is released, but shut out by {_in_the_way(fact.held)}"
    )


@describe.register
def _release_is_out(fact: released.ReleaseIsOut) -> str:
    return f"{fact.release} is out and meets `{fact.wanted}`"


@describe.register
def _support_awaited(fact: supports.PackageSupports) -> str:
    return f"the {fact.by} that is installed here admits `{fact.what}`"


@describe.register
def _rules_out(fact: supports.RulesOut) -> str:
    name = f"{fact.release.package} {fact.release.version}"
    return f"{name} would be installed{describe(fact.held)}, and requires `{fact.release.allows}`"


@describe.register
def _admits(fact: supports.Admits) -> str:
    release, what = fact.release, fact.condition.what
    if fact.required.bare:
        return f"{release} no longer rules out `{what}`"
    if fact.required.text == what.value.text:
        return f"{release} allows `{release.allows}`"
    return f"{release} allows `{release.allows}`, and so `{what}`"


@describe.register
def _requirements_unknown(fact: supports.RequirementsUnknown) -> str:
    name = f"{fact.release.package} {fact.release.version}"
    return f"the index does not tell which {fact.condition.what.package} {name} requires"


@describe.register
def _never_ruled_out(fact: supports.NeverRuledOut) -> str:
    by, what = fact.condition.by, fact.condition.what
    return (
        f"no earlier release of {by} is known to have ruled out `{what}`, so its metadata says nothing; "
        f"name the release that is needed, as in `Until: {by}>=VERSION`"
    )


@describe.register
def _allowed_all_along(fact: supports.AllowedAllAlong) -> str:
    by, what = fact.condition.by, fact.condition.what
    return (
        f"{by} {fact.release.version} already allowed `{what}` when the cap came on {fact.day}, "
        f"so the pin waits until a newer {by} would be installed, and is then tried"
    )


@describe.register
def _pythons_awaited(fact: python.PythonsAre) -> str:
    return f"every tested Python is `{fact.wanted}`"


@describe.register
def _pythons_outside(fact: python.PythonsOutside) -> str:
    if fact.stated_in:
        return f"{fact.stated_in} still supports Python {listed(fact.pythons)}"
    return f"the tests still run on Python {listed(fact.pythons)}"


@describe.register
def _pythons_inside(fact: python.PythonsInside) -> str:
    if fact.stated_in:
        return f"{fact.stated_in} supports no Python before {fact.pythons[0]}, which is `{fact.wanted}`"
    return f"every tested Python ({', '.join(fact.pythons)}) is `{fact.wanted}`"


@describe.register
def _trial_awaited(_: trial.CiPasses) -> str:
    return "CI passes without it"


@describe.register
def _nothing_to_try(fact: trial.NothingToTry) -> str:
    if fact.too_new:
        return f"{describe(fact.too_new)}, so there is nothing to try"
    return "it blocks no release, so there is nothing to try"


@describe.register
def _broke_ci(fact: trial.BrokeCi) -> str:
    return (
        f"{fact.package} {fact.version} broke CI on {fact.day}; the cap is tried after the next release of "
        "it, or of a package that requires it"
    )


@describe.register
def _held_elsewhere(fact: trial.HeldElsewhere) -> str:
    return f"a trial would prove nothing: {fact.release} is also shut out by {_in_the_way(fact.held)}"


@advice.register
def _held_elsewhere_advice(fact: trial.HeldElsewhere) -> str | None:
    packages = [name for holder in fact.held.holders for name in holder.brought_by or [holder.package]]
    if not packages:
        return None
    return f"move {_some_of(packages)} on; the trial then opens by itself"


@describe.register
def _still_to_be_tried(fact: trial.StillToBeTried) -> str:
    words = f"it shuts out {fact.release}, which is still to be tried"
    if fact.others:
        words += f" with {listed([f'{package} {version}' for package, version in fact.others])}"
    if fact.doubts:
        words += f", since {listed([describe(doubt) for doubt in fact.doubts])}"
    return words
