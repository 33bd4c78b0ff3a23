"""The files that no pull request's CI installs, as far as that is plain from the repository. No I/O."""

import posixpath
from collections.abc import Iterable

from driftbot._evidence.ci.workflow_files import is_workflow_file, read_workflow
from driftbot._formats.listing import Read
from driftbot._policy.common_lines import is_an_example

_ANY_BRANCH = "driftbot/trial"


def out_of_reach(paths: Iterable[str], read: Read, ci_text: str, base: str) -> frozenset[str]:
    """Of these paths, the workflows that pull requests do not start, and the examples that CI never names."""
    found = set()
    for path in paths:
        if is_workflow_file(path) and not _may_run(path, read, base):
            found.add(path)
        if is_an_example(path) and posixpath.dirname(path) not in ci_text:
            found.add(path)
    return frozenset(found)


def _may_run(path: str, read: Read, base: str) -> bool:
    workflow = read_workflow(path, read)
    if workflow is None or not workflow.triggers or "workflow_call" in workflow.triggers:
        return True
    return workflow.why_not_run(base, _ANY_BRANCH, [path]) is None
