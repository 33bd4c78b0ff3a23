"""What every format is told beside the results."""

from msgspec import Struct


class View(Struct, frozen=True):
    """How results are to be shown."""

    done: bool = False
    """It is False where the results are a prediction."""
    everything: bool = False
    """Whether to list the notes, the accepted findings and the routine pins, which are otherwise counted."""
