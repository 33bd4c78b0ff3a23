"""What a pull request says of how it was made, and of what was and was not checked."""

from collections.abc import Iterator

from driftbot._pins.cells import describe
from driftbot._policy.plan import Plan
from driftbot._report.markup import code, file_url, link, table
from driftbot._util.words import listed


def method(plan: Plan) -> Iterator[str]:
    snapshot = plan.snapshot
    cells = f"Python {describe(snapshot.matrix, snapshot.matrix)} on {listed(snapshot.watch.platforms)}"
    yield f"driftbot compared the pins for {cells}, as they are at these commits:"
    # The sources come first, so that a cut for length never takes their commits.
    rows = []
    for file in dict.fromkeys((*plan.sources, *snapshot.upstreams)):
        rows.append((code(snapshot.label(file)), link(code(file.commit or "none"), file_url(file))))
    url = file_url(plan.edited[0].target)
    rows.append((code(snapshot.where), link(code(snapshot.commit or "none"), url)))
    yield table(("Revision", "Commit"), rows)


def result(plan: Plan) -> str:
    watch = plan.snapshot.watch
    checked = "The package index was not asked whether these versions can be installed."
    if check := watch.install_check:
        depth = "with their dependencies" if check.transitive else "but not their dependencies"
        checked = (
            f"The edited pins were checked against the package index, {depth}: "
            "no package that installs today loses its wheel or its release."
        )
    if plan.is_trial:
        written = ""
        if watch.trial:
            globs = listed([code(glob) for glob in watch.trial.checks])
            written = f" If no log shows it, the checks that match {globs} decide."
        return (
            f"{checked} driftbot itself installs nothing: **this project's CI decides.** A trial passes "
            "when the jobs whose logs show the new release have passed, and no check fails that passes "
            f"on the base.{written}"
        )
    return (
        f"{checked} **Nothing was installed and no test was run.** "
        "Green checks here say something about this change only if they install what it edits."
    )
