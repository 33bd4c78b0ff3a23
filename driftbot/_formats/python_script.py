"""The metadata at the top of a Python script (PEP 723)."""

import io
import re
import tokenize
from collections.abc import Sequence

from driftbot._formats.embedded.builder import CommentLine, DocumentBuilder, EmbeddedFormat, FoundRequirement
from driftbot._formats.embedded.requirement import listed_line, version_span
from driftbot._formats.interface import Document, File
from driftbot._formats.text import MappedText, Span, indent_of
from driftbot._formats.toml.indexes import index_options, packages_from_elsewhere
from driftbot._formats.toml.tree import Toml
from driftbot._pins.entry import Entry
from driftbot._util.records import replace

_OPENING = r"(?m)^# /// script\r?\n"
_COMMENT_LINES = re.compile(r"(?:#(?: .*|\r)?(?:\n|\Z))*+")


class PythonScript(EmbeddedFormat):
    """The `dependencies` of the `# /// script` block."""

    def is_worth_parsing(self, file: File) -> bool:
        return b"# /// script" in file.data.replace(b"\0", b"")

    def read(self, builder: DocumentBuilder) -> None:
        """The code holds no pins."""

    def parse(self, file: File, section: str | None) -> Document:
        document = super().parse(file, section)
        return replace(document, entries=(*_metadata_entries(document, file), *document.entries))


def _metadata_entries(document: Document, file: File) -> Sequence[Entry]:
    text = document.text
    block = _block(text)
    if block is None:
        return ()
    # The block is TOML once all else is blank, and each character is still in its place.
    inside = re.sub(r"(?m)^#", " ", text[block.start : block.stop])
    masked = re.sub(r"[^\r\n]", " ", text[: block.start]) + inside
    builder = DocumentBuilder(file._replace(data=document.encoding.encode(masked)))
    _read_dependencies(Toml(builder))
    return builder.entries()


def _block(text: str) -> Span | None:
    """The lines between the two marks. The last closing mark in a run of comments counts."""
    opening = re.search(_OPENING, text)
    if opening is None or _ends_in_a_string(text[: opening.start()]):
        return None
    comments = _COMMENT_LINES.match(text, opening.end())
    assert comments, "it also matches no line"
    closings = list(re.compile(r"(?m)^# ///\r?$").finditer(text, *comments.span()))
    return Span(opening.end(), closings[-1].start()) if closings else None


def _ends_in_a_string(code: str) -> bool:
    """Tests and manuals quote such blocks."""
    try:
        list(tokenize.generate_tokens(io.StringIO(code).readline))
    except (tokenize.TokenError, SyntaxError, UnicodeError):
        return True
    return False


def _read_dependencies(toml: Toml) -> None:
    builder, items = toml.builder, toml.get(("dependencies",))
    from_elsewhere = packages_from_elsewhere(toml)
    for index, text in enumerate(items if isinstance(items, list) else []):
        if not isinstance(text, str) or not text.strip():
            continue
        keys = ("dependencies", index)
        span = toml.span(keys)
        escaped = MappedText(text, [span.start] * len(text), [span.stop] * len(text))
        item = (toml.string(keys) or escaped).stripped()
        if line := listed_line(builder, item):
            rows = [own.row for own in toml.comment_lines(span.start)]
            requirement = FoundRequirement(
                line=line,
                span=span,
                section="script",
                version_spans=version_span(builder, item, line),
                comment_lines=[
                    CommentLine(row, indent="#" + indent_of(builder.lines[row])[1:]) for row in rows
                ],
                on_index=line.package not in from_elsewhere,
                index_options=index_options(toml),
            )
            builder.add(requirement)
