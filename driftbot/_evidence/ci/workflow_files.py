"""What a workflow's file says: when it runs, and what its jobs do. No I/O."""

import posixpath
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from driftbot._formats.embedded.builder import DocumentBuilder
from driftbot._formats.interface import File
from driftbot._formats.listing import Read
from driftbot._formats.yaml_tree import Node, parse_yaml
from driftbot._policy.verdict import Status
from driftbot._util.errors import BadFile

_EXPRESSION = re.compile(r"\$\{\{.*?\}\}")
_GLOB_PARTS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*"}


class WorkflowJob(NamedTuple):
    """One job as it is written. A matrix makes several of it."""

    key: str
    name: str
    commands: tuple[str, ...]
    """The lines of its scripts, and its actions' inputs as a log shows them."""
    folders: tuple[str, ...]
    """Its working directories."""
    uses: tuple[str, ...]
    """The paths of the repository's own workflows and actions that it uses."""
    may_continue_on_error: bool

    def is_called(self, shown: str) -> bool:
        """GitHub adds a matrix's values in brackets, and a called workflow's job after a slash."""
        first, *rest = _EXPRESSION.split(self.name or self.key)
        if rest:
            return shown.startswith(first) and all(part in shown for part in rest)
        return shown == first or shown.startswith((f"{first} (", f"{first} / "))


class WorkflowFile(NamedTuple):
    """One file in .github/workflows."""

    path: str
    triggers: dict[str, Node]
    """Each event, with its filters."""
    jobs: tuple[WorkflowJob, ...]

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)

    def job_called(self, shown: str) -> WorkflowJob | None:
        """Of several that fit, the one whose name leaves the least to expressions."""
        fitting = [job for job in self.jobs if job.is_called(shown)]
        return max(fitting, key=lambda job: len(_EXPRESSION.sub("", job.name or job.key)), default=None)

    def why_not_run(self, base: str, branch: str, paths: Collection[str]) -> Status | None:
        """What keeps it from running for a pull request from `branch` that changes these paths."""
        filters = []
        for event, name in (("pull_request", base), ("push", branch)):
            if event in self.triggers and _takes_branch(self.triggers[event], name):
                filters.append(self.triggers[event])
        if not filters:
            return Status.NOT_ON_PULL_REQUESTS
        if any(_lets_through(own, "paths", path) for own in filters for path in paths):
            return None
        return Status.PATH_FILTER


def is_workflow_file(path: str) -> bool:
    return posixpath.dirname(path) == ".github/workflows" and path.endswith((".yml", ".yaml"))


def read_workflow(path: str, read: Read) -> WorkflowFile | None:
    """None if it is no YAML. A composite action is read as a workflow of one job."""
    try:
        root = parse_yaml(DocumentBuilder(File(path, read(path) or b"", "")))
    except BadFile:
        return None
    on = root["on"]
    triggers = {event: Node() for event in _texts(on)} | {event: on[event] for event in on.pairs}
    jobs = [_job(key, root["jobs"][key], root) for key in root["jobs"].pairs]
    if "runs" in root.pairs:
        jobs.append(_job("runs", root["runs"], root))
    return WorkflowFile(path, triggers, tuple(jobs))


def _job(key: str, job: Node, root: Node) -> WorkflowJob:
    commands: list[str] = []
    holders = [*job["steps"].items, job["defaults"]["run"], root["defaults"]["run"]]
    for step in job["steps"].items:
        commands += step["run"].text.replace("\\\n", " ").splitlines()
        commands += [f"{name}: {step['with'][name].text}" for name in step["with"].pairs]
    folders = dict.fromkeys(filter(None, (holder["working-directory"].text for holder in holders)))
    used = [holder["uses"].text for holder in (job, *job["steps"].items)]
    uses = tuple(path.removeprefix("./") for path in used if path.startswith("./"))
    may_continue = job["continue-on-error"].text.lower() not in ("", "false")
    return WorkflowJob(key, job["name"].text, tuple(commands), tuple(folders), uses, may_continue)


def _takes_branch(filters: Node, branch: str) -> bool:
    """A filter for tags alone shuts out every branch."""
    keys = filters.pairs.keys()
    if keys & {"tags", "tags-ignore"} and not keys & {"branches", "branches-ignore"}:
        return False
    return _lets_through(filters, "branches", branch)


def _lets_through(filters: Node, kind: str, name: str) -> bool:
    if kind in filters.pairs:
        return _matches(_texts(filters[kind]), name)
    return not _matches(_texts(filters[f"{kind}-ignore"]), name)


def _matches(patterns: Sequence[str], name: str) -> bool:
    """In GitHub's globs `**.py` crosses folders. The last that matches decides, and `!` negates."""
    for pattern in reversed(patterns):
        parts = re.split(r"(\*\*/|\*\*|\*)", pattern.removeprefix("!"), maxsplit=4)
        if re.fullmatch("".join(_GLOB_PARTS.get(part) or re.escape(part) for part in parts), name):
            return not pattern.startswith("!")
    return False


def _texts(node: Node) -> list[str]:
    """A string stands for a list of one."""
    return [item.text for item in node.items or [node] if item.text]
