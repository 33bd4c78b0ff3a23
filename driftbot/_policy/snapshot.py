"""Everything that was read for one watch on one base branch."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from fnmatch import fnmatchcase

from driftbot._config.repos import Repo
from driftbot._config.schema import Policy, Probe, Watch
from driftbot._names import PullRef, branch_part
from driftbot._requirements.cells import Matrix
from driftbot._requirements.comments import Origin
from driftbot._requirements.listing import Listing


@dataclass(frozen=True, eq=False)
class Tracked:
    """A file on a branch, at the commit that was read."""

    repo: Repo
    branch: str
    commit: str
    """Empty for a working tree that has none."""
    file: str
    listing: Listing

    @property
    def where(self) -> str:
        return f"{self.repo}@{self.branch}"

    @property
    def origin(self) -> Origin:
        return Origin(self.repo.name, self.file, self.commit, self.branch)

    def matches(self, pattern: str) -> bool:
        """`pattern` is `owner/repo@branch`, `owner/repo@branch:file` or a branch, which may be a glob."""
        return fnmatchcase(self.branch, branch_part(pattern, self.repo.name, self.file)[0])


def branch_list(wheres: Iterable[str]) -> str:
    """`a/b@one, two, c/d@three`: a repository is not repeated."""
    names, prefix = [], "@"
    for where in dict.fromkeys(wheres):
        names.append(where.removeprefix(prefix))
        prefix = where.rpartition("@")[0] + "@"
    return ", ".join(names)


class Answer(StrEnum):
    YES = "yes"
    NO = "no"
    UNKNOWN = "unknown"


def together(answers: Iterable[Answer]) -> Answer:
    given = set(answers)
    return Answer.NO if Answer.NO in given else Answer.YES if given == {Answer.YES} else Answer.UNKNOWN


@dataclass(frozen=True)
class Evidence:
    answer: Answer
    why: str
    branch: str | None = None
    """None for a condition that is the same on all branches, such as a date."""
    counts: bool = True
    """False for a source branch outside `until.branches`, which is asked only for the `waiting` rule."""


@dataclass(frozen=True)
class Terms:
    """A pin's `until`, from the config or from its comments."""

    pulls: tuple[PullRef, ...] = ()
    probe: Probe | None = None
    dates: tuple[date, ...] = ()
    released: str | None = None
    branches: tuple[str, ...] = ()
    unreadable: tuple[str, ...] = ()
    comment: str | None = None
    """What the `Until:` line should say, where the config decides that."""


@dataclass(frozen=True)
class Condition:
    terms: Terms
    evidence: tuple[Evidence, ...]

    @property
    def answer(self) -> Answer:
        return together(item.answer for item in self.evidence if item.counts)

    def by_branch(self, *, all_asked: bool = False) -> dict[str, Answer]:
        answers: dict[str, list[Answer]] = {}
        for item in self.evidence:
            if item.branch and (item.counts or all_asked):
                answers.setdefault(item.branch, []).append(item.answer)
        return {branch: together(given) for branch, given in answers.items()}

    def by_evidence(self) -> dict[tuple[Answer, str], list[str]]:
        """The branches that gave each answer for the same reason."""
        branches: dict[tuple[Answer, str], list[str]] = {}
        for item in self.evidence:
            if item.branch and item.counts:
                branches.setdefault((item.answer, item.why), []).append(item.branch)
        return branches

    @property
    def progress(self) -> str:
        answers = list(self.by_branch().values())
        noun = "branch" if len(answers) == 1 else "branches"
        fix = [f"fix on {answers.count(Answer.YES)} of {len(answers)} {noun}"] if answers else []
        return "; ".join((*fix, *(item.why for item in self.evidence if not item.branch)))


@dataclass(frozen=True)
class Rule:
    """How one pin is looked after."""

    policy: Policy
    sources: tuple[Tracked, ...] = ()
    allow_downgrade: bool = False
    remove: bool = False
    reason: str | None = None
    until: Terms | None = None
    copied_from: Origin | None = None
    """Its `Source:` comment, if that names a tracked repository and file."""
    without_comments: "Rule | None" = None
    """Where `until` comes from a comment: the rule that would apply if the comments were gone."""


@dataclass(frozen=True)
class Snapshot:
    watch: Watch
    base: str
    target: Tracked | None = None
    upstreams: tuple[Tracked, ...] = ()
    matrix: Matrix = ()
    rules: Mapping[str, Rule] = field(default_factory=dict)
    conditions: Mapping[str, Condition] = field(default_factory=dict)
    baselines: Mapping[Origin, Listing | None] = field(default_factory=dict)
    """Sources as they were at the commits in `Source:` lines; None where there is no such commit."""
    errors: tuple[str, ...] = ()

    @property
    def where(self) -> str:
        return f"{self.watch.repo}@{self.base}"

    def shares_branch(self, file: Tracked) -> bool:
        """Whether another file on its branch is tracked."""
        return any(other.file != file.file and other.where == file.where for other in self.upstreams)

    def short_label(self, file: Tracked) -> str:
        """Its branch, and its path too where the branch alone does not tell it apart."""
        return f"{file.branch}:{file.file}" if self.shares_branch(file) else file.branch

    def label(self, file: Tracked) -> str:
        return f"{file.repo}@{self.short_label(file)}"

    @property
    def files(self) -> tuple[Tracked, ...]:
        return (self.target, *self.upstreams) if self.target else self.upstreams
