"""Which package index the user's pip or uv would ask, with which logins and certificates."""

import configparser
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from driftbot._util.errors import ReadError
from driftbot._util.safe_text import without_password
from driftbot._util.toml import parse_toml


class IndexSettings(NamedTuple):
    """What one place, or all of them together, says about indexes."""

    main: str | None = None
    extra: Sequence[str] = ()
    named: Sequence[tuple[str, str]] = ()
    """The name and address of each index that has a name in uv."""
    authorities: Sequence[str] = ()
    """Files and folders with certificates to trust."""
    client_certificate: str | None = None


def index_settings(environ: Mapping[str, str]) -> IndexSettings:
    """Each choice comes from the first place that makes it: variables before files, and pip before uv."""
    places = [_pip_variables(environ), _uv_variables(environ)]
    places += map(_pip_file, _pip_paths(environ))
    places += map(_uv_file, _uv_paths(environ))
    pips_authorities = next((place.authorities for place in places if place.authorities), ())
    return IndexSettings(
        main=next((place.main for place in places if place.main), None),
        extra=next((place.extra for place in places if place.extra), []),
        named=[index for place in places for index in place.named],
        authorities=[*pips_authorities, *_requests_authorities(environ)],
        client_certificate=next(filter(None, (place.client_certificate for place in places)), None),
    )


def with_login(url: str, settings: IndexSettings, environ: Mapping[str, str]) -> str:
    """The index's address, with the login that uv's variables hold for an index of that very address."""
    parts = urlsplit(url)
    if parts.password is not None:
        return url
    for name, address in settings.named:
        if without_password(address).rstrip("/") != without_password(url).rstrip("/"):
            continue
        prefix = "UV_INDEX_" + re.sub("[^A-Z0-9]", "_", name.upper())
        user = quote(environ.get(f"{prefix}_USERNAME", ""), safe="") or parts.username or ""
        password = quote(environ.get(f"{prefix}_PASSWORD", ""), safe="")
        if user or password:
            host = parts.netloc.rpartition("@")[2]
            login = f"{user}:{password}" if password else user
            return parts._replace(netloc=f"{login}@{host}").geturl()
    return url


def _requests_authorities(environ: Mapping[str, str]) -> list[str]:
    """pip reads these through requests. SSL_CERT_FILE and SSL_CERT_DIR are read by OpenSSL itself."""
    bundle = environ.get("REQUESTS_CA_BUNDLE") or environ.get("CURL_CA_BUNDLE")
    return [bundle] if bundle else []


def _pip_variables(environ: Mapping[str, str]) -> IndexSettings:
    return _pip_settings(
        {name.removeprefix("PIP_"): environ[name] for name in environ if name.startswith("PIP_")}
    )


def _pip_settings(options: Mapping[str, str]) -> IndexSettings:
    keys = {key.lower().replace("_", "-"): value for key, value in options.items()}
    return IndexSettings(
        main=keys.get("index-url"),
        extra=keys.get("extra-index-url", "").split(),
        authorities=[keys["cert"]] if keys.get("cert") else [],
        client_certificate=keys.get("client-cert"),
    )


def _uv_variables(environ: Mapping[str, str]) -> IndexSettings:
    main = _uv_indexes(environ.get("UV_DEFAULT_INDEX") or environ.get("UV_INDEX_URL", ""))
    extra = _uv_indexes(environ.get("UV_INDEX", "")) + _uv_indexes(environ.get("UV_EXTRA_INDEX_URL", ""))
    return IndexSettings(
        main=next((url for _, url in main), None),
        extra=[url for _, url in extra],
        named=[(name, url) for name, url in main + extra if name],
        client_certificate=environ.get("SSL_CLIENT_CERT"),
    )


def _uv_indexes(variable: str) -> list[tuple[str, str]]:
    """Each index's name, if it has one, and its address. uv takes `name=address` as well as an address."""
    indexes = []
    for index in variable.split():
        name, equals, url = index.partition("=")
        indexes.append((name, url) if equals and "/" not in name else ("", index))
    return indexes


def _pip_paths(environ: Mapping[str, str]) -> Iterator[Path]:
    """pip's config files, the one that wins first."""
    chosen = environ.get("PIP_CONFIG_FILE")
    if chosen == "/dev/null":
        return
    if chosen:
        yield Path(chosen)
    yield Path(sys.prefix, "pip.conf")
    if not chosen:
        yield _user_folder(environ) / "pip/pip.conf"
        yield _home(environ) / "Library/Application Support/pip/pip.conf"
        yield _home(environ) / ".pip/pip.conf"
    yield Path("/etc/pip.conf")
    for folder in _system_folders(environ):
        yield folder / "pip/pip.conf"


def _uv_paths(environ: Mapping[str, str]) -> list[Path]:
    """A uv.toml in the working folder is left out, since a checkout may be a stranger's pull request."""
    if environ.get("UV_NO_CONFIG"):
        return []
    if chosen := environ.get("UV_CONFIG_FILE"):
        return [Path(chosen)]
    folders = [_user_folder(environ), *_system_folders(environ), Path("/etc")]
    return [folder / "uv/uv.toml" for folder in folders]


def _home(environ: Mapping[str, str]) -> Path:
    return Path(environ.get("HOME") or "~").expanduser()


def _user_folder(environ: Mapping[str, str]) -> Path:
    return Path(environ.get("XDG_CONFIG_HOME") or _home(environ) / ".config")


def _system_folders(environ: Mapping[str, str]) -> list[Path]:
    return [Path(folder) for folder in (environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(":")]


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise ReadError(f"cannot read the index settings in {path}: {error.strerror}") from None


def _pip_file(path: Path) -> IndexSettings:
    parser = configparser.RawConfigParser()
    try:
        parser.read_string(_text(path))
    except configparser.Error as error:
        # The parser's own message quotes the line, which may hold a password.
        raise ReadError(f"cannot read the index settings in {path}: {type(error).__name__}") from None
    options: dict[str, str] = {}
    for section in ("global", "install"):
        if parser.has_section(section):
            options.update(parser.items(section))
    return _pip_settings(options)


def _uv_file(path: Path) -> IndexSettings:
    table = parse_toml(_text(path), str(path))
    try:
        table |= table.get("pip", {})
        defaults, extra, named = [], [], []
        for index in table.get("index", []):
            if "name" in index:
                named.append((str(index["name"]), str(index["url"])))
            if index.get("explicit"):
                continue
            if index.get("default"):
                defaults.append(index["url"])
            else:
                extra.append(index["url"])
        main = defaults[0] if defaults else table.get("index-url")
        return IndexSettings(main, extra + table.get("extra-index-url", []), named)
    except (KeyError, TypeError, AttributeError, ValueError):
        raise ReadError(f"cannot read the index settings in {path}: they are not in uv's form") from None
