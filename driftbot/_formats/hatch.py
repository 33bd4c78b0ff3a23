"""Hatch's overrides, which add requirements to some variants of an environment."""

from collections import Counter

from driftbot._formats.embedded.builder import FoundRequirement
from driftbot._formats.embedded.requirement import line_of, version_span
from driftbot._formats.toml.tree import Keys, Toml, dotted
from driftbot._pins.deliberate import Varies


def read_hatch_overrides(toml: Toml, array: Keys) -> None:
    """An item is a string, or a table with the string as its `value`. Each has its own conditions."""
    found = []
    for index, item in enumerate(toml.get(array)):
        keys = (*array, index, "value") if isinstance(item, dict) else (*array, index)
        text = toml.get(keys)
        if isinstance(text, str) and (line := line_of(text.strip())):
            found.append((keys, line))
    counts = Counter(line.package for _, line in found)
    for keys, line in found:
        span, written = toml.span(keys), toml.string(keys)
        if counts[line.package] > 1:
            toml.builder.scopes.mark(span, Varies.IN_A_MATRIX)
        requirement = FoundRequirement(
            line=line,
            span=span,
            section=toml.builder.new_section(dotted(array)),
            version_spans=version_span(toml.builder, written.stripped(), line) if written else [],
            comment_lines=toml.comment_lines(span.start),
        )
        toml.builder.add(requirement)
