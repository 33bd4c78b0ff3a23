"""What a `[watch.pull_request]` table of the right shape can still get wrong."""

import re
from collections.abc import Iterator
from string import Formatter

from driftbot._config.schema import PullRequest, Watch
from driftbot._util.names import SLUG, is_branch, is_glob


def pull_request_faults(request: PullRequest, watch: Watch) -> Iterator[str]:
    branch, is_per_package = request.branch_template, request.per == "package"
    yield from _template("title", request.title, ("summary", "Summary", "watch", "base"))
    yield from _template(
        "branch", branch, ("watch", "base", "package") if is_per_package else ("watch", "base")
    )
    if not is_branch(watch.branch_for("base", "package")):
        yield f"branch is {branch!r}, which makes no branch name"
    if is_per_package and "{package}" not in branch:
        yield 'branch needs {package}, since per is "package"'
    has_several_bases = len(set(watch.branches)) > 1 or any(map(is_glob, watch.branches))
    if has_several_bases and "{base}" not in branch:
        yield "branch needs {base}, since the watch has several base branches"
    if any(watch.branch_for(base, "package") == base for base in watch.branches):
        yield "branch must not be the base branch itself"
    if request.issue and not re.fullmatch(rf"({SLUG})?#\d+|https?://\S+/issues/\d+", request.issue):
        yield f"issue is {request.issue!r}; write #123, owner/repo#123 or the issue's address"
    if isinstance(request.signoff, str) and not re.fullmatch(
        r"[^<>\r\n]*[^<>\s] <[^<>\s]+@[^<>\s]+>", request.signoff
    ):
        yield f"signoff is {request.signoff!r}; write Name <address>"


def _template(key: str, template: str, names: tuple[str, ...]) -> Iterator[str]:
    fault = f"{key} is {template!r}; in braces it may hold only {', '.join(names)}"
    try:
        for _, name, spec, conversion in Formatter().parse(template):
            if name is not None and (name not in names or spec or conversion):
                yield fault
    except ValueError:
        yield fault
