"""The `repair` policy: where a pin cannot be installed, take the value of a branch where it can."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from packaging.version import Version

from driftbot._checks.install_check import Survey, newly_broken
from driftbot._checks.problems import Installer, Problem, Question, question_of
from driftbot._pins.cells import Cell, describe
from driftbot._pins.edit import Edit
from driftbot._pins.pin import Pin
from driftbot._pins.rewrite import with_values
from driftbot._pins.values import Value, describe_values
from driftbot._policy.decisions import Action, Decision, Reason
from driftbot._policy.tracked import Tracked
from driftbot._policy.until import Answer
from driftbot._util.words import listed


class _Port(NamedTuple):
    value: Value
    branch: Tracked
    why: str


def repairs(found: Survey, resolver: Installer) -> dict[Pin, Decision]:
    """A decision for each `repair` pin that is broken somewhere, or that a repair needs.

    `resolver` looks at dependencies even where the check does not, so that no repair brings a conflict.
    """
    snapshot, target = found.snapshot, found.snapshot.target
    if target is None:
        return {}
    managed = {
        package
        for package, pin in target.listing.pins.items()
        if snapshot.rules[pin].policy == "repair"
        and not pin.uneditable(snapshot.matrix)
        and ((status := snapshot.status(pin)) is None or status.answer == Answer.NO)
    }
    scattered = {package for package in managed if target.listing.pins[package].scattered}
    ports: dict[str, dict[Cell, _Port]] = {}
    unmended: dict[str, dict[Cell, Problem]] = {}
    tried = dict.fromkeys(scattered, "its versions stand in more than one file or group")
    tested = found.tested(target) if managed else []
    # A marker cannot tell 3.14 from 3.14t, so such twins are mended together or not at all.
    for version, platform in dict.fromkeys((cell.version, cell.platform) for cell in tested):
        twins = [cell for cell in snapshot.matrix if (cell.version, cell.platform) == (version, platform)]
        search = _Search(
            found,
            [question_of(target, c, snapshot.matrix) for c in twins if c in tested],
            managed,
            managed - scattered,
            {},
            tried,
            resolver,
        )
        for package, problem in search.mend().items():
            unmended.setdefault(package, {})[twins[0]] = problem
        for package, port in search.ports.items():
            ports.setdefault(package, {}).update(dict.fromkeys(twins, port))

    decisions = {}
    for package, problems in unmended.items():
        detail = f"for {describe(problems, snapshot.matrix)}, {next(iter(problems.values())).detail}"
        detail += f"; {tried.get(package, 'no tracked branch pins a higher version')}"
        decisions[package] = Decision(
            target, target.listing.pins[package], Action.KEEP, Reason.NO_REPAIR, detail
        )
    for package, taken in ports.items():
        pin = target.listing.pins[package]
        values = {cell: port.value for cell, port in taken.items()}
        sources = tuple(dict.fromkeys(port.branch for port in taken.values()))
        rewrite = with_values(pin.parts[0], values, snapshot.matrix)
        edit = Edit(pin, rewrite, ported=tuple(source.origin for source in sources))
        detail = f"{'; '.join(dict.fromkeys(port.why for port in taken.values()))}; "
        detail += (
            f"{listed([s.where for s in sources])} has {listed(describe_values(values, snapshot.matrix))}"
        )
        if package in unmended:
            detail += f"; it stays broken for {describe(unmended[package], snapshot.matrix)}"
        decisions[package] = Decision(target, pin, Action.RESYNC, Reason.REPAIRED, detail, edit, sources)
    return {decision.pin: decision for decision in decisions.values()}


@dataclass
class _Search:
    """The search for one cell and its twin."""

    found: Survey
    questions: list[Question]
    managed: set[str]
    movable: set[str]
    ports: dict[str, _Port]
    tried: dict[str, str]
    """For each package, why the first value on offer was no good."""
    resolver: Installer

    def mend(self) -> dict[str, Problem]:
        """Fill `ports`, and return what stays broken."""
        for package in self._broken():
            answers = self._ask(self.ports)
            blamed = [[p for p in answer if p.blocks and package in p.roots] for answer in answers]
            if package in self.movable and package not in self.ports and all(blamed):
                trials = (
                    self._trial(package, _Port(*c, blamed[0][0].detail)) for c in self._candidates(package)
                )
                self.ports = next(filter(None, trials), self.ports)
        return self._broken()

    def _broken(self) -> dict[str, Problem]:
        problems = (problem for answer in self._ask(self.ports) for problem in answer if problem.blocks)
        return {root: problem for problem in problems for root in sorted(problem.roots & self.managed)}

    def _candidates(self, package: str) -> Iterator[tuple[Value, Tracked]]:
        """The tracked branches' values that lower nothing, the lowest first."""
        own = next(need.value for need in self.questions[0].needs if need.package == package)
        snapshot, cell = self.found.snapshot, self.questions[0].cell
        assert snapshot.target
        rule = snapshot.rules[snapshot.target.listing.pins[package]]
        values = ((s.listing.values(package, snapshot.matrix).get(cell), s) for s in rule.sources)
        higher = [(v, s) for v, s in values if v and not v.same(own) and not v.admits_less_than(own)]
        return iter(
            sorted(higher, key=lambda found: (found[0].floor is None, found[0].floor or Version("0")))
        )

    def _trial(self, package: str, port: _Port) -> dict[str, _Port] | None:
        """The ports so far, this one, and as few companions from its branch as it needs."""
        trial = {**self.ports, package: port}
        while faults := self._faults(package, trial):
            suspects = sorted(
                {root for fault in faults for root in fault.roots} & self.movable - trial.keys()
            )
            offers = ((name, v) for name in suspects for v, s in self._candidates(name) if s is port.branch)
            if (offer := next(offers, None)) is None:
                failed = f"{port.value} from {port.branch.where} does not help: {faults[0].detail}"
                self.tried.setdefault(package, failed)
                return None
            trial[offer[0]] = _Port(offer[1], port.branch, f"{package}{port.value.text} needs it to resolve")
        for companion in [name for name in trial if name != package and name not in self.ports]:
            fewer = {name: taken for name, taken in trial.items() if name != companion}
            if not self._faults(package, fewer):
                trial = fewer
        return trial

    def _faults(self, package: str, trial: dict[str, _Port]) -> list[Problem]:
        faults = []
        for before, after in zip(self._resolved(self.ports), self._resolved(trial), strict=True):
            # A pin with a fault of its own is mended even if a dependency stays as broken as it was.
            own = any(problem.package == package and problem.blocks for problem in before)
            faults += newly_broken(before, after)
            faults += [p for p in after if p.package == package or (not own and package in p.roots)]
        return faults

    def _ask(self, ports: dict[str, _Port], installer: Installer | None = None) -> list[tuple[Problem, ...]]:
        values = {package: port.value for package, port in ports.items()}
        return (installer or self.found.installer)(
            [question.with_values(values) for question in self.questions]
        )

    def _resolved(self, ports: dict[str, _Port]) -> list[list[Problem]]:
        return [
            [*checked, *(p for p in resolved if p.kind == "unresolvable" and p not in checked)]
            for checked, resolved in zip(self._ask(ports), self._ask(ports, self.resolver), strict=True)
        ]
