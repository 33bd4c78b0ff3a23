"""What is asked of an installer, and how its answers are judged."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from packaging.version import Version

from driftbot._config.schema import InstallCheck
from driftbot._pins.cells import Cell, Matrix
from driftbot._pins.releases import Project, System, allows_python
from driftbot._pins.values import Value
from driftbot._policy.tracked import Tracked
from driftbot._util.safe_text import shorten


class Need(NamedTuple):
    """One pin in one cell."""

    package: str
    value: Value
    extras: tuple[str, ...] = ()
    constraint: bool = False
    opaque: bool = False
    """It comes from a URL or hides behind a variable, so the index has no say."""

    def __str__(self) -> str:
        extras = f"[{','.join(self.extras)}]" if self.extras else ""
        return f"{self.package}{extras}{self.value.text}"


class Question(NamedTuple):
    cell: Cell
    needs: tuple[Need, ...]

    def with_values(self, values: Mapping[str, Value | None]) -> "Question":
        """None takes the package out."""
        changed = ((need, values.get(need.package, need.value)) for need in self.needs)
        return Question(self.cell, tuple(need._replace(value=value) for need, value in changed if value))


class Problem(NamedTuple):
    kind: str
    package: str
    detail: str
    roots: frozenset[str]
    """The pins that bring it about."""
    blocks: bool = True
    """False for a yanked version that is pinned exactly: pip installs it, with a warning."""
    builds: bool = False
    """There is no wheel, but pip could try the source."""

    @property
    def gravity(self) -> int:
        return 0 if not self.blocks else 1 if self.builds else 2


Installer = Callable[[Sequence[Question]], list[tuple[Problem, ...]]]
"""Handed in by the watcher. It raises rather than guess."""


def question_of(file: Tracked, cell: Cell, matrix: Matrix) -> Question:
    needs = []
    for package, pin in sorted(file.listing.pins.items()):
        if pin.unreadable(matrix):
            needs.append(Need(package, Value(""), opaque=True))
        elif value := pin.values(matrix).get(cell):
            extras = {
                extra
                for line in pin.lines
                if line.extras and cell in line.cells(matrix)
                for extra in line.extras
            }
            needs.append(Need(package, value, tuple(sorted(extras)), pin.constraint))
    return Question(cell, tuple(needs))


def is_excluded(check: InstallCheck, file: Tracked, cell: Cell) -> bool:
    return any(
        rule.python in (None, cell.python)
        and rule.platform in (None, cell.platform)
        and (rule.branch is None or file.matches(rule.branch))
        for rule in check.exclude
    )


def judge_pin(project: Project, value: Value, system: System, accepted: bool) -> Problem | None:
    """Judge a pin by the version that pip would choose for it."""
    if version := project.choose(value, system):
        return judge_version(project, version, system, accepted)
    name, wanted = project.name, f"{project.name}{value.text}"
    admitted = project.admitted(value)
    if not admitted:
        newest = next((f"; the newest is {version}" for version in project.releases), "")
        return _problem("no-release", name, f"the index has no release for {wanted}{newest}")
    if any(project.offer(version, system) for version in admitted):
        return _problem("yanked", name, f"every release for {wanted} that fits is yanked")
    return judge_version(project, admitted[0], system, accepted)


def judge_version(project: Project, version: Version, system: System, accepted: bool) -> Problem | None:
    name, files = project.name, project.releases[version]
    file = project.offer(version, system)
    if file is None and not any(allows_python(file, system) for file in files):
        return _problem("requires-python", name, f"{name} {version} needs Python {files[0].requires_python}")
    if file is None:
        return _problem("no-wheel", name, f"{name} {version} has no wheel, and no source to build from")
    if not file.is_wheel and not accepted:
        detail = f"{name} {version} has no wheel, so pip would build it from source"
        return _problem("no-wheel", name, detail)._replace(builds=True)
    if file.is_yanked:
        because = f": {shorten(file.yanked, 200)}" if isinstance(file.yanked, str) and file.yanked else ""
        return _problem("yanked", name, f"{name} {version} is yanked{because}")._replace(blocks=False)
    return None


def through(problem: Problem, required_by: Mapping[str, Iterable[str]], pins: Mapping[str, Need]) -> Problem:
    """Lay a dependency's problem at the door of the nearest pins that pull it in."""
    chains = {problem.package: [problem.package]}
    queue, roots = [problem.package], []
    for package in queue:
        if package in pins and not pins[package].constraint:
            roots.append(package)
            continue
        for parent in sorted(required_by.get(package, ())):
            if parent not in chains:
                chains[parent] = [str(pins.get(parent, parent)), *chains[package]]
                queue.append(parent)
    if roots == [problem.package]:
        return problem
    said = "; ".join(" -> ".join(chains[root]) for root in roots[:3])
    own = {problem.package} & pins.keys()
    return problem._replace(detail=f"{problem.detail} (required by {said})", roots=frozenset({*roots, *own}))


def _problem(kind: str, package: str, detail: str) -> Problem:
    return Problem(kind, package, detail, frozenset({package}))
