"""The limit on new pull requests, which all the watches of a run share."""


class Allowance:
    """How many more pull requests this run may open."""

    def __init__(self, left: int) -> None:
        self.left = left
