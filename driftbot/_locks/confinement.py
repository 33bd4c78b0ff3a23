"""Keeps a lock tool from being led astray by a repository that the machine's owner has not vouched for.

A tool follows any address, path or variable in its input, and uv has no switch against that. So whatever
could name one is refused before the tool starts. In doubt it is refused too: the lock then stays stale.
"""

import json
import posixpath
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from msgspec import Struct

from driftbot._locks.errors import CannotRenew
from driftbot._policy.locks import OutOfReach
from driftbot._util.encoding import decode
from driftbot._util.errors import BadFile
from driftbot._util.safe_text import redact, shorten

_ABOUT = "description|authors|maintainers|classifiers|keywords|urls|scripts"
# Keys are joined by line feeds here, since a key may hold a dot.
_NOT_FOLLOWED = re.compile(
    rf"""(
        build-system
        | project \n ({_ABOUT}|gui-scripts|entry-points|(readme|license) \n text)
        | tool \n (?!(uv|poetry|pdm)(\n|\Z)) .+
        | tool \n poetry \n ({_ABOUT}|homepage|repository|documentation|plugins|include|exclude|packages)
        | tool \n pdm \n (scripts|version|build)
        | tool \n uv \n (build-backend|cache-keys|publish-url|index \n publish-url)
        | packages? \n (description|summary|wheels|sdist|files|extras)
    )\Z""",
    re.VERBOSE,
)
_PIPFILE_NOT_FOLLOWED = re.compile(r"scripts\Z")
_UV_SETTING_REFUSED = re.compile(r"(tool\nuv\n)?(pip\n)?(\w+-proxy\Z|extra-build-variables)")

_ADDRESS = re.compile(r"https?://[^\s@]{1,500}+(?!\S)")
_HARMLESS = re.compile(
    r"""
    (?<![\w+.-]) (sha\d+|md5) : [0-9a-f]+ \b
    | \d T \d\d : \d\d : \d\d ([+-] \d\d : \d\d)?
    | (?<![^\s=,]) : (all|none) : (?![^\s,])
    | ^ -e \ file: (?=\.) | ^ file: (?=\.\Z)
    """,
    re.VERBOSE,
)
_OWN_FOLDER = re.compile(r"(file:///)?\$\{PROJECT_ROOT\}|\{root:uri\}")
_LEADS_AWAY = re.compile(
    r"""
    [:$%\\]                                 # an address, a variable or an escape
    | (?<![\w.*-]) / | (^|\s) -[\w-]* /     # an absolute path, alone or right after an option
    | ~ (?!=|\ *\d)                         # a home folder, as opposed to a version's range
    | (^|/) \. [^/*?\[]*+ [*?\[] [^/]*+ /   # a glob that fits ".."
    """,
    re.VERBOSE,
)
_FROM_OWN_FOLDER = re.compile(r"(-[rc]|--requirement|--constraint)[ =]*[\w./-]+")
_ARCHIVE = re.compile(r"(?i)\.(whl|zip|egg|tar(\.\w+)?|t[bglx]z2?)$")
_DESCRIPTION = re.compile(r"(README|LICEN[CS]E|COPYING).*|.*\.(md|rst)|setup\.(py|cfg)")
"""Without a build, these only have to be there."""
_DOCUMENT = re.compile(r".*\.toml|(uv|poetry|pdm.{0,99})\.lock|Pipfile(\.lock|\.unedited)?")
# Parts of a document are not checked, so uv must never take one for a list of requirements.
_DOCUMENT_INCLUDED = re.compile(r"(?i)-.*?(\.toml|(uv|poetry|pdm.{0,99})\.lock|pipfile)")
_DOCUMENT_AS_ARGUMENT = re.compile(r"(?i)(uv|poetry|pdm.{0,99})\.lock|pipfile")


