"""Finds driftbot's comments in the files that a search does not read, for their name or their folder."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from driftbot._formats.idle_comments import IdleComment, comments_on_pins
from driftbot._formats.interface import File
from driftbot._formats.lists import read_lists
from driftbot._formats.registry import format_name, known_format
from driftbot._util.errors import ReadError
from driftbot._util.names import INSTALL_FOLDERS
from driftbot._watcher.revisions import Revision, WorkingRevision

_MOST_FETCHED = 200
_PYTHON = (".py", ".pyw")
_TOML_OR_NO_SUFFIX = re.compile(r"\.toml$|(?:^|/)(?![A-Z_-]+$)[^/.]+$")


def comments_passed_over(base: Revision, paths: Iterable[str]) -> Iterator[IdleComment]:
    """A server is never asked for its Python files, and for the others only if they are few."""
    is_local = isinstance(base, WorkingRevision)
    wanted = {path for path in paths if _may_be_readable(path, with_python=is_local)}
    if not wanted or (len(wanted) > _MOST_FETCHED and not is_local):
        return
    read = base.read if is_local else base.files(wanted.__contains__).read
    for path in sorted(wanted):
        # Nobody has asked for the file, so a link, or one that cannot be opened or parsed, is no fault.
        with suppress(ReadError):
            data = read(path) or b""
            if _is_worth_parsing(File(path, data, base.label)):
                yield from comments_on_pins(path, read_lists(read, path, base.label))


def _may_be_readable(path: str, *, with_python: bool) -> bool:
    if not INSTALL_FOLDERS.isdisjoint(path.split("/")):
        return False
    if path.endswith(_PYTHON):
        return with_python
    return _TOML_OR_NO_SUFFIX.search(path) is not None and format_name(path) != "lock"


def _is_worth_parsing(file: File) -> bool:
    if file.path.endswith(_PYTHON) and b"# /// script" not in file.data:
        return False
    if not re.search(rb"#\s*(?i:until|source|mirror)[^\w\n#]*[:(]", file.data):
        return False
    return known_format(file.path, file.data) is not None
