"""From a config's bytes to a checked `Config`."""

from pathlib import Path

import msgspec

from driftbot._config.checks import faults
from driftbot._config.repos import Repo, locate
from driftbot._config.schema import Config, Watch
from driftbot._config.shape import shape_fault
from driftbot._util import limits
from driftbot._util.encoding import decode
from driftbot._util.errors import ReadError, UsageError
from driftbot._util.toml import parse_toml


def parse_config(data: bytes, where: str, server_url: str, root: Path | None) -> Config:
    """`root` is the file's folder, or None for a config that was read from a repository."""
    if len(data) > limits.FILE_BYTES:
        raise UsageError(f"{where}: a config may have {limits.FILE_BYTES:,} bytes at most")
    try:
        table = parse_toml(decode(data, where)[0], where).unwrap()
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
        raise UsageError(f"{where}: {shape_fault(table, error)}") from None
    except UnicodeError:
        raise UsageError(f"{where}: a key or a value is not UTF-8; save the file as UTF-8") from None
    # Later checks rely on the earlier ones, so only the first fault is asked for.
    if fault := next(faults(config), None):
        raise UsageError(f"{where}: {fault}")
    if root is None and any(map(_names_a_local_index, config.watch)):
        raise UsageError(f"{where}: a config read from a repository may not name a local index")
    return config


def _names_a_local_index(watch: Watch) -> bool:
    check = watch.install_check
    if check is None:
        return False
    return any(url.startswith("file:") for url in (check.index_url or "", *check.extra_index_urls))
