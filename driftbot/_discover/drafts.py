"""The watches that `init` proposes for a checkout."""

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from driftbot._config.repos import name_of_remote
from driftbot._discover.config_text import WatchDraft
from driftbot._discover.hints import (
    Hint,
    platforms_in_markers,
    pythons_in_markers,
    section_text,
    until_suggestions,
    upstream_hints,
)
from driftbot._discover.upstreams import UpstreamFinder, hint_from_flag
from driftbot._formats.listing import Listing, load_sections
from driftbot._formats.registry import FORMATS
from driftbot._local.checkout import Checkout
from driftbot._remote.session import Session
from driftbot._util.encoding import decode
from driftbot._util.errors import ReadError, UsageError
from driftbot._util.names import inside_path, is_slug

_USUAL = re.compile(r"(?i)(requirements|constraints)[^/]*(/[^/]+)?$")


@dataclass(frozen=True)
class Choices:
    """What the user's flags settle. Whatever is empty is worked out from the checkout."""

    files: Sequence[str]
    upstreams: Sequence[str]
    pythons: Sequence[str]
    platforms: Sequence[str]


class Drafter:
    """Works out the watches, and says in `notes` where each value came from."""

    def __init__(self, session: Session, checkout: Checkout, choices: Choices) -> None:
        self.notes: list[str] = []
        self._checkout = checkout
        self._choices = choices
        self._server_url = session.settings.server_url
        self._finder = UpstreamFinder(session, self.notes)

    def watches(self, folder: str) -> list[WatchDraft]:
        """`folder` leads from the config to the checkout, for one that has no remote."""
        repo = self._repo()
        base = self._base()
        given = [hint_from_flag(text, self._server_url) for text in self._choices.upstreams]
        drafts: list[WatchDraft] = []
        for file, section, listing in self._targets():
            draft = WatchDraft(
                name=_watch_name(file, drafts),
                repo=repo or folder,
                branch=base,
                file=file,
                section=section,
                pythons=self._choices.pythons or self._pythons(file, listing),
                platforms=self._choices.platforms or self._platforms(listing),
                upstreams=self._finder.find(file, listing, given or self._hints(file), given=bool(given)),
                followers=[package for package, pin in listing.pins.items() if pin.annotations.source],
                suggestions=list(
                    until_suggestions(listing, repo if repo and is_slug(repo) else "owner/repo")
                ),
            )
            drafts.append(draft)
        if given or self._choices.files or not self._finder.readable:
            return drafts
        return self._without_dead_links(drafts)

    def _without_dead_links(self, drafts: Sequence[WatchDraft]) -> list[WatchDraft]:
        """Where other upstreams could be read, one that cannot is a dead link, and would fail every plan."""
        alive = []
        for draft in drafts:
            if self._finder.readable.isdisjoint(draft.upstreams):
                self.notes.append(f"{draft.file} is left out, since its upstream cannot be read")
            else:
                alive.append(draft)
        return alive

    def _repo(self) -> str | None:
        remotes = self._checkout.remotes()
        if not remotes:
            self.notes.append("repo: this folder, which has no remote")
            return None
        repo = name_of_remote(remotes.get("origin") or next(iter(remotes.values())), self._server_url)
        self.notes.append(f"repo {repo}, from the git remote")
        return repo

    def _base(self) -> str:
        if default := self._checkout.ask("symbolic-ref", "--short", "refs/remotes/origin/HEAD"):
            branch = default.partition("/")[2]
            self.notes.append(f"base branch {branch}, the remote's default")
        else:
            branch = self._checkout.branch() or "main"
            self.notes.append(f"base branch {branch}, the one checked out")
        return branch

    def _hints(self, file: str) -> list[Hint]:
        try:
            text, _ = decode(self._checkout.read(file) or b"", file)
        except ReadError:
            return []
        return upstream_hints(text, self._server_url)

    def _targets(self) -> Iterator[tuple[str, str | None, Listing]]:
        files = self._choices.files or self._found_files()
        sources_known = self._choices.upstreams or all(map(self._hints, files))
        if not files or not sources_known:
            raise UsageError(
                "no comment says where the pins come from; give --upstream owner/repo@branch:path"
            )
        for file in files:
            lists = load_sections(self._checkout.read, file, "the checkout's")
            # The sections that hold the comments are watched, or else the usual one.
            annotated = [section for section in lists if self._is_annotated(lists[section], section)]
            chosen = annotated or list(lists)[:1]
            self.notes += [f"section {section} of {file}" for section in chosen if section]
            for section in chosen:
                yield file, section, lists[section]

    def _found_files(self) -> list[str]:
        listed = self._checkout.ask("ls-files", "-z", "--cached", "--others", "--exclude-standard") or ""
        paths = [path for path in listed.split("\0") if _has_a_format(path)]
        usual = [path for path in paths if _USUAL.search(path)]
        if not usual and "pyproject.toml" in paths:
            usual = ["pyproject.toml"]
        files = [path for path in paths if self._hints(path) and (path in usual or self._has_pins(path))]
        if self._choices.upstreams:
            files = files or usual or list(filter(self._has_pins, paths))
            if len(files) != 1:
                raise UsageError(f"give --file: {', '.join(files[:10]) or 'no requirements file was found'}")
        self.notes += [f"target file {file}" for file in files]
        return files

    def _is_annotated(self, listing: Listing, section: str | None) -> bool:
        return bool(upstream_hints(section_text(listing, section), self._server_url))

    def _has_pins(self, file: str) -> bool:
        try:
            lists = load_sections(self._checkout.read, file, "")
        except ReadError:
            return False
        return any(listing.pins for listing in lists.values())

    def _platforms(self, listing: Listing) -> list[str]:
        platforms = platforms_in_markers(listing)
        self.notes.append(f"platform {', '.join(platforms)}; add the others that you test")
        return platforms

    def _pythons(self, file: str, listing: Listing) -> list[str]:
        project = (self._checkout.read("pyproject.toml") or b"").decode(errors="replace")
        if versions := re.findall(r"Programming Language :: Python :: (3\.\d\d?)\b", project):
            source = "pyproject.toml's classifiers"
        elif versions := pythons_in_markers(listing):
            source = f"the markers in {file}"
        else:
            versions = [f"3.{sys.version_info.minor}"]
            source = "the Python that runs driftbot; list all that you test"
        self.notes.append(f"Python {', '.join(versions)}, from {source}")
        return versions


def _has_a_format(path: str) -> bool:
    return inside_path(path) == path and any(candidate.takes(path) for candidate in FORMATS.values())


def _watch_name(file: str, earlier: Sequence[WatchDraft]) -> str:
    name = re.sub(r"[^A-Za-z0-9]+", "-", PurePosixPath(file).stem).strip("-")[:80] or "pins"
    if any(draft.name == name for draft in earlier):
        return f"{name}-{len(earlier) + 1}"
    return name
