"""Finds the lists of requirements in many files. Each file, section or install command is one."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from driftbot._formats.idle_comments import may_have_idle_comments
from driftbot._formats.interface import EVERY_LIST, Document, File, Format, VersionPattern
from driftbot._formats.listing import Listing, Read, listing_of, load_listing
from driftbot._formats.registry import format_for, format_name, known_format, load_format
from driftbot._pins.drop import is_named_constraints
from driftbot._pins.entry import Entry
from driftbot._util import limits
from driftbot._util.encoding import decode
from driftbot._util.errors import BadFile
from driftbot._util.globs import path_matcher
from driftbot._util.names import INSTALL_FOLDERS
from driftbot._util.paths import path_beside
from driftbot._util.records import replace

_REQUIREMENTS_NAME = r"(?i)requirement|constraint|(?<![a-z])reqs?(?![a-z])"
_PROJECT_TOML = ("pyproject.toml", "hatch.toml", "pixi.toml", "tox.toml")
# A file with no suffix may be a script. It is opened at the top level, and in these folders.
_SCRIPT_FOLDERS = r"bin|scripts?|ci|tools|utils|dev|docker|hooks|github|circleci|devcontainer"
_SCRIPT_PLACES = rf"(^|(^|/)\.?({_SCRIPT_FOLDERS})/(.*/)?)[a-z0-9_][^/.]*$"
# To fetch every module of a project for a script's metadata would cost far more than all other files do.
_PYTHON_SCRIPT_FOLDERS = rf"{_SCRIPT_FOLDERS}|examples?|docs?|benchmarks?|tasks|hack|misc|contrib"
_PYTHON_SCRIPT_PLACES = rf"^[^/]+$|(^|/)[._]?([\w-]+[_-])?({_PYTHON_SCRIPT_FOLDERS})/"
_NEVER_A_SCRIPT = r"(^|/)(__init__|conftest|test_\w+|\w+_test)\.py$|^(src|tests?)/"
_CONDITION_AT_THE_MARGIN = rb"(?m)^# Until:"
_PROSE = r"licen[cs]es/|(readme|licen[cs]e|notice)(?![^/]*(requirement|constraint))"
_NEVER_A_LIST = rf"(?i)(^|/)(CMakeLists\.txt|MANIFEST\.in|({_PROSE})[^/]*\.(txt|in))$"
_BUILD_TEMPLATES = (".cmake.in", ".pc.in", ".h.in", ".cpp.in", ".sh.in")


class Found(NamedTuple):
    """What a search of many files came to."""

    lists: dict[str, list[Listing]]
    """By path. Files without a requirement are left out."""
    unreadable: dict[str, str]
    """The cause for each file that could not be parsed."""
    pinless: dict[str, bytes]
    """The digest of each file that holds no requirement, no include and no comment for driftbot."""


def may_hold_pins(path: str, patterns: Sequence[VersionPattern] = ()) -> bool:
    """Whether a file of this name is worth reading."""
    if not INSTALL_FOLDERS.isdisjoint(path.split("/")):
        return False
    return _is_of_a_known_kind(path) or bool(_patterns_for(path, patterns))


def read_lists(read: Read, path: str, origin: str, patterns: Sequence[VersionPattern] = ()) -> list[Listing]:
    """Every list of one file, each by itself. Raises `BadFile` with the place and cause."""
    finder = _Finder(read, origin, patterns)
    return finder.lists_of(finder.named_document(path))


def lists_of_parsed(document: Document, read: Read, origin: str) -> list[Listing]:
    """As `read_lists`, for a file of which all lists have been parsed already."""
    return _Finder(read, origin, ()).lists_of(document)


def target_lists(
    read: Read, path: str, origin: str, section: str | None = None, patterns: Sequence[VersionPattern] = ()
) -> list[Listing]:
    """The lists that a watch's `file` stands for: the section or the usual list, or else all that it has."""
    finder = _Finder(read, origin, patterns)
    if _patterns_for(path, patterns):
        document = finder.named_document(path, section)
    else:
        listing = load_listing(read, path, origin, section, is_target=True)
        document = listing.document
        if document.section != EVERY_LIST:
            return [listing]
    return finder.lists_of(document) or [listing_of({path: document}, [], origin)]


def pattern_lists(read: Read, paths: Iterable[str], origin: str, patterns: Sequence[VersionPattern]) -> Found:
    """Only what the patterns find in these files, which the watch does not read otherwise."""
    finder = _Finder(read, origin, patterns)
    for path in paths:
        finder.keep_matches(path)
    return finder.found()


