"""The install check on TheRock's matrix, against the index that this machine's pip uses.

It reads these files from `BENCH_INPUTS`:
- data/therock/numpy-pinned.txt: ROCm/TheRock's external-builds/pytorch/requirements-test.txt at 88ef2763
- data/pytorch/with-python-3.15.txt and data/pytorch/rocm-release.txt: PyTorch's
  .ci/docker/requirements-ci.txt at 275d6a78 and at 10b5be43
"""

import json
import shutil
import subprocess
import time
from collections.abc import Iterator

from uv import find_uv_bin

from bench.measuring import driftbot, given, median, verdict
from tests import therock
from tests.world import ROOT, World

_PLAN = ("plan", "--watch", "pytorch-tests", "--format", "json")
_GOALS = {"direct": (10, 2), "transitive": (60, 5)}


def install(world: World) -> Iterator[str]:
    """`plan` with the first watch of config/therock.toml on the real files: the target and 4 branches,
    5 Pythons, 2 platforms. Cold is one run with no cache; warm is the median of the next 3."""
    nightly = given("data/pytorch/with-python-3.15.txt")
    therock.populate(
        world.host, given("data/therock/numpy-pinned.txt"), nightly, given("data/pytorch/rocm-release.txt")
    )
    for name, (cold_goal, warm_goal) in _GOALS.items():
        config = (ROOT / "config/therock.toml").read_text()
        config = config.replace("transitive = true", f"transitive = {json.dumps(name == 'transitive')}")
        (world.folder / "driftbot.toml").write_text(config)
        shutil.rmtree(world.folder / "cache", ignore_errors=True)
        cold = driftbot(world, *_PLAN)
        warm = median(driftbot(world, *_PLAN) for _ in range(3))
        assert cold.output == warm.output
        kinds = [finding["kind"] for finding in json.loads(cold.output)["watches"][0]["findings"]]
        yield f"{name}: cold {cold}; warm {warm}; {kinds.count('no-wheel')} no-wheel findings"
        yield verdict(
            cold.seconds < cold_goal and warm.seconds < warm_goal, f"{cold_goal} s cold, {warm_goal} s warm"
        )
    yield _baseline(world, nightly)


def _baseline(world: World, requirements: str) -> str:
    (world.folder / "in.txt").write_text(requirements)
    (world.folder / "excludes.txt").write_text("pwlf\ncoremltools\n")
    start, resolved = time.perf_counter(), 0
    for python in ("3.10", "3.11", "3.12", "3.13", "3.14"):
        for platform in ("x86_64-manylinux_2_28", "x86_64-pc-windows-msvc"):
            options = f"--only-binary :all: --python-version {python} --python-platform {platform}"
            options += " --no-python-downloads"
            command = [
                find_uv_bin(),
                "pip",
                "compile",
                "in.txt",
                "--excludes",
                "excludes.txt",
                "--cache-dir",
                "uv",
            ]
            resolved += not subprocess.run(
                [*command, *options.split()], capture_output=True, check=False
            ).returncode
    return (
        f"baseline, plain `uv pip compile` on nightly's file alone, ten cells, cold: "
        f"{time.perf_counter() - start:.0f} s ({resolved} resolve; the others stop at their first fault)"
    )
