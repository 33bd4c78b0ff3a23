"""The sets of versions that the search can ask for, and what the command did with each. No I/O."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from typing import NamedTuple, Protocol

from packaging.version import Version

from driftbot._policy.blame import RunOutcome


class Setup(NamedTuple):
    """The requirements as of a time, with some packages held back."""

    time: datetime
    bounds: tuple[tuple[str, str], ...] = ()
    """Packages, each with a bound such as `<2`."""

    def holding(self, bounds: Mapping[str, str]) -> "Setup":
        """These bounds take the place of earlier ones on the same packages."""
        return Setup(self.time, tuple(sorted({**dict(self.bounds), **bounds}.items())))

    def at(self, time: datetime) -> "Setup":
        return self._replace(time=time)


class Resolved(NamedTuple):
    """What a setup installs."""

    versions: Mapping[str, Version]
    required_by: Mapping[str, Sequence[str]]
    conflict: str | None = None
    """Why it does not resolve, if it does not."""


class InstalledRelease(NamedTuple):
    version: Version
    time: datetime
    """From when on it can be installed. A project's `exclude-newer` may make that later than its upload."""
    day: date
    is_yanked: bool


class CommandRun(NamedTuple):
    """One try of one set of versions."""

    outcome: RunOutcome
    error: tuple[str, ...] = ()
    has_started: bool = True
    """Whether it came as far as running the command."""


class Past(Protocol):
    """The package index through time."""

    def resolve(self, setup: Setup) -> Resolved: ...

    def releases(self, package: str) -> Sequence[InstalledRelease]:
        """Those that can be installed here, the lowest version first."""


class Runner(Protocol):
    def run(self, setup: Setup, versions: Mapping[str, Version], *, is_repeat: bool) -> CommandRun:
        """Install exactly these versions afresh, and run the command."""


class Attempts:
    """Runs the command once for each set of versions, however many setups lead to it."""

    def __init__(self, past: Past, runner: Runner) -> None:
        self._past = past
        self._runner = runner
        self._runs: dict[frozenset[tuple[str, Version]], CommandRun] = {}
        self._first_setups: dict[frozenset[tuple[str, Version]], Setup] = {}
        self._repeated: set[frozenset[tuple[str, Version]]] = set()
        self.count = 0
        """How often the command has been run."""
        self.latest: RunOutcome | None = None

    def run(self, setup: Setup) -> CommandRun:
        resolved = self._past.resolve(setup)
        if resolved.conflict:
            return CommandRun(RunOutcome.CANNOT_TELL, (resolved.conflict,), has_started=False)
        key = frozenset(resolved.versions.items())
        if key not in self._runs:
            self._first_setups[key] = setup
            self._runs[key] = self._run_afresh(setup, resolved, is_repeat=False)
        return self._runs[key]

    def outcome(self, setup: Setup) -> RunOutcome:
        return self.run(setup).outcome

    def passes(self, setup: Setup) -> bool:
        return self.outcome(setup) is RunOutcome.PASSES

    def is_repeatable(self, setup: Setup) -> bool:
        """Whether a second run ends as the first did. There is never a third."""
        first, resolved = self.outcome(setup), self._past.resolve(setup)
        key = frozenset(resolved.versions.items())
        if key in self._repeated:
            return True
        self._repeated.add(key)
        # The first run may have been for another time, at which the same versions were installed.
        return self._run_afresh(self._first_setups.get(key, setup), resolved, is_repeat=True).outcome is first

    def _run_afresh(self, setup: Setup, resolved: Resolved, *, is_repeat: bool) -> CommandRun:
        run = self._runner.run(setup, resolved.versions, is_repeat=is_repeat)
        self.count += run.has_started
        self.latest = run.outcome
        return run
