"""Values: the set of versions that a pin admits in one cell."""

from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache, reduce
from operator import and_, or_

from msgspec import Struct
from packaging.ranges import VersionRange
from packaging.specifiers import Specifier, SpecifierSet
from packaging.utils import canonicalize_version
from packaging.version import InvalidVersion, Version

from driftbot._pins.cells import Cell, Matrix, describe, grouped


class Value(Struct, frozen=True, dict=True):
    """`==` compares the spelling, which is quick and hashable; `same` compares the versions."""

    text: str

    def __str__(self) -> str:
        return self.text or "unpinned"

    @cached_property
    def specifiers(self) -> SpecifierSet:
        return SpecifierSet(self.text)

    @cached_property
    def range(self) -> VersionRange:
        return self.specifiers.to_range()

    @cached_property
    def canonical(self) -> str:
        """One spelling for all values that are the same."""
        simplest = _ranges(self)[0].to_specifier_set()
        clauses = self.specifiers if simplest is None else simplest
        return ",".join(sorted(map(_canonical_clause, clauses)))

    @property
    def bare(self) -> bool:
        return not self.text

    @property
    def exact(self) -> bool:
        return any(s.operator in ("==", "===") and "*" not in s.version for s in self.specifiers)

    @cached_property
    def floor(self) -> Version | None:
        bounds = (version_of(s) for s in self.specifiers if s.operator in ("==", "===", ">=", ">", "~="))
        return max(filter(None, bounds), default=None)

    @cached_property
    def ceiling(self) -> VersionRange | None:
        """Every version up to the highest one admitted, or None if there is no highest."""
        caps = [SpecifierSet(cap).to_range() for s in self.specifiers if (cap := cap_of(s))]
        return reduce(and_, caps) if caps else None

    def same(self, other: "Value") -> bool:
        return self.text == other.text or (self.within(other) and other.within(self))

    def within(self, other: "Value") -> bool:
        return self.text == other.text or _within(self.text, other.text)

    def excludes(self, other: "Value") -> bool:
        return self.range.is_disjoint(other.range)

    def admits_less_than(self, chosen: "Value") -> bool:
        """Whether this admits a version under the floor of `chosen` that `chosen` shuts out."""
        if chosen.floor is None:
            return False
        ours, theirs, under = _ranges(self, chosen, value_of(f"<={chosen.floor.public}"))
        return not ((ours & under) - theirs).is_empty


Values = Mapping[Cell, Value]


def _canonical_clause(clause: Specifier) -> str:
    """Trailing zeros say nothing, except after `~=`, where they choose the part that may change."""
    return clause.operator + canonicalize_version(clause.version, strip_trailing_zero=clause.operator != "~=")


@lru_cache(maxsize=16384)
def value_of(*specifiers: str) -> Value:
    """The intersection of some lines' specifiers."""
    parts = (part for text in specifiers for part in "".join(text.split()).strip("()").split(","))
    return Value(",".join(dict.fromkeys(filter(None, parts))))


@lru_cache(maxsize=4096)
def _within(inner: str, outer: str) -> bool:
    """Most of a pin's cells ask the same question."""
    return VersionRange.is_subset(*_ranges(value_of(inner), value_of(outer)))


def _ranges(*values: Value) -> list[VersionRange]:
    """Ranges to compare. As for pip, pre-releases count only where one is named: `==1.*` is `>=1,<2`."""
    if any(value.specifiers.prereleases for value in values):
        return [value.range for value in values]
    return [SpecifierSet(value.text, prereleases=False).to_range() for value in values]


def same_values(one: Values, other: Values) -> bool:
    return one.keys() == other.keys() and all(value.same(other[cell]) for cell, value in one.items())


def highest(values: Iterable[Value]) -> VersionRange | None:
    """Every version up to the highest that any of these pins, or None if none pins one."""
    ceilings = [value.ceiling for value in set(values) if value.ceiling is not None]
    return reduce(or_, ceilings) if ceilings else None


def describe_values(values: Values, matrix: Matrix) -> list[str]:
    """One phrase for each value, with its cells unless it holds in all of them."""
    phrases = []
    for value, cells in grouped(values).items():
        is_everywhere = len(cells) == len(matrix)
        phrases.append(str(value) if is_everywhere else f"{value} ({describe(cells, matrix)})")
    return phrases


def version_of(specifier: Specifier) -> Version | None:
    try:
        return Version(specifier.version.removesuffix(".*"))
    except InvalidVersion:  # `===` takes any text.
        return None


def cap_of(specifier: Specifier) -> str | None:
    """The upper bound that a clause sets, written as a clause of its own."""
    if specifier.operator in ("<", "<="):
        return str(specifier)
    version = version_of(specifier)
    if version is None or specifier.operator not in ("==", "===", "~="):
        return None
    if specifier.operator != "~=" and "*" not in specifier.version:
        return f"<={version.public}"
    *start, last = version.release[:-1] if specifier.operator == "~=" else version.release
    epoch = f"{version.epoch}!" if version.epoch else ""
    return f"<{epoch}{'.'.join(map(str, (*start, last + 1)))}"


def version_or_none(text: str | None) -> Version | None:
    """conda's packages may have versions that Python's rules do not allow, such as `2026c_1`."""
    try:
        return Version(text or "")
    except InvalidVersion:
        return None
