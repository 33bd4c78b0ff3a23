"""The command in a generated file's header. It is read for its options, and never run."""

import re
import shlex
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from itertools import takewhile
from typing import NamedTuple

from driftbot._locks.errors import CannotRenew
from driftbot._locks.interface import LockFile
from driftbot._locks.projects import joined
from driftbot._policy.locks import UnknownOption
from driftbot._util.paths import folders_up
from driftbot._util.safe_text import shorten

_SHORT = {
    "-o": "--output-file",
    "-c": "--constraint",
    "-b": "--build-constraint",
    "-i": "--index-url",
    "-f": "--find-links",
    "-p": "--python",
    "-P": "--upgrade-package",
    "-U": "--upgrade",
    "-n": "--no-cache",
    "-r": "--rebuild",
    "-q": "--quiet",
    "-v": "--verbose",
}
_PLURALS = ("--constraints", "--overrides", "--build-constraints")


class Takes(Enum):
    """Whether an option is followed by a value."""

    NOTHING = auto()
    VALUE = auto()


def flags(names: str) -> dict[str, Takes]:
    return {f"--{name}": Takes.NOTHING for name in names.split()}


def with_values(names: str) -> dict[str, Takes]:
    return {f"--{name}": Takes.VALUE for name in names.split()}


OF_NO_EFFECT = {
    **flags("quiet verbose no-progress no-cache refresh offline upgrade native-tls system-certs no-header"),
    **flags("managed-python no-managed-python no-python-downloads system"),
    **with_values("output-file upgrade-package refresh-package cache-dir color link-mode python-preference"),
    **with_values("keyring-provider custom-compile-command cert"),
}
"""Options that say how one run went, and nothing about what the file holds."""


class HeaderCommand(NamedTuple):
    """A command's arguments, after the program's name."""

    files: list[str]
    options: list[tuple[str, str]]
    """Each long name with its value, which is empty for a flag."""

    def values(self, *names: str) -> list[str]:
        return [value for name, value in self.options if name in names]

    def words(self, known: Mapping[str, Takes]) -> list[str]:
        """Those of its options that are among these."""
        return [f"{name}={value}" if value else name for name, value in self.options if name in known]


def header_of(lock: LockFile) -> str:
    """The comments at the top."""
    lines = lock.text[:20_000].splitlines(keepends=True)
    return "".join(takewhile(lambda line: line.startswith("#") or line.isspace(), lines))


def written_command(lock: LockFile) -> str:
    """The command in the header, or an empty text."""
    found = re.search(r"(?m)^# {3,}(\S.*)", header_of(lock))
    return found[1].strip() if found else ""


def arguments_of(command: str, program: str) -> list[str] | None:
    """None unless it is one plain call of the program, which is a pattern."""
    call = re.fullmatch(rf"(?:{program})((?: [^;&|`$]*)?)", command)
    try:
        return shlex.split(call[1].replace("\\", "/")) if call else None
    except ValueError:
        return None


def read_command(arguments: list[str], known: Mapping[str, Takes]) -> HeaderCommand:
    """An option that is not known is taken for a flag, and `check_options` refuses it."""
    command = HeaderCommand([], [])
    words = iter(arguments)
    for word in words:
        if word == ">":
            command.options.append(("--output-file", next(words, "")))
        elif word.startswith("-"):
            command.options.append(_option(word, words, known))
        else:
            command.files.append(word)
    return command


def _option(word: str, following: Iterator[str], known: Mapping[str, Takes]) -> tuple[str, str]:
    if word[:2] in _SHORT:
        name, value = _SHORT[word[:2]], word[2:].removeprefix("=")
    else:
        name, _, value = word.partition("=")
    if name in _PLURALS:
        name = name.removesuffix("s")
    if known.get(name) is Takes.VALUE:
        value = value or next(following, "")
    return name, value


def check_options(command: HeaderCommand, known: Mapping[str, Takes]) -> None:
    for name, _ in command.options:
        if name not in known:
            raise CannotRenew(UnknownOption(shorten(name, 60)))


def working_folders(lock: LockFile, command: HeaderCommand) -> list[str]:
    """Where the command may have been run, the likeliest first."""
    folders = list(folders_up(lock.folder))
    for output in command.values("--output-file"):
        if fitting := [folder for folder in folders if joined(folder, output) == lock.path]:
            return fitting
    return folders
