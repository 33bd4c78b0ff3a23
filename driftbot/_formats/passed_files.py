"""The files that a command names with `-r` or `-c`. A requirements file's own are its `includes`."""

import re
from collections.abc import Iterator

_OPTION = re.compile(r"""(?<![\w-])(-[rc]|--requirement|--constraint)[\s=,"']*(\S+?\.(?:txt|in))\b""")
# Such as `/app/` or `{toxinidir}/`.
_WAY_TO_THE_CHECKOUT = re.compile(r"^(.*[$})][^/]*|/[^/]*)/")


def passed_files(line: str) -> Iterator[tuple[str, bool]]:
    """Each path in the line, and whether the file is passed as constraints."""
    for option, written in _OPTION.findall(line):
        yield _WAY_TO_THE_CHECKOUT.sub("", written), option in ("-c", "--constraint")
