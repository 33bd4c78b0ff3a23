"""Runs driftbot again and again from one state of the world, with a fault at another request each time."""

import copy
import itertools
import re
import shutil
from typing import NamedTuple

# These writes make objects that nothing points to yet, so it does not matter whether they took effect.
UNSEEN = re.compile(r"POST .*/git/(blobs|trees|commits)$")


class Fault(NamedTuple):
    kind: str
    at: int
    times: int | None
    """1 leaves the run to recover by itself. None ends it there, as a crash would."""
    request: str


class Saved:
    """The repositories, the pull requests and the cache, as they stand now."""

    def __init__(self, world):
        self._world = world
        self._items = copy.deepcopy(world.github.items)
        self._copies = {
            folder: world.folder / f"saved-{folder.name}"
            for folder in (world.host.root, world.folder / "cache")
        }
        for folder, saved in self._copies.items():
            folder.mkdir(exist_ok=True)
            shutil.rmtree(saved, ignore_errors=True)
            shutil.copytree(folder, saved)

    def restore(self):
        github = self._world.github
        github.clear_faults()
        github.requests.clear()
        github.items[:] = copy.deepcopy(self._items)
        for folder, saved in self._copies.items():
            shutil.rmtree(folder)
            shutil.copytree(saved, folder)


def faults_for(requests):
    """A lasting fault at every request, and passing ones wherever they have an effect of their own.

    The client repeats a read whatever went wrong with it. It cannot repeat a write, which may or may not
    have taken effect.
    """
    lasting = itertools.cycle(["500", "429"])
    with_effect = itertools.cycle(["lost", "applied-502"])
    for at, request in enumerate(requests):
        yield Fault(next(lasting), at, None, request)
        if not request.startswith("GET") and not UNSEEN.match(request):
            yield Fault(next(with_effect), at, 1, request)
            yield Fault("timeout", at, 1, request)


def seen_writes(world):
    """The writes that took effect, and that people can see."""
    return [w for w in world.github.writes if not UNSEEN.match(str(w)) and w.fault not in ("500", "429")]


def check_every_fault(world, check):
    """Call `check` on the world as a sound run leaves it, and as each fault and the run after it do."""
    github = world.github
    github.hang = 0
    saved = Saved(world)
    github.requests.clear()
    world.cli("run")
    faults = list(faults_for([str(request) for request in github.requests]))
    assert len(faults) >= 5
    check()
    for fault in faults:
        saved.restore()
        github.fail(fault.kind, at=fault.at, times=fault.times)
        try:
            _recover(world, fault, check)
        except AssertionError as error:
            error.add_note(f"after {fault}")
            raise
    github.requests.clear()
    world.cli("run")
    assert seen_writes(world) == []


def _recover(world, fault, check):
    world.cli("run", status=0 if fault.times else 3)
    assert any(request.fault for request in world.github.requests)
    world.github.clear_faults()
    if fault.times is None:
        if not seen_writes(world):
            # The world is as it was, and the sound run has shown what the next run makes of that.
            return
        world.cli("run")
    check()
