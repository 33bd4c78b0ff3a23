"""How one pin is looked after."""

from msgspec import Struct

from driftbot._config.schema import Drop, Policy
from driftbot._pins.comments import Origin
from driftbot._pins.deliberate import Deliberate
from driftbot._pins.history import LeftBehind
from driftbot._policy.tracked import TrackedFile
from driftbot._policy.until import WrittenUntil
from driftbot._util.fact import Why


class Rule(Struct, frozen=True):
    """What the config and the pin's comments say of it, taken together."""

    policy: Policy
    sources: tuple[TrackedFile, ...] = ()
    allow_downgrade: bool = False
    drop: Drop = "uncap"
    reason: str | None = None
    """What a person wrote in the config."""
    until: tuple[WrittenUntil, ...] = ()
    """Each governs some of the pin's lines, and no line is governed by two."""
    copied_from: Origin | None = None
    """Its `Source:` comment, if that names a tracked repository and file."""
    has_own_files: bool = False
    """Whether its entry in the config says which files it is for."""
    kept_by_config: bool = False
    """Whether the config says `keep`. An `Until:` comment gives a pin that policy too."""
    unfollowed_source: Why | None = None
    """What is wrong with its `Source:` comment, if it has one that is not followed."""
    spared: Deliberate | None = None
    """Set if the config would look after the pin, were it not there to differ."""
    left_behind: LeftBehind | None = None
    """The commit that passed some of its lines over, with those lines."""
    left_alone: Why | None = None
    """Why `auto` does not take it in hand."""
