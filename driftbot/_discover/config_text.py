"""The commented config that `init` writes."""

from collections.abc import Sequence
from typing import NamedTuple

import tomlkit
from tomlkit.items import Table

from driftbot._discover.hints import Suggestion
from driftbot._util.safe_text import one_line, shorten


class UpstreamDraft(NamedTuple):
    """One `[[watch.upstream]]` table."""

    repo: str
    branch: str
    file: str
    section: str | None = None

    def __str__(self) -> str:
        return f"{self.repo}@{self.branch}:{self.file}"


class WatchDraft(NamedTuple):
    """One `[[watch]]` table, and what its comments suggest."""

    name: str
    repo: str
    branch: str
    file: str
    section: str | None
    pythons: Sequence[str]
    platforms: Sequence[str]
    upstreams: Sequence[UpstreamDraft]
    followers: Sequence[str]
    suggestions: Sequence[Suggestion]


def config_text(watches: Sequence[WatchDraft]) -> str:
    document = tomlkit.document()
    document.add(
        tomlkit.comment("`driftbot validate` checks this file; `driftbot plan` shows what it leads to.")
    )
    document.add("version", 1)
    document.add(tomlkit.nl())
    tables = tomlkit.aot()
    tables.extend(map(_watch, watches))
    document.add("watch", tables)
    return tomlkit.dumps(document)


def _watch(draft: WatchDraft) -> Table:
    table = tomlkit.table()
    table.update({"name": draft.name, "repo": draft.repo, "branches": [draft.branch], "file": draft.file})
    if draft.section:
        table["section"] = draft.section
    _comments(table, "The environments that CI tests. A difference outside them is no drift.")
    table.update({"python": list(draft.pythons), "platforms": list(draft.platforms)})
    _comments(
        table, "If CI installs this file first and upstream's second:", "installed_before_upstream = true"
    )
    upstreams = tomlkit.aot()
    for repo, branch, file, section in draft.upstreams:
        upstream = tomlkit.table()
        upstream.update({"repo": repo, "branches": [branch], "file": file})
        if section:
            upstream["section"] = section
        upstream.add(tomlkit.nl())
        upstreams.append(upstream)
    # Comments for tables that do not exist yet go last, where taking the # away leaves valid TOML.
    following = ""
    if draft.followers:
        following = f"{', '.join(draft.followers[:10])}: followed already, by a Source comment. "
    _comments(upstream, f"{following}Other pins are only reported.", "To have them all follow upstream:")
    _comments(upstream, '[watch.pins."*"]', 'policy = "follow"')
    if len(draft.upstreams) > 1:
        _comments(upstream, f'source = "{draft.upstreams[0]}"')
    for suggestion in draft.suggestions:
        upstream.add(tomlkit.nl())
        _comments(upstream, *_suggested(suggestion, suggestion.package in draft.followers))
    upstream.add(tomlkit.nl())
    _comments(upstream, "To find pins that have no wheel for a tested Python:", "[watch.install_check]")
    table.add("upstream", upstreams)
    return table


def _suggested(suggestion: Suggestion, follows: bool) -> list[str]:
    lines = [f"The file says of {suggestion.package}: {shorten(suggestion.comment, 160)}"]
    if not suggestion.is_pull:
        lines.append("until.pr must be the pull request with the fix: an issue is often closed without one.")
    return [
        *lines,
        f"[watch.pins.{suggestion.package}]",
        f'policy = "{"follow" if follows else "keep"}"',
        f'until.pr = "{suggestion.reference or "owner/repo#N"}"',
    ]


def _comments(table: Table, *lines: str) -> None:
    for line in lines:
        table.add(tomlkit.comment(one_line(line)))
