"""What `init` can tell from a checkout and from the upstreams that its files name."""

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from driftbot._config.repos import locate
from driftbot._discover.hints import (
    Hint,
    hint_from_address,
    platforms_in_markers,
    pythons_in_markers,
    section_text,
    until_suggestions,
    upstream_hints,
)
from driftbot._discover.scaffold import UpstreamDraft, WatchDraft
from driftbot._formats.listing import Listing, load_sections
from driftbot._local.checkout import Checkout
from driftbot._remote.session import Session
from driftbot._util.encoding import decode
from driftbot._util.errors import ReadError, UsageError
from driftbot._util.names import inside_path, is_branch, is_slug
from driftbot._watcher.config_source import parse_address

_USUAL = re.compile(r"(?i)(requirements|constraints)[^/]*(/[^/]+)?\.(txt|in)$")


def remote_name(checkout: Checkout, server_url: str) -> str | None:
    """The checkout's remote as a config names it: `owner/repo` if it is on GitHub."""
    remotes = checkout.remotes()
    url = remotes.get("origin") or next(iter(remotes.values()), None)
    if url is None:
        return None
    url = re.sub(r"(?<=^http://)[^/@]*@|(?<=^https://)[^/@]*@", "", url)
    hosts = "|".join(re.escape(host) for host in ("github.com", urlsplit(server_url).hostname) if host)
    folder = re.escape(server_url.removeprefix("file://"))
    start = rf"^(?:{re.escape(server_url)}/|{folder}/|(?:\w+://)?(?:\w+@)?(?:{hosts})[:/])"
    slug = re.sub(start, "", url).rstrip("/").removesuffix(".git")
    return slug if re.match(start, url) and is_slug(slug) else url


