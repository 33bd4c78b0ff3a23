"""Which package index the user's pip or uv would ask."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from driftbot._util import slow_imports
from driftbot._util.errors import ReadError
from driftbot._util.toml import parse_toml


class IndexSettings(NamedTuple):
    """What one place, or all of them together, says about indexes."""

    main: str | None = None
    extra: Sequence[str] = ()


def index_settings(environ: Mapping[str, str]) -> IndexSettings:
    """Each setting comes from the first place that has it: variables before files, and pip before uv."""
    places = [_pip_variables(environ), _uv_variables(environ)]
    places += map(_pip_file, _pip_paths(environ))
    places += map(_uv_file, _uv_paths(environ))
    return IndexSettings(
        main=next((place.main for place in places if place.main), None),
        extra=next((place.extra for place in places if place.extra), []),
    )


def _pip_variables(environ: Mapping[str, str]) -> IndexSettings:
    return IndexSettings(environ.get("PIP_INDEX_URL"), environ.get("PIP_EXTRA_INDEX_URL", "").split())


def _uv_variables(environ: Mapping[str, str]) -> IndexSettings:
    main = (environ.get("UV_DEFAULT_INDEX") or environ.get("UV_INDEX_URL") or "").split()
    extra = environ.get("UV_INDEX", "").split() + environ.get("UV_EXTRA_INDEX_URL", "").split()
    return IndexSettings(_without_name(main[0]) if main else None, [_without_name(index) for index in extra])


def _without_name(index: str) -> str:
    """uv takes `name=address` as well as an address."""
    name, equals, url = index.partition("=")
    return url if equals and "/" not in name else index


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
    parser = slow_imports.configparser.RawConfigParser()
    try:
        parser.read_string(_text(path))
    except slow_imports.configparser.Error as error:
        # The parser's own message quotes the line, which may hold a password.
        raise ReadError(f"cannot read the index settings in {path}: {type(error).__name__}") from None
    keys: dict[str, str] = {}
    for section in ("global", "install"):
        if parser.has_section(section):
            keys |= {key.replace("_", "-"): value for key, value in parser.items(section)}
    return IndexSettings(keys.get("index-url"), keys.get("extra-index-url", "").split())


def _uv_file(path: Path) -> IndexSettings:
    table: dict[str, Any] = parse_toml(_text(path), str(path)).unwrap()
    try:
        table |= table.get("pip", {})
        defaults, extra = [], []
        for index in table.get("index", []):
            if index.get("explicit"):
                continue
            if index.get("default"):
                defaults.append(index["url"])
            else:
                extra.append(index["url"])
        main = defaults[0] if defaults else table.get("index-url")
        return IndexSettings(main, extra + table.get("extra-index-url", []))
    except (KeyError, TypeError, AttributeError, ValueError):
        raise ReadError(f"cannot read the index settings in {path}: they are not in uv's form") from None
