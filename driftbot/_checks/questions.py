"""What the install check asks: can these pins be installed together in this cell?"""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from driftbot._pins.cells import Cell
from driftbot._pins.values import Value, value_of


class Need(NamedTuple):
    """One pin in one cell."""

    package: str
    value: Value
    extras: tuple[str, ...] = ()
    constraint: bool = False
    """It only limits the package's versions, and does not ask for the package."""
    opaque: bool = False
    """Its version is not known here, or it does not come from the index, so it is passed over."""

    def __str__(self) -> str:
        extras = f"[{','.join(self.extras)}]" if self.extras else ""
        return f"{self.package}{extras}{self.value.text}"

    def joined(self, other: "Need") -> "Need":
        """What is left of a package's versions when two lists need it."""
        if self.opaque or other.opaque:
            return other if self.opaque else self
        value = value_of(self.value.text, other.value.text)
        extras = tuple(sorted({*self.extras, *other.extras}))
        return Need(self.package, value, extras, self.constraint and other.constraint)


def passed_over(package: str) -> Need:
    return Need(package, Value(""), opaque=True)


class Question(NamedTuple):
    """All that one list needs in one cell. Equal questions are answered once."""

    cell: Cell
    needs: tuple[Need, ...]
    """They are sorted by package."""
    has_own_index: bool = False
    """Whether the list names an index of its own, which is not asked, and may have what this one lacks."""

    @property
    def known(self) -> dict[str, Need]:
        """The needs that are not passed over, by package."""
        return {need.package: need for need in self.needs if not need.opaque}

    def with_values(self, values: Mapping[str, Value]) -> "Question":
        needs = (need._replace(value=values.get(need.package, need.value)) for need in self.needs)
        return self._replace(needs=tuple(needs))

    def passing_over(self, packages: Collection[str]) -> "Question":
        needs = (passed_over(need.package) if need.package in packages else need for need in self.needs)
        return self._replace(needs=tuple(needs))

    def joined(self, other: "Question") -> "Question":
        """The question for both lists in one environment."""
        by_package = {need.package: need for need in self.needs}
        for need in other.needs:
            own = by_package.get(need.package)
            by_package[need.package] = own.joined(need) if own else need
        needs = tuple(by_package[package] for package in sorted(by_package))
        return Question(self.cell, needs, self.has_own_index or other.has_own_index)