@dataclass
class Guesser:
    session: Session
    checkout: Checkout
    guesses: list[str] = field(default_factory=list)
    _read: set[UpstreamDraft] = field(default_factory=set)

    def watches(
        self, files: Sequence[str], upstreams: Sequence[str], pythons: Sequence[str], platforms: Sequence[str]
    ) -> list[WatchDraft]:
        remote = remote_name(self.checkout, self.session.settings.server_url)
        self.guesses.append(
            f"repo {remote}, from the git remote" if remote else "repo: this folder, which has no remote"
        )
        default = self.checkout.ask("symbolic-ref", "--short", "refs/remotes/origin/HEAD")
        branch = default.partition("/")[2] if default else self.checkout.branch() or "main"
        self.guesses.append(
            f"base branch {branch}, " + ("the remote's default" if default else "the one checked out")
        )
        given = [self._given(text) for text in upstreams]
        drafts: list[WatchDraft] = []
        for file, section, listing in self._targets(files, bool(given)):
            name = re.sub(r"[^A-Za-z0-9]+", "-", PurePosixPath(file).stem).strip("-")[:80] or "pins"
            taken = any(draft.name == name for draft in drafts)
            drafts.append(
                WatchDraft(
                    f"{name}-{len(drafts) + 1}" if taken else name,
                    remote or ".",
                    branch,
                    file,
                    section,
                    pythons or self._pythons(file, listing),
                    platforms or self._platforms(listing),
                    self._upstreams(file, listing, given or self._hints(file), given=bool(given)),
                    [package for package, pin in listing.pins.items() if pin.annotations.source],
                    list(until_suggestions(listing, remote if remote and is_slug(remote) else "owner/repo")),
                )
            )
        # Where other upstreams could be read, one that cannot is a dead link, and would fail every plan.
        if self._read and not (files or given):
            for dead in [draft for draft in drafts if self._read.isdisjoint(draft.upstreams)]:
                self.guesses.append(f"{dead.file} is left out, since its upstream cannot be read")
                drafts.remove(dead)
        return drafts

    def _given(self, text: str) -> Hint:
        server = self.session.settings.server_url
        if hint := hint_from_address(text, server):
            return hint
        if (address := parse_address(text, server)) and address.path:
            return Hint(address.repo.name, address.branch, address.path)
        raise UsageError(
            f"--upstream {text!r} is neither owner/repo@branch:path nor a file's address on GitHub"
        )

    def _hints(self, file: str) -> list[Hint]:
        try:
            return upstream_hints(
                decode(self.checkout.read(file) or b"", file)[0], self.session.settings.server_url
            )
        except ReadError:
            return []

    def _targets(self, files: Sequence[str], has_upstream: bool) -> Iterator[tuple[str, str | None, Listing]]:
        if not files:
            known = (
                self.checkout.ask("ls-files", "-z", "--cached", "--others", "--exclude-standard") or ""
            ).split("\0")
            texts = [
                p for p in known if p.endswith((".txt", ".in", "pyproject.toml")) and inside_path(p) == p
            ]
            usual = [p for p in texts if _USUAL.search(p)] or [p for p in texts if p == "pyproject.toml"]
            files = [p for p in texts if self._hints(p) and (p in usual or self._is_requirements(p))]
            if has_upstream:
                files = files or usual or [p for p in texts if self._is_requirements(p)]
                if len(files) != 1:
                    raise UsageError(
                        f"give --file: {', '.join(files[:10]) or 'no requirements file was found'}"
                    )
            self.guesses += [f"target file {file}" for file in files]
        if not files or not (has_upstream or all(map(self._hints, files))):
            raise UsageError(
                "no comment says where the pins come from; give --upstream owner/repo@branch:path"
            )
        for file in files:
            lists = load_sections(self.checkout.read, file, "the checkout's")
            # In a pyproject.toml, the sections that hold the comments; failing that, the usual one.
            chosen = [s for s, listing in lists.items() if self._is_annotated(listing, s)] or list(lists)[:1]
            self.guesses += [f"section {section} of {file}" for section in chosen if section]
            yield from ((file, section, lists[section]) for section in chosen)

    def _is_annotated(self, listing: Listing, section: str | None) -> bool:
        return bool(upstream_hints(section_text(listing, section), self.session.settings.server_url))

    def _platforms(self, listing: Listing) -> list[str]:
        platforms = platforms_in_markers(listing)
        self.guesses.append(f"platform {', '.join(platforms)}; add the others that you test")
        return platforms

    def _is_requirements(self, file: str) -> bool:
        try:
            return any(listing.pins for listing in load_sections(self.checkout.read, file, "").values())
        except ReadError:
            return False

    def _pythons(self, file: str, listing: Listing) -> list[str]:
        project = (self.checkout.read("pyproject.toml") or b"").decode(errors="replace")
        choices = (
            (
                re.findall(r"Programming Language :: Python :: (3\.\d\d?)\b", project),
                "pyproject.toml's classifiers",
            ),
            (pythons_in_markers(listing), f"the markers in {file}"),
            ([f"3.{sys.version_info.minor}"], "the Python that runs driftbot; list all that you test"),
        )
        versions, source = next(choice for choice in choices if choice[0])
        self.guesses.append(f"Python {', '.join(versions)}, from {source}")
        return versions

    def _upstreams(
        self, file: str, target: Listing, hints: Sequence[Hint], *, given: bool
    ) -> list[UpstreamDraft]:
        """Those that can be read. If none can, as without a network, the first is taken on trust."""
        drafts: dict[UpstreamDraft, None] = {}
        doubtful: list[tuple[UpstreamDraft, ReadError]] = []
        for hint in hints:
            draft = self._draft(hint, given=given)
            repo = locate(draft.repo, self.session.settings.server_url, None)
            try:
                if not is_branch(draft.branch) or inside_path(draft.file) != draft.file:
                    raise ReadError(f"{hint.path} is no branch and path in {hint.repo}")
                clone = self.session.clone(repo)
                lists = load_sections(
                    partial(clone.read, clone.head(draft.branch)), draft.file, f"{repo}@{draft.branch}"
                )
                shared = {
                    section: len(listing.pins.keys() & target.pins.keys())
                    for section, listing in lists.items()
                }
                draft = draft._replace(section=max(shared, key=shared.__getitem__))
            except ReadError as error:
                doubtful.append((draft, error))
                continue
            if draft not in drafts and not given:
                named = f"its branch {hint.branch} is gone" if hint.branch else "it names no branch"
                which = (
                    ""
                    if hint.branch == draft.branch or hint.from_address
                    else f"; {named}, so check that one"
                )
                self.guesses.append(
                    f"upstream {repo}@{draft.branch}:{draft.file}, from {file}:{hint.line}{which}"
                )
            drafts[draft] = None
            self._read.add(draft)
        for draft, fault in doubtful:
            kept = given or not drafts
            drafts |= {draft: None} if kept else {}
            verdict = "could not be checked" if kept else "is left out"
            self.guesses.append(f"upstream {draft.repo}@{draft.branch}:{draft.file} {verdict}: {fault}")
        return list(drafts)

    def _draft(self, hint: Hint, *, given: bool) -> UpstreamDraft:
        if hint.branch and given:
            return UpstreamDraft(hint.repo, hint.branch, hint.path)
        ref, _, path = hint.path.partition("/") if hint.from_address else ("", "", hint.path)
        clone = self.session.clone(locate(hint.repo, self.session.settings.server_url, None))
        try:
            names = clone.branches()
            if hint.branch in names:
                return UpstreamDraft(hint.repo, hint.branch, path)
            for name in names if hint.from_address else ():
                if hint.path.startswith(f"{name}/"):
                    return UpstreamDraft(hint.repo, name, hint.path.removeprefix(f"{name}/"))
            # A commit or a tag never moves, so there would be nothing to watch.
            if not ref or re.fullmatch(r"[0-9a-f]{7,40}|v?\d.*", ref):
                ref = clone.default_branch() or (names[0] if len(names) == 1 else "main")
        except ReadError:
            pass
        return UpstreamDraft(hint.repo, ref or hint.branch or "main", path)
