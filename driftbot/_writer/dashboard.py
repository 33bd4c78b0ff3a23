"""One issue in each target repository that shows how its watches stand."""

import hashlib
import re
from collections.abc import Collection, Sequence

from driftbot._config.repos import Repo
from driftbot._github import replies
from driftbot._github.api import Uncertain
from driftbot._local.process_lock import locked
from driftbot._report import dashboard
from driftbot._report.result import Result
from driftbot._session import Session
from driftbot._util.errors import WriteError
from driftbot._util.retrying import retry
from driftbot._writer.inspector import Inspector

LABEL = "driftbot-dashboard"
_MARK = "<!-- driftbot:dashboard:1 -->"
_INTRO = f"{_MARK}\ndriftbot edits this issue when the pins' standing changes. Close it to stop that."
_SECTION = re.compile(r"(?m)^<!-- driftbot:watch (\S+) (\w+) -->\s*$")
_ROOM = 64_000


def sections_of(body: str) -> dict[str, tuple[str, str]]:
    """Each watch's digest and text."""
    parts = _SECTION.split(body.replace("\r\n", "\n"))[1:]
    return {
        name: (digest, text.strip())
        for name, digest, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    }


def dashboard_body(old: str, results: Sequence[Result], watches: Collection[str]) -> str | None:
    """The new body, or None if it would say nothing new. Watches that did not run keep their sections."""
    before = sections_of(old)
    sections = {name: before[name] for name in watches if name in before}
    by_watch: dict[str, list[Result]] = {}
    for result in results:
        by_watch.setdefault(result.plan.snapshot.watch.name, []).append(result)
    for name, own in by_watch.items():
        bases = dashboard.sections(own)
        room = (_ROOM // len(watches) - len(name) - 60) // len(bases)
        text = "\n\n".join(_cut(base, room) for base in bases)
        # Commits move every day, and a rate limit's countdown every second; neither is news.
        steady = re.sub(r"\b[0-9a-f]{12,40}\b|\bin \d+ s\b", "", text)
        digest = hashlib.sha256(steady.encode()).hexdigest()[:16]
        if sections.get(name, ("",))[0] != digest:
            sections[name] = digest, text
    if sections == before:
        return None
    texts = (
        f"<!-- driftbot:watch {name} {sections[name][0]} -->\n{sections[name][1]}"
        for name in watches
        if name in sections
    )
    # What a person has written above the mark is theirs.
    return _cut(old.partition(_MARK)[0] + "\n\n".join((_INTRO, *texts)), _ROOM + 1000)


def _cut(text: str, room: int) -> str:
    note = "\n\nCut for length: see `driftbot plan`."
    if len(text) <= room:
        return text
    return text[: max(0, room - len(note))].rpartition("\n")[0] + note


def keep_dashboard(
    session: Session, inspector: Inspector, repo: Repo, results: Sequence[Result], watches: Collection[str]
) -> None:
    """Open or edit the repository's dashboard. `watches` names all that have a section in it."""
    with locked(session.settings.cache, f"the dashboard of {repo}"):
        # Each attempt looks for the issue first, so a lost reply makes no second one.
        retry(lambda: _keep(session, inspector, repo, results, watches), on=Uncertain)


def _keep(
    session: Session, inspector: Inspector, repo: Repo, results: Sequence[Result], watches: Collection[str]
) -> None:
    api = inspector.api
    issue = _find(session, inspector, repo)
    old = issue.body if issue else None
    body = dashboard_body(old or "", results, watches)
    if issue:
        if body and issue.state == "open":
            api.write("PATCH", f"/issues/{issue.number}", {"body": body}, replies.Issue)
        return
    # Anyone may open an issue, but one by someone without write access would never be found again.
    if not api.get("", replies.Access).permissions.get("push", True) and not _is_installation(session):
        raise WriteError(f"the dashboard needs a token with write access to {repo}")
    made = api.write(
        "POST", "/issues", {"title": "Pin drift dashboard", "body": body, "labels": [LABEL]}, replies.Issue
    )
    first = _find(session, inspector, repo)
    if first and first.number != made.number:
        # A run on another machine was quicker.
        twin = {"state": "closed", "body": f"The dashboard is #{first.number}.", "labels": []}
        api.write("PATCH", f"/issues/{made.number}", twin, replies.Issue)


def _find(session: Session, inspector: Inspector, repo: Repo) -> replies.Issue | None:
    """By its label; if someone has taken that off, by its remembered number or among the latest issues."""
    api, key = inspector.api, ("dashboard", repo.url)

    def first(issues: Sequence[replies.Issue | None]) -> replies.Issue | None:
        marked = (i for i in issues if i and not i.pull_request and _MARK in (i.body or "").splitlines())
        # A stranger cannot set the label, so it vouches for an author who has lost their access since.
        own = [issue for issue in marked if issue.has_label(LABEL) or inspector.trusts(issue)]
        return min(own, key=lambda issue: issue.number, default=None)

    number = session.store.get(key, int)
    issue = (
        first(api.pages("/issues", list[replies.Issue], state="all", labels=LABEL))
        or (first([api.find(f"/issues/{number}", replies.Issue)]) if number else None)
        or first(api.get("/issues", list[replies.Issue], state="all", sort="updated", per_page=100))
    )
    if issue and issue.number != number:
        session.store.put(key, issue.number)
    return issue


def _is_installation(session: Session) -> bool:
    """An App's or a workflow's token, for which a repository's `permissions` say nothing."""
    return bool(session.settings.app) or (session.settings.token or "").startswith("ghs_")
