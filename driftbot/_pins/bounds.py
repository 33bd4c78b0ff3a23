"""A value taken apart into its floor, its ceiling and its exclusions, and put together again."""

from collections.abc import Iterable
from typing import NamedTuple

from packaging.specifiers import Specifier
from packaging.version import Version

from driftbot._pins.values import Value, cap_of, value_of, version_of


class Bounds(NamedTuple):
    """Each part is a value of its own, which is bare where there is no such bound."""

    floor: Value
    exclusions: Value
    ceiling: Value

    def joined(self) -> Value:
        return value_of(*(part.text for part in self))


def clauses(value: Value) -> list[Specifier]:
    """In the order in which they are written."""
    return [Specifier(text) for text in value.text.split(",") if text]


def bounds_of(value: Value) -> Bounds:
    floors, exclusions, caps = [], [], []
    for clause in clauses(value):
        if clause.operator == "!=":
            exclusions.append(str(clause))
        if floor := _floor_of(clause):
            floors.append(floor)
        if cap := cap_of(clause):
            caps.append(cap)
    return Bounds(value_of(*floors), value_of(*exclusions), value_of(*caps))


def _floor_of(clause: Specifier) -> str | None:
    if clause.operator in (">=", ">"):
        return str(clause)
    version = version_of(clause)
    if version is None or clause.operator not in ("==", "===", "~="):
        return None
    return f">={version.public}"


def has_ceiling(value: Value) -> bool:
    return value.exact or value.ceiling is not None


def uncapped(value: Value) -> Value:
    """The value without its ceiling. An exact pin is all ceiling, while `~=1.3` leaves `>=1.3`."""
    kept = []
    for clause in clauses(value):
        if clause.operator == "!=":
            kept.append(str(clause))
        elif not value_of(str(clause)).exact:
            kept.append(_floor_of(clause) or "")
    return value_of(*kept)


def without_exclusions(value: Value) -> Value:
    return value_of(*(str(clause) for clause in clauses(value) if clause.operator != "!="))


def followed(ours: Value, theirs: Value, baseline: Value | None) -> Value:
    """What `ours` becomes when it follows `theirs` bound by bound. The result may admit no version.

    `baseline` is what the source had at the commit in the `Source:` line. It tells a copy from a choice
    that was made here, and is None where there is no such commit.
    """
    if ours.exact:
        return _followed_exactly(ours, theirs, baseline)
    own, other = bounds_of(ours), bounds_of(theirs)
    old = bounds_of(baseline) if baseline else None
    floor = other.floor
    if (old is None or not own.floor.same(old.floor)) and theirs.admits_less_than(own.floor):
        floor = own.floor
    # A bare name under a copy of an exact pin has chosen nothing.
    is_blank = ours.bare and baseline is not None and baseline.exact
    ceiling = other.ceiling if old is None or is_blank else _ceiling(own.ceiling, other.ceiling, old.ceiling)
    excluded = _own_exclusions(own, old, Bounds(floor, other.exclusions, ceiling).joined())
    if (floor, ceiling) == (other.floor, other.ceiling):
        return _with_exclusions(theirs, excluded)
    return Bounds(floor, value_of(other.exclusions.text, *excluded), ceiling).joined()


def _followed_exactly(ours: Value, theirs: Value, baseline: Value | None) -> Value:
    is_copy = baseline is not None and ours.same(baseline)
    if is_copy or not theirs.admits_less_than(ours):
        old = bounds_of(baseline) if baseline else None
        return _with_exclusions(theirs, _own_exclusions(bounds_of(ours), old, theirs))
    return ours if ours.within(theirs) else value_of(ours.text, theirs.text)


def _ceiling(ours: Value, theirs: Value, old: Value) -> Value:
    """A cap that was raised here is not lowered, and one that was lowered here is not raised."""
    if ours.same(old):
        return theirs
    was_raised = old.within(ours)
    stays = theirs.within(ours) if was_raised else ours.within(theirs)
    return ours if stays and not ours.same(theirs) else theirs


def _own_exclusions(own: Bounds, old: Bounds | None, new: Value) -> list[str]:
    """The target's `!=` that were not copied from the source, and that the new range still needs."""
    copied = clauses(old.exclusions) if old else []
    return [str(c) for c in clauses(own.exclusions) if c not in copied and not new.within(value_of(str(c)))]


def _with_exclusions(value: Value, exclusions: Iterable[str]) -> Value:
    """They go before the cap, where people write them."""
    written = clauses(value)
    place = next((i for i, clause in enumerate(written) if clause.operator in ("<", "<=")), len(written))
    return value_of(*map(str, written[:place]), *exclusions, *map(str, written[place:]))


def local_label(value: Value) -> str | None:
    """The build that an exact pin names, such as the `cpu` of `==2.5.1+cpu`."""
    versions = (version_of(clause) for clause in clauses(value) if clause.operator in ("==", "==="))
    return next((version.local for version in versions if version and version.local), None)


def with_label_of(ours: Value, theirs: Value) -> Value | None:
    """`theirs` with the target's own label, or with none. None means that the two name different builds."""
    if "+" not in ours.text + theirs.text:
        return theirs
    own, other = local_label(ours), local_label(theirs)
    if own and other:
        return theirs if own == other else None
    texts = []
    for clause in clauses(theirs):
        text = str(clause)
        if value_of(text).exact:
            text = text.partition("+")[0] + (f"+{own}" if own else "")
        texts.append(text)
    return value_of(*texts)


def raised_to(value: Value, version: Version) -> Value | None:
    """The value with its exact pin or floor raised. None means that the rest of it shuts the version out."""
    label = local_label(value)
    exact = value_of(f"=={version}+{label}" if label else f"=={version}")
    if value.exact:
        new = value_of(exact.text, uncapped(value).text)
        return exact if exact.within(new) else None
    if not value.specifiers.contains(version, prereleases=True):
        return None
    if value.floor is None:
        return value
    new = bounds_of(value)._replace(floor=value_of(f">={version}")).joined()
    if value.text.startswith("~=") and len(version.release) > 1 and new.same(value_of(f"~={version}")):
        return value_of(f"~={version}")
    return new


def without_label(value: Value) -> Value:
    """`2.5.1+cpu` and `2.5.1+cu124` are builds of one version."""
    return value_of(*(clause.partition("+")[0] for clause in value.text.split(",")))


def is_capped(value: Value) -> bool:
    """Whether it has a `<` or `<=`."""
    return any(clause.operator in ("<", "<=") for clause in value.specifiers)
