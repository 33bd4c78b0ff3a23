import pytest

from driftbot._policy.refusals import Change, Refusal
from tests.checks.asking import DEEP, DIRECT, REPAIR, check, checked_plan, reasons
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


@pytest.mark.parametrize("config", [DIRECT, DEEP], ids=["direct", "transitive"])
def test_a_pin_is_lowered_as_little_and_as_narrowly_as_can_be(world, index, config):
    index.publish("jit", "1")
    index.publish("jit", "2")
    index.publish("jit", "3", python=">=3.10")
    config += '\npins."*".policy = "repair"'
    entry = check(world, "jit==3\n", config, "jit==1", "jit==2", python=["3.9", "3.12"])
    assert decision(entry, "jit")["after"] == [
        'jit==2; python_version < "3.10"',
        'jit==3; python_version >= "3.10"',
    ]


def test_a_pin_is_not_lowered_for_a_python_that_is_too_new(world, index):
    index.publish("jit", "1")
    index.publish("jit", "2", python=">=3.9,<3.13")
    assert verdicts(check(world, "jit==2\n", REPAIR, "jit==1")) == {"jit": "keep no-repair"}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        pytest.param({"tags": binary(12)}, {"tags": binary(12)}, id="as-broken-as-before"),
        pytest.param({"python": "<3.13"}, {"python": "<3.13"}, id="never-resolved"),
        pytest.param({}, {"requires": ["source-only"]}, id="its-dependency"),
    ],
)
def test_a_repair_brings_no_companion_that_cannot_be_installed(world, index, old, new):
    index.publish("img", "1", binary(12))
    index.publish("img", "2", requires=["graph>=3"])
    index.publish("graph", "2", **old)
    index.publish("graph", "3", **new)
    index.publish("source-only", "1", [])
    config = f'{DIRECT}\npins."*".policy = "repair"'
    entry = check(world, "graph==2\nimg==1\n", config, "img==2\ngraph==3", python=["3.13"])
    assert verdicts(entry)["img"] == "keep no-repair"
    assert entry["diff"] == ""


def test_a_generated_file_is_not_repaired(world, imaging):
    header = "# This file was autogenerated by uv via the following command:\n#    uv pip compile req.in\n"
    entry = check(world, f"{header}img==1\n", REPAIR, "img==2")
    assert verdicts(entry) == {"img": "keep generated"}


@pytest.mark.parametrize(
    ("refused", "expected"),
    [
        pytest.param("graph", {"graph": "refused", "img": "no-repair"}, id="the-companion"),
        pytest.param("img", {"graph": "installable", "img": "refused"}, id="the-repair"),
    ],
)
def test_no_half_of_a_refused_repair_goes_ahead(imaging, refused, expected):
    arguments = "graph==2\nimg==1\n", f'{DIRECT}\npins."*".policy = "repair"', "img==2\ngraph==3"
    (edit,) = [found for found in checked_plan(*arguments).edited if found.package == refused]
    refusal = Refusal(Change(refused, edit.before, edit.after), number=1, merged=False)
    plan = checked_plan(*arguments, refusals=[refusal])
    assert reasons(plan) == expected


def test_a_repair_and_its_companion_share_a_pull_request(imaging):
    config = f'{DIRECT}\npins."*".policy = "repair"\npull_request.per = "package"'
    plan = checked_plan("graph==2\nimg==1\nsix==2\n", config, "img==2\ngraph==3")
    assert plan.together == [{"graph", "img"}]


@pytest.mark.parametrize("config", [DIRECT, DEEP], ids=["direct", "transitive"])
def test_pins_that_are_all_too_new_for_a_python_are_lowered_together(index, config):
    index.publish("jit", "1", requires=["math<2"])
    index.publish("jit", "2", requires=["math>=2"], python=">=3.13")
    index.publish("math", "1")
    index.publish("math", "2", python=">=3.13")
    plan = checked_plan("jit==2\nmath==2\n", f'{config}\npins."*".policy = "repair"', "jit==1\nmath==1")
    assert reasons(plan) == {"jit": "repaired", "math": "repaired"}


def test_a_companion_that_the_python_can_install_is_not_lowered(index):
    index.publish("jit", "1", requires=["math<2"])
    index.publish("jit", "2", python=">=3.13")
    index.publish("math", "1")
    index.publish("math", "2")
    plan = checked_plan("jit==2\nmath==2\n", REPAIR, "jit==1\nmath==1")
    assert reasons(plan) == {"jit": "no-repair", "math": "installable"}


@pytest.mark.parametrize(
    ("ours", "theirs", "after"),
    [
        pytest.param("==1+cpu", "==2", "==2+cpu", id="a-label-is-not-lost"),
        pytest.param("==1.1", "==2+cpu", "==2", id="a-label-is-not-brought-in"),
        pytest.param("==1+cpu", "==2+gpu", "==1+cpu", id="another-build"),
        pytest.param("!=3,<2", "<4", "<4,!=3", id="an-exclusion-stays"),
        pytest.param("!=3,<2", "==3", "!=3,<2", id="an-excluded-release"),
    ],
)
def test_a_repair_keeps_what_belongs_to_the_target(index, ours, theirs, after):
    for version in ("1+cpu", "1.1"):
        index.publish("a", version, binary(12))
    for version in ("2", "2+cpu", "2+gpu", "3"):
        index.publish("a", version)
    (found,) = checked_plan(f"a{ours}", REPAIR, f"a{theirs}", python=["3.13"]).decisions
    assert found.after == [f"a{after}"]


def test_each_list_is_repaired_by_itself_and_a_command_gets_no_marker(imaging):
    files = {"a.txt": "img==1\n", "b.txt": "img==3\n", "ci.sh": "pip install img==1\n"}
    plan = checked_plan(files, REPAIR, "img==2")
    assert [found.reason for found in plan.decisions] == ["repaired", "installable", "unsupported"]
