import pytest

from driftbot._report import sentences
from tests.checks.asking import DEEP, DIRECT, check, checked_plan, detail, problems
from tests.package_index import PackageIndex, binary
from tests.world import MAIN, NIGHTLY, RELEASE, found


@pytest.mark.parametrize("config", [DIRECT, DEEP], ids=["direct", "transitive"])
@pytest.mark.parametrize("html", [False, True], ids=["json", "html"])
def test_each_kind_of_direct_finding(world, index, html, config):
    index.html = html
    index.publish("old", "1", binary(12))
    index.publish("new", "1", python=">=3.13")
    index.publish("pulled", "1", yanked=True)
    index.publish("fine", "1")
    entry = check(
        world, "old==1\nnew==1\npulled==1\nfine==2\nnobody\nown @ https://host.invalid/own.zip", config
    )
    everywhere = {("yanked", "pulled"), ("no-release", "fine"), ("no-release", "nobody")}
    assert problems(entry) == {
        ("no-wheel", "old", "3.13"),
        ("requires-python", "new", "3.12"),
        *((*problem, python) for problem in everywhere for python in ("3.12", "3.13")),
    }


@pytest.mark.parametrize("config", [DIRECT, DEEP], ids=["direct", "transitive"])
def test_a_range_is_judged_by_what_pip_would_choose(world, index, config):
    index.publish("a", "1")
    index.publish("a", "2", binary(12))
    index.publish("a", "3", python=">=3.14")
    index.publish("a", "4", yanked=True)
    index.publish("a", "5rc1")
    index.publish("b", "1")
    index.publish("b", "2", binary(12), sdist=False)
    assert problems(check(world, "a\nb>=1", config)) == {("no-wheel", "a", "3.13")}


def test_settings_silence_findings(world, index):
    index.publish("builds", "1", [])
    index.publish("recent", "1", ["py3-none-manylinux_2_34_x86_64"])
    assert len(problems(check(world, "builds\nrecent"))) == 4
    assert (
        problems(
            check(world, "builds\nrecent", 'install_check = { accept_source = ["Builds"], glibc = "2.35" }')
        )
        == set()
    )


def test_an_excluded_cell_is_quiet_until_it_installs(world, index):
    index.publish("a", "1", binary(12))
    config = f'install_check.exclude = [{{ branch = "{NIGHTLY}", python = "3.13" }}]'
    entry = check(world, "a", config, "a")
    assert problems(entry) == {("no-wheel", "a", "3.13")}
    assert problems(entry, NIGHTLY) == set()
    index.publish("a", "2")
    assert problems(world.plan(), NIGHTLY) == {("installable-again", "", "3.13")}


def test_a_finding_names_the_branches_that_are_fine(world, index):
    index.publish("a", "1", binary(12))
    index.publish("a", "2")
    assert detail(check(world, "", DIRECT, "a==1", "a==2"), "no-wheel").endswith(
        f"fine on {RELEASE} with a==2"
    )


def test_an_upstreams_index_option_is_reported_and_not_followed(world, index):
    index.publish("a", "1")
    with PackageIndex() as other:
        entry = check(world, "a", DEEP, f"--extra-index-url {other.url}\na")
        assert other.requests == []
    assert found(entry, "index-option") == {("index-option", "", NIGHTLY, None)}


@pytest.mark.parametrize("option", ["--no-index", "--find-links ./wheels"])
def test_what_is_no_index_gets_advice_that_can_be_followed(world, index, option):
    index.publish("a", "1")
    check(world, f"{option}\na", DIRECT)
    said = " ".join(world.cli("plan", "--all").stdout.split())
    assert '`kind = "index-option"` hides this note' in said
    assert "extra_index_urls" not in said
    accepted = f'{DIRECT}\naccept = [{{ kind = "index-option", reason = "ours" }}]'
    findings = check(world, f"{option}\na", accepted)["findings"]
    assert [finding["accepted"] for finding in findings if finding["kind"] == "index-option"] == [True]


@pytest.mark.parametrize("config", [DIRECT, DEEP], ids=["direct", "transitive"])
def test_what_the_files_own_index_may_supply_is_not_missing(world, index, config):
    index.publish("torch", "1")
    index.publish("vision", "1", requires=["torch==1+cpu", "private"])
    index.publish("old", "1", binary(12))
    target = "--extra-index-url https://host.invalid/cpu\ntorch==1+cpu\nvision\nown\nold"
    assert problems(check(world, target, config)) == {("no-wheel", "old", "3.13")}


def test_a_file_may_take_all_its_packages_from_its_own_index(world, index):
    assert problems(check(world, "--index-url https://host.invalid/simple\na\nb\nc")) == set()


def test_a_marker_that_one_cell_cannot_settle_leaves_the_others_checked(world, index):
    index.publish("a", "1", python=">=3.14")
    entry = check(world, "a==1; python_full_version <= '3.13'")
    assert problems(entry) == {("requires-python", "a", "3.12")}


@pytest.mark.parametrize(
    ("target", "uploaded", "kinds"),
    [
        pytest.param("conf==2", "2021-01-19T00:00:00Z", ["unresolvable"], id="an-old-release"),
        pytest.param("conf", "2021-01-19T00:00:00Z", [], id="pip-takes-the-release-before"),
        pytest.param("conf==2", "2025-01-19T00:00:00Z", [], id="a-recent-release-is-not-opened"),
    ],
)
def test_old_metadata_that_pip_refuses_is_found_without_resolving(index, target, uploaded, kinds):
    index.publish("conf", "1", uploaded=uploaded)
    index.publish("conf", "2", requires=["yaml (>=5.1.*)"], uploaded=uploaded)
    assert [finding.kind for finding in checked_plan(target, DIRECT).findings] == kinds


def test_a_fault_in_an_included_file_is_told_once(index):
    index.publish("a", "1", binary(12))
    plan = checked_plan({"base.txt": "a==1\n", "test.txt": "-r base.txt\n"}, DIRECT)
    assert [(finding.kind, finding.file) for finding in plan.findings] == [("no-wheel", "base.txt")]


def test_a_source_next_door_goes_by_its_path(world, index):
    index.publish("a", "1", binary(12))
    index.publish("a", "2")
    index.publish("b", "1", binary(12))
    world.host.commit(MAIN, {"req.txt": "a==1\n", "next.txt": "a==2\nb==1\n"})
    world.configure(f'{DIRECT}\nupstream = [{{ file = "next.txt" }}]', tracked=())
    by_package = {item["package"]: item for item in world.plan()["findings"] if item["kind"] == "no-wheel"}
    assert by_package["a"]["detail"].endswith("fine on next.txt with a==2")
    assert by_package["b"]["file"] == "next.txt"


@pytest.mark.parametrize(
    ("upstream", "advice"),
    [
        pytest.param("a==1\nb==2", f"use a==1 b==2, as {NIGHTLY} does", id="both-sides"),
        pytest.param("b==0.5", None, id="one-side"),
    ],
)
def test_a_branch_is_an_example_only_if_it_has_the_whole_conflict(index, upstream, advice):
    index.publish("a", "1", requires=["b>=2"])
    for version in ("0.5", "1", "2"):
        index.publish("b", version)
    plan = checked_plan("a==1\nb==1", DEEP, upstream, python=["3.12"])
    assert {sentences.advice(found.fact) for found in plan.findings if found.kind == "unresolvable"} == {
        advice
    }
