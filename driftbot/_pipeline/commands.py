"""What `plan`, `apply` and `run` do. The command line only reads their arguments and prints the results."""

from collections.abc import Sequence
from pathlib import Path

from driftbot._config.schema import Config, Watch
from driftbot._pipeline.run import Run
from driftbot._report.result import Result
from driftbot._session import Session
from driftbot._util.errors import DriftbotError, UsageError
from driftbot._util.records import replace
from driftbot._util.safe_text import explain


def plan(
    session: Session,
    config: Config,
    watches: Sequence[Watch],
    checkout: Path | None = None,
    base: str | None = None,
    *,
    ages: bool = False,
) -> list[Result]:
    """What a run would do. With `checkout`, the targets are read from that working tree."""
    from driftbot._pipeline.working_tree import working_tree

    tree = None
    if checkout:
        watches, tree = working_tree(checkout, watches, base, session.settings.git_timeout)
    return Run(session, config, write=False, tree=tree, ages=ages).over(watches)


def apply(
    session: Session, config: Config, watches: Sequence[Watch], checkout: Path, base: str | None
) -> list[Result]:
    """Write every watch's edits into a working tree, or none. A drop that waits for its trial is left out."""
    from driftbot._pipeline.working_tree import working_tree

    watches, tree = working_tree(checkout, watches, base, session.settings.git_timeout)
    planning = Run(session, config, write=False, tree=tree)
    results = []
    # Each watch reads the edits of those before it, since two may edit the same file.
    for watch in watches:
        # A working tree stands for one base, and takes the edits of all the watch's pull requests at once.
        result = Result(planning.over([watch])[0].plan.whole, None)
        tree.checkout.stage(result.plan.changes)
        results.append(result)
    try:
        tree.checkout.write()
    except DriftbotError as error:
        errors = [explain(error)]
        return [replace(result, write_errors=errors) if result.plan.changes else result for result in results]
    return results


def run(session: Session, config: Config, watches: Sequence[Watch], *, ages: bool = False) -> list[Result]:
    """Open, update or close the pull requests."""
    if not session.settings.has_credentials:
        raise UsageError("`run` needs GH_TOKEN, or DRIFTBOT_APP_ID and a private key; `plan` needs neither")
    return Run(session, config, write=True, ages=ages).over(watches)


def has_edits(results: Sequence[Result]) -> bool:
    """Whether `apply` would change a file."""
    return any(result.plan.whole.changes for result in results)
