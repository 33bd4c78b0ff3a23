"""From the address of an upstream to a revision, a file and a section that can really be read."""

import re
from collections.abc import Sequence
from contextlib import suppress

from msgspec import Struct

from driftbot._config.repos import Repo, locate
from driftbot._evidence.comments.addresses import FileAddress, address_in_url
from driftbot._formats.listing import Listing
from driftbot._git.checkout import Checkout
from driftbot._git.refs import RefKind
from driftbot._init.config_text import UpstreamDraft
from driftbot._init.submodules import Submodule, address_in_submodule
from driftbot._session import Session
from driftbot._util.errors import BadFile, NoSuchCommit, ReadError, UsageError
from driftbot._util.names import inside_path, is_branch
from driftbot._util.records import replace
from driftbot._watcher.config_source import parse_address
from driftbot._watcher.named import find_named
from driftbot._watcher.named_sources import closest_section
from driftbot._watcher.remotes import Remotes

_LIKE_A_TAG = re.compile(r"v\d[\w.-]*|\d+\.\d+\.\d+[\w.-]*|[0-9a-f]{40}")
_LIKE_A_COMMIT = re.compile(r"[0-9a-f]{7,40}")


class UpstreamFinder(Struct):
    """Looks each address up in its repository, and tells the user in `notes` what came of it."""

    session: Session
    checkout: Checkout
    submodules: Sequence[Submodule]
    notes: list[str]

    def address_from_flag(self, text: str) -> FileAddress:
        server_url = self.session.settings.server_url
        if address := address_in_url(text, server_url) or address_in_submodule(text, self.submodules):
            return address
        named = parse_address(text, server_url)
        if named is None or named.path is None:
            raise UsageError(
                f"--upstream {text!r} is neither owner/repo@branch:path, "
                "a file's address on GitHub, nor a file in a submodule"
            )
        return FileAddress(named.repo.name, named.branch, named.path)

    def find(
        self, file: str, target: Listing, addresses: Sequence[FileAddress], *, given: bool
    ) -> list[UpstreamDraft]:
        """Those that can be read. If none can be reached, as without a network, the first is trusted."""
        drafts: list[UpstreamDraft] = []
        doubtful: dict[UpstreamDraft, ReadError] = {}
        for address in addresses:
            try:
                draft = self.checked(address, target, given=given)
            except ReadError as error:
                doubtful[_unchecked(address)] = error
                continue
            if draft not in drafts and not given:
                self.note_choice(address, draft, file)
            drafts.append(draft)
        for draft, fault in doubtful.items():
            if given or not (drafts or isinstance(fault, BadFile)):
                drafts.append(draft)
                self.notes.append(f"upstream {draft} could not be checked: {fault}")
            else:
                self.notes.append(f"upstream {draft} is left out: {fault}")
        return list(dict.fromkeys(drafts))

    def checked(self, address: FileAddress, target: Listing, *, given: bool) -> UpstreamDraft:
        """The upstream, with the section most like the target. Raises `ReadError` if it is not there."""
        draft = self._draft(address, given=given)
        if not is_branch(draft.revision) or inside_path(draft.file) != draft.file:
            raise BadFile(f"{draft.revision}:{draft.file} is no branch and path in {draft.repo}")
        revision = find_named(self.session, self._locate(draft.repo), draft.revision)
        return replace(draft, section=closest_section(revision, draft.file, set(target.pins)))

    def note_choice(self, address: FileAddress, draft: UpstreamDraft, file: str) -> None:
        self.notes.append(f"upstream {draft}, from {file}:{address.line}{_doubt(address, draft)}")

    def _locate(self, repo: str) -> Repo:
        try:
            return locate(repo, self.session.settings.server_url, self.checkout.root)
        except ValueError as error:
            raise ReadError(str(error)) from None

    def _draft(self, address: FileAddress, *, given: bool) -> UpstreamDraft:
        """A flag's ref and a `Source:` comment's branch count. Otherwise a submodule comes first."""
        submodule = next((s for s in self.submodules if s.repo.lower() == address.repo.lower()), None)
        if submodule and not (address.ref or address.is_a_link):
            return self._at_submodule(submodule, address.path)
        named, kind = self._named(address)
        if given:
            return named
        if submodule and not (address.ref and kind is RefKind.BRANCH):
            return self._at_submodule(submodule, named.file)
        if kind in (RefKind.BRANCH, RefKind.TAG):
            return named
        if address.is_a_link and kind is None and not re.match(r"v?\d|[0-9a-f]{7}", named.revision):
            return named
        # A commit never moves, so there would be nothing to watch.
        default = Remotes(self.session).default_branch(self._locate(address.repo))
        return UpstreamDraft(address.repo, default, named.file)

    def _named(self, address: FileAddress) -> tuple[UpstreamDraft, RefKind | None]:
        """What the address names, and its kind if the repository has it."""
        for name, path in address.readings():
            with suppress(NoSuchCommit):
                kind = find_named(self.session, self._locate(address.repo), name).ref.kind
                return UpstreamDraft(address.repo, name, path, is_branch=kind is RefKind.BRANCH), kind
        return _unchecked(address), None

    def _at_submodule(self, submodule: Submodule, path: str) -> UpstreamDraft:
        commit = self.checkout.submodules()[submodule.path]
        return UpstreamDraft(submodule.repo, commit, path, is_branch=False, submodule=submodule.path)


def _unchecked(address: FileAddress) -> UpstreamDraft:
    """The address as it reads, for a repository that cannot be asked."""
    name, path = next(address.readings(), ("main", address.likeliest_path))
    return UpstreamDraft(address.repo, name, path, is_branch=not _LIKE_A_TAG.fullmatch(name))


def _doubt(address: FileAddress, draft: UpstreamDraft) -> str:
    if address.ref == draft.revision or address.is_a_link or draft.submodule:
        return ""
    if address.ref and not _LIKE_A_COMMIT.fullmatch(address.ref):
        return f"; its branch {address.ref} is gone, so check that one"
    return "; it names no branch, so check that one"
