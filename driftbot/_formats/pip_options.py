"""The options that pip allows in a requirements file."""

import re
import shlex
from collections.abc import Iterable, Iterator

from driftbot._util.encoding import lookalike_fault
from driftbot._util.safe_text import shorten
from driftbot._util.spelling import nearest

PRE = "--pre"
_SHORT = {
    "-r": "--requirement",
    "-c": "--constraint",
    "-e": "--editable",
    "-i": "--index-url",
    "-f": "--find-links",
    "-C": "--config-settings",
}
_INDEX = ("--index-url", "--pypi-url", "--extra-index-url", "--find-links", "--no-index")
_UV_INDEX = {"--default-index": "--index-url", "--index": "--extra-index-url"}
_WITHOUT_VALUE = ("--no-index", "--prefer-binary", "--require-hashes", "--no-require-hashes", PRE)
_OTHERS = (
    "--no-binary",
    "--only-binary",
    "--all-releases",
    "--only-final",
    "--trusted-host",
    "--use-feature",
    "--hash",
    "--global-option",
)
_OPTIONS = frozenset((*_SHORT.values(), *_INDEX, *_WITHOUT_VALUE, *_OTHERS))


def parse_options(text: str) -> dict[str, str]:
    """Each option under its long name, with its first value. Raises ValueError where pip would fail."""
    if not text:
        return {}
    if fault := lookalike_fault(text):
        raise ValueError(fault)
    found: dict[str, str] = {}
    words = iter(shlex.split(text))
    for word in words:
        # pip passes over stray words too.
        if word.startswith("-"):
            name, value = _option(word, words)
            found.setdefault(name, value)
    return found


def index_options_in(options: dict[str, str]) -> list[str]:
    """Those that send pip to another index, as they would be written."""
    return [f"{name} {options[name]}".strip() for name in _INDEX if name in options]


def index_options_among(words: Iterable[str]) -> tuple[str, ...]:
    """As `index_options_in`, and with `--pre`, for the words of any installer's command."""
    found = []
    following = iter(words)
    for word in following:
        name, equals, value = word.partition("=")
        if re.match(r"-[if](?:https?:|file:|[./${])", word):
            name, equals, value = word[:2], "=", word[2:]
        name = _SHORT.get(name) or _UV_INDEX.get(name, name)
        if name not in (*_INDEX, PRE, "--prerelease"):
            continue
        if not equals and name not in _WITHOUT_VALUE:
            value = next(following, "")
        if name == "--prerelease":
            found += option_for(PRE, value)
        else:
            found.append(f"{name} {value}".strip())
    return tuple(found)


def option_for(name: str, value: str) -> list[str]:
    """The option that says the same as a variable or a setting with this value, if any does."""
    if name not in _WITHOUT_VALUE:
        return [f"{name} {value}"] if value else []
    is_off = re.fullmatch(r"(?i)|0|false|no|off|disallow|explicit|if-necessary.*", value)
    return [] if is_off else [name]


def _option(word: str, following: Iterator[str]) -> tuple[str, str]:
    """The option's long name and its value, which may be the following word."""
    if word[:2] in _SHORT:
        name, equals, value = _SHORT[word[:2]], "", word[2:]
    else:
        name, equals, value = word.partition("=")
        name = _spelled_out(name)
    if name in _WITHOUT_VALUE:
        return name, value
    if not value and not equals:
        value = next(following, "")
    if not value:
        raise ValueError(f"{name} needs a value")
    if name == "--hash" and not re.match(r"sha(256|384|512):|\$\{", value):
        raise ValueError("--hash takes sha256:, sha384: or sha512: and a digest")
    return name, value


def _spelled_out(name: str) -> str:
    """pip takes any beginning of a name that fits only one option."""
    if name in _OPTIONS:
        return name
    fitting = [known for known in _OPTIONS if known.startswith(name)]
    if len(fitting) == 1:
        return fitting[0]
    hint = f"; did you mean {near}?" if (near := nearest(name, _OPTIONS)) else ""
    raise ValueError(f"pip has no option {shorten(name, 40)} for requirements files{hint}")
