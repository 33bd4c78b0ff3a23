"""The lists that a watch looks after: those in its `file`, or in all that its `files` match."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from driftbot._config.schema import FromTarget, Pattern, Watch
from driftbot._formats.listing import Listing
from driftbot._formats.lists import find_lists, may_hold_pins, pattern_lists, target_lists
from driftbot._util import log
from driftbot._util.errors import BadFile
from driftbot._util.globs import path_matcher
from driftbot._util.names import is_glob
from driftbot._watcher.revisions import Revision


class Targets(NamedTuple):
    """What was found of a watch's files."""

    lists: Sequence[Listing] = ()
    unreadable: Mapping[str, str] = {}
    """The files that cannot be parsed: the cause, by path."""


def known_paths(watch: Watch) -> list[str]:
    """The target's files that the config names outright."""
    paths = [watch.file] if watch.file else []
    if isinstance(watch.python, FromTarget):
        paths.append(watch.python.file)
    if watch.install_check:
        paths += watch.install_check.files_installed_with
    return paths


def read_targets(watch: Watch, base: Revision) -> Targets:
    """A `file` that cannot be read fails the watch. Any other file that cannot be parsed is only noted."""
    if watch.files:
        return _search(watch, base, watch.pattern)
    own = target_lists(base.read, watch.file, base.label, watch.section, watch.pattern)
    others = [pattern for pattern in watch.pattern if pattern.file != watch.file]
    if not others:
        return Targets(own)
    found = _search(watch, base, others)
    return Targets([*own, *found.lists], found.unreadable)


def read_companions(watch: Watch, base: Revision) -> Targets:
    """The lists that are installed into the same environment. Only under `file` does a bad one fail."""
    lists, unreadable = [], {}
    for path in watch.install_check.files_installed_with if watch.install_check else []:
        try:
            lists += target_lists(base.read, path, base.label)
        except BadFile as error:
            if watch.file:
                raise
            unreadable[path] = str(error)
    return Targets(lists, unreadable)


def _search(watch: Watch, base: Revision, patterns: Sequence[Pattern]) -> Targets:
    """Reads what `files` matches, and what the patterns find in files that it does not match."""
    names = [path.rstrip("/") for path in watch.files if not is_glob(path)]
    is_listed = path_matcher([*watch.files, *(f"{name}/**" for name in names)], watch.exclude)
    has_pattern = path_matcher([pattern.file for pattern in patterns], watch.exclude)

    def is_wanted(path: str) -> bool:
        if has_pattern(path):
            return path != watch.file
        return (path in names or may_hold_pins(path)) and is_listed(path)

    files = base.files(is_wanted)
    named = [name for name in names if is_listed(name) and not _is_folder(name, files.paths)]
    if watch.files and not (files.paths or named):
        log.warning("`files` matches no tracked file that could hold a pin", watch=watch.name)
    listed = find_lists(files.read, filter(is_listed, files.paths), base.label, patterns, named)
    others = [path for path in files.paths if not is_listed(path)]
    patterned = pattern_lists(files.read, others, base.label, patterns)
    lists = listed.lists | patterned.lists
    unreadable = _missing(patterns, has_pattern, base) | listed.unreadable | patterned.unreadable
    return Targets([listing for path in sorted(lists) for listing in lists[path]], unreadable)


def _is_folder(name: str, paths: Collection[str]) -> bool:
    return any(path.startswith(f"{name}/") for path in paths)


def _missing(patterns: Sequence[Pattern], is_wanted: Callable[[str], bool], base: Revision) -> dict[str, str]:
    """A pattern whose file has been renamed must not fall silent."""
    causes = {}
    for path in (pattern.file for pattern in patterns if not is_glob(pattern.file)):
        try:
            if is_wanted(path) and base.read(path) is None:
                causes[path] = f"{base.label}: there is no file {path}"
        except BadFile as error:
            causes[path] = str(error)
    return causes
