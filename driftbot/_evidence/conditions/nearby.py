"""What else may be installed together with a pin's list. Nothing says for sure, so doubt counts as yes."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from driftbot._evidence.conditions.interface import PinContext
from driftbot._formats.interface import Document
from driftbot._formats.listing import Listing, load_listing
from driftbot._formats.lists import read_lists
from driftbot._formats.registry import FORMATS
from driftbot._pins.comments import any_spelling
from driftbot._pins.drop import only_constrains
from driftbot._util.errors import BadFile
from driftbot._util.names import inside_path

_BUILD_SECTION = "build-system.requires"
_INCLUDE = re.compile(r"""(?<![\w-])(?:-[rc]|--requirement|--constraint)[\s=,"']*(\S+?\.(?:txt|in))\b""")
_OWN_PROJECT = re.compile(r"""(^\s*|-e\s+|\binstall\s(.*\s)?)["']?\./?(\[[^\]]*\])?["']?(\s|$)""")
_PROJECT_FILES = ("pyproject.toml", "setup.cfg", "setup.py")
# These follow a package's name, and may hold it back.
_UNREAD_LIMITS = (
    r"""\s*(?:>=?[\w.]+,\s*)?(?:[=<~]=?)\s*["']?[<=]*\d""",  # conda install numba=0.61
    r"\s+\d[\w.*]*\s+\w[\w*]*_[\w*]+\s*$",  # numba 0.61.2 py312_0
    r"\[version\s*=",  # numba[version="<0.62"]
    r"\s*=\s*\{.*\b(?:git|url|path|build)\s*=",  # numba = { git = "…" }
    r"\$[\w{(]",  # numba$SPEC
)


def nearby_lists(context: PinContext) -> Iterator[Listing]:
    """The other lists of the pin's file, those that it passes to pip, and those that include it."""
    target = context.target
    for listing in _lists_in(context, target.file):
        if _is_for_the_build(listing) == _is_for_the_build(target.listing):
            yield listing
    yield from _passed_to_pip(context)
    yield from _own_project(context)
    others = [other.listing for other in context.snapshot.targets if other.file != target.file]
    including = [listing for listing in others if target.file in listing.whole.documents]
    # Constraints that no list includes are given to pip some other way, and may meet any list.
    if not including and any(map(only_constrains, context.terms.entries)):
        yield from others
    yield from including


def blind_spot(context: PinContext, package: str) -> str | None:
    """Why the lines that were read may not be all that limit the package."""
    listing = context.target.listing.whole
    is_plain = listing.document.format is FORMATS["requirements"]
    if is_plain and listing.document.includes and len(listing.documents) == 1 and not listing.unread:
        return f"what {context.target.file} includes cannot be read, and may hold {package} back"
    if not is_plain and (place := _unread_limit(context, package)):
        return f"{place} may hold {package} back, in a form that is not read"
    return None


def _unread_limit(context: PinContext, package: str) -> str | None:
    """The place of a line in the pin's file that seems to limit the package, in a form that is no pin."""
    listing = context.target.listing
    read: set[int] = set()
    for other in (listing, *_lists_in(context, context.target.file)):
        for entry in other.pins[package].entries if package in other.pins else ():
            if entry.path == context.target.file:
                read.update(range(entry.first, entry.last + 1))
    name = any_spelling(package)
    limit = re.compile(rf"(?<![\w.-]){name}(?:{'|'.join(_UNREAD_LIMITS)})", re.IGNORECASE)
    for index, code in enumerate(_code_lines(listing.document)):
        if index not in read and limit.search(code):
            return f"{context.target.file}:{index + 1}"
    return None


def _is_for_the_build(listing: Listing) -> bool:
    """A build has an environment of its own."""
    return any(pin.entries[0].section == _BUILD_SECTION for pin in listing.pins.values())


def _code_lines(document: Document) -> list[str]:
    """The lines without their comments."""
    return [re.split(r"(?<!\S)#", line[:2000], maxsplit=1)[0] for line in document.lines]


def _lists_in(context: PinContext, path: str) -> list[Listing]:
    services, target, watch = context.services, context.target, context.snapshot.watch
    key = watch.name, target.where, target.commit, path
    if key not in services.file_lists:
        try:
            lists = read_lists(partial(services.read, target), path, target.where, watch.pattern)
        except BadFile:
            lists = []  # It is not there, or its fault is in a part that the watch does not cover.
        services.file_lists[key] = lists
    return services.file_lists[key]


def _passed_to_pip(context: PinContext) -> list[Listing]:
    """The files that a command or a list in the pin's file names with `-r` or `-c`, if they can be found."""
    target = context.target
    if target.listing.document.format is FORMATS["requirements"]:
        return []  # Its includes are part of its list.
    paths = []
    for line in _code_lines(target.listing.document):
        for written in _INCLUDE.findall(line):
            # A path may start with `/app/` or `{toxinidir}/`.
            paths += _places_of(context, re.sub(r"^(.*[$})][^/]*|/[^/]*)/", "", written))
    lists = []
    for path in dict.fromkeys(paths):
        with suppress(BadFile):
            lists.append(
                load_listing(partial(context.services.read, target), path, target.where, is_target=True)
            )
    return lists


def _own_project(context: PinContext) -> Iterator[Listing]:
    """The project's published requirements, if the pin's file installs it, as `-e .` does."""
    if not any(map(_OWN_PROJECT.search, _code_lines(context.target.listing.document))):
        return
    for path in (path for name in _PROJECT_FILES for path in _places_of(context, name)):
        for listing in _lists_in(context, path):
            is_published = any(pin.entries[0].published for pin in listing.pins.values())
            if is_published and not _is_for_the_build(listing):
                yield listing


def _places_of(context: PinContext, path: str) -> list[str]:
    """A command's working folder is not known, so a file is looked for beside the pin's and at the top."""
    beside = posixpath.join(posixpath.dirname(context.target.file), path)
    return list(dict.fromkeys(filter(None, map(inside_path, (beside, path)))))
