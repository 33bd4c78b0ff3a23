"""The one thing that a maintainer can do next about a place."""

from datetime import date

from driftbot._pins.comments import TRIAL
from driftbot._policy.decisions import Reason
from driftbot._policy.refusals import RETRY_LABEL
from driftbot._policy.temporary_caps import has_a_cap
from driftbot._report import steering
from driftbot._report.why.story import StoryPlace


def what_to_do(place: StoryPlace, today: date) -> str | None:
    """None where there is nothing to do."""
    decision = place.decision
    rule = place.snapshot.rules[decision.pin]
    if not place.is_watched:
        return "Add a watch with `auto = true` to the config." if decision.edit else None
    if steering.can_be_put_off(decision):
        later = steering.later(decision, rule, today).in_words("the line")
        return f"`driftbot run` offers this, with the plan's other pull requests. To put it off, {later}."
    if decision.edit:
        never = steering.never(decision).in_words("the line")
        return f"`driftbot run` offers this, with the plan's other edits. To stop it, {never}."
    if decision.reason is Reason.REFUSED:
        return f"Label that pull request `{RETRY_LABEL}` to have this offered again."
    if _could_be_tried(place) and (trial := steering.until(decision, TRIAL)):
        return f"To have CI try it without the cap, {trial.in_words('the line')}."
    return None


def _could_be_tried(place: StoryPlace) -> bool:
    """Whether an `Until:` comment would count, and lifting the cap would change what is installed."""
    decision, installs = place.decision, place.installs
    if decision.reason is not Reason.NOT_MANAGED or decision.pin.stands_apart or decision.pin.generated:
        return False
    if place.snapshot.watch.pins or not (installs and installs.now and installs.without):
        return False
    entry = decision.pin.parts[0][0]
    if entry.comments or entry.inline:
        return False  # It may give a reason that CI cannot test.
    lines = decision.target.listing.documents[entry.path].lines
    return installs.without > installs.now and has_a_cap(entry, lines)
