"""From a hint at an upstream to a revision, a file and a section that can really be read."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from driftbot._config.repos import Repo, locate
from driftbot._discover.config_text import UpstreamDraft
from driftbot._discover.hints import Hint, hint_from_address
from driftbot._discover.submodules import Submodule, hint_from_path
from driftbot._formats.listing import Listing, load_sections
from driftbot._git.checkout import Checkout
from driftbot._git.clone import NoSuchCommit
from driftbot._git.refs import RefKind
from driftbot._session import Session
from driftbot._util.errors import BadFile, ReadError, UsageError
from driftbot._util.names import inside_path, is_branch
from driftbot._watcher.config_source import parse_address
from driftbot._watcher.named import find_named

_LIKE_A_TAG = re.compile(r"v\d[\w.-]*|\d+\.\d+\.\d+[\w.-]*|[0-9a-f]{40}")
_LIKE_A_COMMIT = re.compile(r"[0-9a-f]{7,40}")


@dataclass
class UpstreamFinder:
    """Looks each hint up in its repository, and tells the user in `notes` what came of it."""

    session: Session
    checkout: Checkout
    submodules: Sequence[Submodule]
    notes: list[str]
    readable: set[UpstreamDraft] = field(default_factory=set)

    def hint_from_flag(self, text: str) -> Hint:
        server_url = self.session.settings.server_url
        if hint := hint_from_address(text, server_url) or hint_from_path(text, self.submodules):
            return hint
        address = parse_address(text, server_url)
        if address is None or address.path is None:
            raise UsageError(
                f"--upstream {text!r} is neither owner/repo@branch:path, "
                "a file's address on GitHub, nor a file in a submodule"
            )
        return Hint(address.repo.name, address.branch, address.path)

    def find(self, file: str, target: Listing, hints: Sequence[Hint], *, given: bool) -> list[UpstreamDraft]:
        """Those that can be read. If none can be reached, as without a network, the first is trusted."""
        drafts: list[UpstreamDraft] = []
        doubtful: dict[UpstreamDraft, ReadError] = {}
        for hint in hints:
            draft = _unchecked(hint)
            try:
                draft = self._draft(hint, given=given)
                draft = replace(draft, section=self._closest_section(draft, target))
            except ReadError as error:
                doubtful[draft] = error
                continue
            if draft not in drafts and not given:
                self.notes.append(f"upstream {draft}, from {file}:{hint.line}{_doubt(hint, draft)}")
            drafts.append(draft)
            self.readable.add(draft)
        for draft, fault in doubtful.items():
            if given or not (drafts or isinstance(fault, BadFile)):
                drafts.append(draft)
                self.notes.append(f"upstream {draft} could not be checked: {fault}")
            else:
                self.notes.append(f"upstream {draft} is left out: {fault}")
        return list(dict.fromkeys(drafts))

    def _locate(self, repo: str) -> Repo:
        try:
            return locate(repo, self.session.settings.server_url, self.checkout.root)
        except ValueError as error:
            raise ReadError(str(error)) from None

    def _draft(self, hint: Hint, *, given: bool) -> UpstreamDraft:
        """A flag's ref and a `Source:` comment's branch count. Otherwise a submodule comes first."""
        submodule = next((s for s in self.submodules if s.repo.lower() == hint.repo.lower()), None)
        if submodule and not (hint.ref or hint.from_address):
            return self._at_submodule(submodule, hint.path)
        named, kind = self._named(hint)
        if given:
            return named
        if submodule and not (hint.ref and kind is RefKind.BRANCH):
            return self._at_submodule(submodule, named.file)
        if kind in (RefKind.BRANCH, RefKind.TAG):
            return named
        if hint.from_address and kind is None and not re.match(r"v?\d|[0-9a-f]{7}", named.revision):
            return named
        # A commit never moves, so there would be nothing to watch.
        return UpstreamDraft(hint.repo, self._default_branch(hint.repo), named.file)

    def _named(self, hint: Hint) -> tuple[UpstreamDraft, RefKind | None]:
        """What the hint names, and its kind if the repository has it."""
        for name, path in hint.readings():
            with suppress(NoSuchCommit):
                kind = find_named(self.session, self._locate(hint.repo), name).ref.kind
                return UpstreamDraft(hint.repo, name, path, is_branch=kind is RefKind.BRANCH), kind
        return _unchecked(hint), None

    def _at_submodule(self, submodule: Submodule, path: str) -> UpstreamDraft:
        commit = self.checkout.submodules()[submodule.path]
        return UpstreamDraft(submodule.repo, commit, path, is_branch=False, submodule=submodule.path)

    def _default_branch(self, repo: str) -> str:
        clone = self.session.clone(self._locate(repo))
        if default := clone.default_branch():
            return default
        names = clone.branches()
        return names[0] if len(names) == 1 else "main"

    def _closest_section(self, draft: UpstreamDraft, target: Listing) -> str | None:
        """The section of the upstream's file that shares the most packages with the target."""
        if not is_branch(draft.revision) or inside_path(draft.file) != draft.file:
            raise ReadError(f"{draft.revision}:{draft.file} is no branch and path in {draft.repo}")
        repo = self._locate(draft.repo)
        commit = find_named(self.session, repo, draft.revision).commit
        read = partial(self.session.clone(repo).read, commit)
        lists = load_sections(read, draft.file, f"{draft.repo}@{draft.revision}")
        return max(lists, key=lambda section: len(lists[section].pins.keys() & target.pins.keys()))


def _unchecked(hint: Hint) -> UpstreamDraft:
    """The hint as it reads, for a repository that cannot be asked."""
    name, path = next(hint.readings(), ("main", hint.likeliest_path))
    return UpstreamDraft(hint.repo, name, path, is_branch=not _LIKE_A_TAG.fullmatch(name))


def _doubt(hint: Hint, draft: UpstreamDraft) -> str:
    if hint.ref == draft.revision or hint.from_address or draft.submodule:
        return ""
    if hint.ref and not _LIKE_A_COMMIT.fullmatch(hint.ref):
        return f"; its branch {hint.ref} is gone, so check that one"
    return "; it names no branch, so check that one"
