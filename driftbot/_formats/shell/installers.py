"""Tells which words of a command are requirements that it installs."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

CHEAP_TEST = r"(?i)pip|uv"
"""Every command that is known here holds this."""

_PIP = (
    r"(?i)(-m)?pip[\d.]*(\$.*)?(\.exe|\.pyz)?"
    r"|\$[({]*\s*(\w+[_.])?pip\d?([_.]\w+)?(:-.*)?\s*[)}]*"
    r"|\{\{\s*pip\w*\s*\}\}"
)
_PIP_INSTALL = r"(?i)\$?[({]*(\w+_)?pip3?[_-]install(_cmd)?[)}]*"
_UV = r"(?i)uv(\.exe)?|\$[({]?uv[)}]?|\{\{\s*uv\s*\}\}"
# These show or search for their arguments, and run none of them.
_SPEAKERS = (
    r"(?i)(\w+[_-])?(echo|printf?|log|say|info|warn(ing)?|error|die|fail|msg|message)([_-]\w+)?"
    r"|write-\w+|rem|::?|[ef]?grep|rg|sed|man|\$\((info|warning|error)\b.*"
)

# The options of pip, uv and pipx whose value is the next word.
_VALUE_LETTERS = "bcCefiPprtw"
_VALUE_OPTIONS = (
    r"--(abi|all-releases|allow-insecure-host|(build-)?constraints?|cache-dir|(client-)?cert|color|config-file"
    r"|config-settings?|default-index|(default-)?timeout|directory|editable|env-file|exclude-newer|excludes"
    r"|exists-action|(no-)?extra|(extra-)?index(-url)?|find-links|from|(global|install)-option|[\w-]*group|hash"
    r"|implementation|keyring-provider|link-mode|log|(no|only)-binary|only-final|overrides?|[\w-]*package"
    r"|pip-args|platform|prefix|preinstall|prerelease|progress-bar|project|proxy|python(-platform|-version)?"
    r"|report|requirements?|resolution|(resume-)?retries|root(-user-action)?|spec|src|\w+-strategy|suffix|target"
    r"|torch-backend|trusted-host|uploaded-prior-to|use-(deprecated|feature)|with(-[\w-]+)?)"
)
_REQUIREMENT_OPTIONS = ("--with", "-w", "--from", "--spec", "--preinstall", "--editable", "-e")


class Argument(NamedTuple):
    """A word of the command that names requirements."""

    position: int
    start: int = 0
    """Where in the word they start, as in `--with=numpy<2`."""
    is_list: bool = False
    """Whether commas may separate several."""


def installed_by(words: Sequence[str]) -> list[Argument]:
    """What the command installs. It may stand behind any wrapper, such as `sudo` or `conda run`."""
    names = [_program(word) for word in words]
    arguments: list[Argument] = []
    position = 0
    while position < len(words) and not is_speaker(words[position]):
        name, after = names[position], position + 1
        verb = _next_operand(words, after) if re.search(CHEAP_TEST, name) else after
        subcommand = tuple(words[verb : verb + 2])
        if re.fullmatch(_PIP_INSTALL, name):
            return [*arguments, *_arguments(words, after)]
        if subcommand[:1] == ("install",) and (name == "pipx" or re.fullmatch(_PIP, name)):
            return [*arguments, *_arguments(words, verb + 1)]
        if name == "pipx" and subcommand[:1] == ("inject",):
            return [*arguments, *_arguments(words, _next_operand(words, verb + 1) + 1)]
        is_uv = re.fullmatch(_UV, name) is not None
        if is_uv and subcommand == ("tool", "install"):
            return [*arguments, *_arguments(words, verb + 2)]
        if name == "uvx":
            return [*arguments, *_tool(words, after)]
        if is_uv and subcommand == ("tool", "run"):
            return [*arguments, *_tool(words, verb + 2)]
        if name == "pipx" and subcommand[:1] == ("run",):
            return [*arguments, *_tool(words, verb + 1)]
        if is_uv and subcommand[:1] == ("run",):
            after = _next_operand(words, verb + 1)
            arguments += _arguments(words[:after], verb + 1)
        position = after
    return arguments


def names_an_index(word: str) -> bool:
    """Whether it is an option that sends the installer elsewhere for its packages."""
    return re.fullmatch(r"(-[if]|--(extra-|default-|no-)?index(-url)?|--find-links)(=.*)?", word) is not None


def is_speaker(word: str) -> bool:
    return re.fullmatch(_SPEAKERS, word) is not None


def _program(word: str) -> str:
    """Its name without the folder, and without the marks that a Makefile's recipe may start with."""
    return re.split(r"[/\\]", word[-200:])[-1].lstrip("@+")


def _takes_next_word(option: str) -> bool:
    if option.startswith("--"):
        return re.fullmatch(_VALUE_OPTIONS, option) is not None
    return re.fullmatch(f"-[^{_VALUE_LETTERS}]*[{_VALUE_LETTERS}]", option) is not None


def _next_operand(words: Sequence[str], position: int) -> int:
    """The position of the next word that is neither an option nor an option's value."""
    while position < len(words) and words[position].startswith("-"):
        position += 2 if _takes_next_word(words[position]) else 1
    return position


def _tool(words: Sequence[str], position: int) -> Iterator[Argument]:
    """The words after the tool's name are the tool's own."""
    return _arguments(words[: _next_operand(words, position) + 1], position)


def _arguments(words: Sequence[str], position: int) -> Iterator[Argument]:
    while position < len(words):
        word = words[position]
        option, equals, _ = word.partition("=")
        is_list = option in ("--with", "-w")
        if not word.startswith("-"):
            yield Argument(position)
        elif equals and option in _REQUIREMENT_OPTIONS:
            yield Argument(position, len(option) + 1, is_list)
        elif _takes_next_word(word):
            position += 1
            if option in _REQUIREMENT_OPTIONS and position < len(words):
                yield Argument(position, is_list=is_list)
        position += 1