class Confinement(Struct, frozen=True):
    """A tool may reach the scratch copy, and the indexes for which `may_ask` holds."""

    may_ask: Callable[[str], bool]

    def check_words(self, words: Iterable[str], lock: str, folder: str) -> None:
        """The arguments of a command that is run in `folder`."""
        for word in words:
            if _DOCUMENT_AS_ARGUMENT.search(word):
                raise CannotRenew(OutOfReach(lock, shorten(word, 100)))
            # A group is written `pyproject.toml:name`.
            plain = re.sub(r"(?<=pyproject\.toml):(?=[\w.-]+$)", " ", word)
            self._check(plain, lock, _depth(folder))

    def checked(self, files: Mapping[str, bytes], folder: str) -> dict[str, bytes]:
        """The files to give a tool that is run in `folder`. A description may be emptied."""
        safe = {}
        for path, data in files.items():
            try:
                self._check_file(path, data, folder)
                safe[path] = data
            except (CannotRenew, BadFile):
                if not _DESCRIPTION.fullmatch(posixpath.basename(path)):
                    raise
                safe[path] = b""
        return safe

    def _check_file(self, path: str, data: bytes, folder: str) -> None:
        # What an archive or a script requires stands where it is not looked for here.
        if archive := _ARCHIVE.search(path):
            raise CannotRenew(OutOfReach(path, archive[0]))
        text = decode(data, path)[0]
        if "# /// script" in text:
            raise CannotRenew(OutOfReach(path, "# /// script"))
        own_depth = _depth(posixpath.dirname(path))
        least_depth = min(own_depth, _depth(folder))
        name = posixpath.basename(path)
        if not _DOCUMENT.fullmatch(name):
            for line in _lines(text):
                if _DOCUMENT_INCLUDED.match(re.sub("[\"']", "", line)):
                    raise CannotRenew(OutOfReach(path, shorten(line, 100)))
                self._check(line, path, own_depth if _FROM_OWN_FOLDER.fullmatch(line) else least_depth)
            return
        skipped = _PIPFILE_NOT_FOLLOWED if name.startswith("Pipfile") else _NOT_FOLLOWED
        for keys, string in _strings(_document(path, text), "", skipped):
            if _UV_SETTING_REFUSED.match(keys):
                raise CannotRenew(OutOfReach(path, keys.replace("\n", ".")))
            is_plain_path = re.fullmatch(r"[\w./*-]+", string) and not keys.startswith("-")
            self._check(string, path, own_depth if is_plain_path else least_depth)

    def _check(self, text: str, path: str, depth: int) -> None:
        """`depth` is how far a path in the text may climb."""
        rest = _ADDRESS.sub(lambda address: " " if self.may_ask(address[0]) else address[0], text)
        rest = _HARMLESS.sub(" ", rest)
        if ".." not in rest:
            rest = _OWN_FOLDER.sub("here", rest)
        if _LEADS_AWAY.search(rest) or rest.count("..") > depth:
            raise CannotRenew(OutOfReach(path, shorten(redact(text), 100)))


def _depth(folder: str) -> int:
    return len(folder.split("/")) if folder else 0


def _lines(text: str) -> list[str]:
    """Those of a list of requirements, without comments, and each joined to its continuations."""
    lines = [re.sub(r"(^|[ \t])#.*", "", line).strip() for line in text.splitlines()]
    return "\n".join(lines).replace("\\\n", "").splitlines()


def _document(path: str, text: str) -> Any:
    """All of it: the readers of locks pass over the lines that hold a `url`."""
    try:
        return json.loads(text) if posixpath.basename(path) == "Pipfile.lock" else tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadFile(f"{path}: {error}") from None


def _strings(value: object, keys: str, skipped: re.Pattern[str]) -> Iterator[tuple[str, str]]:
    """Each key and each string in a document, with the keys that lead to it."""
    if skipped.match(keys):
        return
    if isinstance(value, str):
        yield keys, value
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item, keys, skipped)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield keys, key
            yield from _strings(item, f"{keys}\n{key}" if keys else key, skipped)
