import pytest

from driftbot._report.sentences import advice, describe
from tests.checks.asking import DEEP, check, checked_plan
from tests.world import FOLLOW, MAIN, NIGHTLY, RELEASE

BEFORE = f"{DEEP}\ninstalled_before_upstream = true"


@pytest.fixture(autouse=True)
def cloud(index):
    """Each sdk needs its own core, and aio takes a window of cores."""
    for version in range(1, 10):
        index.publish("sdk", str(version), requires=[f"core=={version}"])
        index.publish("core", str(version))
    index.publish("aio", "1", requires=["core>=3,<7"])
    index.publish("aio", "2", requires=["core>=8"])
    index.publish("aio", "3", requires=["core==2"])
    index.publish("aio", "4", requires=["core<3"])


def beside(*requirements):
    return f"{DEEP}\ninstall_check.installed_with = {list(requirements)}"


def clashes(plan):
    return [finding for finding in plan.findings if finding.kind == "clash"]


@pytest.mark.parametrize(
    ("target", "other", "fitting"),
    [
        pytest.param("sdk==9", "aio==1", ">=3,<7", id="a-window"),
        pytest.param("sdk<5", "aio==2", ">=8", id="up-to-the-newest"),
        pytest.param("sdk==9", "aio==3", "==2", id="one-release"),
        pytest.param("sdk==9", "aio==4", "<3", id="down-to-the-oldest"),
        pytest.param("sdk==9", "sdk>=2,<4", ">=2,<4", id="the-same-package"),
    ],
)
def test_a_clash_names_both_places_and_the_range_that_would_fit(target, other, fitting):
    (clash,) = clashes(checked_plan(f"# cloud\n{target}\n", beside(other)))
    assert clash.package == "sdk"
    assert len(clash.cells) == 2
    assert describe(clash.fact).startswith(
        f"{target} in req.txt:2 clashes with {other} in installed_with (sdk{fitting} would fit)"
    )


def test_no_range_is_made_up_from_releases_whose_needs_are_unknown(index):
    index.publish("sdk", "0.1", [])
    index.publish("core", "10")
    (clash,) = clashes(checked_plan("sdk==9", beside("core==10"), python=["3.12"]))
    assert "would fit" not in describe(clash.fact)
    assert "no release of sdk was found that fits" in advice(clash.fact)


@pytest.mark.parametrize(
    ("target", "config"),
    [
        pytest.param("sdk>=5", beside("aio==1"), id="they-fit"),
        pytest.param("sdk==9\ncore==1", beside("aio==1"), id="the-target-conflicts-alone"),
        pytest.param("sdk", beside("aio==1", "aio==2"), id="the-others-conflict-among-themselves"),
        pytest.param("sdk==9; python_version < '3.9'", beside("aio==1"), id="not-in-a-tested-cell"),
    ],
)
def test_no_clash(target, config):
    assert clashes(checked_plan(target, config, python=["3.12"])) == []


def test_lists_that_conflict_among_themselves_hide_no_clash():
    (clash,) = clashes(checked_plan("sdk==9", beside("aio==1", "aio==2"), python=["3.12"]))
    assert "clashes with aio==1 in" in describe(clash.fact)


def test_a_pin_that_only_repeats_the_others_is_not_blamed():
    plan = checked_plan("sdk==9\naio", beside("aio==1"), python=["3.12"])
    assert [clash.package for clash in clashes(plan)] == ["sdk"]


def test_a_requirement_that_the_index_lacks_is_pointed_out():
    (finding,) = checked_plan("sdk", beside("aoi==1"), python=["3.12"]).findings
    assert finding.kind == "stuck"
    assert "aoi==1, which the index lacks" in describe(finding.fact)


def test_each_tracked_branch_is_installed_over_the_target():
    (clash,) = clashes(checked_plan("sdk==9", BEFORE, "aio==2", "aio==1", python=["3.12"]))
    assert clash.where == RELEASE
    assert describe(clash.fact).startswith("sdk==9 in req.txt:1 clashes with aio==1 in upstream's ci.txt")


def test_a_pin_that_upstream_overrides_is_left_out():
    plan = checked_plan("sdk==9", BEFORE, "aio==1\nsdk==4", python=["3.12"])
    assert [(finding.kind, finding.where) for finding in plan.findings] == [("overridden", NIGHTLY)]


@pytest.mark.parametrize(
    ("before", "after", "reason"),
    [
        pytest.param("4", "6", "drifted", id="still-fits"),
        pytest.param("4", "7", "would-break", id="a-new-clash"),
        pytest.param("7", "8", "drifted", id="the-old-clash"),
    ],
)
def test_an_edit_that_would_bring_a_new_clash_is_held_back(before, after, reason):
    plan = checked_plan(f"sdk=={before}", f"{beside('aio==1')}\n{FOLLOW}", f"sdk=={after}", python=["3.12"])
    assert [decision.reason for decision in plan.decisions] == [reason]


def test_one_pin_elsewhere_can_clash_with_several(index):
    index.publish("cli", "9", requires=["core==9"])
    plan = checked_plan("sdk==9\ncli==9", beside("aio==1"), python=["3.12"])
    assert {clash.package for clash in clashes(plan)} == {"sdk", "cli"}


