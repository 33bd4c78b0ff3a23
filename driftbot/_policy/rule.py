"""How one pin is looked after."""

from dataclasses import dataclass

from driftbot._config.schema import Policy
from driftbot._pins.comments import Origin
from driftbot._policy.tracked import Tracked
from driftbot._policy.until import Terms


@dataclass(frozen=True)
class Rule:
    """How one pin is looked after."""

    policy: Policy
    sources: tuple[Tracked, ...] = ()
    allow_downgrade: bool = False
    remove: bool = False
    reason: str | None = None
    until: tuple[Terms, ...] = ()
    copied_from: Origin | None = None
    """Its `Source:` comment, if that names a tracked repository and file."""
    without_comments: "Rule | None" = None
    """Where `until` comes from a comment: the rule that would apply if the comments were gone."""
