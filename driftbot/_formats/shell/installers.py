"""Tells which words of a command are requirements that it installs."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

CHEAP_TEST = r"(?i)pip(?!e)|uv"
"""Every command that is known here holds this."""

# Each installer's usual name, with its spellings as a program and as the name of a variable.
_INSTALLERS = {
    "pip install": (r"(\w+_)?pip3?[_-]install(_cmd)?|get-pip\.py", r"(\w+_)?pip3?[_-]install(_cmd)?"),
    "pipx": (r"pipx(\.exe)?", r"pipx(_\w+)?"),
    "pip": (r"(-m)?pip-?[\d.]*(\$.*)?(\.exe|\.pyz)?", r"[\w-]*pip(?!e)[\w-]*"),
    "uvx": (r"uvx(\.exe)?", r"uvx(_\w+)?"),
    "uv": (r"uv(\.exe)?", r"uv(_\w+)?"),
}
# As in `$A`, `${A:-pip}`, `$(A)`, `{{ a }}`, `${{ env.A }}` and `$(which a)`.
_VARIABLE = r"(?:\$[({]*|\{\{)\s*(?:which |command -v |(?:[\w-]+\.)*)([\w-]+)(?::-.*)?\s*[)}]*"
# These show or search for their arguments, and run none of them.
_SPEAKERS = (
    r"(?i)(\w+[_-])?(echo|printf?|log|say|info|warn(ing)?|error|die|fail|msg|message)([_-]\w+)?"
    r"|write-\w+|rem|::?|[ef]?grep|rg|sed|man|\$\((info|warning|error)\b.*"
)
# These hand their arguments on as they are. Any other may join them for a second shell, as `eval` does.
_PLAIN_WRAPPERS = r"(?i)sudo|doas|env|time|timeout|nice|nohup|exec|command|xvfb-run"
_PROJECT_TOOLS = r"(?i)poetry|pdm|pipenv"
# As a program, and as the name of a variable. `run_python` is a function of the script's own.
_PYTHON = r"(?i)(python|pypy|py)w?([\W\d].*)?"
_PYTHON_VARIABLE = r"(?i)(.*[\W_])?(python|pypy|py)([\W_\d].*)?"
_WRAPPERS_VALUE_OPTIONS = ("-u", "-g", "-W", "-X", "--user", "--group")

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
    takes_at_version: bool = False
    """Whether `ruff@0.6.0` means `ruff==0.6.0` there."""


def installed_by(words: Sequence[str]) -> list[Argument]:
    """What the command installs. The installer may stand behind any wrapper, such as `sudo`."""
    if words and is_speaker(_without_variable_marks(_program(words[0]))):
        return []
    arguments: list[Argument] = []
    position = 0
    while position < len(words) and not is_speaker(words[position]):
        name = _program(words[position])
        position += 1
        if not re.search(CHEAP_TEST, name):
            continue
        if (installed := _installed(name, words, position)) is not None:
            return [*arguments, *installed]
        verb = _next_operand(words, position)
        if _installer(name) == "uv" and list(words[verb : verb + 1]) == ["run"]:
            # The command that `uv run` runs may be an installer too.
            position = _next_operand(words, verb + 1)
            arguments += _arguments(words[:position], verb + 1)
    return arguments


def _installed(name: str, words: Sequence[str], position: int) -> Iterator[Argument] | None:
    """None unless the program, whose arguments start at `position`, installs something."""
    installer = _installer(name)
    if installer == "pipx":
        # For pipx, `-f` is `--force`, and takes no value.
        words = ["--force" if word == "-f" else word for word in words]
    verb = _next_operand(words, position)
    match installer, *words[verb : verb + 2]:
        case "pip install", *_:
            return _arguments(words, position)
        case "pip" | "pipx", "install", *_:
            return _arguments(words, verb + 1)
        case "pipx", "inject", *_:
            return _arguments(words, _next_operand(words, verb + 1) + 1)
        case "pipx", "run", *_:
            return _tool(words, verb + 1)
        case "uv", "tool", "install":
            return _of_uv(_arguments(words, verb + 2))
        case "uv", "tool", "run":
            return _of_uv(_tool(words, verb + 2))
        case "uvx", *_:
            return _of_uv(_tool(words, position))
    return None


def _of_uv(arguments: Iterator[Argument]) -> Iterator[Argument]:
    """The tool itself can be written with `@`, unlike what `--with` adds."""
    return (argument._replace(takes_at_version=not argument.is_list) for argument in arguments)


def _installer(name: str) -> str | None:
    """The usual name of the installer that the program or variable stands for, if it is one."""
    bare = _without_variable_marks(name)
    for usual, (as_program, as_variable) in _INSTALLERS.items():
        if re.fullmatch(as_program if bare == name else as_variable, bare, re.IGNORECASE):
            return usual
    return None


def _without_variable_marks(name: str) -> str:
    """A variable is taken to hold the program that it is named after, as `$(ECHO)` does."""
    variable = re.fullmatch(_VARIABLE, name)
    return variable[1].lower() if variable else name


def may_parse_again(words: Sequence[str]) -> bool:
    """Whether these words, which lead up to a requirement, may give it to a shell without its quotes."""
    position = 0
    while position < len(words):
        word, name = words[position], _program(words[position])
        position += 1
        if re.match(r"\w+=", word):
            continue
        if installer := _installer(name):
            verb = _next_operand(words, position)
            if installer != "uv" or list(words[verb : verb + 1]) != ["run"]:
                # `pip_install` is a function of the script's own.
                return installer == "pip install"
            position = _next_operand(words, verb + 1)
        elif word in _WRAPPERS_VALUE_OPTIONS:
            position += 1
        elif re.fullmatch(_PROJECT_TOOLS, _without_variable_marks(name)):
            position = _next_operand(words, position) + 1
        elif not (re.match(r"-|\d", word) or _is_plain_wrapper(name)):
            return True
    return False


def _is_plain_wrapper(name: str) -> bool:
    python = _PYTHON_VARIABLE if re.search(r"[$%{]", name) else _PYTHON
    bare = _without_variable_marks(name)
    return bool(re.fullmatch(_PLAIN_WRAPPERS, bare) or re.fullmatch(python, bare))


def installers_own(words: Sequence[str]) -> tuple[str, Sequence[str]]:
    """Whose variables the command heeds, `PIP`, `UV` or either's, and its words from the installer on."""
    found = [(index, _installer(_program(word))) for index, word in enumerate(words) if "=" not in word]
    named = [(index, installer) for index, installer in found if installer]
    if not named:
        return "", words
    index, installer = named[0]
    if installer == "pipx":
        return "", [word for word in words[index:] if word != "-f"]
    # A variable or a function that is named after pip may well run uv.
    is_certain = installer != "pip install" and not set(_program(words[index])) & set("${")
    if not is_certain or (installer == "uv" and "run" in words and len(named) > 1):
        return "", words[index:]
    return "PIP" if installer == "pip" else "UV", words[index:]


def is_speaker(word: str) -> bool:
    return re.fullmatch(_SPEAKERS, word) is not None


def _program(word: str) -> str:
    """Its name without the folder, and without what a Makefile puts before it, as in `@$(BIN)pip`."""
    name = re.split(r"[/\\]", word[-200:])[-1]
    return re.sub(r"^[@+]*(\$[({]\w+[)}](?=[a-z]|\$[({](?i:pip)))?", "", name)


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
    """The tool's name is its package, unless an option names that. Later words are the tool's own."""
    tool = _next_operand(words, position)
    is_package = not any(word.partition("=")[0] in ("--from", "--spec") for word in words[position:tool])
    return _arguments(words[: tool + 1 if is_package else tool], position)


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
