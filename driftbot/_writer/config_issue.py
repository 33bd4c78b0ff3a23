"""The one issue that tells a repository's owners what is wrong with its config."""

from collections.abc import Sequence
from http import HTTPStatus

from driftbot._github import replies
from driftbot._github.api import Api, Rejected, Uncertain
from driftbot._report.onboarding import ISSUE_TITLE, MENDED, broken_config
from driftbot._report.result import Outcome
from driftbot._report.visit import Notice, Subject
from driftbot._util.digest import digest
from driftbot._util.retrying import retry

_MARK = "<!-- driftbot:config-issue:1 "


class ConfigIssue:
    """Opens and edits the issue. Its mark has a digest of the faults, so a closed one stays closed."""

    def __init__(self, api: Api, login: str) -> None:
        """`login` is the App's. Anybody can paste a mark, so only its own issues count."""
        self._api = api
        self._login = login

    def tell(self, faults: Sequence[str]) -> Notice | None:
        try:
            # Each attempt looks for the issue first, so a lost reply makes no second one.
            return retry(lambda: self._tell(faults), on=Uncertain)
        except Rejected as error:
            if error.status == HTTPStatus.GONE:  # Issues were turned off a moment ago.
                return None
            raise

    def close(self) -> Notice | None:
        issue = self._find()
        body = f"{MENDED}\n\n{_MARK}mended -->"
        if issue is None or f"{_MARK}mended" in (issue.body or ""):
            return None
        self._edit(issue, {"body": body, "state": "closed"})
        return Notice(Subject.CONFIG_ISSUE, Outcome.CLOSED, issue.html_url)

    def _tell(self, faults: Sequence[str]) -> Notice | None:
        mark = f"{_MARK}{digest(*faults)[:16]} -->"
        body = f"{broken_config(faults)}\n\n{mark}"
        issue = self._find()
        if issue is None:
            issue = self._api.write("POST", "/issues", {"title": ISSUE_TITLE, "body": body}, replies.Issue)
            return Notice(Subject.CONFIG_ISSUE, Outcome.OPENED, issue.html_url)
        if mark in (issue.body or ""):
            return None
        self._edit(issue, {"body": body, "state": "open"})
        return Notice(Subject.CONFIG_ISSUE, Outcome.UPDATED, issue.html_url)

    def _edit(self, issue: replies.Issue, fields: dict[str, str]) -> None:
        self._api.write("PATCH", f"/issues/{issue.number}", fields, replies.Issue, repeatable=True)

    def _find(self) -> replies.Issue | None:
        for page in self._api.each_page("/issues", list[replies.Issue], state="all", creator=self._login):
            for issue in page:
                if not issue.pull_request and (_MARK in (issue.body or "") or issue.title == ISSUE_TITLE):
                    return issue
        return None
