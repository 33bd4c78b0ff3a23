import compileall
import os
import platform
import sys
import tempfile
import time
from pathlib import Path

from bench import history, installations, installs, network, peer, real_repository, scale, scanning, serving
from bench.measuring import Unavailable, cpu_ticks
from tests.standin import GitHub
from tests.world import ROOT, World

BENCHMARKS = {
    "peer": peer.peer,
    "scan": scanning.scan,
    "therock": real_repository.therock,
    "auto": real_repository.auto,
    "lock": real_repository.lock,
    "tree": scanning.tree,
    "commits": history.commits,
    "moves": history.moves,
    "idle": network.idle,
    "latency": network.latency,
    "huge": scale.huge,
    "fleet": scale.fleet,
    "pins": scale.pins,
    "temporary": scale.temporary,
    "sweeps": serving.sweeps,
    "organisation": installations.organisation,
    "webhook": serving.webhook,
    "install": installs.install,
}


def main(names: list[str]) -> None:
    if unknown := set(names) - BENCHMARKS.keys():
        sys.exit(f"no benchmark is named {', '.join(unknown)}; there are: {', '.join(BENCHMARKS)}")
    for name in [name for name in os.environ if name.startswith(("GITHUB_", "GH_", "DRIFTBOT_"))]:
        del os.environ[name]
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    # As after `pip install`; an editable install has no bytecode where PYTHONDONTWRITEBYTECODE is set.
    compileall.compile_dir(ROOT / "driftbot", quiet=1)
    home = Path.cwd()
    for name in names or BENCHMARKS:
        print(f"\n{name}: {' '.join((BENCHMARKS[name].__doc__ or '').split())}", flush=True)
        with tempfile.TemporaryDirectory() as folder, GitHub(Path(folder, "host")) as github:
            os.chdir(folder)
            start, before = time.monotonic(), cpu_ticks()
            try:
                for line in BENCHMARKS[name](World(github, Path(folder))):
                    print(f"  {line}", flush=True)
            except Unavailable as reason:
                print(f"  NOT RUN: {reason}")
            stolen, elapsed = (now - then for now, then in zip(cpu_ticks(), before, strict=True))
            seconds, share = time.monotonic() - start, stolen / max(elapsed, 1)
            print(f"  (took {seconds:.0f} s; CPU time stolen by the hypervisor meanwhile: {share:.0%})")
            os.chdir(home)


main(sys.argv[1:])
