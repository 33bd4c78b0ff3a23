"""The server, over a long life and under load. Linux only, since it reads /proc."""

import gc
import re
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench.measuring import size_of, verdict
from tests.service import Service, eventually, push
from tests.world import FOLLOW, NIGHTLY, World, watch_text


def _footprint(world: World, server: Service) -> tuple[float, int, int, float]:
    """Of the server and all that descends from it."""
    family = [Path(f"/proc/{server.process.pid}")]
    for process in family:
        pids = (pid for path in process.glob("task/*/children") for pid in path.read_text().split())
        family += [Path(f"/proc/{pid}") for pid in pids]
    statuses = "".join((process / "status").read_text() for process in family)
    mib = sum(map(int, re.findall(r"VmRSS:\s+(\d+)", statuses))) / 1024
    files = sum(len(list((process / "fd").iterdir())) for process in family)
    return mib, files, len(family) - 1, size_of(world.folder / "cache") / 1e6


def sweeps(world: World) -> Iterator[str]:
    """1,000 sweeps of `serve` as an App with an open pull request, each set off by a push to the config's
    repository. Upstream gains a commit before every one. Read while the server is idle."""
    world.drifted()
    world.host.commit("acme/ops@main", {"bot.toml": "version = 1\n" + watch_text(FOLLOW)})
    world.env |= world.github.app()
    server = Service(world, "serve", "--config", "acme/ops@main:bot.toml", DRIFTBOT_LOG_LEVEL="info")
    samples = []
    try:
        for number in range(1, 1001):
            eventually(lambda done=number: server.metric("runs_total") >= done)
            if number % 25 == 0:
                server.settle()
                time.sleep(1.5)  # the server reads its config once more
                samples.append(_footprint(world, server))
            world.upstream(f"numpy==2.0\n# {number}\n")
            server.deliver("push", push("acme/ops@main"))
        assert (server.metric("failed_runs_total"), len(world.pulls)) == (0, 1)
    finally:
        server.kill()
    early, late = (
        [max(column) for column in zip(*part, strict=True)] for part in (samples[:20], samples[20:])
    )
    for name, (mib, files, children, cache) in (("1-500", early), ("501-1,000", late)):
        yield f"most in {name}: {mib:.0f} MiB, {files} open files, {children} children, cache {cache:.1f} MB"
    yield verdict(
        all(after <= 1.05 * before for before, after in zip(early, late, strict=True)), "flat, to within 5%"
    )


def webhook(world: World) -> Iterator[str]:
    """2,000 signed pushes of 8 KB at 200 a second, each on a new connection and timed from when it was due,
    while its worker plans a file of 2,000 pins again and again."""
    world.drifted()
    world.target("".join(f"p{n}==1.{n}\n" for n in range(2000)))
    world.upstream("".join(f"p{n}==1.{n}\n" for n in range(2000)))
    server = Service(world, "serve")
    payload = push(NIGHTLY, padding="x" * 8000)

    def deliver(due: float) -> float:
        time.sleep(max(0, due - time.perf_counter()))
        assert server.deliver("push", payload) == 202
        return (time.perf_counter() - due) * 1000

    try:
        before = server.settle()
        gc.freeze()  # the sender's own pauses are not the server's
        start = time.perf_counter() + 0.1
        with ThreadPoolExecutor(32) as pool:
            waits = list(pool.map(deliver, (start + number / 200 for number in range(2000))))
        runs = server.settle() - before
    finally:
        server.kill()
    cuts = statistics.quantiles(waits, n=100)
    yield f"p50 {cuts[49]:.1f} ms, p99 {cuts[98]:.1f} ms, most {max(waits):.1f} ms; {runs:.0f} runs meanwhile"
    yield verdict(cuts[98] < 50, "p99 under 50 ms")
