"""The watches that `init` writes for `--file` and `--upstream`: one for each file or section."""

import glob
import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from driftbot._evidence.comments.addresses import section_text, upstream_addresses
from driftbot._formats.listing import Listing, load_sections
from driftbot._formats.lists import read_lists
from driftbot._init.config_text import WatchDraft
from driftbot._init.proposals import proposals_for
from driftbot._init.repository import CheckoutFacts, is_editable_whole
from driftbot._util.errors import UsageError
from driftbot._util.records import replace

_USUAL = re.compile(r"(?i)(requirements|constraints)[^/]*(/[^/]+)?$")
_ORIGIN = "the checkout's"


def file_watches(repository: CheckoutFacts, folder: str) -> list[WatchDraft]:
    """`folder` leads from the config to the checkout."""
    given = [repository.finder.address_from_flag(text) for text in repository.choices.upstreams]
    base = repository.base()
    files = repository.choices.files or [_only_candidate(repository)]
    pythons, platforms = repository.pythons(files), repository.platforms(files)
    common = WatchDraft("", repository.remote or folder, base, pythons, platforms)
    watches: list[WatchDraft] = []
    for file in files:
        addresses = given or repository.addresses_in(file)
        for watch, target in _watches_of(repository, file, common):
            upstreams = repository.finder.find(file, target, addresses, given=bool(given))
            watch = replace(watch, name=_free_name(file, watches), upstreams=upstreams)
            watches.append(replace(watch, proposals=proposals_for(repository, watch, file)))
    return watches


def _only_candidate(repository: CheckoutFacts) -> str:
    """The one file that `--upstream` can be for."""
    paths = list(repository.lists)
    naming_one = [path for path in paths if repository.addresses_in(path)]
    whole = [path for path in paths if is_editable_whole(repository.lists[path][0])]
    usual = [path for path in whole if _USUAL.search(path)]
    files = naming_one or usual or [path for path in whole if path == "pyproject.toml"] or whole or paths
    if len(files) != 1:
        found = f"it could be for {', '.join(files[:10])}" if files else "no requirements file was found"
        raise UsageError(f"give --file, to say which file --upstream is compared with: {found}")
    repository.notes.append(f"target file {files[0]}")
    return files[0]


def _watches_of(
    repository: CheckoutFacts, file: str, common: WatchDraft
) -> Iterator[tuple[WatchDraft, Listing]]:
    """A watch for each section whose comments name an upstream, or else for the usual one."""
    read = repository.checkout.read
    lists = repository.lists.get(file) or read_lists(read, file, _ORIGIN)
    if lists and not is_editable_whole(lists[0]):
        yield replace(common, files=[glob.escape(file)]), lists[0]
        return
    sections = load_sections(read, file, _ORIGIN)
    naming_one = [
        section
        for section, listing in sections.items()
        if upstream_addresses(section_text(listing, section), repository.server_url)
    ]
    for section in naming_one or list(sections)[:1]:
        if section:
            repository.notes.append(f"section {section} of {file}")
        yield replace(common, file=file, section=section), sections[section]


def _free_name(file: str, earlier: Sequence[WatchDraft]) -> str:
    name = re.sub(r"[^A-Za-z0-9]+", "-", PurePosixPath(file).stem).strip("-")[:80] or "pins"
    if any(watch.name == name for watch in earlier):
        return f"{name}-{len(earlier) + 1}"
    return name
