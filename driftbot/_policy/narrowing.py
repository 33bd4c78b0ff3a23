"""Which suspects a draft holds back next, until the fewest are left that mend the jobs."""

from collections.abc import Sequence

from driftbot._policy.breakage import Hold, HoldEnding
from driftbot._policy.verdict import Attempt
from driftbot._util.records import replace

MOST_PUSHES = 6


def after_attempt(hold: Hold, attempt: Attempt) -> Hold:
    """The hold once CI has spoken on its present caps. If they stay as they are, they are the answer."""
    earlier = [other for other in hold.attempts if other.held != attempt.held]
    hold = replace(hold, attempts=(*earlier, attempt))
    if not attempt.held and not attempt.unmended:
        return replace(hold, ending=HoldEnding.PASSES_AGAIN)
    wanted = _Search(hold).next_to_hold()
    if set(wanted) == set(hold.held):
        return hold
    if not wanted or hold.pushes >= MOST_PUSHES:
        return replace(hold, ending=HoldEnding.NOT_MENDED)
    return replace(hold, held=tuple(wanted), pushes=hold.pushes + 1)


def is_narrowest(hold: Hold) -> bool:
    """Whether each cap is known to be needed. The pushes can run out before that."""
    return not _Search(hold).without_one(hold.held)


class _Search:
    """Chooses the next caps. It assumes that caps which mend a job still do so with more beside them."""

    def __init__(self, hold: Hold) -> None:
        self._hold = hold
        unheld = {package for attempt in hold.attempts for package in attempt.unheld}
        self._suspects = [each.package for each in hold.breakage.suspects if each.package not in unheld]
        # A job that no attempt has mended has another fault too, and must not stand in the others' way.
        mendable = {job for attempt in hold.attempts for job in attempt.mended}
        self._mending: list[set[str]] = []
        self._failing: list[set[str]] = []
        for attempt in hold.attempts:
            mends = attempt.mended and mendable.isdisjoint(attempt.unmended)
            (self._mending if mends else self._failing).append(set(attempt.held))

    def next_to_hold(self) -> list[str]:
        """The packages to cap next. There are none if nothing mends the jobs."""
        attempts = self._hold.attempts
        has_held_all = any(set(self._suspects) <= set(attempt.held) for attempt in attempts)
        if not has_held_all and all(attempt.unmended for attempt in attempts):
            return self._suspects
        fewest = min(self._mending, key=len, default=set())
        best = [package for package in self._suspects if package in fewest]
        # The last push is kept for going back to the best so far.
        spare_pushes = MOST_PUSHES - 1 - self._hold.pushes
        fewer = self.without_one(best)
        if not fewer or spare_pushes <= 0:
            return best
        # Leaving out one at a time is slow but sure, so it starts when there are just enough pushes left.
        if len(fewer) == spare_pushes:
            return fewer[-1]
        return self._halved(best)

    def without_one(self, mending: Sequence[str]) -> list[list[str]]:
        """The choices of all but one that are not known to fail."""
        choices = [[other for other in mending if other != package] for package in mending]
        return [choice for choice in choices if choice and not self._fails(choice)]

    def _halved(self, mending: Sequence[str]) -> list[str]:
        """Halve the way to the shortest start of the list that mends. Its last package is then needed."""
        needed: list[str] = []
        rest = list(mending)
        while rest:
            if needed and not self._fails(needed):
                return needed
            too_few = max(n for n in range(len(rest)) if n == 0 or self._fails([*rest[:n], *needed]))
            if too_few < len(rest) - 1:
                return [*rest[: (too_few + len(rest)) // 2], *needed]
            needed.insert(0, rest.pop())
        return needed

    def _fails(self, packages: Sequence[str]) -> bool:
        return any(set(packages) <= failing for failing in self._failing)
