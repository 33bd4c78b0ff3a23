"""The config that `init` writes unless it is told which files to watch."""

from driftbot._evidence.comments.addresses import FileAddress
from driftbot._formats.listing import Listing
from driftbot._init.config_text import UpstreamDraft, auto_config_text
from driftbot._init.repository import CheckoutFacts
from driftbot._util.errors import ReadError

_MOST_UPSTREAMS = 3
"""With more, the config would not fit on a screen. `auto` follows a `Source:` comment in any case."""


def auto_watch_text(repository: CheckoutFacts, folder: str | None) -> str:
    """`folder` leads from the config to the checkout, if the config stands outside it."""
    files = list(repository.lists)
    # The config leaves these to `auto`. They are worked out here for the notes.
    repository.base()
    repository.pythons(files)
    repository.platforms(files)
    repository.note_min_age()
    upstreams: list[UpstreamDraft] = []
    for file, lists in repository.lists.items():
        # One comment may speak for many pins.
        firsts: dict[FileAddress, FileAddress] = {}
        for address in repository.addresses_in(file):
            firsts.setdefault(address._replace(line=None), address)
        for address in firsts.values():
            _take_if_sure(repository, address, file, _list_at(lists, address), upstreams)
    repo = folder and (repository.remote or folder)
    return auto_config_text(repo, repository.choices.pythons, repository.choices.platforms, upstreams)


def _take_if_sure(
    repository: CheckoutFacts,
    address: FileAddress,
    file: str,
    target: Listing,
    upstreams: list[UpstreamDraft],
) -> None:
    """Add the upstream that a comment names, or else note why it is left out."""

    def unsure(why: str) -> None:
        name = f"{address.repo} {address.likeliest_path}"
        repository.notes.append(f"unsure of {name} ({file}:{address.line}), so it is left out: {why}")

    if address.is_partial:
        return unsure("the comment says that only a part came from there")
    try:
        draft = repository.finder.checked(address, target, given=False)
    except ReadError as error:
        return unsure(str(error))
    if draft in upstreams:
        return None
    if len(upstreams) == _MOST_UPSTREAMS:
        return unsure(f"{_MOST_UPSTREAMS} upstreams are written already")
    upstreams.append(draft)
    return repository.finder.note_choice(address, draft, file)


def _list_at(lists: list[Listing], address: FileAddress) -> Listing:
    """The list that holds the first requirement at or below the comment."""
    below: dict[int, Listing] = {}
    for listing in lists:
        below |= {entry.number: listing for entry in listing.entries if entry.number >= (address.line or 0)}
    return below[min(below)] if below else lists[0]