def find_lists(
    read: Read,
    paths: Iterable[str],
    origin: str,
    patterns: Sequence[VersionPattern] = (),
    named: Collection[str] = (),
    pinless: Collection[bytes] = (),
) -> Found:
    """The lists in these files. Those that are `named` were asked for by name, and not through a wildcard.

    The files that an earlier search found `pinless` are not parsed again.
    """
    finder = _Finder(read, origin, patterns, pinless)
    wanted = sorted({path for path in paths if may_hold_pins(path, patterns)}.union(named))
    finder.parse_all(wanted, named)
    return finder.found()


def _is_of_a_known_kind(path: str) -> bool:
    name = format_name(path)
    if name is None:
        has_suffix = "." in path.rpartition("/")[2]
        return not has_suffix and re.search(_SCRIPT_PLACES, path) is not None
    if name == "lock":
        # What a resolver chose is no pin of the project's. A lock is read only where the config names it.
        return False
    if name == "pyproject":
        return posixpath.basename(path) in _PROJECT_TOML
    if name == "python script":
        return bool(re.search(_PYTHON_SCRIPT_PLACES, path)) and not re.search(_NEVER_A_SCRIPT, path)
    return name != "requirements" or not re.search(_NEVER_A_LIST, path)


def _patterns_for(path: str, patterns: Sequence[VersionPattern]) -> list[VersionPattern]:
    return [pattern for pattern in patterns if _matcher(pattern.file)(path)]


@cache
def _matcher(glob: str) -> Callable[[str], bool]:
    return path_matcher([glob])


def _is_doubtful(path: str) -> bool:
    """Whether it is a `.txt` or `.in` file whose name and folder do not say that it holds requirements."""
    if format_name(path) != "requirements":
        return False
    return not re.search(_REQUIREMENTS_NAME, "/".join(path.split("/")[-3:]))


def _pins_a_version(document: Document) -> bool:
    return any(not entry.line.value.bare for entry in document.entries)


def _may_have_comments_for_us(file: File) -> bool:
    try:
        return may_have_idle_comments(decode(file.data, file.path)[0])
    except BadFile:
        return False


