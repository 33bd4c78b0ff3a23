"""Commands on clones of real repositories."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench.measuring import Cost, Unavailable, driftbot, measure, median, verdict
from bench.scanning import beside_renovate
from tests.world import DRIFTBOT, ROOT, World

_CLONES = (ROOT / os.environ.get("BENCH_CLONES", ".tools")).resolve()
_THEROCK = "89553ce3746eda74ade42557470d25e37c91b6f0"
_FASTAPI = "c3f316b7e814667e8ee81e03a7330d00ee61e45c"


def _clone(name: str) -> Path:
    if not (_CLONES / name).exists():
        raise Unavailable(f"there is no clone of {name} in {_CLONES}; see docs/performance.md")
    return _CLONES / name


def _checkout(world: World) -> Path:
    """TheRock with all its history is put on the stand-in, and checked out from there."""
    fetch = ["fetch", "-q", "--no-tags", _clone("TheRock"), f"+{_THEROCK}:refs/heads/main"]
    world.host.commit("acme/rock@main", {"README": ""})
    subprocess.run(["git", "-C", world.host.path("acme/rock"), *fetch], check=True)
    folder: Path = world.clone("acme/rock@main", "rock")
    return folder


def therock(world: World) -> Iterator[str]:
    """`scan --offline` (text) beside Renovate's extraction, on TheRock. Warm caches, in turn, median of
    15."""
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


def lock(world: World) -> Iterator[str]:
    """`plan` that lifts FastAPI's cap on httpx and renews its uv.lock, against the index that this machine's
    pip uses. uv's own cache is warm. Median of 3."""
    files = {}
    for path in ("pyproject.toml", "uv.lock"):
        files[path] = subprocess.check_output(["git", "-C", _clone("fastapi"), "show", f"{_FASTAPI}:{path}"])
    world.host.commit("acme/app@main", files)
    due = 'pins.httpx = { policy = "keep", until.date = 2020-01-01 }'
    world.configure(due, tracked=(), file=None, files=["pyproject.toml"])
    assert "+++ b/uv.lock" in driftbot(world, "plan").output

    def renewing() -> Cost:
        shutil.rmtree(world.folder / "cache/answers")
        return driftbot(world, "plan")

    yield f"renewed: {median(renewing() for _ in range(3))}"
    yield f"with nothing changed since: {median(driftbot(world, 'plan') for _ in range(3))}"
    has_run = "running a lock tool" in driftbot(world, "plan", "--log-level=debug").output
    yield verdict(not has_run, "a warm run runs no lock tool")
