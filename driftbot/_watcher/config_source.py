"""Where the config comes from: a file, `owner/repo@branch:path`, or `auto` where there is none."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from msgspec import Struct

from driftbot._config.auto import AUTO_CONFIG
from driftbot._config.load import parse_config
from driftbot._config.repos import Repo, locate
from driftbot._config.schema import Config
from driftbot._config.settings import Settings
from driftbot._git.checkout import Checkout
from driftbot._session import Session
from driftbot._util import limits
from driftbot._util.errors import UsageError
from driftbot._util.names import SLUG, inside_path, is_branch, is_slug
from driftbot._watcher.remotes import Remotes

DEFAULT_PATHS = (Path("driftbot.toml"), Path(".github/driftbot.toml"))
_AUTO_NAME = "the auto config"
_NOT_THERE = "there is no driftbot.toml or .github/driftbot.toml"


class Address(Struct, frozen=True):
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


class ConfigSource(Struct, frozen=True):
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

    def parse(self, data: bytes, settings: Settings) -> Config:
        if address := self.address:
            return parse_config(data, self.name, settings.server_url, None, lambda: address.repo)
        folder = Path(self.name).absolute().parent
        home = cache(partial(_home, folder, settings))
        return parse_config(data, self.name, settings.server_url, folder, home)

    def load(self, session: Session) -> Config:
        return self.parse(self.read(session), session.settings)


class NoConfig(ConfigSource, frozen=True):
    """What a server has that is given none."""

    def read(self, session: Session) -> bytes:
        return b"version = 1\ninstallations = true\n"

    @property
    def identity(self) -> str:
        return self.name


NO_CONFIG = NoConfig("no config")


def servers_config(given: str | None, server_url: str) -> ConfigSource:
    """Without one, a server looks after the App's installations."""
    if given is None and not usual_config([Path()]):
        return NO_CONFIG
    return find_config(given, server_url)


def find_config(given: str | None, server_url: str, folders: tuple[Path, ...] = (Path(),)) -> ConfigSource:
    """The config that was given, or else the first in one of the usual places."""
    if given is not None:
        address = parse_address(given, server_url)
        return ConfigSource(given, address if address and address.path else None)
    if path := usual_config(folders):
        return ConfigSource(str(path))
    raise UsageError(f"{_NOT_THERE}; give --config, or run `driftbot init`")


def usual_config(folders: Iterable[Path]) -> Path | None:
    """The first config that stands in one of the usual places in these folders."""
    for folder in folders:
        for path in DEFAULT_PATHS:
            if os.path.lexists(folder / path):
                return folder / path
    return None


def config_or_auto(session: Session, given: str | None, checkout: Path) -> Config:
    """The config that is given, or is here or in the checkout. A git checkout without one gets `auto`."""
    settings, folders = session.settings, (Path(), checkout)
    if given is not None or usual_config(folders):
        return find_config(given, settings.server_url, folders).load(session)
    top = Checkout(checkout, settings.git_timeout).top()
    if top is None and (repo := _repository_of_the_workflow(settings)):
        return _remote_config_or_auto(session, repo)
    if top is None:
        raise UsageError(
            f"{_NOT_THERE}, and this is no git checkout; give --config, or use `driftbot init` in one"
        )
    if path := usual_config([top]):
        return ConfigSource(str(path)).load(session)
    return auto_config(top, settings)


def _repository_of_the_workflow(settings: Settings) -> Repo | None:
    slug = os.environ.get("GITHUB_REPOSITORY", "")
    if os.environ.get("GITHUB_ACTIONS") == "true" and is_slug(slug):
        return locate(slug, settings.server_url, None)
    return None


def _remote_config_or_auto(session: Session, repo: Repo) -> Config:
    """The config on the repository's default branch, or `auto` if it has none."""
    remotes = Remotes(session)
    base = remotes.branch(repo, remotes.default_branch(repo))
    for path in map(str, DEFAULT_PATHS):
        if (data := base.read(path)) is not None:
            return parse_config(data, f"{base.label}:{path}", session.settings.server_url, None, lambda: repo)
    return parse_config(AUTO_CONFIG.encode(), _AUTO_NAME, session.settings.server_url, None, lambda: repo)


def auto_config(folder: Path, settings: Settings) -> Config:
    """The config of a folder that has none. Outside git, the folder itself is the repository."""
    repo = repository_at(folder, settings) or locate(".", settings.server_url, folder)
    return parse_config(AUTO_CONFIG.encode(), _AUTO_NAME, settings.server_url, folder, lambda: repo)


def _home(folder: Path, settings: Settings) -> Repo:
    """What `auto` looks after: the checkout that holds the config, else the current one, else its folder."""
    repo = repository_at(folder, settings) or repository_at(Path(), settings)
    return repo or locate(".", settings.server_url, folder)


def repository_at(folder: Path, settings: Settings) -> Repo | None:
    """Where the folder's git checkout comes from. One that has no remote stands for itself."""
    checkout = Checkout(folder, settings.git_timeout)
    top = checkout.top()
    if top is None:
        return None
    remote = checkout.remote_name(settings.server_url)
    with suppress(ValueError):
        return locate(remote or ".", settings.server_url, top)
    return locate(".", settings.server_url, top)
