"""Reads and edits one file of any kind, without a config or a policy."""

from driftbot._formats.changes import apply_edits
from driftbot._formats.lists import read_lists
from driftbot._pins.comments import Label, Origin
from driftbot._pins.edit import Edit, Retired
from driftbot._pins.tags import Tag
from driftbot._pins.values import value_of

ORIGIN = Origin("up/lib", "ci.txt", "a" * 40, "main")
WORKFLOW = ".github/workflows/ci.yml"
PRE_COMMIT = ".pre-commit-config.yaml"


def step(text, runner="ubuntu-latest"):
    """A workflow with these steps, the first of which stands on line 5."""
    steps = "".join(f"      {line}\n" for line in text.splitlines())
    return f"jobs:\n  a:\n    runs-on: {runner}\n    steps:\n{steps}"


def hook(text, repo="local"):
    fields = "".join(f"        {line}\n" for line in text.splitlines())
    return f"repos:\n  - repo: {repo}\n    hooks:\n      - id: a\n{fields}"


def lists(path, text, patterns=()):
    data = text if isinstance(text, bytes) else text.encode()
    return read_lists({path: data}.get, path, "acme/app@main", patterns)


def entries(path, text, patterns=()):
    found = [
        e for listing in lists(path, text, patterns) for pin in listing.pins.values() for e in pin.entries
    ]
    return sorted(found, key=lambda entry: entry.first)


def pins(path, text, patterns=()):
    return [str(entry.line) for entry in entries(path, text, patterns)]


def tag_for(slots):
    """The likeliest tag, as if it existed, where the version is one."""
    wanted = [entry.wanted_tag(line) for entry, (line,) in slots.items() if line != entry.line]
    return Tag(wanted[0].names[0], "b" * 40) if any(wanted) else None


def rewritten(path, text, value, *, only="foo", source=None, retire=False, patterns=()):
    """The file with this value for a package, or for all if `only` is None. None if it does not fit."""
    edits = []
    for listing in lists(path, text, patterns):
        for pin in listing.pins.values():
            if only not in (None, pin.package):
                continue
            slots = {entry: (entry.line.with_value(value_of(value)),) for entry in pin.entries}
            if not all(entry.can_hold(line) for entry, (line,) in slots.items()):
                return None
            retired = dict.fromkeys(pin.entries, Retired([Label.UNTIL])) if retire else {}
            edits.append((listing, Edit(pin, slots, source=source, retired=retired, tag=tag_for(slots))))
    (change,) = apply_edits(edits)
    return change.new if isinstance(text, bytes) else change.text
