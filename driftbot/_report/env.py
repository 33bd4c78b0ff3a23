"""The answer of `env`, in each format."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct, field

from driftbot._evidence.torch_version import Torch, explain_torch
from driftbot._github.actions import Job
from driftbot._pins.cells import Cell
from driftbot._policy.tracked import TrackedFile
from driftbot._report.json_text import to_json
from driftbot._report.markup import code, prose, table
from driftbot._report.screen import padded
from driftbot._util.names import SHORT_COMMIT
from driftbot._util.safe_text import explain, without_commands
from driftbot._util.words import counted, listed

_FAMILY = ("torch", "torchvision", "torchaudio")
_HEADER = ("package", "installed", "expected")


class Row(NamedTuple):
    """One package that both the environment and the branch have."""

    package: str
    installed: str
    expected: str
    ok: bool


class EnvironmentReport(Struct):
    """All that `env` found out about one environment."""

    torch: Torch
    cell: Cell | None = None
    against: Sequence[TrackedFile] = ()
    rows: Sequence[Row] = ()
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    job: Job | None = None
    """The job whose log was read, if one was."""


def _text(found: EnvironmentReport) -> str:
    lines = [explain(sentence) for sentence in _sentences(found)]
    if differing := _differing(found):
        lines += ["  " + "  ".join(row).rstrip() for row in padded([_HEADER, *differing])]
    return without_commands("\n".join(lines))


def _json(found: EnvironmentReport) -> str:
    data: dict[str, object] = {
        "format": 1,
        "torch": found.torch._asdict(),
        "cell": str(found.cell) if found.cell else None,
        "against": found.against[0].where if found.against else None,
        "packages": [row._asdict() for row in found.rows],
        "warnings": found.warnings,
        "errors": found.errors,
    }
    if job := found.job:
        data["job"] = {"name": job.name, "url": job.html_url, "commit": job.head_sha}
    return to_json(data).removesuffix("\n")


def _markdown(found: EnvironmentReport) -> str:
    blocks = [prose(sentence) for sentence in _sentences(found)]
    if differing := _differing(found):
        blocks.append(table(_HEADER, [list(map(code, row)) for row in differing]))
    return without_commands("\n\n".join(blocks))


RENDERERS = {"text": _text, "json": _json, "markdown": _markdown}


def _differing(found: EnvironmentReport) -> list[tuple[str, str, str]]:
    return [(row.package, row.installed, row.expected) for row in found.rows if not row.ok]


def _sentences(found: EnvironmentReport) -> Iterator[str]:
    if job := found.job:
        day = f" on {job.started_at:%Y-%m-%d}" if job.started_at else ""
        yield f"{job.name} {'passed' if job.has_passed else 'failed'}{day}: {job.html_url}"
    if found.torch.version:
        yield _torch_sentence(found.torch)
    yield from (f"warning: {warning}" for warning in found.warnings)
    yield from (f"error: {error}" for error in found.errors)
    if not (found.against and found.cell):
        return
    first = found.against[0]
    where = f"{first.repo}@{first.revision_name}"
    if len(found.against) > 1 or first.same_repo:
        where += f" ({listed([file.file for file in found.against])})"
    if first.commit:
        where += f" at {first.commit[:SHORT_COMMIT]}"
    yield f"Against {where}, in {found.cell}:"
    common = f"{counted(len(found.rows), 'package')} in common"
    if differing := _differing(found):
        yield f"{common}, {len(differing)} different:"
    else:
        yield f"{common}, none different"


def _torch_sentence(torch: Torch) -> str:
    rocm = f"ROCm {torch.rocm}" if torch.rocm else "names no ROCm version"
    facts = [f"{rocm} ({torch.channel} channel)" if torch.channel else rocm]
    if torch.built:
        facts.append(f"built {torch.built}")
    if torch.branch:
        facts.append(f"torch branch {torch.branch}")
    return f"torch {torch.version}: {', '.join(facts)}"


def mixed_builds(packages: Mapping[str, str]) -> str | None:
    """A warning, if torch and its companions were not all built for the same ROCm."""
    builds = {name: _build(explain_torch(packages[name])) for name in _FAMILY if name in packages}
    if len(set(builds.values())) < 2:
        return None
    clauses = []
    for name, rocm in builds.items():
        clauses.append(f"{name} is for {rocm}" if rocm else f"{name} names no ROCm")
    return f"these come from different ROCm builds: {', '.join(clauses)}"


def _build(torch: Torch) -> str | None:
    if torch.rocm:
        return f"ROCm {torch.rocm}"
    if torch.channel:
        return f"the ROCm nightly of {torch.built}"
    return None
