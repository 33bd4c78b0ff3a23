"""What the environment's variables say."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from driftbot._util.errors import UsageError
from driftbot._util.safe_text import keep_secret


@dataclass(frozen=True)
class App:
    id: str
    private_key: str = field(repr=False)


@dataclass(frozen=True)
class Settings:
    server_url: str
    api_url: str
    cache: Path
    token: str | None = field(default=None, repr=False)
    app: App | None = None
    git_timeout: float = 120
    api_timeout: float = 30
    max_wait: float = 120
    write_interval: float = 1
    retry_delay: float = 30
    queue_url: str | None = field(default=None, repr=False)

    @property
    def has_credentials(self) -> bool:
        return bool(self.token or self.app)


def read_settings(environ: Mapping[str, str]) -> Settings:
    server = (environ.get("GITHUB_SERVER_URL") or "https://github.com").rstrip("/")
    own_api = "https://api.github.com" if server == "https://github.com" else f"{server}/api/v3"
    api = (environ.get("GITHUB_API_URL") or own_api).rstrip("/")
    _check_url("GITHUB_SERVER_URL", server, ("https", "http", "file"))
    if environ.get("GITHUB_API_URL"):
        _check_url("GITHUB_API_URL", api, ("https", "http"))
    app = _app(environ)
    token = (environ.get("GH_TOKEN") or environ.get("GITHUB_TOKEN") or "").strip()
    keep_secret(token)
    if any(not "!" <= character <= "~" for character in token):
        raise UsageError("GH_TOKEN or GITHUB_TOKEN holds a space or a character that no token has")
    cache = environ.get("DRIFTBOT_CACHE_DIR") or Path(environ.get("XDG_CACHE_HOME") or "~/.cache", "driftbot")
    seconds = {
        name: _seconds(variable, environ[variable], zero=not name.endswith("timeout"))
        for name in ("git_timeout", "api_timeout", "max_wait", "write_interval", "retry_delay")
        if environ.get(variable := f"DRIFTBOT_{name.upper()}")
    }
    return Settings(
        server,
        api,
        Path(cache).expanduser().absolute(),
        None if app else token or None,
        app,
        queue_url=environ.get("DRIFTBOT_QUEUE_URL") or None,
        **seconds,
    )


def _check_url(variable: str, url: str, schemes: tuple[str, ...]) -> None:
    try:
        parts = urlsplit(url)
        good = parts.scheme in schemes and (parts.scheme == "file" or parts.hostname) and parts.port != 0
    except ValueError:
        good = False
    if not good:
        raise UsageError(f"{variable} is {url!r}; it must be an address that starts with {schemes[0]}://")


def _seconds(variable: str, text: str, *, zero: bool) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not (0 < number <= 86400 or (zero and number == 0)):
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
