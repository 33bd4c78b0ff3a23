"""The cache of repositories: it heals, stays small, and is shared."""

import resource
import shutil

import pytest

from driftbot._git import cache
from tests.world import decision, verdicts


def overwrite(pattern, data):
    def damage(folder):
        paths = list(folder.glob(pattern))
        assert paths
        for path in paths:
            path.unlink()
            path.write_bytes(data)

    return damage


@pytest.mark.parametrize(
    "damage",
    [
        overwrite("objects/pack/*.pack", b"PACK junk"),
        overwrite("objects/pack/*.idx", b""),
        overwrite("HEAD", b"junk"),
        overwrite("config", b"[junk"),
        overwrite("shallow", b"junk"),
        overwrite("refs/driftbot/*", b"1" * 40),
        lambda folder: (folder / "shallow.lock").touch(),
        lambda folder: [path.with_suffix(".lock").touch() for path in folder.glob("refs/driftbot/*")],
        lambda folder: shutil.rmtree(folder / "objects"),
    ],
    ids=["pack", "pack index", "head", "config", "shallow", "ref", "shallow lock", "ref lock", "no objects"],
)
def test_a_damaged_cache_heals(ready, damage):
    ready.plan()
    for folder in (ready.folder / "cache/git").iterdir():
        damage(folder)
    ready.upstream("numpy==3.0\n")
    assert decision(ready.plan(), "numpy")["after"] == ["numpy==3.0"]


def test_the_cache_does_not_grow_without_end(ready, monkeypatch):
    monkeypatch.setattr(cache, "_MOST_PACKS", 4)
    for minor in range(8):
        ready.upstream(f"numpy==2.{minor}\n")
        assert decision(ready.plan(), "numpy")["after"] == [f"numpy==2.{minor}"]
    assert len(list((ready.folder / "cache").rglob("*.pack"))) <= 8


def test_processes_share_a_cold_cache(ready):
    outputs = [process.communicate() for process in [ready.spawn("plan") for _ in range(4)]]
    assert len(set(outputs)) == 1
    assert "+numpy==2.0" in outputs[0][0]


def cached_files(world):
    return {path for path in (world.folder / "cache/git").rglob("*") if path.is_file()}


def hide_the_repository(world):
    world.host.path("up/lib").rename(world.folder / "away")


def lose_an_object_on_the_server(world):
    head = world.upstream("numpy==3.0\n")
    (world.host.path("up/lib") / "objects" / head[:2] / head[2:]).unlink()


def throttle(world):
    world.github.anonymous_git = False


@pytest.mark.parametrize("fault", [hide_the_repository, lose_an_object_on_the_server, throttle])
def test_a_failed_fetch_takes_nothing_from_the_cache(ready, fault):
    ready.env |= ready.github.env(http_git=True)
    ready.plan()
    before = cached_files(ready)
    fault(ready)
    ready.plan(status=3)
    assert cached_files(ready) >= before


def test_two_spellings_of_a_repository_share_one_lock(ready):
    ready.configure(tracked=["./host/up/lib.git@nightly"])
    ready.plan()
    locks = sorted((ready.folder / "cache/locks").iterdir())
    ready.configure(tracked=[f"{ready.host.path('up/lib').as_uri()}@nightly"])
    ready.plan()
    assert sorted((ready.folder / "cache/locks").iterdir()) == locks
    assert len(locks) == len(list((ready.folder / "cache/git").iterdir()))


def test_a_full_disk_costs_one_run(ready):
    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    process = ready.spawn("plan", preexec_fn=no_room, env={"PYTHONDONTWRITEBYTECODE": "1"})
    output, errors = process.communicate()
    assert process.returncode == 3
    assert "cannot read acme/app@main" in output
    assert errors == ""
    assert verdicts(ready.plan()) == {"numpy": "resync drifted"}
