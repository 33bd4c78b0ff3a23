"""The answer of `env`, in each format."""

import json
from collections.abc import Iterator

from driftbot._env.comparison import EnvironmentReport
from driftbot._env.torch_version import Torch
from driftbot._report.markup import code, prose, table
from driftbot._util.safe_text import explain, json_without_commands, without_commands
from driftbot._util.words import counted, listed

_HEADER = ("package", "installed", "expected")


def _text(found: EnvironmentReport) -> str:
    lines = [explain(sentence) for sentence in _sentences(found)]
    if differing := _differing(found):
        rows = [_HEADER, *differing]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            lines.append("  " + "  ".join(map(str.ljust, row, widths)).rstrip())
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
    return json_without_commands(json.dumps(data, indent=2))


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
        where += f" at {first.commit[:12]}"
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
