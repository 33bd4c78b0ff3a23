"""What has gone wrong in the writes for one pull request, and whether another attempt can help. No I/O."""

from msgspec import Struct, field

from driftbot._github.api import Rejected, Uncertain
from driftbot._report.result import Outcome, Result
from driftbot._util.errors import DriftbotError
from driftbot._util.records import replace
from driftbot._util.safe_text import explain
from driftbot._writer.state import State
from driftbot._writer.steps import Step

_MOST_LOOKS = 6
_MOST_LOST_REPLIES = 3


class WriteAttempts(Struct):
    """The faults that one run has met so far while it wrote one pull request."""

    fault: DriftbotError = field(default_factory=lambda: DriftbotError("the base branch keeps moving"))
    looks: int = 0
    lost_replies: int = 0
    """How many writes have gone without a reply."""
    unconfirmed: Outcome | None = None
    """What the first of those was to do. If the next look finds it done, it was ours."""
    rejected_in: State | None = None
    """The state in which GitHub last rejected a write."""

    def may_try(self, step: Step, state: State) -> bool:
        """Count a look, and tell whether an attempt at its step can be of use."""
        self.looks += 1
        if state == self.rejected_in:
            # Nothing has changed since GitHub said no, so it was not a lost race.
            return False
        unfinished = state.open is not None and state.open.marker.unfinished
        has_work = step.writes or step.outcome is Outcome.BLOCKED or unfinished
        if has_work and self.lost_replies >= _MOST_LOST_REPLIES:
            return False
        return self.looks <= _MOST_LOOKS

    def note(self, error: DriftbotError, step: Step, state: State) -> bool:
        """Record a fault, and tell whether to look again."""
        self.fault = error
        if isinstance(error, Uncertain):
            self.lost_replies += 1
            if self.unconfirmed is None and step.outcome.is_write:
                self.unconfirmed = step.outcome
            return True
        if isinstance(error, Rejected):
            self.rejected_in = state
            # With these statuses, another run may have been quicker.
            return error.status in (409, 422)
        return False

    def succeeded(self, result: Result) -> Result:
        """The result, which gets the credit for a write that took effect although its reply was lost."""
        if self.unconfirmed and result.outcome in (Outcome.UNCHANGED, Outcome.NONE, Outcome.REFUSED):
            return replace(result, outcome=self.unconfirmed)
        return result

    def given_up(self, result: Result) -> Result:
        """The result with the last fault, and with no claim of a write that is still to be made."""
        if result.outcome and result.outcome.is_write:
            outcome: Outcome | None = Outcome.NONE
        else:
            outcome = self.unconfirmed or result.outcome
        return replace(result, outcome=outcome, write_errors=[explain(self.fault)])
