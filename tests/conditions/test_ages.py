"""How long a pin has stood, from a checkout's history and from GitHub's."""

import subprocess

import pytest

from driftbot._evidence.history.origins import OriginFinder
from tests.world import APP, MAIN, decision

PIN = "# Until: 2020-01-01\nnumpy>=1.2,<2\n"
HISTORIES = {
    "later edits of the line": ["numpy\n", "numpy<2\n", "numpy >=1.1, <2.0  # why\n", PIN],
    "an earlier, lower cap": ["numpy<1.9\n", "numpy<2\n", PIN],
    "an earlier spell of the same cap": ["numpy<2\n", "numpy\n", "numpy<2\n", PIN],
    "a version that cannot be parsed": ["six\n", "numpy<2\n", "<<<<<<< HEAD\n", PIN],
    "many other edits": ["six\n", *(f"six=={n}\nnumpy<2\n" for n in range(9)), PIN],
}


def write(world, texts, name="req.txt", year=2021):
    """One commit a year."""
    for offset, text in enumerate(texts):
        world.host.commit(MAIN, {name: text}, date=f"{year + offset}-06-01T12:00:00Z")


def since(world, *args):
    return decision(world.plan(*args), "numpy")["until"]["since"]


@pytest.fixture(params=["checkout", "GitHub"])
def age(request, world):
    world.configure("", ())
    if request.param == "GitHub":
        return lambda: since(world)
    return lambda: since(world, "--checkout", world.clone())


@pytest.mark.parametrize("name", HISTORIES)
def test_it_is_the_day_of_the_commit_that_brought_the_cap(world, age, name):
    write(world, HISTORIES[name], year=2011)
    assert age() == ("2013-06-01" if "spell" in name else "2012-06-01")


def test_a_renamed_file_keeps_its_history(world, age):
    write(world, [PIN], "old.txt")
    world.host.commit(MAIN, {"old.txt": None, "req.txt": PIN})
    assert age() == "2021-06-01"


def test_a_shallow_clone_does_not_tell(world):
    write(world, [PIN, f"six\n{PIN}"])
    world.configure("", ())
    subprocess.run(["git", "clone", "-q", "--depth=1", world.host.path(APP).as_uri(), "work"], check=True)
    assert since(world, "--checkout", "work") is None


def test_a_cap_that_is_not_committed_has_no_age(world):
    write(world, ["numpy\n"])
    world.configure("", ())
    (world.clone() / "req.txt").write_text(PIN)
    assert since(world, "--checkout", "work") is None


def test_a_history_that_cannot_be_read_fails_nothing(world):
    write(world, ["numpy\n", PIN])
    world.configure("", ())
    work = world.folder / "work"
    subprocess.run(["git", "clone", "-q", "--filter=tree:0", world.host.path(APP).as_uri(), work], check=True)
    assert since(world, "--checkout", work) is None


def test_an_age_costs_no_api_quota(world):
    write(world, [PIN])
    world.configure("", ())
    world.github.fail("502", times=None)
    assert since(world) == "2021-06-01"


def test_the_ages_of_all_pins_cost_one_pass(world, age, monkeypatch):
    passes = []
    find = OriginFinder.find
    monkeypatch.setattr(OriginFinder, "find", lambda *args: passes.append(find(*args)))
    write(world, [PIN, f"{PIN}# Until: 2020-01-01\nsix<2\n"])
    assert age() == "2021-06-01"
    assert len(passes) == 1


@pytest.mark.parametrize(
    ("top", "expected"), [("", None), ("dashboard = true", "2021-06-01")], ids=["off", "on"]
)
def test_a_waiting_pins_age_is_looked_up_only_for_a_dashboard(world, top, expected):
    write(world, [PIN.replace("2020", "2999")])
    world.configure("", (), top)
    assert since(world) == expected
