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
    files = dict.fromkeys((*plan.sources, *snapshot.upstreams, *snapshot.targets))
    rows = [(code(snapshot.label(file)), link(code(file.commit or "none"), file_url(file))) for file in files]
    yield table(("Branch", "Commit"), rows)


def result(plan: Plan) -> str:
    checked = "The package index was not asked whether these versions can be installed."
    if check := plan.snapshot.watch.install_check:
        depth = "with their dependencies" if check.transitive else "but not their dependencies"
        checked = (
            f"The edited file's pins were checked against the package index, {depth}: "
            "no package that installs today loses its wheel or its release."
        )
    return (
        f"{checked} **Nothing was installed and no test was run.** "
        "Green checks here say something about this change only if they install this file."
    )
