"""What every format is told beside the results."""

from typing import NamedTuple


class View(NamedTuple):
    """How results are to be shown."""

    done: bool = False
    """It is False where the results are a prediction."""
    everything: bool = False
    """Whether to list the notes, the accepted findings and the routine pins, which are otherwise counted."""
