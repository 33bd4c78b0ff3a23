"""Plans a snapshot with the refusals that its pull requests on GitHub hold."""

from functools import cached_property

from driftbot._pipeline.planning import Planner
from driftbot._pipeline.splitting import PullRequestSlot, package_slot, shared_slot
from driftbot._policy.plan import Plan
from driftbot._policy.refusals import Change, Refusal
from driftbot._policy.snapshot import Snapshot
from driftbot._writer.inspector import Inspector
from driftbot._writer.marker import change_digest, changes_for
from driftbot._writer.state import Ours, State, refusals_in

_MOST_READ_BY_NAME = 20


class BranchStates:
    """Keeps the state of each branch that it has read, until it is told to look again."""

    def __init__(self, snapshot: Snapshot, planner: Planner, inspector: Inspector, base: str | None) -> None:
        """`base` is the base's commit. Without it, only the finished pull requests matter."""
        self.base = base
        self._snapshot = snapshot
        self._planner = planner
        self._inspector = inspector
        self._states: dict[str, State] = {}
        self._latest: tuple[list[Refusal], Plan] | None = None
        self._wanted: dict[str, Change] = {}
        inspector.forget()

    def state(self, branch: str) -> State:
        if branch not in self._states:
            self._states[branch] = self._inspector.state(branch, self._snapshot.base, self.base)
        return self._states[branch]

    def look_again(self, branch: str) -> None:
        self._inspector.forget()
        del self._states[branch]
        self.state(branch)

    def base_moved(self, base: str) -> None:
        self.base = base
        self._inspector.forget()
        branches, self._states = list(self._states), {}
        for branch in branches:
            self.state(branch)

    def plans(self) -> list[Plan]:
        """One for each pull request.

        The plan says which branches to read, and their refusals may change the plan. So the two take turns
        until no branch is left to read.
        """
        self.state(shared_slot(self._snapshot).branch)
        while True:
            known = len(self._states)
            plans = self._planner.split(self.whole(), self._open())
            if plans[0].snapshot.errors:
                return plans
            for plan in plans:
                self.state(plan.branch)
            if len(self._states) == known:
                self._read_former_groups(plans)
                self._read_former_packages(plans)
            if len(self._states) == known:
                return plans

    def whole(self) -> Plan:
        """The watch's plan, with the refusals that have been read so far."""
        while True:
            refusals = refusals_in(self._states.values(), self._wanted)
            if self._latest and self._latest[0] == refusals:
                return self._latest[1]
            plan = self._planner.plan(self._snapshot, refusals)
            self._latest = refusals, plan
            self._wanted |= {change_digest(change): change for change in changes_for(plan)}

    def open_branches(self) -> set[str]:
        """Those of the watch's pull requests that were open at the first look, on any base, holds aside."""
        return {pull.head.ref for pull, marker in self._open_pulls if not marker.hold}

    def open_holds(self) -> list[Ours]:
        return [ours for ours in self._open_on_base() if ours.marker.hold]

    def _open(self) -> list[PullRequestSlot]:
        """The pull requests that were open at the first look, among them any that are no longer wanted."""
        others = [ours for ours in self._open_on_base() if not ours.marker.hold]
        return [PullRequestSlot(pull.head.ref, m.package, m.trial is not None) for pull, m in others]

    def _open_on_base(self) -> list[Ours]:
        return [ours for ours in self._open_pulls if ours.pull.base.ref == self._snapshot.base]

    @cached_property
    def _open_pulls(self) -> list[Ours]:
        snapshot = self._snapshot
        if not (self.base and self._may_have_several()):
            return []
        base = snapshot.base if snapshot.watch.max_open is None else None
        return self._inspector.open_pulls(snapshot.watch.name, base)

    def _may_have_several(self) -> bool:
        """Whether a pull request may be open beside the watch's own. Most idle runs are spared the list."""
        watch = self._snapshot.watch
        if watch.pull_request.per == "package" or watch.max_open is not None or watch.trial or watch.breakage:
            return True
        return self.state(shared_slot(self._snapshot).branch).has_offshoots

    def _read_former_groups(self, plans: list[Plan]) -> None:
        """Before a package gets a new pull request, read those that it may once have shared.

        Only an install check puts packages together. They are of one list, and the first in the alphabet
        names the branch.
        """
        if not self._snapshot.watch.install_check:
            return
        for plan in plans:
            if plan.is_trial or not (plan.package and plan.changes) or self.state(plan.branch).open:
                continue
            targets = {decision.target for decision in plan.edited}
            last = max(decision.package for decision in plan.edited)
            for decision in plan.whole.decisions:
                if decision.target in targets and decision.package < last:
                    self.state(package_slot(self._snapshot, decision.package).branch)

    def _read_former_packages(self, plans: list[Plan]) -> None:
        """Before a package comes into the watch's one pull request, read any that it had to itself."""
        snapshot, shared = self._snapshot, shared_slot(self._snapshot).branch
        edited = [decision for plan in plans if plan.branch == shared for decision in plan.edited]
        new = {d.package for d in edited} - {d.package for d in self.state(shared).offered(edited)}
        branches = {package_slot(snapshot, package).branch for package in new} - self._states.keys()
        if len(branches) > _MOST_READ_BY_NAME:
            branches &= self._lately_closed
        for branch in sorted(branches):
            self.state(branch)

    @cached_property
    def _lately_closed(self) -> set[str]:
        return {pull.head.ref for pull in self._inspector.lately_closed(self._snapshot.base)}
