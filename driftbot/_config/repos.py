"""What a config's `repo` may be, and where git finds it."""

import re
from pathlib import Path

from driftbot._util.names import is_slug
from driftbot._util.safe_text import without_password

_URL = re.compile(r"(?:https?|ssh|git)://(?:[^-/@\s][^/@\s]*@)?[\w\[][^/@\s]*/\S+|file:///\S+")
_SCP = re.compile(r"\w[\w.-]*@\w[\w.-]*:[^-:\s]\S*")


class Repo:
    """A repository. Not a dataclass, so that the config's decoder takes it for a single value."""

    __slots__ = ("name", "slug", "url")

    def __init__(self, name: str, url: str, slug: str | None = None) -> None:
        self.name = name
        """How comments and reports name it. Never holds a password."""
        self.url = url
        self.slug = slug
        """`owner/repo`, if it is on the GitHub server."""

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"Repo({self.name!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Repo) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    @property
    def _key(self) -> str:
        return self.slug.lower() if self.slug else self.url

    def is_named(self, name: str) -> bool:
        return name.lower() == self.name.lower()


def locate(text: str, server_url: str, root: Path | None) -> Repo:
    """Paths are relative to `root`; without one, nothing on this machine may be named."""
    slug = text.removeprefix(f"{server_url}/").removesuffix("/").removesuffix(".git")
    if is_slug(slug) and not (root and text.endswith(".git") and (root / text).is_dir()):
        return Repo(slug, f"{server_url}/{slug}.git", slug)
    is_url = _URL.fullmatch(text) or _SCP.fullmatch(text)
    if not is_url and (not text or text.startswith("-") or ":" in text or not text.isprintable()):
        raise ValueError(f"{text!r} is not owner/repo, an https, ssh, git or file URL, or a path")
    if root is None and (not is_url or text.startswith("file:")):
        raise ValueError(f"{text!r} is a local path, which a config read from a repository may not name")
    if root is None or is_url:
        return Repo(without_password(text), text)
    return Repo(text.replace(" ", "%20"), (root / text).resolve().as_uri())
