import pytest

from tests.checks.asking import DIRECT, REPAIR, check
from tests.package_index import ANY, binary
from tests.world import MAIN, RELEASE, decision, verdicts


@pytest.fixture
def imaging(index):
    index.publish("img", "1", binary(12), ["graph"])
    index.publish("img", "0.9", requires=["graph"])
    for version in ("2", "3"):
        index.publish("img", version, requires=["graph>=3"])
    for name in ("graph", "six"):
        for version in ("2", "3"):
            index.publish(name, version)


def test_a_repair_takes_the_lowest_fix_with_its_companion_for_the_broken_cells_only(world, imaging):
    target = "graph==2\n#Description: graphs\n\nimg==1\n#Description: images\n\nsix==2\n"
    entry = check(world, target, REPAIR, "img==3\ngraph==3\nsix==3", "img==2\ngraph==3\nsix==3")
    assert verdicts(entry) == {
        "graph": "resync repaired",
        "img": "resync repaired",
        "six": "keep installable",
    }
    ported = f"# Ported from: fork/lib ci.txt @ {world.host.head(RELEASE)} (release/1)\n"
    assert world.applied() == (
        f'{ported}graph==2; python_version < "3.13"\ngraph==3; python_version >= "3.13"\n'
        "#Description: graphs\n\n"
        f'{ported}img==1; python_version < "3.13"\nimg==2; python_version >= "3.13"\n'
        "#Description: images\n\nsix==2\n"
    )


@pytest.mark.parametrize(
    ("upstream", "config", "why"),
    [
        ("img==0.9", REPAIR, "no tracked branch pins a higher version"),
        ("img==2\ngraph==2", REPAIR, "==2 from up/lib@nightly does not help: because"),
        ("img==2\ngraph==3", f'{REPAIR}\npins.graph.policy = "keep"', "graph>=3"),
    ],
    ids=["only-lower", "companion-not-upstream", "companion-is-kept"],
)
def test_no_repair_lowers_a_pin_or_leaves_a_conflict(world, imaging, upstream, config, why):
    entry = check(world, "graph==2\nimg==1\n", config, upstream)
    assert verdicts(entry)["img"] == "keep no-repair"
    assert entry["diff"] == ""
    assert why in decision(entry, "img")["detail"]


def test_a_repair_brings_its_companion_even_if_the_check_is_not_transitive(world, imaging):
    entry = check(world, "graph==2\nimg==1\n", f'{DIRECT}\npins."*".policy = "repair"', "img==2\ngraph==3")
    assert verdicts(entry) == {"graph": "resync repaired", "img": "resync repaired"}


def test_a_pin_is_repaired_for_its_dependency_on_one_platform(world, index):
    index.publish("log", "1", requires=["thrift<2"])
    index.publish("log", "2", requires=["thrift"])
    index.publish("thrift", "1", ["py3-none-manylinux1_x86_64"])
    index.publish("thrift", "2", [ANY])
    entry = check(world, "log==1\n", REPAIR, "log==2", platforms=["linux-x86_64", "windows-amd64"])
    assert decision(entry, "log")["after"] == [
        'log==1; sys_platform != "win32"',
        'log==2; sys_platform == "win32"',
    ]


def test_siblings_repair_each_other_and_no_branch_is_its_own_upstream(world, imaging):
    world.host.commit("up/lib@r1", {"ci.txt": "img==1\n"})
    world.host.commit("up/lib@r2", {"ci.txt": "img==2\n"})
    world.configure(REPAIR, ["up/lib@r*"], repo="up/lib", branches=["r*"], file="ci.txt", python=["3.13"])
    world.sign_in()
    first, second = world.entries("run")
    assert [[u["branch"] for u in entry["upstreams"]] for entry in (first, second)] == [["r2"], ["r1"]]
    (pull,) = world.github.pulls("up/lib")
    assert pull.base == "r1"
    assert pull.title == "deps: repair img from up/lib@r2 on r1"
    assert world.host.head("up/lib@r2") in pull.body


def test_a_broken_pin_in_two_files_is_not_called_installable(world, index):
    index.publish("a", "1", binary(12))
    index.publish("a", "2")
    world.host.commit(MAIN, {"c.txt": "a==1"})
    entry = check(world, "-c c.txt\na>=1", REPAIR, "a==2")
    assert verdicts(entry) == {"a": "keep no-repair"}
    assert "more than one file" in decision(entry, "a")["detail"]
