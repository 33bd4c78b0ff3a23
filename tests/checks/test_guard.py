import pytest

from tests.checks.asking import DEEP, DIRECT, check, checked_plan, reasons
from tests.package_index import binary
from tests.world import FOLLOW, decision, verdicts


def test_an_edit_that_would_break_a_cell_is_held_back_alone(world, index):
    for name in ("a", "b", "c", "d", "dep"):
        index.publish(name, "1")
    index.publish("a", "2", binary(12))
    index.publish("b", "2")
    index.publish("c", "2", requires=["dep>=2"])
    index.publish("d", "2", [])
    config = f'{DEEP}\n{FOLLOW}\npins.d = {{ policy = "keep", until.date = 2020-01-01 }}'
    entry = check(world, "a==1\nb==1\nc==1\nd<2\n", config, "a==2\nb==2\nc==2")
    assert verdicts(entry) == {"b": "resync drifted"} | dict.fromkeys("acd", "keep would-break")
    assert "for 3.13, a 2 has no wheel" in decision(entry, "a")["detail"]


@pytest.mark.parametrize(("version", "verdict"), [("2", "resync drifted"), ("9", "keep would-break")])
def test_a_pin_that_builds_from_source_does_not_move_to_nothing(world, index, version, verdict):
    index.publish("a", "1", ())
    index.publish("a", "2", ())
    assert verdicts(check(world, "a==1", f"{DIRECT}\n{FOLLOW}", f"a=={version}")) == {"a": verdict}


def test_a_pin_that_leaves_the_index_is_in_doubt_and_one_that_never_was_there_is_not(index):
    index.publish("a", "1")
    index.publish("torch", "1")
    target = "--extra-index-url https://host.invalid/cpu\na==1\ntorch==1+cpu\n"
    plan = checked_plan(target, f"{DIRECT}\n{FOLLOW}", "a==2\ntorch==2")
    assert reasons(plan) == {"a": "would-break", "torch": "drifted"}


def test_a_mirror_adds_only_what_installs_and_removes_no_pin_that_is_needed(index):
    index.publish("top", "1", requires=["dep"])
    index.publish("dep", "1")
    index.publish("dep", "2", [])
    for name in ("good", "unused"):
        index.publish(name, "1")
    index.publish("bad", "1", binary(12))
    plan = checked_plan(
        "top==1\ndep==1\nunused\n", f'{DEEP}\npins."*".policy = "mirror"', "top==1\ngood\nbad"
    )
    assert reasons(plan) == {
        "top": "in-sync",
        "dep": "would-break",
        "unused": "upstream-removed",
        "good": "upstream-added",
        "bad": "would-break",
    }


def test_only_edits_that_need_each_other_share_a_pull_request(index):
    for version in ("1", "2"):
        index.publish("a", version, requires=[f"shared=={version}"])
        index.publish("b", version, requires=[f"shared=={version}"])
        index.publish("c", version)
        index.publish("shared", version)
    config = f'{DEEP}\n{FOLLOW}\npull_request.per = "package"'
    plan = checked_plan("a==1\nb==1\nc==1\n", config, "a==2\nb==2\nc==2", python=["3.12"])
    assert set(reasons(plan).values()) == {"drifted"}
    assert plan.together == [{"a", "b"}]


def test_an_aligned_pin_is_held_back_only_where_it_would_break(index):
    index.publish("a", "1")
    index.publish("a", "2")
    index.publish("plugin", "1", requires=["a<2"])
    files = {"high.txt": "a==2\n", "free.txt": "a==1\n", "tied.txt": "a==1\nplugin\n"}
    plan = checked_plan(files, f'{DEEP}\npins.a.policy = "align"', python=["3.12"])
    by_file = {found.file: found.reason for found in plan.decisions if found.package == "a"}
    assert by_file["free.txt"] == "aligned"
    assert by_file["tied.txt"] == "would-break"


def test_an_edit_is_checked_in_every_list_that_includes_its_file(index):
    index.publish("a", "1")
    index.publish("a", "2")
    index.publish("plugin", "1", requires=["a<2"])
    files = {"base.txt": "a==1\n", "test.txt": "-r base.txt\nplugin\n"}
    plan = checked_plan(files, f'{DEEP}\npins.a.policy = "follow"', "a==2", python=["3.12"])
    assert reasons(plan)["a"] == "would-break"


@pytest.mark.parametrize("config", [DIRECT, DEEP])
@pytest.mark.parametrize(("extra", "verdict"), [("dask", "keep would-break"), ("sql", "drop condition-met")])
def test_a_lift_must_not_lose_an_extra(world, index, config, extra, verdict):
    index.publish("ibis", "9", requires=['six; extra == "dask"', 'six; extra == "sql"'])
    index.publish("ibis", "10", requires=['six; extra == "SQL"'])
    index.publish("six", "1")
    entry = check(world, f"# Until: 2020-01-01\nibis[{extra}]<10\n", config)
    assert verdicts(entry) == {"ibis": verdict}
    assert ("ibis 10 has no extra `dask`" in decision(entry, "ibis")["detail"]) == (extra == "dask")
