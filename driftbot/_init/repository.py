"""What `init` reads of a checkout, and what it works out from that."""

import posixpath
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cached_property

from msgspec import Struct

from driftbot._evidence.comments.addresses import FileAddress, upstream_addresses
from driftbot._evidence.comments.reading import read_comments
from driftbot._formats.cooldowns import cooldown_days
from driftbot._formats.listing import Listing
from driftbot._formats.lists import find_lists
from driftbot._git.checkout import Checkout
from driftbot._init.submodules import address_in_submodule, submodules_of
from driftbot._init.upstreams import UpstreamFinder
from driftbot._report.sentences.auto import clue_for_pythons
from driftbot._session import Session
from driftbot._watcher.tested import ci_texts, markers_in, tested_platforms, tested_pythons


class Choices(Struct, frozen=True):
    """What the user's flags settle. Whatever is empty is worked out from the checkout."""

    files: Sequence[str]
    upstreams: Sequence[str]
    pythons: Sequence[str]
    platforms: Sequence[str]


class CheckoutFacts:
    """A checkout's lists and comments, its new files included. `notes` says where each guess came from."""

    def __init__(self, session: Session, checkout: Checkout, choices: Choices, today: date) -> None:
        self.notes: list[str] = []
        self.checkout = checkout
        self.choices = choices
        self.server_url = session.settings.server_url
        self.remote = checkout.remote_name(self.server_url)
        self.submodules = submodules_of(checkout, self.remote, self.server_url)
        self.finder = UpstreamFinder(session, checkout, self.submodules, self.notes)
        self._today = today
        self._paths = [*checkout.paths(), *checkout.untracked_paths(), *choices.files]
        self.lists, self.unreadable, _ = find_lists(checkout.read, self._paths, "")
        self.comments = read_comments(self._lists_in(list(self.lists)), self._paths)
        if self.remote:
            self.notes.append(f"repo {self.remote}, from the git remote")
        else:
            self.notes.append("repo: this folder, which has no remote")

    def base(self) -> str:
        if branch := self.checkout.default_branch():
            self.notes.append(f"base branch {branch}, the remote's default")
        else:
            branch = self.checkout.branch() or "main"
            self.notes.append(f"base branch {branch}, the one checked out")
        return branch

    def pythons(self, files: Sequence[str]) -> Sequence[str]:
        """`files` are those whose markers count."""
        if self.choices.pythons:
            return self.choices.pythons
        found = tested_pythons(
            self.checkout.read, self._ci_files, markers_in(self._lists_in(files)), self._today
        )
        note = f"Python {', '.join(found.versions)}, from {clue_for_pythons(found.source)}"
        self.notes.append(f"{note}; unsure, so write `python`" if found.is_a_guess else note)
        return found.versions

    def platforms(self, files: Sequence[str]) -> Sequence[str]:
        if self.choices.platforms:
            return self.choices.platforms
        platforms = tested_platforms(self._ci_files, markers_in(self._lists_in(files)))
        self.notes.append(f"platform {', '.join(platforms)}")
        return platforms

    @cached_property
    def _ci_files(self) -> list[str]:
        return ci_texts(self.checkout.read, self._paths)

    def note_min_age(self) -> None:
        if (days := cooldown_days(self.checkout.read)) is not None:
            self.notes.append(f"min_age {days}, as long as Dependabot or Renovate waits")

    def addresses_in(self, file: str) -> list[FileAddress]:
        """The files of other repositories that this one's comments name as its source."""
        lists = self.lists.get(file)
        if not lists:
            return []
        addresses = upstream_addresses(lists[0].document.text, self.server_url)
        if not is_editable_whole(lists[0]):
            # In a script, "copied from" is more often said of the code than of its pins.
            addresses = [address for address in addresses if not address.is_a_link]
        return [*addresses, *self._paths_into_submodules(file)]

    def _paths_into_submodules(self, file: str) -> Iterator[FileAddress]:
        for entry, comment in self.comments.items():
            if entry.path != file:
                continue
            for place in comment.places:
                beside = posixpath.normpath(posixpath.join(posixpath.dirname(file), place))
                address = address_in_submodule(place, self.submodules)
                address = address or address_in_submodule(beside, self.submodules)
                if address:
                    yield address._replace(line=entry.number)

    def _lists_in(self, files: Sequence[str]) -> list[Listing]:
        return [listing for file in files for listing in self.lists.get(file, ())]


def is_editable_whole(listing: Listing) -> bool:
    """Whether it is a list as requirements files have them, and not the arguments of a command."""
    return all(entry.can_split for entry in listing.entries)
