"""The lists that a watch looks after: those in its `file`, or in all that its `files` match."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from msgspec import Struct

from driftbot._config.schema import FromTarget, Pattern, Watch
from driftbot._formats.idle_comments import (
    IdleComment,
    comments_of_unreadable_file,
    idle_comments,
    may_have_idle_comments,
)
from driftbot._formats.listing import Listing, Read
from driftbot._formats.lists import find_lists, may_hold_pins, pattern_lists, read_lists, target_lists
from driftbot._formats.registry import format_name
from driftbot._local.store import Store
from driftbot._util.encoding import decode, lf_lines
from driftbot._util.errors import BadFile
from driftbot._util.globs import files_matcher, path_matcher
from driftbot._util.names import is_glob
from driftbot._watcher.passed_over import comments_passed_over
from driftbot._watcher.pinless_files import PinlessFiles
from driftbot._watcher.revisions import Revision


class Targets(Struct, frozen=True):
    """What was found of a watch's files."""

    lists: Sequence[Listing] = ()
    unreadable: Mapping[str, str] = {}
    """The files that cannot be parsed: the cause, by path."""
    paths: tuple[str, ...] = ()
    """All the files that a search has met and that could hold a pin."""
    idle_comments: tuple[IdleComment, ...] = ()


def known_paths(watch: Watch) -> list[str]:
    """The target's files that the config names outright."""
    paths = [watch.file] if watch.file else []
    if isinstance(watch.python, FromTarget):
        paths.append(watch.python.file)
    if watch.install_check:
        paths += watch.install_check.files_installed_with
    return paths


def read_targets(watch: Watch, base: Revision, store: Store) -> Targets:
    """A `file` that cannot be read fails the watch. Any other file that cannot be parsed is only noted."""
    if watch.files:
        return _search(watch, base, watch.pattern, store)
    own = target_lists(base.read, watch.file, base.label, watch.section, watch.pattern)
    others = [pattern for pattern in watch.pattern if pattern.file != watch.file]
    paths = dict.fromkeys(path for listing in own for path in listing.documents)
    idle = tuple(_idle_comments(base.read, paths, watch, {}))
    if not others:
        return Targets(own, idle_comments=idle)
    found = _search(watch, base, others, store)
    return Targets([*own, *found.lists], found.unreadable, idle_comments=idle)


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


def _search(watch: Watch, base: Revision, patterns: Sequence[Pattern], store: Store) -> Targets:
    """Reads what `files` matches, and what the patterns find in files that it does not match."""
    names = [path.rstrip("/") for path in watch.files if not is_glob(path)]
    is_listed = files_matcher(watch.files, watch.exclude)
    has_pattern = path_matcher([pattern.file for pattern in patterns], watch.exclude)

    candidates: dict[str, None] = {}
    passed_over = []

    def is_wanted(path: str) -> bool:
        if not (path in names or has_pattern(path) or may_hold_pins(path)):
            passed_over.append(path)
            return False
        candidates[path] = None
        return path != watch.file if has_pattern(path) else is_listed(path)

    files = base.files(is_wanted)
    named = [name for name in names if is_listed(name) and not _is_folder(name, files.paths)]
    pinless = PinlessFiles(store, (base.repo.url, base.ref.name, watch.name))
    listed = find_lists(
        files.read, filter(is_listed, files.paths), base.label, patterns, named, pinless.digests
    )
    pinless.keep(frozenset(listed.pinless.values()))
    others = [path for path in files.paths if not is_listed(path)]
    patterned = pattern_lists(files.read, others, base.label, patterns)
    lists = listed.lists | patterned.lists
    unreadable = _missing(patterns, has_pattern, base) | listed.unreadable | patterned.unreadable
    of_interest = (path for path in files.paths if path not in listed.pinless)
    commented = [path for path in of_interest if path in lists or _is_surely_code(path)]
    idle = tuple(_idle_comments(files.read, commented, watch, listed.lists))
    idle += tuple(_unread_comments(files.read, listed.unreadable))
    if watch.files:
        idle += tuple(comments_passed_over(base, filter(is_listed, passed_over)))
    in_order = [listing for path in sorted(lists) for listing in lists[path]]
    return Targets(in_order, unreadable, tuple(candidates), idle)


def _is_surely_code(path: str) -> bool:
    """In a text or a Python file with no pins, what looks like a comment may be an example of one."""
    return format_name(path) not in (None, "requirements") and not path.endswith(".py")


def _idle_comments(
    read: Read, paths: Iterable[str], watch: Watch, known: Mapping[str, list[Listing]]
) -> Iterator[IdleComment]:
    """`known` has all the lists of some of the files."""
    for path in paths:
        # A file that cannot be read has a finding of its own.
        with suppress(BadFile):
            text, _ = decode(read(path) or b"", path)
            if may_have_idle_comments(text):
                lists = known.get(path) or read_lists(read, path, "", watch.pattern)
                yield from idle_comments(path, lists[0].document.lines if lists else lf_lines(text), lists)


def _unread_comments(read: Read, unreadable: Iterable[str]) -> Iterator[IdleComment]:
    for path in unreadable:
        # A link, or a file that is no text, shows no comments.
        with suppress(BadFile):
            text, _ = decode(read(path) or b"", path)
            yield from comments_of_unreadable_file(path, lf_lines(text))


def watch_matcher(watch: Watch) -> Callable[[str], bool]:
    """Tells whether a path is the watch's `file`, or is among its `files`."""
    if watch.file:
        return lambda path: path == watch.file
    return files_matcher(watch.files, watch.exclude)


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
