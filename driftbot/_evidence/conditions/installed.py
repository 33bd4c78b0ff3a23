"""Which release of a package would be installed beside a pin, once that pin is lifted."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date

from packaging.version import Version

from driftbot._config.schema import InstallCheck
from driftbot._evidence.conditions.interface import PinContext
from driftbot._evidence.conditions.nearby import blind_spot, nearby_lists
from driftbot._formats.listing import Listing
from driftbot._pins.bounds import uncapped
from driftbot._pins.cells import Cell, describe
from driftbot._pins.entry import Entry
from driftbot._pins.line import Line, parse_line
from driftbot._pins.markers import reach_of
from driftbot._pins.releases import Distribution, Project, System
from driftbot._pins.values import Value, value_of
from driftbot._policy.until import Answer, Evidence, Release
from driftbot._util.words import listed


@dataclass(frozen=True)
class Limit:
    """One line for the package, and where it stands."""

    line: Line
    place: str

    def __str__(self) -> str:
        return f"`{self.line}` ({self.place})"


@dataclass(frozen=True)
class Install:
    """One package as it would be installed in one cell, under the lines that hold there."""

    project: Project
    system: System
    limits: tuple[Limit, ...]

    @property
    def value(self) -> Value:
        value = value_of(*(limit.line.specifier for limit in self.limits))
        if "+" not in value.text or any(version.local for version in self.project.releases):
            return value
        # A build such as `2.5.1+cpu` comes from the file's own index. Here its public release stands for it.
        return value_of(re.sub(r"\+[^,]*", "", value.text))

    @property
    def version(self) -> Version | None:
        """The newest release that the lines and the cell admit."""
        return self.project.choose(self.value, self.system)

    @property
    def under_limits(self) -> str:
        """A phrase that names the lines which hold the package back, or nothing."""
        capping = [str(limit) for limit in self.limits if limit.line.value.ceiling is not None]
        return f" under {listed(capping)}" if capping else ""

    def release(self, version: Version) -> Release:
        days = filter(None, map(_upload_day, self.project.releases[version]))
        return Release(self.project.name, str(version), min(days, default=None))


def _upload_day(file: Distribution) -> date | None:
    try:
        return date.fromisoformat((file.upload_time or "")[:10])
    except ValueError:
        return None


def may_hold(line: Line, cell: Cell) -> bool:
    """A marker that the cell cannot settle counts as holding, since that keeps a pin in doubt."""
    reach = reach_of(line.marker, (cell,))
    return bool(reach.holds or reach.unsettled)


def tested_cells(context: PinContext) -> list[Cell]:
    """The watch's cells, less those that `install_check.exclude` says are not tested."""
    check = context.snapshot.watch.install_check
    cells = list(context.snapshot.matrix)
    for exclusion in check.exclude if check else ():
        if exclusion.branch is None or context.target.matches(exclusion.branch):
            matching = [cell for cell in cells if exclusion.python in (None, cell.python)]
            excluded = [cell for cell in matching if exclusion.platform in (None, cell.platform)]
            cells = [cell for cell in cells if cell not in excluded]
    return cells


def in_every_cell(context: PinContext, package: str, judge: Callable[[Install], Evidence]) -> Evidence:
    """Put a question to the package in every tested cell that installs the pin. The worst answer counts."""
    own = installs_of(context, package)
    if isinstance(own, Evidence):
        return own
    answer = _worst(context, own, judge)
    if answer.answer is not Answer.YES:
        return answer
    # Nothing says whether these lists share the pin's environment, so the answer must hold with each.
    for listing in nearby_lists(context):
        if limits := _limits(context, listing, package):
            if doubt := _hidden_version(limits):
                return doubt
            beside = _worst(context, [_under(install, limits) for install in own], judge)
            if beside.answer is not Answer.YES:
                return beside
    if why := blind_spot(context, package):
        return Evidence(Answer.UNKNOWN, why)
    return answer


def installs_of(context: PinContext, package: str) -> list[Install] | Evidence:
    """The package in each tested cell that installs the pin, or an unknown answer if that cannot be told."""
    lines = [entry.line for entry in context.terms.entries]
    cells = [cell for cell in tested_cells(context) if any(may_hold(line, cell) for line in lines)]
    if not cells:
        return Evidence(Answer.UNKNOWN, "no tested cell installs this pin")
    check = context.snapshot.watch.install_check or InstallCheck()
    limits = [Limit(parse_line(text), "installed_with") for text in check.requirements_installed_with]
    limits = [limit for limit in limits if limit.line.package == package]
    for file in (context.target, *context.snapshot.companions):
        limits += _limits(context, file.listing, package)
    if doubt := _hidden_version(limits):
        return doubt
    project = context.index.project(package)
    if not project.releases:
        return Evidence(Answer.UNKNOWN, f"the index has no package {package}")
    return [_under(Install(project, System(cell, check.glibc, check.macos), ()), limits) for cell in cells]


def _under(install: Install, limits: list[Limit]) -> Install:
    holding = [limit for limit in limits if may_hold(limit.line, install.system.cell)]
    return replace(install, limits=tuple(dict.fromkeys((*install.limits, *holding))))


def _hidden_version(limits: list[Limit]) -> Evidence | None:
    for limit in limits:
        if limit.line.opaque:
            why = f"{limit.line.opaque} hides the version of {limit.line.package} ({limit.place})"
            return Evidence(Answer.UNKNOWN, why)
    return None


def _worst(context: PinContext, installs: list[Install], judge: Callable[[Install], Evidence]) -> Evidence:
    cells: dict[Evidence, list[Cell]] = {}
    for install in installs:
        cells.setdefault(judge(install), []).append(install.system.cell)
    if len(cells) == 1:
        return next(iter(cells))
    worst = min((item.answer for item in cells), key=[Answer.NO, Answer.UNKNOWN, Answer.YES].index)
    matrix = context.snapshot.matrix
    clauses = [f"on {describe(cells[item], matrix)}, {item.why}" for item in cells if item.answer is worst]
    releases = [release for item in cells if item.answer is worst for release in item.releases]
    return Evidence(worst, "; ".join(clauses), releases=tuple(dict.fromkeys(releases)))


def _limits(context: PinContext, listing: Listing, package: str) -> list[Limit]:
    """A list's lines for the package. Those that this `until` would lift are taken as lifted."""
    pin = listing.whole.pins.get(package)
    if pin is None:
        return []
    lifted = set(map(_identity, _lifted_together(context))) if package == context.package else set()
    limits = []
    for entry in pin.entries:
        line = _lifted(context, entry.line) if _identity(entry) in lifted else entry.line
        limits.append(Limit(line, entry.path))
    return limits


def _identity(entry: Entry) -> tuple[str, int, Line]:
    """An included file is parsed once for each list that includes it, so its entries are not one object."""
    return entry.path, entry.first, entry.line


def _lifted_together(context: PinContext) -> Iterator[Entry]:
    """The pin's lines, and its copies under the same `until`, which would otherwise wait for each other."""
    own = context.terms
    yield from own.entries
    for pin, rule in context.snapshot.rules.items():
        if pin.package == context.package:
            for terms in rule.until:
                if terms.configured == own.configured and (own.configured or terms.comments == own.comments):
                    yield from terms.entries


def _lifted(context: PinContext, line: Line) -> Line:
    """The line after the drop. What a line with no ceiling may keep does not bear on the newest release."""
    if context.rule.drop != "uncap" or line.value.ceiling is None:
        return line.with_value(value_of())
    return line.with_value(uncapped(line.value))
