"""What a config's `repo` may be, and where git finds it."""

import re
from pathlib import Path
from urllib.parse import urlsplit

from packaging.utils import canonicalize_name

from driftbot._util.names import is_slug
from driftbot._util.safe_text import without_password

_PACKAGE = "package:"
_URL = re.compile(r"(?:https?|ssh|git)://(?:[^-/@\s][^/@\s]*@)?[\w\[][^/@\s]*/\S+|file:///\S+")
_SCP = re.compile(r"\w[\w.-]*@\w[\w.-]*:[^-:\s]\S*")


class Repo:
    """A repository. Not a `Struct`, so that the config's decoder takes it for a single value."""

    __slots__ = ("name", "slug", "url")

    def __init__(self, name: str, url: str, slug: str | None = None) -> None:
        self.name = name
        """How comments and reports name it. Never holds a password."""
        self.url = url
        self.slug = slug
        """`owner/repo`, if it is on the GitHub server."""

    @classmethod
    def of_package(cls, requirement: str) -> "Repo":
        """A published package, in the place of a source's repository. git is never asked for it."""
        name = canonicalize_name(requirement.partition("[")[0].strip())
        return cls(name, _PACKAGE + name)

    @property
    def is_package(self) -> bool:
        return self.url.startswith(_PACKAGE)

    @property
    def page(self) -> str:
        """Its address on the web, if it is on the GitHub server."""
        return self.url.removesuffix(".git")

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
    is_bare_folder = root is not None and text.endswith(".git") and (root / text).is_dir()
    if is_slug(slug) and not is_bare_folder:
        return Repo(slug, f"{server_url}/{slug}.git", slug)
    is_url = bool(_URL.fullmatch(text) or _SCP.fullmatch(text))
    if not is_url and not _is_path(text):
        raise ValueError(f"{text!r} is not owner/repo, an https, ssh, git or file URL, or a path")
    is_local = not is_url or text.startswith("file:")
    if is_local and root is None:
        raise ValueError(f"{text!r} is a local path, which a config read from a repository may not name")
    if is_url or root is None:
        return Repo(without_password(text), text)
    return Repo(text.replace(" ", "%20"), (root / text).resolve().as_uri())


def _is_path(text: str) -> bool:
    """git would take a leading dash for an option, and a colon for a transport."""
    return bool(text) and text.isprintable() and not text.startswith("-") and ":" not in text


def name_of_remote(url: str, server_url: str) -> str:
    """A git remote's address as a config names it: `owner/repo` if it is on GitHub. No password stays."""
    url = re.sub(r"(?<=^http://)[^/@]*@|(?<=^https://)[^/@]*@", "", url)
    hosts = "|".join(re.escape(host) for host in ("github.com", urlsplit(server_url).hostname) if host)
    folder = re.escape(server_url.removeprefix("file://"))
    server = re.match(rf"{re.escape(server_url)}/|{folder}/|(?:\w+://)?(?:\w+@)?(?:{hosts})[:/]", url)
    if server is None:
        return url
    slug = url[server.end() :].rstrip("/").removesuffix(".git")
    return slug if is_slug(slug) else url
