"""The three ways to name a revision on a server."""

import re
from enum import Enum
from typing import NamedTuple


class RefKind(Enum):
    """Each value is what git puts before a name of that kind."""

    BRANCH = "refs/heads/"
    TAG = "refs/tags/"
    COMMIT = ""


class GitRef(NamedTuple):
    """A branch, a tag or a full commit id."""

    kind: RefKind
    name: str

    @classmethod
    def tag_or_commit(cls, text: str) -> "GitRef":
        if re.fullmatch("[0-9a-fA-F]{40}", text):
            return cls(RefKind.COMMIT, text.lower())
        return cls(RefKind.TAG, text)

    @property
    def full_name(self) -> str:
        return self.kind.value + self.name

    @property
    def moves(self) -> bool:
        """Tags move too: `v1` and `latest` by design, and others when a release is made again."""
        return self.kind is not RefKind.COMMIT
