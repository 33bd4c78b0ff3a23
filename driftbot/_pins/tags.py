"""The git tags that a pin needs where its version is a repository's revision, as a hook's `rev` is."""

from typing import NamedTuple


class WantedTag(NamedTuple):
    """The names that a version's tag may have, the likeliest first."""

    repository: str
    """As `owner/name`."""
    names: tuple[str, ...]


class Tag(NamedTuple):
    """A tag that exists, and the commit that it names."""

    name: str
    commit: str
