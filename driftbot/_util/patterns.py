"""Runs the regular expressions that a config gives, under a time limit."""

from driftbot._util import limits
from driftbot._util.errors import BadFile


def first_groups(pattern: str, text: str, where: str) -> list[tuple[int, int]]:
    """The span of each match's first group, unless that is empty. `where` names the file in errors."""
    import regex  # Unlike re, it can be given a time limit.

    fault = f"{where}: the pattern {pattern}"
    try:
        matches = regex.finditer(pattern, text, regex.MULTILINE, timeout=limits.PATTERN_SECONDS)
        return [match.span(1) for match in matches if match[1]]
    except TimeoutError:
        raise BadFile(f"{fault} ran for over {limits.PATTERN_SECONDS} s") from None
    except (regex.error, IndexError, MemoryError) as error:
        raise BadFile(f"{fault} cannot be used: {error!r}") from None
