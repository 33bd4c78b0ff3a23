"""What the environment's variables say."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from driftbot._util.errors import UsageError
from driftbot._util.safe_text import keep_secret

_DAY_SECONDS = 86_400


@dataclass(frozen=True)
class App:
    """A GitHub App's credentials."""

    id: str
    private_key: str = field(repr=False)


@dataclass(frozen=True)
class Settings:
    """Where GitHub and the cache are, who driftbot is there, and how many seconds it waits for what."""

    server_url: str
    api_url: str
    cache: Path
    token: str | None = field(default=None, repr=False)
    app: App | None = None
    git_timeout: float = 120
    api_timeout: float = 30
    request_timeout: float = 20
    max_wait: float = 120
    write_interval: float = 1
    retry_delay: float = 30
    queue_url: str | None = field(default=None, repr=False)

    @property
    def has_credentials(self) -> bool:
        return bool(self.token or self.app)


def read_settings(environ: Mapping[str, str]) -> Settings:
    server_url, api_url = _addresses(environ)
    app = _app(environ)
    token = _token(environ)
    caches = environ.get("XDG_CACHE_HOME") or "~/.cache"
    cache = Path(environ.get("DRIFTBOT_CACHE_DIR") or Path(caches, "driftbot"))
    seconds = {}
    for name in (
        "git_timeout",
        "api_timeout",
        "request_timeout",
        "max_wait",
        "write_interval",
        "retry_delay",
    ):
        variable = f"DRIFTBOT_{name.upper()}"
        if text := environ.get(variable):
            seconds[name] = _seconds(variable, text, may_be_zero=not name.endswith("timeout"))
    return Settings(
        server_url=server_url,
        api_url=api_url,
        cache=cache.expanduser().absolute(),
        token=None if app else token,
        app=app,
        queue_url=environ.get("DRIFTBOT_QUEUE_URL") or None,
        **seconds,
    )


def _addresses(environ: Mapping[str, str]) -> tuple[str, str]:
    """The address of the GitHub server, and that of its API."""
    server = (environ.get("GITHUB_SERVER_URL") or "https://github.com").rstrip("/")
    _check_url("GITHUB_SERVER_URL", server, ("https", "http", "file"))
    if given := environ.get("GITHUB_API_URL"):
        api = given.rstrip("/")
        _check_url("GITHUB_API_URL", api, ("https", "http"))
        return server, api
    if server == "https://github.com":
        return server, "https://api.github.com"
    return server, f"{server}/api/v3"


def _check_url(variable: str, url: str, schemes: tuple[str, ...]) -> None:
    try:
        parts = urlsplit(url)
        has_place = parts.scheme == "file" or bool(parts.hostname)
        is_good = parts.scheme in schemes and has_place and parts.port != 0
    except ValueError:
        is_good = False
    if not is_good:
        raise UsageError(f"{variable} is {url!r}; it must be an address that starts with {schemes[0]}://")


def _token(environ: Mapping[str, str]) -> str | None:
    token = (environ.get("GH_TOKEN") or environ.get("GITHUB_TOKEN") or "").strip()
    keep_secret(token)
    if re.search("[^!-~]", token):
        raise UsageError("GH_TOKEN or GITHUB_TOKEN holds a space or a character that no token has")
    return token or None


def _seconds(variable: str, text: str, *, may_be_zero: bool) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    is_enough = number > 0 or (may_be_zero and number == 0)
    if not is_enough or number > _DAY_SECONDS:
        raise UsageError(f"{variable} is {text!r}; it must be a number of seconds, a day at most")
    return number


def _app(environ: Mapping[str, str]) -> App | None:
    identity = environ.get("DRIFTBOT_APP_ID", "").strip()
    # Some secret stores can hold a key only as one line.
    key = environ.get("DRIFTBOT_PRIVATE_KEY", "").replace("\\n", "\n")
    if not key and (path := environ.get("DRIFTBOT_PRIVATE_KEY_FILE")):
        try:
            key = Path(path).read_text(errors="replace")
        except OSError as error:
            # The value is not repeated: people put the key itself here by mistake.
            raise UsageError(f"cannot read the file in DRIFTBOT_PRIVATE_KEY_FILE: {error.strerror}") from None
    if bool(identity) != bool(key):
        raise UsageError(
            "an App needs both DRIFTBOT_APP_ID and DRIFTBOT_PRIVATE_KEY (or DRIFTBOT_PRIVATE_KEY_FILE)"
        )
    for line in key.splitlines():
        if len(line) > 40:
            keep_secret(line)
    return App(identity, key) if identity else None
