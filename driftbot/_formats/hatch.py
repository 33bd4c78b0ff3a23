"""Hatch's overrides, which add requirements to some variants of an environment."""

from collections import Counter

from driftbot._formats.embedded.builder import FoundRequirement
from driftbot._formats.embedded.requirement import line_of, version_span
from driftbot._formats.toml.tree import Keys, Toml, dotted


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
        # Several lines for one package make a test matrix, and are there to differ.
        is_editable = counts[line.package] == 1
        requirement = FoundRequirement(
            line=line,
            span=span,
            section=toml.builder.new_section(dotted(array)),
            version_spans=version_span(toml.builder, written.stripped(), line)
            if written and is_editable
            else [],
            comment_lines=toml.comment_lines(span.start),
        )
        toml.builder.add(requirement)
