"""`scan --offline` on long histories and large moves. The times are CPU time, with git's."""

import json
import shutil
from collections.abc import Iterator

from bench.measuring import Cost, driftbot, median, verdict
from tests.history.repository import Repository
from tests.world import World

_CAPS = 100
_PIN_FILES = 10
_OTHER_FILES = 1000


def _cap(package: str) -> str:
    return f"# Temporary: unpin once the build works.\n{package}<2\n"


def _long_history(world: World, count: int) -> Repository:
    """The caps come evenly, from the first commit on. Every tenth commit raises a pin beside them."""
    repository = Repository(world.folder / f"commits{count}")
    caps = [""] * _PIN_FILES
    for number in range(count):
        source = number * 7 % _OTHER_FILES
        files = {f"src/part{source % 40}/m{source}.py": f"x = {number}\n"}
        cap, is_not_due = divmod(number, count // _CAPS)
        project = (number // 10 if is_not_due else cap) % _PIN_FILES
        if not is_not_due:
            caps[project] += _cap(f"p{cap}")
        if number % 10 == 0:
            files[f"project{project}/requirements.txt"] = f"tool{project}=={number}.0\n\n{caps[project]}"
        repository.commit(str(number), files, days=0.1)
    repository.write()
    return repository


def _moved_folders(world: World, count: int) -> Repository:
    repository = Repository(world.folder / f"moves{count}")
    texts = {}
    for number in range(count // 2):
        texts[f"project{number}/requirements.txt"] = _cap(f"a{number}") + _cap(f"b{number}")
    repository.commit("Start", {f"old/{path}": text for path, text in texts.items()})
    moved = {f"new/{path}": f"{text}six\n" for path, text in texts.items()}
    repository.commit("Move", {f"old/{path}": None for path in texts} | moved)
    repository.write()
    return repository


def _scan(world: World, repository: Repository, *, cold: bool = True) -> Cost:
    if cold:
        shutil.rmtree(world.folder / "cache", ignore_errors=True)
    cost = driftbot(world, "scan", repository.folder, "--offline", "--format", "json")
    return cost._replace(seconds=cost.cpu_seconds)


def _days(cost: Cost) -> list[str]:
    return [pin["since"] for pin in json.loads(cost.output)["pins"] if pin["since"]]


def commits(world: World) -> Iterator[str]:
    """`scan --offline` with an empty cache on 2,000, then 20,000 commits, with 100 caps in 10 files that
    every tenth commit edits; median of 3. Then once more, after one new commit."""
    costs = []
    for count in (2_000, 20_000):
        repository = _long_history(world, count)
        costs.append(median(_scan(world, repository) for _ in range(3)))
        assert len(set(_days(costs[-1]))) == _CAPS
        yield f"{count:,} commits: {costs[-1]}"
    repository.commit("One more", {"README": ""})
    repository.write()
    yield f"after one more commit: {_scan(world, repository, cold=False)}"
    small, large = costs
    ratio = large.seconds / small.seconds
    yield verdict(large.seconds < 5 and large.mib < 200, "under 5 s and 200 MiB")
    yield verdict(ratio <= 10, f"at most 10 times the time ({ratio:.1f})")


def moves(world: World) -> Iterator[str]:
    """`scan --offline` with an empty cache on 100, then 1,000 caps, two to a file, where one commit has
    moved and edited every file; median of 3."""
    costs = []
    for count in (100, 1_000):
        repository = _moved_folders(world, count)
        costs.append(median(_scan(world, repository) for _ in range(3)))
        assert _days(costs[-1]) == ["2021-01-02"] * count
        yield f"{count:,} caps: {costs[-1]}"
    small, large = costs
    ratio = large.seconds / small.seconds
    yield verdict(large.seconds < 5, "under 5 s")
    yield verdict(ratio <= 10, f"at most 10 times the time ({ratio:.1f})")
