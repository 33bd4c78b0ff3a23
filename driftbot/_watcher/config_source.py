"""Where the config comes from: a file, or `owner/repo@branch:path`."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from driftbot._config.load import parse_config
from driftbot._config.repos import Repo, locate
from driftbot._config.schema import Config
from driftbot._session import Session
from driftbot._util import limits
from driftbot._util.errors import UsageError
from driftbot._util.names import SLUG, inside_path, is_branch

DEFAULT_PATHS = (Path("driftbot.toml"), Path(".github/driftbot.toml"))


class Address(NamedTuple):
    """A branch of a repository, and perhaps a file there, as a person writes it on the command line."""

    repo: Repo
    branch: str
    path: str | None


def parse_address(text: str, server_url: str) -> Address | None:
    """`owner/repo@branch`, with or without `:path`. None if the text is not of that form."""
    found = re.fullmatch(rf"({SLUG})@([^:]+)(?::(.+))?", text, re.ASCII)
    if found is None:
        return None
    slug, branch, written_path = found.groups()
    path = inside_path(written_path) if written_path else None
    if not is_branch(branch) or (written_path and not path):
        raise UsageError(f"{text!r} must name a branch, and a path inside the repository")
    return Address(locate(slug, server_url, None), branch, path)


@dataclass(frozen=True)
class ConfigSource:
    """A config that has been found, and can be read again and again."""

    name: str
    address: Address | None = None

    @property
    def identity(self) -> str:
        """A name for it that is the same from any folder."""
        return self.name if self.address else str(Path(self.name).absolute())

    def read(self, session: Session) -> bytes:
        if self.address:
            clone = session.clone(self.address.repo)
            data = clone.read(clone.head(self.address.branch), self.address.path or "")
            if data is None:
                raise UsageError(f"there is no config at {self.name}")
            return data
        try:
            with Path(self.name).open("rb") as file:
                return file.read(limits.FILE_BYTES + 1)
        except OSError as error:
            raise UsageError(f"cannot read the config {self.name}: {error.strerror}") from None

    def parse(self, data: bytes, server_url: str) -> Config:
        folder = None if self.address else Path(self.name).absolute().parent
        return parse_config(data, self.name, server_url, folder)

    def load(self, session: Session) -> Config:
        return self.parse(self.read(session), session.settings.server_url)


def find_config(given: str | None, server_url: str, folders: tuple[Path, ...] = (Path(),)) -> ConfigSource:
    """The config that was given, or else the first in one of the usual places."""
    if given is not None:
        address = parse_address(given, server_url)
        return ConfigSource(given, address if address and address.path else None)
    for folder in folders:
        for path in DEFAULT_PATHS:
            if (folder / path).exists():
                return ConfigSource(str(folder / path))
    raise UsageError(
        "there is no driftbot.toml or .github/driftbot.toml; give --config, or run `driftbot init`"
    )