class _Finder:
    """Parses each file once, and learns from the includes what the other files are."""

    def __init__(
        self,
        read: Read,
        origin: str,
        patterns: Sequence[VersionPattern],
        known_pinless: Collection[bytes] = (),
    ) -> None:
        self.documents: dict[str, Document] = {}
        self.unreadable: dict[str, str] = {}
        self._read = read
        self._read_once = cache(read)
        self._origin = origin
        self._patterns = patterns
        self._known_pinless = known_pinless
        self._pinless: dict[str, bytes] = {}
        self._includes: dict[str, list[tuple[str, bool]]] = {}
        """For each file, those that it includes, and whether as constraints."""
        self._constraints: set[str] = set()
        self._asked_for: set[str] = set()

    def parse_all(self, paths: Sequence[str], named: Collection[str]) -> None:
        doubtful = {path for path in paths if _is_doubtful(path) and path not in named}
        for path in paths:
            if path not in doubtful:
                self._keep(path, is_named=path in named)
        waiting = list(self._includes)
        while waiting:
            for path, _ in self._includes.get(waiting.pop(), []):
                if path in doubtful:
                    doubtful.remove(path)
                    self._keep(path, is_named=False)
                    waiting.append(path)
        for path in sorted(doubtful):
            self._keep_if_it_pins(path)
        self._find_constraints()

    def keep_matches(self, path: str) -> None:
        try:
            if file := self._file(path):
                self._note(self._parse(file, self._with_patterns(path, None)))
        except BadFile as error:
            self.unreadable[path] = str(error)

    def found(self) -> Found:
        lists = {}
        for path, document in sorted(self.documents.items()):
            try:
                lists[path] = self.lists_of(document)
            except BadFile as error:
                self.unreadable[path] = str(error)
        return Found(lists, dict(sorted(self.unreadable.items())), self._pinless)

    def named_document(self, path: str, section: str | None = EVERY_LIST) -> Document:
        file = self._file(path)
        if file is None:
            raise BadFile(f"{self._origin}: there is no file {path}")
        if _patterns_for(path, self._patterns):
            return self._patterned(file, section)
        return self._parse(file, format_for(path, file.data), section)

    def lists_of(self, document: Document) -> list[Listing]:
        sections: dict[str, list[Entry]] = {}
        for entry in document.entries:
            if document.path in self._constraints and not entry.section:
                entry = replace(entry, constraint=True)
            elif document.path in self._asked_for and is_named_constraints(document.path):
                entry = replace(entry, is_required=True)
            sections.setdefault(entry.section, []).append(entry)
        lists = []
        for section, entries in sections.items():
            own = listing_of({document.path: document}, entries, self._origin)
            lists.append(self._with_includes(own, document, section))
        return lists

    def _keep(self, path: str, *, is_named: bool) -> None:
        try:
            if document := self.named_document(path) if is_named else self._matched_document(path):
                self._note(document)
        except BadFile as error:
            self.unreadable[path] = str(error)

    def _keep_if_it_pins(self, path: str) -> None:
        if _patterns_for(path, self._patterns):
            self._keep(path, is_named=False)
            return
        try:
            file = self._file(path)
        except BadFile:
            return
        if file and re.search(_CONDITION_AT_THE_MARGIN, file.data):
            # It is a list even if it cannot be parsed, and must not fall silent then.
            self._keep(path, is_named=False)
        elif file and (document := self._if_it_pins(file)):
            self._note(document)

    def _if_it_pins(self, file: File) -> Document | None:
        if file.path.endswith(_BUILD_TEMPLATES) or not re.search(rb"[<>=]", file.data):
            return None
        try:
            document = self._parse(file, load_format("requirements"))
        except BadFile:
            return None
        return document if _pins_a_version(document) else None

    def _matched_document(self, path: str) -> Document | None:
        has_patterns = bool(_patterns_for(path, self._patterns))
        try:
            file = self._file(path)
        except BadFile:
            # A link or a huge file is no fault where only its content could have said that it holds pins.
            if has_patterns or format_name(path) not in (None, "conda", "python script"):
                raise
            return None
        if file is None:
            return None
        if has_patterns:
            return self._patterned(file)
        return self._unless_pinless(file)

    def _unless_pinless(self, file: File) -> Document | None:
        digest = file.digest
        if digest not in self._known_pinless:
            own_format = self._format_worth_parsing(file)
            document = self._parse(file, own_format) if own_format else None
            if (document and (document.entries or document.includes)) or _may_have_comments_for_us(file):
                return document
        self._pinless[file.path] = digest
        return None

    def _patterned(self, file: File, section: str | None = EVERY_LIST) -> Document:
        own_format = self._format_worth_parsing(file)
        if _is_doubtful(file.path) and not self._if_it_pins(file):
            own_format = None
        return self._parse(file, self._with_patterns(file.path, own_format), section)

    def _with_patterns(self, path: str, own_format: Format | None) -> Format:
        from driftbot._formats.patterns import Patterned

        return Patterned(_patterns_for(path, self._patterns), own_format)

    def _format_worth_parsing(self, file: File) -> Format | None:
        own_format = known_format(file.path, file.data) if _is_of_a_known_kind(file.path) else None
        return own_format if own_format and own_format.is_worth_parsing(file) else None

    def _file(self, path: str) -> File | None:
        data = self._read(path)
        return None if data is None else File(path, data, self._origin)

    def _parse(self, file: File, own_format: Format, section: str | None = EVERY_LIST) -> Document:
        if len(file.data) > limits.FILE_BYTES:
            raise BadFile(f"{file.where}: the limit is {limits.FILE_BYTES:,} bytes")
        return own_format.parse(file, section)

    def _note(self, document: Document) -> None:
        if document.entries:
            self.documents[document.path] = document
        for include in document.includes:
            if path := path_beside(document.path, include.path):
                self._includes.setdefault(document.path, []).append((path, include.constraint))

    def _find_constraints(self) -> None:
        """A file that another includes with `-r` is asked for, even if a third includes it with `-c`."""
        includes = [include for own in self._includes.values() for include in own]
        self._asked_for = {path for path, constraint in includes if not constraint}
        self._constraints = {path for path, constraint in includes if constraint} - self._asked_for

    def _with_includes(self, own: Listing, document: Document, section: str) -> Listing:
        is_including_group = section.startswith("dependency-groups.") and b"include-group" in document.data
        if not is_including_group and (section or not document.includes):
            return own
        try:
            whole = load_listing(
                self._read_once, document.path, self._origin, section or None, is_target=True
            )
        except BadFile:
            # The list's own pins are still known. If the included file is at fault, it is reported itself.
            return own
        return replace(own, with_includes=whole, unread=whole.unread)