def test_two_versions_of_one_package_are_one_clash_whatever_needs_it():
    plan = checked_plan("sdk==9\ncore==9", beside("core==2"), python=["3.12"])
    assert [clash.package for clash in clashes(plan)] == ["core"]


def test_a_pin_that_is_forced_down_to_a_release_with_no_file_clashes(index):
    index.publish("math", "1", ["py3-none-win_amd64"], sdist=False)
    index.publish("math", "2")
    index.publish("tensor", "1", requires=["math<2"])
    index.publish("math", "0.5")
    (clash,) = clashes(checked_plan("math>=1", beside("tensor==1", "core==1"), python=["3.12"]))
    assert describe(clash.fact).startswith("math>=1 in req.txt:1 clashes with tensor==1 in installed_with (")


@pytest.mark.parametrize(
    ("path", "text", "count"),
    [
        pytest.param("Dockerfile", "RUN pip install aio==1\n", 1, id="a-command"),
        pytest.param("image.txt", "aio==1\n", 1, id="requirements"),
        pytest.param("constraints.txt", "aio==1\n", 0, id="a-constraint-that-nothing-needs"),
        pytest.param("constraints.txt", "core<7\n", 1, id="a-constraint-on-a-dependency"),
    ],
)
def test_a_file_that_is_installed_with_the_target(path, text, count):
    found = clashes(checked_plan("sdk==9", beside(path), beside={path: text}, python=["3.12"]))
    assert [f" in {path}:1 (sdk" in describe(clash.fact) for clash in found] == [True] * count


def test_targets_that_are_installed_with_each_other_clash_once():
    files = {"a.txt": "sdk==9", "b.txt": "aio==1"}
    plan = checked_plan(files, beside(*files), beside=files, python=["3.12"])
    assert [clash.file for clash in clashes(plan)] == ["a.txt"]


def test_private_packages_beside_the_target_do_not_make_the_index_look_wrong():
    image = {"image.txt": "own-a\nown-b\nown-c\naio==1"}
    plan = checked_plan("sdk==9", beside(*image), beside=image, python=["3.12"])
    assert [clash.package for clash in clashes(plan)] == ["sdk"]


def test_the_image_is_read_from_the_repository(world):
    world.host.commit(MAIN, {"Dockerfile": "FROM python\nRUN pip install core\nRUN pip install 'aio==1'\n"})
    (finding,) = check(world, "sdk==9\n", beside("Dockerfile"), python=["3.12"])["findings"]
    assert finding["severity"] == "error"
    assert finding["next"] == "Change sdk to >=3,<7, or change the pin of aio."


@pytest.mark.parametrize(
    ("path", "text"),
    [
        pytest.param(
            "ci.sh", "pip install --extra-index-url https://own.invalid aio==1 own==1\n", id="extra"
        ),
        pytest.param("environment.yml", "dependencies:\n  - python=3.12\n  - aio==1\n", id="conda"),
    ],
)
def test_the_indexs_release_stands_in_for_one_from_elsewhere(path, text):
    (clash,) = clashes(checked_plan("sdk==9", beside(path), beside={path: text}, python=["3.12"]))
    assert f"clashes with aio==1 in {path}" in describe(clash.fact)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        pytest.param("ci.sh", "pip install -i https://own.invalid aio==1\n", id="a-command"),
        pytest.param(
            "pyproject.toml",
            '[tool.poetry.dependencies]\naio = { version = "1", source = "own" }\n',
            id="a-table-entry",
        ),
    ],
)
def test_a_pin_from_an_index_of_its_own_is_not_judged_by_its_public_namesake(path, text):
    def findings(target):
        return checked_plan(target, beside(path), beside={path: text}, python=["3.12"]).findings

    assert [(finding.kind, finding.package) for finding in findings("sdk==9")] == [("index-option", "aio")]
    assert "clash" in {finding.kind for finding in findings("aio==2")}


def test_a_conda_package_that_only_shares_a_name_is_no_clash():
    files = {"environment.yml": "dependencies:\n  - core==40.1\n"}
    assert clashes(checked_plan("core==1", beside(*files), beside=files, python=["3.12"])) == []


def test_a_build_that_only_its_own_index_has_is_said_to_be_unchecked():
    files = {"ci.sh": "pip install --extra-index-url https://own.invalid aio==1+cpu\n"}
    (finding,) = checked_plan("sdk==9", beside(*files), beside=files).findings
    assert finding.kind == "index-option"
    assert describe(finding.fact).startswith("aio==1+cpu in ci.sh:1 comes from an index that is not asked")


def test_going_back_to_a_release_whose_needs_are_unknown_hides_no_clash(index):
    index.publish("aio", "0.1", [])
    (clash,) = clashes(checked_plan("sdk==9", beside("aio<2"), python=["3.12"]))
    assert describe(clash.fact).startswith(
        "sdk==9 in req.txt:1 clashes with aio<2 in installed_with (sdk>=3,<7 "
    )


def test_installed_with_needs_no_transitive():
    plan = checked_plan("sdk==9", 'install_check.installed_with = ["aio==1"]', python=["3.12"])
    assert [clash.package for clash in clashes(plan)] == ["sdk"]
