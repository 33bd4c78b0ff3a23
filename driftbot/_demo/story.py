"""A cap's whole life, told on one screen."""

import tempfile
from pathlib import Path

from packaging.version import Version
from rich.console import Console
from rich.text import Text

from driftbot._demo.stage import DemoRun, Stage, Versions
from driftbot._policy.breakage import BrokenByRelease, Hold
from driftbot._policy.hold_plans import Caps
from driftbot._policy.locks import Renewal
from driftbot._policy.narrowing import after_attempt
from driftbot._policy.plan import Plan
from driftbot._policy.verdict import Status
from driftbot._report import sentences
from driftbot._report.proposal.title import title_of
from driftbot._report.screen import Item, Screen

_MARGIN = 13


def show_story(console: Console) -> None:
    console.print("The repository, its CI and the packages are samples. driftbot's decisions are real.")
    with tempfile.TemporaryDirectory(prefix="driftbot-demo-") as folder:
        _Story(console, Stage(Path(folder), "colours\ntables\n")).tell()


def _error_with(versions: Versions) -> str:
    """What the sample's tests say: tables cannot cope with units 2 before its release 1.1."""
    is_broken = Version(versions["units"]) >= Version("2") and versions["tables"] == "1.0"
    return "E   AssertionError: 1 km is not 1000 m" if is_broken else ""


class _Story:
    """Sets each scene up, and shows what driftbot makes of it."""

    def __init__(self, console: Console, stage: Stage) -> None:
        self._console = console
        self._stage = stage

    def tell(self) -> None:
        stage = self._stage
        self._scene(30, "1. requirements.txt asks for colours and tables, and tables brings in units")
        stage.release("colours", "1.0")
        stage.release("tables", "1.0", ["units"])
        stage.release("units", "1.0")
        with stage.visit() as visit:
            self._run_ci(visit)

        self._scene(20, "2. Two releases come out. Nobody has touched the code, and main turns red")
        stage.release("colours", "1.1")
        stage.release("units", "2.0")
        with stage.visit() as visit:
            self._run_ci(visit)
            self._merge(self._narrowed(visit))

        self._scene(19, "4. The next day main is green, and there is nothing new to try")
        with stage.visit() as visit:
            self._run_ci(visit)
            self._say_why_it_stays(visit)

        self._scene(5, "5. tables 1.1 comes out, so the cap gets a trial")
        stage.release("tables", "1.1", ["units"])
        with stage.visit() as visit:
            self._merge(self._tried(visit))

    def _narrowed(self, visit: DemoRun) -> Plan:
        breakage = visit.breakage()
        hold = Hold(breakage, tuple(suspect.package for suspect in breakage.first_to_hold))
        self._say("driftbot", sentences.describe(BrokenByRelease(breakage, breakage.first_to_hold)))
        self._scene(20, "3. A draft holds the suspects back, and the project's own CI narrows them down")
        while True:
            draft = Caps(visit.snapshot, breakage, hold.caps).plan(hold, Renewal())
            self._say("driftbot", f"draft: {title_of(draft)}")
            self._run_ci(visit, draft)
            attempt = visit.verdict(draft).attempt
            assert attempt
            before, hold = hold, after_attempt(hold, attempt)
            if hold.held == before.held:
                proof = BrokenByRelease(breakage, tuple(hold.caps), is_proven=True)
                self._say("driftbot", f"ready for review: {sentences.describe(proof)}")
                return draft

    def _say_why_it_stays(self, visit: DemoRun) -> None:
        for decision in visit.plans[0].whole.decisions:
            if status := visit.snapshot.status(decision.pin):
                self._say("driftbot", sentences.describe(status.evidence[-1].why))

    def _tried(self, visit: DemoRun) -> Plan:
        (draft,) = [plan for plan in visit.plans if plan.is_trial]
        self._say("driftbot", f"draft: {title_of(draft)}")
        self._run_ci(visit, draft)
        verdict = visit.verdict(draft)
        assert verdict.status is Status.PASSED
        self._say("driftbot", f"ready for review: the log shows {draft.package} {verdict.versions[0]}")
        return draft

    def _run_ci(self, visit: DemoRun, draft: Plan | None = None) -> None:
        versions = visit.installed(draft)
        error = _error_with(versions)
        visit.report(versions, error, draft)
        installed = ", ".join(f"{package} {version}" for package, version in sorted(versions.items()))
        self._say("CI", f"{'fails' if error else 'passes'} with {installed}")

    def _merge(self, draft: Plan) -> None:
        self._say("you", "merge it:")
        for line in draft.diff.splitlines()[3:]:
            style = {"+": "green", "-": "red"}.get(line[0], "dim")
            self._console.print(Text(" " * _MARGIN + line, style), soft_wrap=True)
        self._stage.merge(draft)

    def _scene(self, days_ago: int, caption: str) -> None:
        self._stage.days_ago = days_ago
        self._console.print(Text(f"\n{caption}", "bold"))

    def _say(self, who: str, words: str) -> None:
        screen = Screen(self._console.width, self._console.is_terminal)
        for line in screen.lines([Item(f"   {who}", words)], _MARGIN):
            self._console.print(Text(line), soft_wrap=True)
