"""The sample repository, index and CI in a folder, and driftbot's real decisions about them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from driftbot._config.load import parse_config
from driftbot._config.schema import InstallCheck
from driftbot._config.settings import Settings
from driftbot._demo import samples
from driftbot._demo.sample_ci import WORKFLOW, WORKFLOW_PATH, SampleActions, SampleCiReader
from driftbot._evidence.ci.breakages import Diagnoser
from driftbot._evidence.ci.drafts import DraftEvidence
from driftbot._evidence.ci.failures import failures_on
from driftbot._github.actions import Actions
from driftbot._index.index import Index
from driftbot._pins.cells import Cell
from driftbot._pins.environment import Environment
from driftbot._pins.line import parse_line
from driftbot._pipeline.run import Run
from driftbot._policy.breakage import Breakage
from driftbot._policy.plan import Plan
from driftbot._policy.verdict import Verdict
from driftbot._resolve.resolver import resolver_for
from driftbot._session import Session
from driftbot._util.errors import ReadError

_MAIN = "sample/app@main"
_LIST = "requirements.txt"
_CELL = Cell("3.12", "linux-x86_64")
_CONFIG = b"""\
version = 1

[[watch]]
name = "pins"
auto = true
repo = "sample/app"
branches = ["main"]
python = ["3.12"]
"""

Versions = Mapping[str, str]


class _SampleSession(Session):
    """It asks the sample index, whichever one the user's pip would ask, and the sample CI."""

    def __init__(self, settings: Settings, index: Path, actions: Actions) -> None:
        super().__init__(settings)
        self._samples = InstallCheck(index_url=index.as_uri())
        self._actions = actions

    def index(self, check: InstallCheck | None) -> Index:
        return super().index(self._samples)

    def actions(self, slug: str) -> Actions:
        return self._actions


class Stage:
    """Where the story is played. Nothing in it reaches a network."""

    def __init__(self, folder: Path, requirements: str) -> None:
        self.days_ago = 0
        """When the next thing happens."""
        self._host, self._index = folder / "host", folder / "index"
        self._settings = Settings(self._host.as_uri(), "", folder / "cache")
        self._config = parse_config(_CONFIG, "the sample config", self._settings.server_url, folder)
        self._actions = SampleActions()
        samples.commit(self._host, _MAIN, {_LIST: requirements, WORKFLOW_PATH: WORKFLOW}, days_ago=100)

    def release(self, package: str, version: str, requires: Sequence[str] = ()) -> None:
        samples.release(self._index, package, version, ["py3-none-any"], requires, self.days_ago)

    def merge(self, plan: Plan) -> None:
        samples.commit(
            self._host, _MAIN, {change.path: change.text for change in plan.changes}, self.days_ago
        )

    @contextmanager
    def visit(self) -> Iterator["DemoRun"]:
        """One run of driftbot, which reads everything afresh."""
        with _SampleSession(self._settings, self._index, self._actions) as session:
            results = Run(session, self._config, write=False).over(self._config.watch)
            if results[0].errors:
                raise ReadError(results[0].errors[0])
            yield DemoRun(session, [result.plan for result in results], self._actions, self.days_ago)


class DemoRun:
    """What one run makes of the base. A `draft` is the plan of a pull request."""

    def __init__(self, session: Session, plans: list[Plan], actions: SampleActions, days_ago: int) -> None:
        self.plans = plans
        self.snapshot = plans[0].snapshot
        self._session = session
        self._actions = actions
        self._days_ago = days_ago
        self._ci = SampleCiReader(session, self.snapshot.watch.repo)

    def installed(self, draft: Plan | None = None) -> Versions:
        data = draft.changes[0].new if draft else self.snapshot.read(_LIST)
        lines = [parse_line(line) for line in (data or b"").decode().splitlines() if not line.startswith("#")]
        return resolver_for(self._session).resolve(Environment.of_lines(lines, _CELL)).versions

    def report(self, versions: Versions, error: str, draft: Plan | None = None) -> None:
        """Have the sample CI report a run on the base, or on the draft."""
        event, commit = ("pull_request", draft.diff) if draft else ("push", self.snapshot.commit or "")
        self._actions.add(event, commit, samples.ago(self._days_ago), versions, error)

    def breakage(self) -> Breakage:
        workflows = list(self._ci.workflows(self.snapshot.commit or "").values())
        (failure,) = failures_on(self._ci, self.snapshot.base, workflows)
        diagnosis = Diagnoser(self._session, self._ci, self.snapshot).diagnose(failure)
        assert diagnosis
        return diagnosis.breakage

    def verdict(self, draft: Plan) -> Verdict:
        """A draft's diff stands for its commit."""
        evidence = DraftEvidence(self._ci, draft)
        if draft.hold:
            return evidence.of_hold(draft.diff, 1, None)
        return evidence.of_trial(draft.diff, 1, None)
