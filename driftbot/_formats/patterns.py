"""Versions that a config's `[[watch.pattern]]` finds in any kind of file."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from driftbot._formats.embedded.builder import CommentLine, DocumentBuilder, EmbeddedFormat, FoundRequirement
from driftbot._formats.embedded.entry import EmbeddedEntry, VersionSpan
from driftbot._formats.embedded.variables import PartOfValue
from driftbot._formats.interface import Document, File, Format, VersionPattern, located
from driftbot._formats.text import Span
from driftbot._pins.edit import PartEdit
from driftbot._pins.entry import Entry
from driftbot._pins.line import parse_line
from driftbot._pins.values import Value
from driftbot._util.errors import BadFile
from driftbot._util.names import is_glob
from driftbot._util.patterns import first_groups
from driftbot._util.records import replace
from driftbot._util.safe_text import shorten

_EXACT = r"[A-Za-z0-9][A-Za-z0-9.+!_-]*"


class Patterned(EmbeddedFormat):
    """A file with patterns, beside what its own format reads in it, if it has one."""

    def __init__(self, patterns: Sequence[VersionPattern], own_format: Format | None) -> None:
        self._patterns = patterns
        self._own_format = own_format

    def read(self, builder: DocumentBuilder) -> None:
        for pattern in self._patterns:
            for span in _matches(builder, pattern):
                builder.add(_requirement(builder, pattern, span))

    def parse(self, file: File, section: str | None) -> Document:
        matched = super().parse(file, section)
        if self._own_format is None:
            return matched
        document = self._own_format.parse(file, section)
        # A pattern wins where it finds the same place, unless the format does all that it would there.
        rows = {_row(entry) for entry in document.entries if _does_as_much(entry)}
        added = [entry for entry in matched.entries if _row(entry) not in rows]
        starts, rows = sorted(located(entry).span.start for entry in added), set(map(_row, added))
        kept = []
        for entry in document.entries:
            start, stop = located(entry).span
            is_matched = bisect_left(starts, start) < bisect_left(starts, stop)
            if _row(entry) not in rows and (entry.can_split or not is_matched):
                kept.append(entry)
        return replace(document, format=self, entries=(*kept, *added))

    def spread(self, document: Document, edits: Sequence[PartEdit]) -> str:
        return self._own_format.spread(document, edits) if self._own_format else document.text


def _row(entry: Entry) -> tuple[str, int]:
    return entry.line.package, entry.first


def _does_as_much(entry: Entry) -> bool:
    """Such an entry takes any exact version, and also keeps its marker and its index."""
    if isinstance(entry, EmbeddedEntry):
        return (
            bool(entry.version_spans) and not entry.deliberate and not isinstance(entry.spelling, PartOfValue)
        )
    return not entry.line.opaque and not entry.line.value.bare


def _matches(builder: DocumentBuilder, pattern: VersionPattern) -> Iterator[Span]:
    text = builder.whole.rewritten(r"\r(?=\n)", "")
    spans = first_groups(pattern.pattern, text.text, builder.file.where)
    if not spans and not is_glob(pattern.file):
        fault = f"the pattern {pattern.pattern} matches nothing, so {pattern.package} is not watched there"
        raise BadFile(f"{builder.file.where}: {fault}")
    return (text.cut(*span).span for span in spans)


def _requirement(builder: DocumentBuilder, pattern: VersionPattern, span: Span) -> FoundRequirement:
    version = builder.text[span.start : span.stop]
    try:
        if not re.fullmatch(_EXACT, version):
            raise ValueError("it is no exact version")
        line = parse_line(f"{pattern.package}=={version}")
    except ValueError:
        cause = f"the pattern for {pattern.package} finds `{shorten(version, 60)}`, which is no exact version"
        raise builder.fault(span.start, cause) from None
    return FoundRequirement(
        line=line,
        span=span,
        section=builder.new_section("pattern", numbered=True),
        version_spans=[VersionSpan(span, before="v" if version.startswith("v") else "")],
        comment_lines=[CommentLine(builder.row(span.start))],
        spelling=_exact_version,
        can_annotate=False,
    )


def _exact_version(value: Value) -> str | None:
    found = re.fullmatch(f"==v?({_EXACT})", value.text)
    return found[1] if found else None
