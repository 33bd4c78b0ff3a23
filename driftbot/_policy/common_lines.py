"""The lines that `auto` may judge by the package's other places, and by their history."""

import re
from collections.abc import Iterator
from functools import lru_cache

from driftbot._formats.listing import Listing
from driftbot._pins.entry import Entry
from driftbot._pins.pin import Pin
from driftbot._policy.snapshot import Snapshot

_SAMPLE_FOLDER = re.compile(
    r"(?i)\{\{.*/|(?:^|/)(?:fixtures?|test[-_]?data|tests?/(?:data|assets|resources)|_?vendor(?:ed)?)/"
)
_EXAMPLE_FOLDER = re.compile(r"(?i)(?:^|/)(?:examples?|demos?|samples?|tutorials?|notebooks?)/")


def is_an_example(path: str) -> bool:
    return bool(_EXAMPLE_FOLDER.search(path))


@lru_cache(maxsize=4096)
def is_a_sample(path: str) -> bool:
    """Whether the file is a template, a test's input or another project's, and so not installed here."""
    return bool(_SAMPLE_FOLDER.search(path))


def lines_in_common(snapshot: Snapshot) -> Iterator[tuple[Listing, Pin, Entry]]:
    """The lines that people keep, less those that are there to differ or are put away."""
    for target in snapshot.targets:
        for pin in target.listing.pins.values():
            if pin.stands_apart:
                continue
            for entry in pin.entries:
                if entry.path not in pin.generators and not is_a_sample(entry.path):
                    yield target.listing, pin, entry
