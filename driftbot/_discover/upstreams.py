"""From a hint at an upstream to a branch, a file and a section that can really be read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from driftbot._config.repos import locate
from driftbot._discover.config_text import UpstreamDraft
from driftbot._discover.hints import Hint, hint_from_address
from driftbot._formats.listing import Listing, load_sections
from driftbot._remote.clone import Clone
from driftbot._remote.session import Session
from driftbot._util.errors import ReadError, UsageError
from driftbot._util.names import inside_path, is_branch
from driftbot._watcher.config_source import parse_address


def hint_from_flag(text: str, server_url: str) -> Hint:
    if hint := hint_from_address(text, server_url):
        return hint
    address = parse_address(text, server_url)
    if address is None or address.path is None:
        raise UsageError(
            f"--upstream {text!r} is neither owner/repo@branch:path nor a file's address on GitHub"
        )
    return Hint(address.repo.name, address.branch, address.path)


@dataclass
class UpstreamFinder:
    """Looks each hint up in its repository, and tells the user in `notes` what came of it."""

    session: Session
    notes: list[str]
    readable: set[UpstreamDraft] = field(default_factory=set)

    def find(self, file: str, target: Listing, hints: Sequence[Hint], *, given: bool) -> list[UpstreamDraft]:
        """Those that can be read. If none can, as without a network, the first is taken on trust."""
        drafts: list[UpstreamDraft] = []
        doubtful: list[tuple[UpstreamDraft, ReadError]] = []
        for hint in hints:
            draft = self._draft(hint, given=given)
            try:
                draft = draft._replace(section=self._closest_section(draft, hint, target))
            except ReadError as error:
                doubtful.append((draft, error))
                continue
            if draft not in drafts and not given:
                self.notes.append(f"upstream {draft}, from {file}:{hint.line}{_branch_doubt(hint, draft)}")
            drafts.append(draft)
            self.readable.add(draft)
        for draft, fault in doubtful:
            if given or not drafts:
                drafts.append(draft)
                self.notes.append(f"upstream {draft} could not be checked: {fault}")
            else:
                self.notes.append(f"upstream {draft} is left out: {fault}")
        return list(dict.fromkeys(drafts))

    def _clone(self, repo: str) -> Clone:
        return self.session.clone(locate(repo, self.session.settings.server_url, None))

    def _closest_section(self, draft: UpstreamDraft, hint: Hint, target: Listing) -> str | None:
        """The section of the upstream's file that shares the most packages with the target."""
        if not is_branch(draft.branch) or inside_path(draft.file) != draft.file:
            raise ReadError(f"{hint.path} is no branch and path in {hint.repo}")
        clone = self._clone(draft.repo)
        read = partial(clone.read, clone.head(draft.branch))
        lists = load_sections(read, draft.file, f"{draft.repo}@{draft.branch}")
        return max(lists, key=lambda section: len(lists[section].pins.keys() & target.pins.keys()))

    def _draft(self, hint: Hint, *, given: bool) -> UpstreamDraft:
        if hint.branch and given:
            return UpstreamDraft(hint.repo, hint.branch, hint.path)
        ref, path = "", hint.path
        if hint.from_address:
            ref, _, path = hint.path.partition("/")
        clone = self._clone(hint.repo)
        try:
            names = clone.branches()
            if hint.branch in names:
                return UpstreamDraft(hint.repo, hint.branch, path)
            for name in names:
                if hint.from_address and hint.path.startswith(f"{name}/"):
                    return UpstreamDraft(hint.repo, name, hint.path.removeprefix(f"{name}/"))
            # A commit or a tag never moves, so there would be nothing to watch.
            if not ref or re.fullmatch(r"[0-9a-f]{7,40}|v?\d.*", ref):
                ref = clone.default_branch() or (names[0] if len(names) == 1 else "main")
        except ReadError:
            pass
        return UpstreamDraft(hint.repo, ref or hint.branch or "main", path)


def _branch_doubt(hint: Hint, draft: UpstreamDraft) -> str:
    if hint.branch == draft.branch or hint.from_address:
        return ""
    if hint.branch:
        return f"; its branch {hint.branch} is gone, so check that one"
    return "; it names no branch, so check that one"
