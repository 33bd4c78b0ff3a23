"""What a run with nothing to do costs in requests and round trips."""

from collections.abc import Iterator

from bench.measuring import driftbot, median, verdict
from tests import therock
from tests.package_index import PackageIndex
from tests.world import ROOT, World

_CONFIG = ("--config", ROOT / "config/therock.toml", "--watch", "pytorch-tests")
_ALONE = f"""
version = 1
[[watch]]
name = "alone"
repo = "ROCm/pytorch"
branches = ["release/2.12"]
file = "{therock.UPSTREAM}"
python = ["3.12"]
upstream = [{{ repo = "ROCm/pytorch", branches = ["release/2.13"], file = "{therock.UPSTREAM}" }}]
"""


def _opened(world: World, index: PackageIndex) -> None:
    therock.populate(world.host)
    therock.publish(index)
    world.env |= world.github.env(http_git=True) | {
        "PIP_INDEX_URL": index.url,
        "PIP_CONFIG_FILE": "/dev/null",
    }
    world.sign_in("maintainer")
    assert "opened" in driftbot(world, "run", *_CONFIG).output
    driftbot(world, "run", *_CONFIG)


def idle(world: World) -> Iterator[str]:
    """`run` with the first watch of config/therock.toml on sample files, its pull request open, warm cache,
    git over HTTP."""
    with PackageIndex() as index:
        _opened(world, index)
        for who, env in (("a maintainer's token", {}), ("an App", world.github.app())):
            world.env |= env
            world.github.requests.clear()
            world.github.git_requests.clear()
            driftbot(world, "run", *_CONFIG)
            asked = sum(
                not r.path.endswith(("/installation", "/access_tokens")) for r in world.github.requests
            )
            fetches = sum(request.path.endswith("/info/refs") for request in world.github.git_requests)
            writes = len(world.github.writes)
            yield f"with {who}: {writes} writes, {asked} API requests, {fetches} fetches for 3 repositories"
            yield verdict(
                not writes and asked <= 3 and fetches == 3, "no write, 3 requests at most, one fetch each"
            )


def latency(world: World) -> Iterator[str]:
    """The same run, and one that reads a single repository, each with and without 100 ms added to every git
    and API round trip. Median of 5."""
    (world.folder / "driftbot.toml").write_text(_ALONE)
    with PackageIndex() as index:
        _opened(world, index)
        times = {}
        for delay in (0, 0.1):
            world.github.latency = delay
            for name, args in (("three", _CONFIG), ("one", ())):
                times[name, delay] = median(driftbot(world, "run", *args) for _ in range(5)).seconds
    for name in ("three", "one"):
        yield f"{name}: {times[name, 0.1]:.2f} s with the delay, {times[name, 0]:.2f} s without"
    ratio = times["three", 0.1] / times["one", 0.1]
    yield verdict(ratio < 2, f"under twice the time of one ({ratio:.2f})")
