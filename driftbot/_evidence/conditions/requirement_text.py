"""A package with versions, as a condition writes it: `dvc>=3.67`."""

from driftbot._pins.line import Line, parse_line

OPERATOR = r"\s*(?:[<>=!~]=+|[<>])\s*\d[\w.*+!]*"
"""A pattern for what follows the name, up to the end of the first version."""


def versioned(text: str) -> Line | None:
    """The requirement, if the text is one with versions and nothing more. A full stop may end it."""
    try:
        line = parse_line(text.removesuffix("."))
    except ValueError:
        return None
    return None if line.opaque or line.marker or line.value.bare else line
