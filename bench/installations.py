"""The App on a whole organisation."""

import json
import os
import shutil
import subprocess
import time
from collections import Counter
from collections.abc import Iterator

from bench.measuring import verdict
from tests.package_index import PackageIndex
from tests.server.organisation import AUTO, Organisation
from tests.world import World

_HOURLY_LIMIT = 5000
_KINDS = {"nothing": 200, "idle": 200, "offered": 40, "open": 50, "broken": 10}


def _populate(org: Organisation) -> None:
    """One repository of each kind is made, and the others are copies of its folder."""
    org.commit("acme/nothing-0", {"README": ""})
    org.commit("acme/idle-0", {"driftbot.toml": AUTO, "requirements.txt": "six\n"})
    org.left_behind("acme/offered-0")
    org.left_behind("acme/open-0")
    org.commit("acme/open-0", {"driftbot.toml": AUTO})
    org.commit("acme/broken-0", {"driftbot.toml": "[["})
    for kind, count in _KINDS.items():
        for number in range(1, count):
            shutil.copytree(org.host.path(f"acme/{kind}-0"), org.host.path(f"acme/{kind}-{number}"))


def _sweep(world: World) -> str:
    """Gives the time that it took."""
    world.github.requests.clear()
    start, before = time.monotonic(), os.times()
    process = world.spawn("run", "--installations", "--format=json", stderr=subprocess.DEVNULL)
    report = json.loads(process.communicate()[0])
    assert process.returncode == 0, [entry["errors"] for entry in report["watches"] if entry["errors"]][:1]
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return f"{time.monotonic() - start:.0f} s, {cpu:.0f} s of CPU"


def organisation(world: World) -> Iterator[str]:
    """`run --installations` on 500 repositories of one installation, twice. 200 have no config and nothing
    to do, 40 get an onboarding, 10 have a broken config, and 250 have `auto`, 50 of them with a pull request.
    """
    github = world.github
    with PackageIndex() as index:
        world.env["PIP_INDEX_URL"] = index.url
        _populate(Organisation(world, index))
        for name in ("first sweep", "second sweep"):
            github.spent.clear()  # A new hour.
            took = _sweep(world)
            spent, writes = github.spent["acme"], len(github.writes)
            as_app = len(github.requests) - spent
            yield f"{name}: {spent} requests, {writes} of them writes; {as_app} as the App itself; {took}"
    visited = Counter(r.path.split("/")[3] for r in github.requests if r.path.startswith("/repos/acme/"))
    yield ", ".join(f"{kind}: {visited[f'{kind}-0']}" for kind in _KINDS) + " requests for each repository"
    is_good = len(visited) == sum(_KINDS.values()) and not writes and spent < _HOURLY_LIMIT
    yield verdict(is_good, "all 500 visited, nothing written, under 5,000 requests")
