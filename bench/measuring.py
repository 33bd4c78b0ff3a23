"""Times real processes."""

import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tests.world import DRIFTBOT, ROOT, World

INPUTS = (ROOT / os.environ.get("BENCH_INPUTS", "../shared")).resolve()

# A child starts with its parent's peak memory on record, so a small process in between does the measuring.
_METER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
cpu = usage.ru_utime + usage.ru_stime
open(sys.argv[1], "w").write(f"{time.perf_counter() - start} {usage.ru_maxrss} {cpu}")
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Unavailable(Exception):
    """Something that the benchmark needs is missing."""


class Cost(NamedTuple):
    seconds: float
    mib: float
    """The peak resident memory of the largest process."""
    output: str = ""
    cpu_seconds: float = 0
    """Of the process and its children together."""

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s ({self.cpu_seconds:.2f} s of CPU), {self.mib:.0f} MiB"


def measure(command: Sequence[object], env: Mapping[str, str], cwd: Path | None = None) -> Cost:
    with tempfile.NamedTemporaryFile("r") as figures:
        metered = [sys.executable, "-S", "-c", _METER, figures.name, *map(str, command)]
        done = subprocess.run(
            metered, env={**os.environ, **env}, cwd=cwd, capture_output=True, text=True, check=False
        )
        if done.returncode:
            raise RuntimeError(f"{command} failed: {done.stdout[-2000:]}{done.stderr[-2000:]}")
        seconds, peak, cpu = map(float, figures.read().split())
    return Cost(
        seconds, peak / (2**20 if sys.platform == "darwin" else 2**10), done.stdout + done.stderr, cpu
    )


def driftbot(world: World, *args: object) -> Cost:
    return measure([*DRIFTBOT, *args], world.env)


def median(costs: Iterable[Cost]) -> Cost:
    seconds, mib, outputs, cpu = zip(*costs, strict=True)
    return Cost(statistics.median(seconds), statistics.median(mib), outputs[-1], statistics.median(cpu))


def size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def given(path: str) -> str:
    """One of the real files, which are not part of this repository."""
    if not (INPUTS / path).is_file():
        raise Unavailable(f"there is no {path} in BENCH_INPUTS; see docs/performance.md")
    return (INPUTS / path).read_text()


def verdict(holds: bool, goal: str) -> str:
    return f"{'MET' if holds else 'MISSED'}: {goal}"


def cpu_ticks() -> tuple[int, int]:
    """The time that a hypervisor has given to other machines, and all time. Zeros except on Linux."""
    stat = Path("/proc/stat")
    ticks = list(map(int, stat.read_text().split()[1:9])) if stat.exists() else [0]
    return ticks[-1], sum(ticks)
