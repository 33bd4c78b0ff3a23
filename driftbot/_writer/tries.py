"""What has gone wrong in one watch's writes, and whether another try can help. No I/O."""

from dataclasses import dataclass, field, replace

from driftbot._remote.github import Rejected, Uncertain
from driftbot._report.result import Outcome, Result
from driftbot._util.errors import DriftbotError
from driftbot._util.safe_text import explain
from driftbot._writer.state import DEEDS, State, Step

_DOUBTS = 3


@dataclass
class Tries:
    fault: DriftbotError = field(default_factory=lambda: DriftbotError("the base branch keeps moving"))
    doubts: int = 0
    """How many writes have gone without a reply."""
    deed: Outcome | None = None
    """What the first of those was to do. If the next look finds it done, it was ours."""
    rejected_in: State | None = None

    def exhausted(self, step: Step, state: State) -> bool:
        has_work = step.outcome in (*DEEDS, Outcome.BLOCKED) or bool(
            state.open and state.open.marker.unfinished
        )
        # If nothing has changed since GitHub said no, it was not a lost race.
        return state == self.rejected_in or (self.doubts >= _DOUBTS and has_work)

    def note(self, error: DriftbotError, step: Step, state: State) -> bool:
        """Whether to look again."""
        self.fault = error
        if isinstance(error, Uncertain):
            self.doubts += 1
            self.deed = self.deed or (step.outcome if step.outcome in DEEDS else None)
            return True
        if isinstance(error, Rejected):
            self.rejected_in = state
            return error.status in (409, 422)  # another run may have been quicker
        return False

    def succeeded(self, result: Result) -> Result:
        done_already = self.deed and result.outcome in (Outcome.UNCHANGED, Outcome.NONE, Outcome.REFUSED)
        return replace(result, outcome=self.deed) if done_already else result

    def given_up(self, result: Result) -> Result:
        outcome = Outcome.NONE if result.outcome in DEEDS else self.deed or result.outcome
        return replace(result, outcome=outcome, write_errors=[explain(self.fault)])
