"""The few fields of GitHub's webhook payloads that driftbot reads."""

from msgspec import Struct


class AnyObject(Struct):
    """Any JSON object."""


class Named(Struct):
    """A repository, an account, a branch or a label."""

    full_name: str = ""
    login: str = ""
    name: str = ""
    default_branch: str = ""


class Push(Struct):
    """A branch or a tag was made, moved or deleted."""

    ref: str
    repository: Named
    created: bool = False


class EventSide(Struct):
    """A pull request's head or base."""

    ref: str
    repo: Named | None = None


class EventPull(Struct):
    """A pull request."""

    head: EventSide
    base: EventSide


class PullEvent(Struct):
    """Something was done to a pull request."""

    action: str
    pull_request: EventPull
    repository: Named
    label: Named | None = None


class CheckSuite(Struct):
    """The check runs of one workflow or one CI service, on one commit."""

    head_branch: str | None = None
    conclusion: str | None = None
    pull_requests: list[EventPull] = []

    @property
    def branches(self) -> list[str]:
        """`head_branch` is only the first branch that the commit was pushed to."""
        names = [pull.head.ref for pull in self.pull_requests]
        return [self.head_branch, *names] if self.head_branch else names


class CheckSuiteEvent(Struct):
    """A check suite was asked for, or has ended."""

    action: str
    check_suite: CheckSuite
    repository: Named


class EventCheckRun(Struct):
    """One check, such as a job of a workflow."""

    check_suite: CheckSuite


class CheckRunEvent(Struct):
    """A check run has started or ended."""

    action: str
    check_run: EventCheckRun
    repository: Named


class StatusEvent(Struct):
    """A commit was given a status."""

    state: str
    branches: list[Named]
    """Up to ten branches that hold the commit, whether or not it is their head."""
    repository: Named


class EventInstallation(Struct):
    """The App's installation on one account."""

    account: Named | None = None


class InstallationEvent(Struct):
    """An installation, its permissions or its repositories have changed."""

    installation: EventInstallation
    action: str = ""
    repositories_added: list[Named] = []
    repositories_removed: list[Named] = []


class RepositoryEvent(Struct):
    """Any event in a repository. Only a push has a `ref` that starts with `refs/`."""

    repository: Named
    ref: str | None = None
