"""Bytes to text and back without loss."""

import codecs
import re

from msgspec import Struct

from driftbot._util.errors import BadFile

# UTF-32's mark starts like that of UTF-16, so it comes first.
_CODEC_BY_MARK = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
    b"": "utf-8",
}
_LOOKALIKES = {
    "\xa0": "a no-break space",
    "\udca0": "a no-break space",
    "\u202f": "a no-break space",
    "\u200b": "a zero-width space",
    "\ufeff": "a byte-order mark",
    **dict.fromkeys("\u2018\u2019\u201c\u201d\udc91\udc92\udc93\udc94", "a curly quote"),
    **dict.fromkeys("\u2010\u2011\u2013\u2014\u2212", "a typographic dash"),
}


class Encoding(Struct, frozen=True):
    """How a file was saved."""

    mark: bytes = b""
    codec: str = "utf-8"

    @property
    def errors(self) -> str:
        # Bytes that are not UTF-8, as in a Latin-1 comment, pass through unread.
        return "surrogateescape" if self.codec == "utf-8" else "strict"

    def encode(self, text: str) -> bytes:
        return self.mark + text.encode(self.codec, self.errors)


def decode(data: bytes, where: str) -> tuple[str, Encoding]:
    """The file's text, and how to write it back the same. `where` names the file in an error."""
    mark = next(filter(data.startswith, _CODEC_BY_MARK))
    encoding = Encoding(mark, _CODEC_BY_MARK[mark])
    try:
        text = data[len(encoding.mark) :].decode(encoding.codec, encoding.errors)
    except UnicodeDecodeError as error:
        raise BadFile(f"{where}: starts as {encoding.codec} but is not: {error.reason}") from None
    if "\0" in text:
        raise BadFile(
            f"{where}: holds NUL bytes, so it is binary, or UTF-16 without a byte-order mark; "
            "save it as UTF-8"
        )
    return text, encoding


def lookalike_fault(text: str) -> str | None:
    """What to tell the user, if the text has a character that editors put in place of the plain one."""
    for character, name in _LOOKALIKES.items():
        if character in text:
            return f"it holds {name}; type the plain character"
    return None


def lf_lines(text: str) -> list[str]:
    """The lines with their ends, as git and TOML count them: unlike `splitlines`, only at a line feed."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)
