"""An installed environment beside a tracked branch's pins."""

from collections.abc import Iterator, Mapping, Sequence

from driftbot._env.pasted import Pasted
from driftbot._env.upstreams import Upstreams
from driftbot._evidence.torch_version import Torch, explain_torch
from driftbot._pins.cells import Cell
from driftbot._policy.tracked import TrackedFile, branch_list
from driftbot._report.env import EnvironmentReport, Row, mixed_builds
from driftbot._util.errors import ReadError
from driftbot._util.safe_text import explain

_OFFER = "give --against owner/repo@branch to compare with another"


def examine(
    pasted: Pasted, upstreams: Upstreams, against: str | None, python: str | None, platform: str | None
) -> EnvironmentReport:
    """`against`, `python` and `platform` take the place of what the input implies."""
    found = EnvironmentReport(explain_torch(pasted.packages.get("torch"), pasted.rocm))
    if warning := mixed_builds(pasted.packages):
        found.warnings.append(warning)
    if pasted.repeated:
        repeated = ", ".join(sorted(pasted.repeated))
        found.warnings.append(f"the input gives several versions of {repeated}; the last is used")
    try:
        if against:
            found.against = upstreams.named(against)
        else:
            found.against = _implied_lists(found.torch, upstreams, found.warnings)
    except ReadError as error:
        found.errors.append(explain(error))
    found.cell = _cell(python or pasted.python, platform or pasted.platform, found.warnings)
    if found.cell:
        found.rows = list(compare(pasted.packages, found.against, found.cell))
    return found


def _implied_lists(torch: Torch, upstreams: Upstreams, warnings: list[str]) -> list[TrackedFile]:
    """The lists of the first tracked branch that torch's version implies, or else of that version's tag."""
    branch = torch.branch
    if branch is None:
        warnings.append(
            "the input has no torch version to pick a branch by; give --against owner/repo@branch"
        )
        return []
    if not upstreams.has_config:
        warnings.append(
            f"there is no config, so {branch} is not tracked; give --against owner/repo@{branch}:path"
        )
        return []
    tracked = upstreams.tracked()
    fitting = [file for file in tracked if file.branch == branch]
    release = (torch.version or "").partition("+")[0]
    fitting = fitting or [file for file in tracked if file.branch.removeprefix("v") == release]
    if not fitting:
        known = branch_list(file.where for file in tracked) or "none"
        warnings.append(f"{branch} is not tracked (these are: {known}); {_OFFER}")
        return []
    first = fitting[0].where
    if others := [file.where for file in fitting if file.where != first]:
        warnings.append(f"{branch_list(others)} would fit too; {_OFFER}")
    return [file for file in fitting if file.where == first]


def _cell(python: str | None, platform: str | None, warnings: list[str]) -> Cell | None:
    if not python:
        warnings.append("the input names no Python version; give --python X.Y to compare packages")
        return None
    if not platform:
        warnings.append("the input names no known platform, so linux-x86_64 is assumed; see --platform")
    return Cell(python, platform or "linux-x86_64")


def compare(installed: Mapping[str, str], files: Sequence[TrackedFile], cell: Cell) -> Iterator[Row]:
    """A package that the input leaves out gets no row: `collect_env` lists only a few."""
    for package, version in sorted(installed.items()):
        rows = []
        for file in files:
            if value := file.listing.values(package, (cell,)).get(cell):
                ok = value.specifiers.contains(version, prereleases=True)
                rows.append(Row(package, version, value.text, ok))
        if rows:
            # Of several files, show the one that the package departs from, or else one that pins it.
            yield min(rows, key=lambda row: (row.ok, not row.expected))
