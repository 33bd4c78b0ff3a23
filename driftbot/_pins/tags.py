"""The git tags that a pin needs where its version is a repository's revision, as a hook's `rev` is."""

from typing import NamedTuple


class WantedTag(NamedTuple):
    """The names that a version's tag may have, the likeliest first."""

    repository: str
    """As `owner/name`."""
    names: tuple[str, ...]


class Tag(NamedTuple):
    """One that exists."""

    name: str
    commit: str
