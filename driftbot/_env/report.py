"""The answer of `env`, in each format."""

import json
from collections.abc import Iterator

from driftbot._env.comparison import Comparison
from driftbot._report.markup import code, prose, table
from driftbot._util.safe_text import explain
from driftbot._util.words import counted, listed

_HEADER = ("package", "installed", "expected")


def render_environment(found: Comparison, form: str) -> str:
    if form == "json":
        data = {
            "format": 1,
            "torch": found.torch._asdict(),
            "cell": str(found.cell) if found.cell else None,
            "against": found.against[0].where if found.against else None,
            "packages": [row._asdict() for row in found.rows],
            "warnings": found.warnings,
            "errors": found.errors,
        }
        return json.dumps(data, indent=2)
    differing = [row[:3] for row in found.rows if not row.ok]
    if form == "markdown":
        grid = [table(_HEADER, [list(map(code, row)) for row in differing])] if differing else []
        return "\n\n".join((*map(prose, _sentences(found)), *grid))
    rows = [_HEADER, *differing] if differing else []
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    return "\n".join((*map(explain, _sentences(found)), *lines))


def _sentences(found: Comparison) -> Iterator[str]:
    torch = found.torch
    if torch.version:
        rocm = f"ROCm {torch.rocm} ({torch.channel} channel)" if torch.rocm else "names no ROCm version"
        facts = (
            rocm,
            torch.built and f"built {torch.built}",
            torch.branch and f"torch branch {torch.branch}",
        )
        yield f"torch {torch.version}: {', '.join(filter(None, facts))}"
    yield from (f"warning: {warning}" for warning in found.warnings)
    yield from (f"error: {error}" for error in found.errors)
    if found.against and found.cell:
        branch, wrong = found.against[0], sum(not row.ok for row in found.rows)
        files = f" ({listed([file.file for file in found.against])})" if len(found.against) > 1 else ""
        yield f"Against {branch.where}{files} at {branch.commit[:12]}, in {found.cell}:"
        yield f"{counted(len(found.rows), 'package')} in common, {wrong or 'none'} different" + ":" * bool(
            wrong
        )
