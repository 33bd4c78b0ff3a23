"""Writes a requirement with its `--hash` options, laid out as the old ones were."""

import re
from collections.abc import Sequence

_HASH = re.compile(r"\s*--hash[= ]\s*(\S+)")
_LAYOUT = re.compile(r"((?:[ \t]|\\\n)*--hash[= ])")


def hashed_rows(whole_line: str, old_rows: Sequence[str], hashes: Sequence[str] | None) -> list[str]:
    """`whole_line` has the old hashes, which stay if there are no new ones."""
    layouts = _LAYOUT.findall("\n".join(row.rstrip("\r\n") for row in old_rows)) or [" --hash="]
    options = [
        layouts[min(number, len(layouts) - 1)] + value
        for number, value in enumerate(hashes or _HASH.findall(whole_line))
    ]
    return "".join([_HASH.sub("", whole_line).rstrip(), *options]).split("\n")
