"""Which package index the user's pip or uv would ask."""

import configparser
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from driftbot._util.errors import ReadError
from driftbot._util.toml import parse_toml

_Choice = tuple[str | None, list[str]]


def configured_indexes(environ: Mapping[str, str]) -> _Choice:
    """The main index, if one is set, and the extra ones. Variables come before files, and pip before uv."""
    main: str | None = None
    extra: list[str] = []
    for its_main, its_extra in _choices(environ):
        main, extra = main or its_main, extra or its_extra
    return main, extra


def _choices(environ: Mapping[str, str]) -> Iterator[_Choice]:
    yield environ.get("PIP_INDEX_URL"), environ.get("PIP_EXTRA_INDEX_URL", "").split()
    named = (environ.get("UV_DEFAULT_INDEX") or environ.get("UV_INDEX_URL") or "").split()
    extra = f"{environ.get('UV_INDEX', '')} {environ.get('UV_EXTRA_INDEX_URL', '')}".split()
    yield next(map(_unnamed, named), None), list(map(_unnamed, extra))
    home = Path(environ.get("HOME") or "~").expanduser()
    user = Path(environ.get("XDG_CONFIG_HOME") or home / ".config")
    system = [Path(folder) for folder in (environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(":")]
    if (chosen := environ.get("PIP_CONFIG_FILE")) != "/dev/null":
        own = [
            user / "pip/pip.conf",
            home / "Library/Application Support/pip/pip.conf",
            home / ".pip/pip.conf",
        ]
        shared = [Path("/etc/pip.conf"), *(folder / "pip/pip.conf" for folder in system)]
        site = Path(sys.prefix, "pip.conf")
        yield from map(_pip, [Path(chosen), site, *shared] if chosen else [site, *own, *shared])
    # A uv.toml in the working folder is left out: a checkout may be a stranger's pull request.
    if not environ.get("UV_NO_CONFIG"):
        usual = [folder / "uv/uv.toml" for folder in (user, *system, Path("/etc"))]
        yield from map(_uv, [Path(environ["UV_CONFIG_FILE"])] if environ.get("UV_CONFIG_FILE") else usual)


def _unnamed(index: str) -> str:
    name, equals, url = index.partition("=")
    return url if equals and "/" not in name else index


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise ReadError(f"cannot read the index settings in {path}: {error.strerror}") from None


def _pip(path: Path) -> _Choice:
    parser = configparser.RawConfigParser()
    try:
        parser.read_string(_text(path))
    except configparser.Error as error:
        raise ReadError(f"cannot read the index settings in {path}: {type(error).__name__}") from None
    sections = (parser[name] for name in ("global", "install") if name in parser)
    keys = {key.replace("_", "-"): value for section in sections for key, value in section.items()}
    return keys.get("index-url"), keys.get("extra-index-url", "").split()


def _uv(path: Path) -> _Choice:
    table: dict[str, Any] = parse_toml(_text(path), str(path)).unwrap()
    try:
        table |= table.get("pip", {})
        indexes = [index for index in table.get("index", []) if not index.get("explicit")]
        main = next((index["url"] for index in indexes if index.get("default")), table.get("index-url"))
        return main, [i["url"] for i in indexes if not i.get("default")] + table.get("extra-index-url", [])
    except (KeyError, TypeError, AttributeError, ValueError):
        raise ReadError(f"cannot read the index settings in {path}: they are not in uv's form") from None
