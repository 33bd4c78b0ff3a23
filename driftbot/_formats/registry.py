"""Every format that driftbot reads."""

from driftbot._formats.interface import Format
from driftbot._formats.pyproject import Pyproject
from driftbot._formats.requirements import Requirements

FORMATS: dict[str, Format] = {
    "pyproject": Pyproject(),
    "requirements": Requirements(),
}


def format_for(path: str) -> Format:
    """The first format that takes the path. As for pip, a file of any other name lists requirements."""
    for candidate in FORMATS.values():
        if candidate.takes(path):
            return candidate
    return FORMATS["requirements"]
