"""The watches that `init` writes for a checkout."""

import glob
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import PurePosixPath

from driftbot._discover import proposals
from driftbot._discover.config_text import CommentedSettings, WatchDraft
from driftbot._discover.hints import Hint, section_text, upstream_hints
from driftbot._discover.inventory import ScannedPin, take_inventory
from driftbot._discover.pythons import tested_platforms, tested_pythons
from driftbot._discover.submodules import hint_from_path, submodules_of
from driftbot._discover.upstreams import UpstreamFinder
from driftbot._formats.listing import Listing, load_sections
from driftbot._formats.lists import read_lists
from driftbot._git.checkout import Checkout
from driftbot._session import Session
from driftbot._util.errors import UsageError
from driftbot._util.words import counted

_USUAL = re.compile(r"(?i)(requirements|constraints)[^/]*(/[^/]+)?$")
_ORIGIN = "the checkout's"


@dataclass(frozen=True)
class Choices:
    """What the user's flags settle. Whatever is empty is worked out from the checkout."""

    files: Sequence[str]
    upstreams: Sequence[str]
    pythons: Sequence[str]
    platforms: Sequence[str]


class Drafter:
    """Works out the watches, and says in `notes` where each value came from."""

    def __init__(self, session: Session, checkout: Checkout, choices: Choices, today: date) -> None:
        self.notes: list[str] = []
        self._checkout = checkout
        self._choices = choices
        self._today = today
        self._server_url = session.settings.server_url
        self._repo = checkout.remote_name(self._server_url)
        self._submodules = submodules_of(checkout, self._repo, self._server_url)
        self._finder = UpstreamFinder(session, checkout, self._submodules, self.notes)
        new_files = checkout.untracked_paths()
        self.inventory = take_inventory(checkout.read, [*checkout.paths(), *new_files, *choices.files])

    def watches(self, folder: str) -> tuple[list[WatchDraft], list[CommentedSettings]]:
        """The watches, and those that are only proposed. `folder` leads from the config to the checkout."""
        given = [self._finder.hint_from_flag(text) for text in self._choices.upstreams]
        if self._repo:
            self.notes.append(f"repo {self._repo}, from the git remote")
        else:
            self.notes.append("repo: this folder, which has no remote")
        base = self._base()
        files = self._choices.files or self._found_files()
        markers = self.inventory.markers(files if given or self._choices.files else self.inventory.lists)
        pattern = WatchDraft("", self._repo or folder, base, self._pythons(markers), self._platforms(markers))
        watches: list[WatchDraft] = []
        for file in files:
            for watch, target in self._watches_of(file, pattern):
                upstreams = self._finder.find(file, target, given or self._hints(file), given=bool(given))
                watches.append(replace(watch, name=_free_name(file, watches), upstreams=upstreams))
        if given or self._choices.files:
            return [self._with_proposals(watch) for watch in watches], []
        watches = self._without_dead_links(watches)
        watches += self._of_the_rest(watches, pattern)
        if not watches:
            raise UsageError(f"no file here pins a version, and {self.notes[-1]}; give --upstream")
        copies = proposals.for_copies_in_same_repo(self.inventory, pattern)
        return [self._with_proposals(watch) for watch in watches], copies

    def _base(self) -> str:
        if branch := self._checkout.default_branch():
            self.notes.append(f"base branch {branch}, the remote's default")
        else:
            branch = self._checkout.branch() or "main"
            self.notes.append(f"base branch {branch}, the one checked out")
        return branch

    def _found_files(self) -> list[str]:
        """The files whose comments name an upstream; or beside `--upstream`, the one that it can be for."""
        paths = list(self.inventory.lists)
        files = [path for path in paths if self._hints(path)]
        if self._choices.upstreams:
            whole = [path for path in paths if _is_editable_whole(self.inventory.lists[path][0])]
            usual = [path for path in whole if _USUAL.search(path)]
            files = files or usual or [path for path in whole if path == "pyproject.toml"] or whole or paths
            if len(files) != 1:
                found = (
                    f"it could be for {', '.join(files[:10])}" if files else "no requirements file was found"
                )
                raise UsageError(f"give --file, to say which file --upstream is compared with: {found}")
        elif not files and not self.inventory.pins:
            causes = "".join(f"; {cause.strip()}" for cause in list(self.inventory.unreadable.values())[:3])
            raise UsageError(
                f"no file here pins a version{causes}; "
                "give --upstream owner/repo@branch:path to compare a list with another project's"
            )
        self.notes += [f"target file {file}" for file in files]
        return files

    def _hints(self, file: str) -> list[Hint]:
        lists = self.inventory.lists.get(file)
        if not lists:
            return []
        hints = upstream_hints(lists[0].document.text, self._server_url)
        if not _is_editable_whole(lists[0]):
            # In a script, "copied from" is more often said of the code than of its pins.
            hints = [hint for hint in hints if not hint.from_address]
        if self._submodules:
            hints += self._hints_into_submodules(file)
        return hints

    def _hints_into_submodules(self, file: str) -> Iterator[Hint]:
        for pin in self.inventory.pins:
            for source in pin.sources if pin.entry.path == file else ():
                beside = posixpath.normpath(posixpath.join(posixpath.dirname(file), source))
                if hint := hint_from_path(source, self._submodules) or hint_from_path(
                    beside, self._submodules
                ):
                    yield hint._replace(line=pin.entry.number)

    def _watches_of(self, file: str, pattern: WatchDraft) -> Iterator[tuple[WatchDraft, Listing]]:
        """A watch for each section that has a hint, or else for the usual one."""
        lists = self.inventory.lists.get(file) or read_lists(self._checkout.read, file, _ORIGIN)
        if lists and not _is_editable_whole(lists[0]):
            yield replace(pattern, files=[glob.escape(file)]), lists[0]
            return
        sections = load_sections(self._checkout.read, file, _ORIGIN)
        hinted = [
            section
            for section, listing in sections.items()
            if upstream_hints(section_text(listing, section), self._server_url)
        ]
        for section in hinted or list(sections)[:1]:
            if section:
                self.notes.append(f"section {section} of {file}")
            yield replace(pattern, file=file, section=section), sections[section]

    def _without_dead_links(self, watches: Sequence[WatchDraft]) -> list[WatchDraft]:
        """Where other upstreams could be read, one that cannot is a dead link, and would fail every plan."""
        alive = []
        for watch in watches:
            readable = self._finder.readable
            if not watch.upstreams or (readable and readable.isdisjoint(watch.upstreams)):
                path = watch.file or watch.files[0]
                self.notes.append(f"the upstream of {path} is left out, since it cannot be read")
            else:
                alive.append(watch)
        return alive

    def _of_the_rest(self, watches: Sequence[WatchDraft], pattern: WatchDraft) -> list[WatchDraft]:
        """One watch over all the files that have none of their own, if they hold pins."""
        taken = list(dict.fromkeys(path for watch in watches for path in self._paths_of(watch)))
        rest = [pin for pin in self.inventory.pins if pin.entry.path not in taken]
        if not rest:
            return []
        files = counted(len({pin.entry.path for pin in rest}), "other file" if taken else "file")
        self.notes.append(f"a watch over the whole repository: {counted(len(rest), 'pin')} in {files}")
        name = _free_name("pins", watches)
        return [replace(pattern, name=name, files=["**"], exclude=list(map(glob.escape, taken)))]

    def _paths_of(self, watch: WatchDraft) -> list[str]:
        """The files with pins that a watch reads, its includes among them."""
        if watch.file:
            lists = self.inventory.lists.get(watch.file, ())
            return [watch.file, *(path for listing in lists for path in listing.whole.documents)]
        if watch.files == ["**"]:
            return [path for path in self.inventory.lists if glob.escape(path) not in watch.exclude]
        return [path for path in self.inventory.lists if glob.escape(path) in watch.files]

    def _with_proposals(self, watch: WatchDraft) -> WatchDraft:
        paths = set(self._paths_of(watch))
        pins: list[ScannedPin] = [pin for pin in self.inventory.pins if pin.entry.path in paths]
        if watch.section:
            pins = [pin for pin in pins if pin.entry.section == watch.section]
        return replace(watch, proposals=proposals.for_watch(watch, pins, self._submodules))

    def _platforms(self, markers: str) -> Sequence[str]:
        if self._choices.platforms:
            return self._choices.platforms
        platforms = tested_platforms(markers)
        self.notes.append(f"platform {', '.join(platforms)}; add the others that you test")
        return platforms

    def _pythons(self, markers: str) -> Sequence[str]:
        if self._choices.pythons:
            return self._choices.pythons
        found = tested_pythons(self._checkout.read, self.inventory.paths, markers, self._today)
        self.notes.append(
            f"Python {', '.join(found.versions)}, from {found.source}; list those that you test"
        )
        return found.versions


def _is_editable_whole(listing: Listing) -> bool:
    """Whether it is a list as requirements files have them, and not the arguments of a command."""
    return all(entry.can_split for pin in listing.pins.values() for entry in pin.entries)


def _free_name(file: str, earlier: Sequence[WatchDraft]) -> str:
    name = re.sub(r"[^A-Za-z0-9]+", "-", PurePosixPath(file).stem).strip("-")[:80] or "pins"
    if any(watch.name == name for watch in earlier):
        return f"{name}-{len(earlier) + 1}"
    return name
