"""Which packages' edits must share a pull request, because they only install together."""

from collections.abc import Collection, Iterable, Sequence

from driftbot._checks.checked_lists import CheckedLists
from driftbot._checks.new_faults import NewFault, new_faults
from driftbot._policy.decisions import Decision

_Group = frozenset[str]


def only_together(
    checked: CheckedLists, edits: Sequence[Decision], companions: Iterable[_Group]
) -> list[_Group]:
    """Groups of packages such that each group's edits, and each other package's, break nothing alone.

    `edits` have passed the guard, so all of them together break nothing.
    """
    groups = [frozenset({package}) for package in dict.fromkeys(decision.package for decision in edits)]
    for pair in companions:
        groups = _joined(groups, pair)

    def broken_by(packages: Collection[str]) -> list[NewFault]:
        return new_faults(checked, [decision for decision in edits if decision.package in packages])

    # Only through its dependencies can one package's edit need another's.
    unchecked = list(groups) if checked.check.transitive else []
    while unchecked and len(groups) > 1:
        group = unchecked.pop(0)
        if group not in groups or not (found := broken_by(group)):
            continue
        named = {package for fault in found for package in fault.cause.pins}
        needed = [other for other in groups if other != group and other & named]
        if not needed or broken_by(group.union(*needed)):
            needed = [other for other in groups if other != group]
        for other in list(needed):
            fewer = [kept for kept in needed if kept != other]
            if not broken_by(group.union(*fewer)):
                needed = fewer
        groups = _joined(groups, group.union(*needed))
    return [group for group in groups if len(group) > 1]


def _joined(groups: Sequence[_Group], packages: _Group) -> list[_Group]:
    """The groups, with those that have any of the packages made into one."""
    apart = [group for group in groups if not group & packages]
    return [*apart, frozenset().union(*(group for group in groups if group & packages))]
