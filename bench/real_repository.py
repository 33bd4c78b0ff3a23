"""Commands that need no config, on a clone of ROCm/TheRock."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench.measuring import Cost, Unavailable, measure, median, verdict
from bench.scanning import beside_renovate
from tests.world import DRIFTBOT, ROOT, World

_CLONE = (ROOT / os.environ.get("BENCH_THEROCK", ".tools/TheRock")).resolve()
_COMMIT = "89553ce3746eda74ade42557470d25e37c91b6f0"


def _checkout(world: World) -> Path:
    """TheRock with all its history is put on the stand-in, and checked out from there."""
    if not _CLONE.exists():
        raise Unavailable(f"there is no clone of ROCm/TheRock at {_CLONE}; see docs/performance.md")
    world.host.commit("acme/rock@main", {"README": ""})
    fetch = ["fetch", "-q", "--no-tags", _CLONE, f"+{_COMMIT}:refs/heads/main"]
    subprocess.run(["git", "-C", world.host.path("acme/rock"), *fetch], check=True)
    folder: Path = world.clone("acme/rock@main", "rock")
    return folder


def therock(world: World) -> Iterator[str]:
    """`scan --offline` (text) beside Renovate's extraction, on TheRock. In turn, median of 9."""
    folder = _checkout(world)
    # Renovate's local platform is not to ask the remote about anything.
    subprocess.run(["git", "-C", folder, "remote", "remove", "origin"], check=True)
    yield from beside_renovate(world, folder, "setuptools")


def auto(world: World) -> Iterator[str]:
    """`plan` and `why setuptools` with no config on TheRock, against the index that this machine's pip uses.
    Cold is one run with no cache; warm is the median of the next 5."""
    folder = _checkout(world)

    def run(*arguments: str) -> Cost:
        return measure([*DRIFTBOT, *arguments], world.env, cwd=folder)

    def resolutions(*arguments: str) -> int:
        """Logging takes time, so they are counted in a run of their own."""
        return run(*arguments, "--log-level=debug").output.count("] resolving ")

    for command in (["plan"], ["why", "setuptools"]):
        shutil.rmtree(world.folder / "cache", ignore_errors=True)
        at_first = resolutions(*command)
        shutil.rmtree(world.folder / "cache")
        cold = run(*command)
        warm = median(run(*command) for _ in range(5))
        assert at_first and "uncap setuptools" in cold.output and cold.output == warm.output
        yield f"{command[0]}: cold {cold}, {at_first} resolutions; warm {warm}"
        again = resolutions(*command)
        yield verdict(again == 0, f"a warm run resolves nothing ({again})")
    yield verdict(warm.seconds < 1.5, "a warm `why` in about a second, under 1.5 s")
