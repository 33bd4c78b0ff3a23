"""From edits of pins to changes of whole files."""

from collections.abc import Iterable
from dataclasses import dataclass

from driftbot._formats.interface import Document, File
from driftbot._formats.listing import Listing
from driftbot._pins.edit import Edit, ListEdit, PartEdit
from driftbot._util import slow_imports
from driftbot._util.encoding import lf_lines


@dataclass(frozen=True)
class FileChange:
    """One file as it was read, and the text that it is to have."""

    document: Document
    text: str

    @property
    def path(self) -> str:
        return self.document.path

    @property
    def data(self) -> bytes:
        return self.document.encoding.encode(self.text)

    @property
    def diff(self) -> str:
        """A unified diff that `git apply` takes."""
        encoding = self.document.encoding
        mark = "\ufeff" if encoding.mark and encoding.codec == "utf-8" else ""
        # difflib's matcher takes quadratic time when a long file has many edits.
        rows = slow_imports.patiencediff.unified_diff(
            lf_lines(mark + self.document.text),
            lf_lines(mark + self.text),
            f"a/{self.path}",
            f"b/{self.path}",
            sequencematcher=slow_imports.patiencediff.PatienceSequenceMatcher,
        )
        return "".join(map(_with_line_end, rows))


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
    changes = []
    for document in dict.fromkeys((*parts, *mirrored)):
        text = document.format.render(document, parts[document]) if document in parts else document.text
        if document in mirrored:
            text = _extended(document, text, mirrored[document])
        if text != document.text:
            changes.append(FileChange(document, text))
    return tuple(changes)


def _extended(document: Document, text: str, edits: list[Edit]) -> str:
    """`text` has the other edits already, so added lines find their neighbours as they will be."""
    additions = sorted((edit.addition for edit in edits if edit.addition), key=lambda added: len(added.after))
    origin = edits[0].mirror
    if not (document.format.can_add and (additions or origin)):
        return text
    file = File(document.path, document.encoding.encode(text), "the edited")
    edited = document.format.parse(file, document.section)
    return document.format.extend(edited, ListEdit(tuple(additions), origin))
