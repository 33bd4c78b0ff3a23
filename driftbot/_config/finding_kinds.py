"""The kinds of finding. They stand here because `[[watch.accept]]` names them."""

from enum import StrEnum


class FindingKind(StrEnum):
    """The kinds are part of the JSON format, and `--fail-on` takes them."""

    CONFLICT = "conflict"
    OVERRIDDEN = "overridden"
    LOOSE = "loose"
    DISAGREEMENT = "disagreement"
    MARKER_GAP = "marker-gap"
    MARKER_OVERLAP = "marker-overlap"
    STUCK = "stuck"
    NO_WHEEL = "no-wheel"
    REQUIRES_PYTHON = "requires-python"
    YANKED = "yanked"
    NO_RELEASE = "no-release"
    UNRESOLVABLE = "unresolvable"
    INSTALLABLE_AGAIN = "installable-again"
    INDEX_OPTION = "index-option"
    UNREAD_INCLUDE = "unread-include"
    UPSTREAM_REMOVED = "upstream-removed"
    UNQUOTED = "unquoted"
    UNREADABLE = "unreadable"
    DRIFTED_COPY = "drifted-copy"
    INCONSISTENT = "inconsistent"
    LIFTABLE = "liftable"
    CLASH = "clash"
    STALE_LOCK = "stale-lock"
    UNUSED_ACCEPT = "unused-accept"
    UNUSED = "unused"
