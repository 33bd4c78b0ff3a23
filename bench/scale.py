"""Large repositories, many watches and long files."""

import hashlib
import re
from collections.abc import Iterator

from bench.measuring import driftbot, measure, median, size_of, verdict
from driftbot._pins.cells import PLATFORMS
from tests.package_index import PackageIndex
from tests.world import APP, DRIFTBOT, FOLLOW, MAIN, NIGHTLY, World, watch_text


def huge(world: World) -> Iterator[str]:
    """A cold `plan` on an upstream with 100,000 different files in 2,000 folders, and 20,000 refs."""
    world.target("numpy==1\n")
    names = (hashlib.sha256(b"%d" % n).hexdigest()[:12] for n in range(100_000))
    files = {f"part{n % 40}/module{n % 2000}/file_{name}.py": f"x = {n}\n" for n, name in enumerate(names)}
    head = world.upstream("numpy==2\n", **files)
    refs = sorted(f"refs/{'heads/topic' if n % 2 else 'pull'}/{n}" for n in range(20_000))
    (world.host.path("up/lib") / "packed-refs").write_text("".join(f"{head} {ref}\n" for ref in refs))
    world.configure()
    trace = world.folder / "packets"
    cost = measure([*DRIFTBOT, "plan"], world.env | {"GIT_TRACE_PACKET": str(trace)})
    assert "+numpy==2" in cost.output
    told = sum(
        "fetch<" in line and " refs/" in line for line in trace.read_text(errors="replace").splitlines()
    )
    megabytes = size_of(world.folder / "cache") / 1e6
    yield f"{cost}; {megabytes:.1f} MB in the cache; {told} refs received from both repositories"
    yield verdict(megabytes < 5 and 0 < told < 10, "under 5 MB, and no full ref listing")


def fleet(world: World) -> Iterator[str]:
    """`plan --format json` for watches of one 10-pin file each, all drifted, that share 4 tracked branches of
    100 pins. Warm cache, median of 3."""
    tracked = [f"up/lib@release/{n}" for n in range(4)]
    for where in tracked:
        world.upstream("".join(f"p{n}==2\n" for n in range(100)), where)
    world.host.commit(
        MAIN, {f"r{w}.txt": "".join(f"p{(w + n) % 100}==1.{w}\n" for n in range(10)) for w in range(1000)}
    )
    world.env |= world.github.env(http_git=True)
    costs = {}
    for count in (100, 1000):
        watches = (watch_text(FOLLOW, tracked, name=f"w{w}", file=f"r{w}.txt") for w in range(count))
        (world.folder / "driftbot.toml").write_text("version = 1\n" + "".join(watches))
        costs[count] = median(driftbot(world, "plan", "--format", "json") for _ in range(3))
        assert costs[count].output.count('"drifted"') == 10 * count
        world.github.git_requests.clear()
        log = driftbot(
            world, "plan", "--format", "json", "--log-level", "debug", "--log-format", "json"
        ).output
        parsed = sum('"parsed"' in line and "up/lib" in line for line in log.splitlines())
        fetches = sum(r.path.endswith("/info/refs") and APP not in r.path for r in world.github.git_requests)
        yield f"{count} watches: {costs[count]}; of upstream, {fetches} fetch and {parsed} files parsed"
    small, large = costs.values()
    holds = (
        large.seconds <= 10 * small.seconds
        and large.mib < min(300, 10 * small.mib)
        and (fetches, parsed) == (1, 4)
    )
    yield verdict(holds, "once each, at most in proportion, under 300 MiB")


def pins(world: World) -> Iterator[str]:
    """`plan` (text) on one file in 40 cells; every pin has two lines upstream, and every second one has
    drifted. Warm cache, median of 3."""
    world.configure(python=[f"3.{minor}" for minor in range(6, 16)], platforms=list(PLATFORMS))
    costs = {}
    for count in (500, 5000):
        old, new = 'python_version < "3.12"', 'python_version >= "3.12"'
        world.target("".join(f"p{n}==1.{n}\n" for n in range(count)))
        world.upstream(
            "".join(f"p{n}==1.{n}; {old}\np{n}=={1 + n % 2}.{n}; {new}\n" for n in range(count)), NIGHTLY
        )
        costs[count] = median(driftbot(world, "plan") for _ in range(3))
        assert costs[count].output.count("+# Source") == count // 2
        yield f"{count} pins: {costs[count]}"
    ratio = costs[5000].seconds / costs[500].seconds
    yield verdict(ratio <= 12, f"at most 12 times the time ({ratio:.1f})")


_CONDITIONS = ("2020-01-01", "2999-01-01", "python>=3.11", "dvc>=9")
_LONG_FILES = {
    "requirements.txt": ("", "# Until: {until}\n{pin}\n"),
    ".github/workflows/ci.yml": (
        "jobs:\n  test:\n    steps:\n",
        '      # Until: {until}\n      - run: pip install "{pin}"\n',
    ),
}


def temporary(world: World) -> Iterator[str]:
    """`plan` (text) on one file in which every pin has an `Until:`: a day that has come, one that has not, a
    Python, or a release that is not out. Half are dropped. CPU time of one run with a warm cache."""
    with PackageIndex() as index:
        index.publish("dvc", "1")
        world.env |= {"UV_DEFAULT_INDEX": index.url, "PIP_INDEX_URL": index.url}
        for path, (start, each) in _LONG_FILES.items():
            world.configure("", (), file=path)
            seconds = {}
            for count in (200, 2000):
                texts = (each.format(until=_CONDITIONS[n % 4], pin=f"p{n}>=1,<2") for n in range(count))
                world.host.commit(MAIN, {path: start + "".join(texts)})
                cold, warm = driftbot(world, "plan"), driftbot(world, "plan")
                assert len(re.findall(r"(?m)^\s*\+.*p\d+>=1", warm.output)) == count // 2
                seconds[count] = warm.cpu_seconds
                yield f"{count} in {path}: {warm.cpu_seconds:.2f} s ({cold.cpu_seconds:.2f} s cold)"
            ratio = seconds[2000] / seconds[200]
            yield verdict(
                ratio <= 10 and seconds[2000] < 10, f"under 10 s, and at most 10 times ({ratio:.1f})"
            )
