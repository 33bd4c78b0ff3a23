"""What else may be installed together with a pin's list. Nothing says for sure, so doubt counts as yes."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from driftbot._conditions.interface import Inquiry
from driftbot._formats.interface import Document
from driftbot._formats.listing import Listing, load_listing
from driftbot._formats.lists import read_lists
from driftbot._formats.registry import FORMATS
from driftbot._remote.clone import NotAFile
from driftbot._util.errors import BadFile
from driftbot._util.names import inside_path

_BUILD_SECTION = "build-system.requires"
_INCLUDE = re.compile(r"""(?<![\w-])(?:-[rc]|--requirement|--constraint)[\s=,"']*(\S+?\.(?:txt|in))\b""")
# These follow a package's name, and may hold it back.
_UNREAD_LIMITS = (
    r"""\s*(?:>=?[\w.]+,\s*)?(?:[=<~]=?)\s*["']?[<=]*\d""",  # conda install numba=0.61
    r"\s+\d[\w.*]*\s+\w[\w*]*_[\w*]+\s*$",  # numba 0.61.2 py312_0
    r"\[version\s*=",  # numba[version="<0.62"]
    r"\s*=\s*\{.*\b(?:git|url|path|build)\s*=",  # numba = { git = "…" }
    r"\$[\w{(]",  # numba$SPEC
)


def nearby_lists(inquiry: Inquiry) -> Iterator[Listing]:
    """The other lists of the pin's file, those that it passes to pip, and those that include it."""
    target = inquiry.target
    for listing in _lists_in_file(inquiry):
        if _is_for_the_build(listing) == _is_for_the_build(target.listing):
            yield listing
    yield from _passed_to_pip(inquiry)
    for other in inquiry.snapshot.targets:
        if other.file != target.file and target.file in other.listing.whole.documents:
            yield other.listing


def unread_limit(inquiry: Inquiry, package: str) -> str | None:
    """The place of a line in the pin's file that seems to limit the package, in a form that is no pin."""
    listing = inquiry.target.listing
    read: set[int] = set()
    for other in (listing, *_lists_in_file(inquiry)):
        for entry in other.pins[package].entries if package in other.pins else ():
            if entry.path == inquiry.target.file:
                read.update(range(entry.first, entry.last + 1))
    name = "[-_.]+".join(map(re.escape, package.split("-")))
    limit = re.compile(rf"(?<![\w.-]){name}(?:{'|'.join(_UNREAD_LIMITS)})", re.IGNORECASE)
    for index, code in enumerate(_code_lines(listing.document)):
        if index not in read and limit.search(code):
            return f"{inquiry.target.file}:{index + 1}"
    return None


def _is_for_the_build(listing: Listing) -> bool:
    """A build has an environment of its own."""
    return any(pin.entries[0].section == _BUILD_SECTION for pin in listing.pins.values())


def _code_lines(document: Document) -> list[str]:
    """The lines without their comments. A requirements file has none that are not read already."""
    if document.format is FORMATS["requirements"]:
        return []
    return [re.split(r"(?<!\S)#", line[:2000], maxsplit=1)[0] for line in document.lines]


def _lists_in_file(inquiry: Inquiry) -> list[Listing]:
    outside, target, watch = inquiry.outside, inquiry.target, inquiry.snapshot.watch
    key = watch.name, target.where, target.commit, target.file
    if key not in outside.file_lists:
        try:
            lists = read_lists(partial(outside.read, target), target.file, target.where, watch.pattern)
        except BadFile:
            lists = []  # The fault is in a part of the file that the watch does not cover.
        outside.file_lists[key] = lists
    return outside.file_lists[key]


def _passed_to_pip(inquiry: Inquiry) -> list[Listing]:
    """The files that a command or a list in the pin's file names with `-r` or `-c`, if they can be found."""
    target = inquiry.target
    folder = posixpath.dirname(target.file)
    paths = []
    for line in _code_lines(target.listing.document):
        for written in _INCLUDE.findall(line):
            # The working folder is not known, and a path may start with `/app/` or `{toxinidir}/`.
            path = re.sub(r"^(.*[$})][^/]*|/[^/]*)/", "", written)
            paths += [inside_path(posixpath.join(folder, path)), inside_path(path)]
    lists = []
    for path in dict.fromkeys(filter(None, paths)):
        with suppress(BadFile, NotAFile):
            lists.append(
                load_listing(partial(inquiry.outside.read, target), path, target.where, is_target=True)
            )
    return lists
