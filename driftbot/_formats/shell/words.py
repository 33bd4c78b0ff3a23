"""A command line that is cut into words as by `shlex`, and that no shell sees."""

import re

from driftbot._formats.shell.syntax import Command, Word
from driftbot._formats.text import MappedText

_WORD = r"""(?:"(?:[^"\\]|\\.)*+"|'[^']*'|\\.|\S)++"""


def command_of(line: MappedText) -> Command:
    return Command([_word(written) for written in line.pieces(_WORD)], 0, None, None, is_certain=True)


def _word(written: MappedText) -> Word:
    if (value := written.unquoted()) is not written:
        quote = written.text[0]
        return Word(value.inside(quote), written, quote)
    if re.search("[\"']", written.text):
        return Word(written.rewritten("[\"']", ""), written)
    # With no shell, a plain word takes any version, as one in quotes does.
    return Word(written, written, '"')
