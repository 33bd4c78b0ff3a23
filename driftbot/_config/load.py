"""From a config's bytes to a checked `Config`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from driftbot._config.auto import with_auto_defaults
from driftbot._config.checks import faults
from driftbot._config.repos import Repo, locate
from driftbot._config.schema import REQUIRED_WITHOUT_AUTO, Config, Watch
from driftbot._util import limits
from driftbot._util.encoding import decode
from driftbot._util.errors import ReadError, UsageError
from driftbot._util.records import replace
from driftbot._util.toml import parse_toml


def parse_config(
    data: bytes,
    where: str,
    server_url: str,
    root: Path | None,
    home: Callable[[], Repo | None] = lambda: None,
) -> Config:
    """`root` is the file's folder, or None for a config that was read from a repository.

    `home` gives the repository that holds the config, if one does.
    """
    if len(data) > limits.FILE_BYTES:
        raise UsageError(f"{where}: a config may have {limits.FILE_BYTES:,} bytes at most")
    try:
        table = parse_toml(decode(data, where)[0], where)
    except ReadError as error:
        raise UsageError(str(error)) from None

    def repo(_: type, text: object) -> Repo:
        if not isinstance(text, str):
            raise TypeError("expected a string")
        return locate(text, server_url, root)

    try:
        # A comment may be in Latin-1, but encoding the table fails if a key or a value is.
        msgspec.json.encode(table)
        config = msgspec.convert(table, Config, dec_hook=repo)
    except msgspec.ValidationError as error:
        from driftbot._config.shape import shape_fault

        raise UsageError(f"{where}: {shape_fault(table, error)}") from None
    except UnicodeError:
        raise UsageError(f"{where}: a key or a value is not UTF-8; save the file as UTF-8") from None
    if not (config.watch or config.installations):
        raise UsageError(f"{where}: the config lacks the key 'watch'; it needs at least one [[watch]]")
    watches = []
    for index, (watch, written) in enumerate(zip(config.watch, table.get("watch", []), strict=True)):
        watches.append(_completed(watch, written, f"{where}: watch[{index}]", home))
    config = replace(config, watch=watches)
    # Later checks rely on the earlier ones, so only the first fault is asked for.
    if fault := next(faults(config), None):
        raise UsageError(f"{where}: {fault}")
    if root is None and any(map(_names_a_local_index, config.watch)):
        raise UsageError(f"{where}: a config read from a repository may not name a local index")
    return config


def _completed(watch: Watch, written: dict[str, Any], where: str, home: Callable[[], Repo | None]) -> Watch:
    def own_repo() -> Repo:
        repo = home()
        if repo is None:
            raise UsageError(f"{where} lacks the key 'repo', and the config is in no git checkout to tell it")
        return repo

    for key in REQUIRED_WITHOUT_AUTO:
        if key not in written and not watch.auto:
            raise UsageError(f"{where} lacks the key {key!r}; write it, or have `auto = true` work it out")
    return with_auto_defaults(watch, written, own_repo)


def _names_a_local_index(watch: Watch) -> bool:
    check = watch.install_check
    if check is None:
        return False
    return any(url.startswith("file:") for url in (check.index_url or "", *check.extra_index_urls))
