"""What else a file does with a variable. It goes by the text, to see code that is not parsed too."""

import re
from collections.abc import Sequence
from enum import Enum, auto

from driftbot._formats.embedded.builder import DocumentBuilder
from driftbot._formats.text import Span

_SHOWN = 200
"""How much of the line on either side of the name is looked at."""
_READ_BEFORE = r"""(?i)(\$[({]*[#!]?|[%!@]|[(\[]["']|\{\{\s*|env[.:]|variables\.|ifn?def\s+|[+/]\s+)$"""
_SET_BEFORE = r"(?i)(\b(read|for|unset|define|printf -v)(\s+[\w-]+)*\s+|variable=|foreach\s*\(?\$?)$"
_SET_AFTER = r"""["']?\s*([+?:!]*=(?!=)|:(\s|$))"""
# These only show the value, or tell caches apart by it.
_LABEL_BEFORE = r"[\s-]*(name|key|restore-keys|displayName):|LABEL\b"
_ECHO_BEFORE = r"(?i)(^[\s@-]*(RUN |\w+: )?|[;&] *)(echo|printf|Write-Host|Write-Output)\b[^|>;&`]*$"
_ECHO_AFTER = r"[^|>;&`]*(&&|;|$)"


class Mentions(Enum):
    """The most that happens to a variable, apart from its definitions and the install commands."""

    NONE = auto()
    READ = auto()
    """A new value would change more than what is installed, such as an image's tag or an address."""
    SET = auto()
    """Its value cannot be told."""


def other_mentions(
    builder: DocumentBuilder,
    name: str,
    known: Sequence[Span],
    harmless: Sequence[Span],
    *,
    ignores_case: bool,
) -> Mentions:
    """`known` are the variable's definitions and its uses in install commands."""
    flags = re.IGNORECASE if ignores_case else re.NOFLAG
    word = rf"(?<!\w){re.escape(name)}(?!\w)"
    # As in `ENV V=$V` and `--build-arg V=$V`.
    handed_on = re.compile(rf"""{word}[=:]\s*["']?\$[({{\s]*(?:env\.)?{word}(?![:-])""", flags)
    skipped = {offset for span in known for offset in range(*span)}
    skipped.update(offset for found in handed_on.finditer(builder.text) for offset in range(*found.span()))
    mentions = Mentions.NONE
    for found in re.finditer(word, builder.text, flags):
        row = builder.row(found.start())
        if found.start() in skipped or builder.is_comment(row):
            continue
        before = builder.text[max(builder.starts[row], found.start() - _SHOWN) : found.start()]
        after = builder.text[found.end() : min(builder.starts[row + 1], found.end() + _SHOWN)]
        if _is_only_shown(before, after):
            continue
        if _is_set(before, after):
            return Mentions.SET
        is_harmless = any(span.start <= found.start() < span.stop for span in harmless)
        if re.search(_READ_BEFORE, before) and not is_harmless:
            mentions = Mentions.READ
    return mentions


def _is_only_shown(before: str, after: str) -> bool:
    is_echoed = re.search(_ECHO_BEFORE, before) and re.match(_ECHO_AFTER, after)
    # An agent takes what a script prints after `##vso` for a command.
    return bool(re.match(_LABEL_BEFORE, before) or (is_echoed and "##vso" not in before))


def _is_set(before: str, after: str) -> bool:
    is_compared = re.search(r"""\[\s+["']?\$\{?$""", before) is not None
    return re.search(_SET_BEFORE, before) is not None or (
        bool(re.match(_SET_AFTER, after)) and not is_compared
    )
