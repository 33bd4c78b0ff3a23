"""From edits of pins to changes of whole files."""

from collections.abc import Iterable
from functools import cached_property

from msgspec import Struct

from driftbot._formats.interface import Document
from driftbot._formats.listing import Listing
from driftbot._pins.edit import Edit, ListEdit, PartEdit
from driftbot._util.encoding import decode, lf_lines


class FileChange(Struct, frozen=True, dict=True):
    """Any file that a plan writes: a list of requirements, a lock or a config."""

    path: str
    old: bytes | None
    """What the file held when it was read. None for a new file."""
    new: bytes

    def __repr__(self) -> str:
        """Without the content, which may hold an index's password."""
        return f"FileChange({self.path!r})"

    @property
    def text(self) -> str:
        """The new content, decoded."""
        return decode(self.new, self.path)[0]

    @cached_property
    def diff(self) -> str:
        """A unified diff that `git apply` takes."""
        import patiencediff

        # difflib's matcher takes quadratic time when a long file has many edits.
        rows = patiencediff.unified_diff(
            self._lines(self.old or b""),
            self._lines(self.new),
            "/dev/null" if self.old is None else f"a/{self.path}",
            f"b/{self.path}",
            sequencematcher=patiencediff.PatienceSequenceMatcher,
        )
        return "".join(map(_with_line_end, rows))

    def _lines(self, data: bytes) -> list[str]:
        text, encoding = decode(data, self.path)
        if encoding.mark and encoding.codec == "utf-8":
            text = "\ufeff" + text
        return lf_lines(text)


def _with_line_end(row: str) -> str:
    return row if row.endswith("\n") else f"{row}\n\\ No newline at end of file\n"


def apply_edits(edits: Iterable[tuple[Listing, Edit]]) -> tuple[FileChange, ...]:
    """The files that change, given each edit with the listing that its pin is from."""
    parts: dict[Document, list[PartEdit]] = {}
    mirrored: dict[Document, list[Edit]] = {}
    for listing, edit in edits:
        for part in edit.parts:
            parts.setdefault(listing.documents[part.path], []).append(part)
        if edit.is_mirrored:
            mirrored.setdefault(listing.document, []).append(edit)
    if not (parts or mirrored):
        return ()
    from driftbot._formats.editing import edited_text

    changes = []
    for document in dict.fromkeys((*parts, *mirrored)):
        text = edited_text(document, parts.get(document, []), keeps_empty_lists=document in mirrored)
        if document in mirrored:
            text = _extended(document, text, mirrored[document])
        if text != document.text:
            changes.append(FileChange(document.path, document.data, document.encoding.encode(text)))
    return tuple(changes)


def _extended(document: Document, text: str, edits: list[Edit]) -> str:
    """`text` has the other edits already, so added lines find their neighbours as they will be."""
    from driftbot._formats.editing import extended_text

    additions = sorted((edit.addition for edit in edits if edit.addition), key=lambda added: len(added.after))
    origin = edits[0].mirror
    if not (document.format.can_add and (additions or origin)):
        return text
    return extended_text(document.with_text(text), ListEdit(tuple(additions), origin))
