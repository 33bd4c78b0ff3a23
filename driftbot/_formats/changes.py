"""From edits of pins to changes of whole files."""

from collections.abc import Iterable
from dataclasses import dataclass

from driftbot._formats.interface import Document
from driftbot._formats.listing import Listing
from driftbot._pins.edit import Edit, PartEdit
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
    by_document: dict[Document, list[PartEdit]] = {}
    for listing, edit in edits:
        for part in edit.parts:
            by_document.setdefault(listing.documents[part.path], []).append(part)
    changes = []
    for document, parts in by_document.items():
        text = document.format.render(document, parts)
        if text != document.text:
            changes.append(FileChange(document, text))
    return tuple(changes)
