"""driftbot beside Renovate.

It reads these files from `BENCH_INPUTS`:
- peer/requirements-test.txt and peer/requirements-ci.txt: two short files whose numpy lines differ
- peer/renovate.json: a regex manager for that block, with a custom datasource at
  http://127.0.0.1:8765/requirements-ci.txt
"""

import subprocess
import sys
import threading
from collections.abc import Iterator
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from bench.measuring import INPUTS, driftbot, given, measure, median, verdict
from bench.renovate import renovate
from tests.world import World

_FLOOR = """
import subprocess, sys
import click, filelock, git, msgspec, packaging.ranges, packaging.requirements
import tomlkit
fetches = [
    subprocess.Popen(["git", "-C", folder, "fetch", "-q", "--depth=1", "--filter=blob:none", url, ref])
    for folder, url, ref in zip(*[iter(sys.argv[1:])] * 3)
]
sys.exit(any([fetch.wait() for fetch in fetches]))
"""


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def peer(world: World) -> Iterator[str]:
    """One block of numpy lines follows another file. Warm caches, in turn, median of 15. driftbot prints
    its text report and fetches both repositories over file://; Renovate reads a folder and a local URL."""
    world.target(given("peer/requirements-test.txt"))
    world.upstream(given("peer/requirements-ci.txt"))
    world.configure('pins.numpy.policy = "follow"', python=["3.10", "3.11", "3.12", "3.13", "3.14"])
    job = world.folder / "job"
    job.mkdir()
    for name in ("renovate.json", "requirements-test.txt"):
        (job / name).write_text(given(f"peer/{name}"))
    floor: list[object] = [sys.executable, "-c", _FLOOR]
    for repo, branch in (("acme/app", "main"), ("up/lib", "nightly")):
        subprocess.run(["git", "init", "-q", "--bare", branch], check=True)
        floor += [branch, world.host.path(repo).as_uri(), f"+refs/heads/{branch}:refs/x/y"]
    with ThreadingHTTPServer(("127.0.0.1", 8765), partial(_Quiet, directory=str(INPUTS / "peer"))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        assert "numpy==2.1.3" in renovate(job, env={"LOG_LEVEL": "debug"}).output, "Renovate found no update"
        rounds = [(driftbot(world, "plan"), renovate(job, env={}), measure(floor, {})) for _ in range(16)][1:]
        server.shutdown()
    ours, theirs, least = map(median, zip(*rounds, strict=True))
    assert "+numpy==2.1.3" in ours.output
    yield f"driftbot {ours}; Renovate {theirs}; floor (the libraries' imports, then both fetches) {least}"
    faster, lighter = theirs.seconds / ours.seconds, theirs.mib / ours.mib
    yield verdict(
        faster >= 10, f"10 times as fast ({faster:.1f}; the floor is {theirs.seconds / least.seconds:.1f})"
    )
    yield verdict(lighter >= 8, f"1/8 of the memory (1/{lighter:.1f})")
