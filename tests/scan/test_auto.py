"""What `plan` and `scan` make of a repository that has no config."""

import json
import threading
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from tests.package_index import Handler
from tests.scan.checkouts import git, write
from tests.world import MAIN, NIGHTLY

AUTO = 'version = 1\n[[watch]]\nname = "pins"\nauto = true\n'
REQ, DOCS, CI = "requirements.txt", "docs/requirements.txt", ".github/workflows/ci.yml"
START, BEFORE, AFTER = "2020-01-01", "2020-06-01", "2021-02-01"
"""idna 3.0 comes out between the last two."""


class Project:
    def __init__(self, world, monkeypatch):
        self.world, self._monkeypatch = world, monkeypatch

    def commit(self, day, files, message="Change"):
        self.world.host.commit(MAIN, files, message, date=day)
        return self

    def enter(self):
        if not Path(".git").exists():
            self._monkeypatch.chdir(self.world.clone())
        return self.world

    def plan(self, *flags, **options):
        return self.enter().entries("plan", *flags, **options)

    def edits(self, *flags):
        decisions = [decision for entry in self.plan(*flags) for decision in entry["decisions"]]
        return [f"{d['file']} {d['package']} {d['reason']}" for d in decisions if d["action"] != "keep"]

    def opening(self):
        (body,) = (entry["pull_request"]["body"] for entry in self.plan() if entry["pull_request"])
        return body.split("\n\n")[1]

    def scan(self, *flags, **options):
        return json.loads(self.enter().cli("scan", "--format", "json", *flags, **options).stdout)

    def findings(self, *flags):
        return [f"{finding['kind']} {finding['file']}" for finding in self.scan(*flags)["findings"]]


@pytest.fixture
def project(world, index, monkeypatch):
    for package in ("idna", "six", "wheel"):
        for version, day in (("1.0", "2019-01-01"), ("2.0", "2019-06-01"), ("3.0", "2021-01-01")):
            index.publish(package, version, uploaded=f"{day}T00:00:00Z")
    return Project(world, monkeypatch)


def days_ago(days):
    return (datetime.now(UTC) - timedelta(days=days)).isoformat()


def test_a_cap_that_answered_a_release_is_tried_in_all_its_places_with_its_evidence(project):
    project.commit(START, {REQ: "idna\n"}).commit(AFTER, {REQ: "idna<3\n"}, "Hold idna back")
    project.commit("2022-01-01", {DOCS: "idna>=1,<3.0\n"})
    assert sorted(project.edits()) == [f"{DOCS} idna on-trial", f"{REQ} idna on-trial"]
    opening = project.opening()
    for words in ("Hold idna back", "2021-02-01", "idna 3.0 (released 2021-01-01) was already out"):
        assert words in opening
    assert "2022-01-01" not in opening
    what, why, proof = opening.splitlines()
    assert what.startswith("- **Uncap** `idna`")
    assert why.startswith("- **Why now:** It holds back idna 3.0 (released 2021-01-01).")
    assert proof.startswith("- **Proof:** Only CI can tell")
    pin = project.scan()["pins"][1]
    assert (pin["kind"], pin["evidence"], pin["commit"]["subject"]) == (
        "temporary",
        "history",
        "Hold idna back",
    )
    assert project.scan("--offline")["pins"][1]["kind"] is None


TEMPLATE = "{{ cookiecutter.name }}/requirements.txt"
POETRY = '[tool.poetry.dependencies]\nidna = "{}"\n'
EXTRAS = '[project.optional-dependencies]\nweb = ["idna{}"]\ntest = ["idna"]\n'
EXAMPLE = "examples/web/requirements.txt"
NIGHTLY_JOB = 'on: schedule\njobs:\n  a:\n    steps:\n      - run: pip install "idna{}"\n'
BLAMING = "six=={}\nidna<3  # 3.0 breaks six\n"
LEFT_ALONE = {
    "a precaution": [(BEFORE, {REQ: "idna<3\n"})],
    "a precaution that was repeated": [(BEFORE, {REQ: "idna<3\n"}), (AFTER, {DOCS: "idna<3\n"})],
    "a template": [(BEFORE, {TEMPLATE: "idna\n"}), (AFTER, {TEMPLATE: "idna<3  # for now\n"})],
    "a new file": [(AFTER, {"ci/requirements.txt": "idna<3\n"})],
    "an exact pin": [(AFTER, {REQ: "idna==2.0  # TODO: unpin\n"})],
    "a series": [(AFTER, {REQ: "idna~=2.0\n"})],
    "a caret": [
        (BEFORE, {"pyproject.toml": POETRY.format("*")}),
        (AFTER, {"pyproject.toml": POETRY.format("^2.0")}),
    ],
    "a series elsewhere": [(AFTER, {REQ: "idna<3\n", "pyproject.toml": POETRY.format("^2.0")})],
    "a lasting reason": [(AFTER, {REQ: "idna<3  # we stay on 2 on purpose\n"})],
    "a habit": [(BEFORE, {REQ: "idna<1.5\n"}), ("2020-07-01", {REQ: "idna<2\n"}), (AFTER, {REQ: "idna<3\n"})],
    "a cap that is tended": [
        (BEFORE, {REQ: "idna<2  # hotfix\n"}),
        ("2020-07-01", {REQ: "idna<3  # hotfix\n"}),
    ],
    "releases for a newer Python": [(AFTER, {REQ: "idna<3  # its stubs use Python >=3.99 syntax\n"})],
    "only for older Pythons": [(AFTER, {REQ: 'idna<3; python_version < "3.14"\n'})],
    "work of our own": [(AFTER, {REQ: "idna<3  # TODO: migrate to the new interface\n"})],
    "a change on purpose": [(AFTER, {REQ: "idna<3  # v3 introduces breaking changes\n"})],
    "a cap that is tended in another place": [
        ("2019-07-01", {REQ: "idna<2\n", DOCS: "idna<2\n"}),
        ("2019-08-01", {REQ: "idna<=2.0\n"}),
        (AFTER, {"README": ""}),
    ],
    "an extra that the tests go without": [
        (BEFORE, {"pyproject.toml": EXTRAS.format("")}),
        (AFTER, {"pyproject.toml": EXTRAS.format("<3")}),
    ],
    "an example": [(BEFORE, {EXAMPLE: "idna\n"}), (AFTER, {EXAMPLE: "idna<3\n"})],
    "a nightly job": [(BEFORE, {CI: NIGHTLY_JOB.format("")}), (AFTER, {CI: NIGHTLY_JOB.format("<3")})],
    "a fault of a pinned package": [(AFTER, {REQ: BLAMING.format("1.0")})],
    "a fault of a capped package": [
        (AFTER, {REQ: "six<3  # on purpose\nidna<3  # six requires idna < 3\n"}),
    ],
    "pasted with its package": [("2022-01-01", {REQ: "idna\nsix>=1,<3\n"})],
    "the last for a Python": [(AFTER, {REQ: "idna<3  # last to support 3.10\n"})],
    "a test of an old release": [(AFTER, {REQ: "# Test idna < 3\nidna<3\n"})],
    "our own machines": [(AFTER, {REQ: "idna<3  # 3.0 does not support CI's old GPUs\n"})],
    "a fault that CI never meets": [(AFTER, {REQ: "idna<3  # 3.0 breaks the publish job\n"})],
    "a new cap": [(days_ago(29), {REQ: "idna<3  # for now\n"})],
    "oldest versions": [(AFTER, {REQ: "# The oldest supported versions\nidna<3\n"})],
    "put away": [(AFTER, {REQ: "idna<3  # driftbot: ignore\n"})],
    "prose that still waits": [(AFTER, {REQ: "idna<3  # unpin after 2999-01-01\n"})],
    "prose that cannot be asked": [(AFTER, {REQ: "idna<3  # unpin once gone/lib#1 is fixed\n"})],
    "a condition elsewhere": [(AFTER, {REQ: "idna<3\n", DOCS: "idna<3  # Until: 2999-01-01\n"})],
    "a copy of an unknown place": [(AFTER, {REQ: "idna<3  # keep in sync with the base image\n"})],
    "kept by the config": [(AFTER, {REQ: "idna<3\n", "driftbot.toml": f'{AUTO}pins.idna.policy = "keep"\n'})],
}


@pytest.mark.parametrize("commits", LEFT_ALONE.values(), ids=LEFT_ALONE)
def test_where_the_evidence_is_thin_nothing_happens(project, commits):
    project.commit(START, {REQ: "idna\n", DOCS: "idna\n"})
    for day, files in commits:
        project.commit(day, files)
    assert not any(entry["pull_request"] or entry["findings"] for entry in project.plan("--checkout", "."))


@pytest.mark.parametrize(
    ("case", "files"),
    [
        ("an example", {CI: f"jobs:\n  a:\n    steps:\n      - run: pip install -r {EXAMPLE}\n"}),
        ("a nightly job", {CI: NIGHTLY_JOB.format("<3").replace("schedule", "[schedule, pull_request]")}),
        ("a fault of a pinned package", {REQ: BLAMING.format("2.0")}),
    ],
)
def test_such_a_cap_is_tried_once_a_trial_can_tell(project, case, files):
    for day, earlier in LEFT_ALONE[case]:
        project.commit(day, earlier)
    assert [edit.split()[1:] for edit in project.commit("2022-01-01", files).edits()] == [
        ["idna", "on-trial"]
    ]


def test_a_late_cap_on_a_new_line_is_tried_if_its_commit_is_about_it(project):
    project.commit(START, {REQ: "idna\n"}).commit(
        "2022-01-01", {REQ: "idna\nsix<3\n"}, "Mend CI with old six"
    )
    assert project.edits() == [f"{REQ} six on-trial"]


def test_a_yanked_mishap_makes_no_precaution_temporary(project, index):
    index.publish("idna", "2020.1", uploaded="2020-02-01T00:00:00Z", yanked=True)
    assert project.commit(START, {REQ: "idna\n"}).commit(BEFORE, {REQ: "idna<3\n"}).edits() == []


def test_a_constraint_that_goes_is_uncapped_and_not_removed(project):
    project.commit(START, {REQ: "-c constraints.txt\nidna\n", "constraints.txt": "six<9\n"})
    project.commit(AFTER, {"constraints.txt": "six<9\nidna<3\n"})
    assert project.opening().startswith("- **Uncap** `idna` in `constraints.txt`")


def test_prose_whose_condition_is_met_leads_to_a_trial_and_is_liftable(project):
    project.commit(days_ago(31), {REQ: "idna<3  # unpin once six 3.0 is released\n"})
    assert project.edits() == [f"{REQ} idna on-trial"]
    assert "What it waits for has come" in project.opening()
    assert project.findings() == [f"liftable {REQ}"]


def test_ready_edits_come_first_and_then_the_oldest_cap(project):
    project.commit(START, {REQ: "idna\nsix\nwheel\n"}).commit(AFTER, {REQ: "idna\nsix<3\nwheel\n"})
    project.commit("2022-01-01", {REQ: "idna<3\nsix<3\nwheel<3  # Until: 2020-01-01\n"})
    assert [edit.split()[1] for edit in project.edits()] == ["wheel", "six", "idna"]


def test_a_shallow_checkout_harms_no_plan_and_the_scan_says_so(project, monkeypatch):
    project.commit(START, {REQ: "idna\n"}).commit(AFTER, {REQ: "idna<3\n"}).commit("2022-01-01", {"a": ""})
    git(".", "clone", "--depth=1", project.world.host.path("acme/app").as_uri(), "shallow")
    monkeypatch.chdir("shallow")
    assert project.edits() == [f"{REQ} idna on-trial"]
    assert project.scan()["shallow"]
    assert "git fetch --unshallow" in project.world.cli("scan").stdout
    assert "--unshallow" in project.world.cli("plan", "--checkout", ".").stdout
    assert "--unshallow" not in project.world.cli("plan").stdout


def test_an_index_that_is_down_fails_the_plan_and_does_not_empty_it(project, index):
    project.commit(START, {REQ: "idna\n"}).commit(AFTER, {REQ: "idna<3\n"})
    index.failing = "."
    assert "503" in project.plan(status=3)[0]["errors"][0]


def test_scan_tells_of_the_trial_that_plan_would_open(project, index):
    index.publish("idna", "4.0", uploaded=days_ago(1))
    project.commit(START, {REQ: "idna\nsix\n"}).commit(AFTER, {REQ: "idna<3\nsix\n"})
    project.commit(days_ago(2), {REQ: "idna<3\nsix<3  # for now\n"})
    idna, six = project.enter().cli("scan").stdout.split("six<3")
    assert "shuts out 3.0" in idna
    assert "Due for a trial" in idna
    assert "Due for a trial" not in six


def test_scan_names_what_else_holds_the_release_back(project, index):
    index.publish("requests", "1.0", requires=["idna<3"])
    project.commit(START, {REQ: "requests\nidna\n"}).commit(AFTER, {REQ: "requests\nidna<3\n"})
    assert project.scan()["pins"][0]["held_by"] == ["requests"]


@pytest.mark.parametrize(
    ("old", "new", "result"),
    [("wheel==1.0", "wheel==2.0", "wheel==2.0"), ("wheel>=1,<2", "wheel>=2", "wheel>=1")],
)
def test_a_place_that_was_left_behind_catches_up(project, old, new, result):
    project.commit(START, {REQ: f"{old}\n", DOCS: f"{old}\n"}).commit(BEFORE, {REQ: f"{new}\n"}, "Move on")
    assert project.findings()[0] == f"left-behind {DOCS}"
    _, why, proof = project.opening().splitlines()
    assert "Move on" in why
    assert "No test was run" in proof
    project.world.cli("apply")
    assert Path(DOCS).read_text() == f"{result}\n"


@pytest.mark.parametrize(
    ("raised", "other", "comment"),
    [
        ("requirements-min.txt", DOCS, ""),
        (REQ, "requirements-min.txt", ""),
        ("examples/requirements.txt", DOCS, ""),
        (REQ, "tests/fixtures/requirements.txt", ""),
        (REQ, DOCS, "  # 2.0 breaks the docs"),
    ],
    ids=[
        "raised among oldest versions",
        "left among them",
        "raised in an excluded file",
        "a fixture",
        "its own reason",
    ],
)
def test_places_that_were_not_left_behind(project, raised, other, comment):
    config = f'{AUTO}exclude = ["examples"]\n'
    project.commit(START, {raised: "wheel==1.0\n", other: f"wheel==1.0{comment}\n", "driftbot.toml": config})
    assert project.commit(BEFORE, {raised: "wheel==2.0\n"}).edits() == []


def test_places_that_two_commits_left_behind_share_three_lines(project):
    first, second = "a/requirements.txt", "b/requirements.txt"
    project.commit(START, {REQ: "wheel==1.0\n", first: "wheel==1.0\n", second: "wheel==2.0\n"})
    project.commit(BEFORE, {REQ: "wheel==2.0\n"}, "Two").commit("2020-07-01", {REQ: "wheel==3.0\n"}, "Three")
    what, why, _ = project.opening().splitlines()
    assert [first in what, second in what, "Two" in why, "Three" in why] == [True] * 4
    assert f"No evidence for a change in `{REQ}`" in project.plan()[0]["pull_request"]["body"]


def test_no_place_is_raised_to_a_pre_release(project, index):
    index.publish("wheel", "4.0rc1", uploaded="2021-01-01T00:00:00Z")
    project.commit(START, {REQ: "wheel==1.0\n", DOCS: "wheel==1.0\n"})
    assert project.commit(BEFORE, {REQ: "wheel==4.0rc1\n"}).edits() == []


def test_no_place_is_raised_to_a_version_that_others_have_left(project, index):
    index.publish("wheel", "1.5", uploaded="2019-03-01T00:00:00Z")
    old, newer = {"a/requirements.txt": "wheel==1.0\n"}, {DOCS: "wheel==2.0\n"}
    project.commit(START, {"b/requirements.txt": "wheel==1.0\n", REQ: "wheel==2.0\n", **old, **newer})
    project.commit(BEFORE, {"b/requirements.txt": "wheel==1.5\n", REQ: "wheel==3.0\n"})
    assert project.edits() == [f"{DOCS} wheel left-behind"]


def test_a_cap_that_stayed_beside_a_lifted_one_is_only_tried(project):
    job = '  {}:\n    steps:\n      - run: pip install "idna{}"\n'
    for day, first, second in ((START, "", ""), (AFTER, "<3", "<3"), ("2021-03-01", "", "<3")):
        project.commit(day, {CI: f"jobs:\n{job.format('a', first)}{job.format('b', second)}"})
    assert project.edits() == [f"{CI} idna on-trial"]


@pytest.mark.parametrize(("low", "high"), [("==1.0", "==2.0"), ("<2", "<3"), (">=1", ">=2")])
def test_of_two_that_name_each_other_the_lower_follows(project, low, high):
    files = {
        REQ: f"six{high}  # keep in sync with {DOCS}\n",
        DOCS: f"six{low}  # keep in sync with ../{REQ}\n",
    }
    assert project.commit(START, files).edits() == [f"{DOCS} six drifted"]
    assert "keep in sync with" in project.opening()


@pytest.mark.parametrize(
    ("comment", "result"),
    [
        ("Copied from https://github.com/up/lib/blob/nightly/ci.txt", ["six drifted"]),
        ("Source: up/lib ci.txt @ 1234abc (nightly)", ["six drifted"]),
        ("Mirror: up/lib ci.txt @ 1234abc (nightly)", ["idna upstream-added", "six drifted"]),
        ("Partly copied from https://github.com/up/lib/blob/nightly/ci.txt", []),
    ],
    ids=["prose", "Source", "Mirror", "only a part"],
)
def test_a_copy_of_another_repository(project, comment, result):
    project.world.upstream("six==2.0\nidna==2.0\n", NIGHTLY)
    project.commit(START, {REQ: f"# {comment}\nsix==1.0\n"})
    assert sorted(project.edits()) == [f"{REQ} {edit}" for edit in result]


def test_auto_leaves_to_another_watch_what_that_looks_after(project):
    other = f'[[watch]]\nname = "docs"\nrepo = "acme/app"\npython = ["3.12"]\nfile = "{DOCS}"\n'
    met = "six<3  # Until: 2020-01-01\n"
    project.commit(START, {REQ: met, DOCS: met, "driftbot.toml": AUTO + other})
    assert sorted(project.edits()) == [f"{DOCS} six condition-met", f"{REQ} six condition-met"]
    assert sorted(project.findings()) == [f"liftable {DOCS}", f"liftable {REQ}"]


def test_scan_honours_a_config_without_auto(project):
    config = (
        'version = 1\n[[watch]]\nname = "all"\nrepo = "acme/app"\npython = ["3.12"]\nfiles = ["**"]\n'
        'exclude = ["examples"]\npins.idna.policy = "keep"\n'
        'pins.wheel = { policy = "keep", until.date = 2020-01-01 }\n'
        'accept = [{ kind = "liftable", package = "wheel", reason = "next week" }]\n'
    )
    met = "six<3  # Until: 2020-01-01\n"
    files = {REQ: "idna<3  # unpin after 2020-01-01\nwheel<3\n", "examples/requirements.txt": met, DOCS: met}
    project.commit(START, files | {"driftbot.toml": config})
    assert project.findings() == [f"liftable {DOCS}", f"liftable {REQ}"]
    (accepted,) = project.scan("--exclude", "docs", "--fail-on", "warning")["findings"]
    assert (accepted["package"], accepted["accepted"]) == ("wheel", True)
    assert "--exclude holds '!docs'" in project.world.cli("scan", "--exclude", "!docs", status=2).stderr


def test_the_default_branch_may_have_any_name(project, monkeypatch):
    project.world.host.commit("acme/app@trunk", {REQ: "six<3  # Until: 2020-01-01\n"})
    monkeypatch.chdir(project.world.clone("acme/app@trunk"))
    project.world.sign_in()
    assert project.world.entries("run")[0]["target"]["branch"] == "trunk"
    assert len(project.world.pulls) == 1


@pytest.mark.parametrize(
    ("files", "name"), [({}, "pins"), ({".github/driftbot.toml": AUTO.replace("pins", "own")}, "own")]
)
def test_the_action_needs_neither_a_config_nor_a_checkout(project, files, name):
    project.commit(START, {REQ: "six<3  # Until: 2020-01-01\n", **files})
    entry = project.world.entries("plan", GITHUB_ACTIONS="true", GITHUB_REPOSITORY="acme/app")[0]
    assert entry["pull_request"]["branch"] == f"driftbot/{name}/main--six"


def test_only_faults_that_the_project_would_meet_are_told(project, index):
    index.publish("old", "1.0", tags=("cp311-cp311-manylinux_2_17_x86_64",), sdist=True)
    index.publish("source", "1.0", tags=())
    steps = "    steps:\n      - run: pip install old==1.0 six==9\n"
    files = {
        CI: f'jobs:\n  a:\n    strategy:\n      matrix:\n        python: ["3.11", "3.12"]\n{steps}',
        REQ: "old==1.0\nsource==1.0\n",
        "requirements-test.txt": "old\n",
        "requirements-min.txt": "old==1.0\n",
        DOCS: "old==1.0\n",
    }
    (entry,) = project.commit(START, files).plan()
    assert {(finding["file"], finding["package"]) for finding in entry["findings"]} == {
        (REQ, "old"),
        (CI, "six"),
    }


def test_a_source_comment_that_names_a_package_is_followed(project, index):
    index.publish("lib", "1.0", requires=["six==1.0"], uploaded="2020-01-01T00:00:00Z")
    index.publish("lib", "2.0", requires=["six==2.0"], uploaded="2021-01-01T00:00:00Z")
    project.commit(START, {REQ: "lib\n# Source: lib==1.0\nsix==1.0\n# Source: gone==1.0\nidna==1.0\n"})
    assert project.edits() == [f"{REQ} six drifted"]
    assert sorted(project.findings()) == [f"drifted-copy {REQ}", f"unreadable {REQ}"]
    assert project.findings("--offline") == []


def test_the_auto_config_may_stand_outside_the_checkout(project, tmp_path):
    write(tmp_path, {"auto.toml": AUTO})
    project.world.cli("validate", "--config", "auto.toml")
    project.commit(START, {REQ: "six<3  # Until: 2020-01-01\n"})
    assert project.edits("--config", "../auto.toml") == [f"{REQ} six condition-met"]


def test_a_hooks_floor_below_the_projects_is_a_note(world, tmp_path):
    hook = "repos:\n- repo: local\n  hooks:\n  - id: mypy\n    additional_dependencies: [a>=1.3, b>=2]\n"
    project = '[project]\ndependencies = ["a>=1.4", "b>=2"]\n'
    write(tmp_path / "work", {".pre-commit-config.yaml": hook, "pyproject.toml": project})
    (finding,) = json.loads(world.cli("scan", "work", "--offline", "--format", "json").stdout)["findings"]
    assert (finding["kind"], finding["package"], finding["severity"]) == ("low-floor", "a", "note")


@pytest.mark.parametrize("command", [("plan",), ("why", "idna")], ids=["plan", "why"])
def test_a_warm_run_resolves_only_what_a_new_release_concerns(project, index, command):
    project.commit(START, {REQ: "idna\n", DOCS: "six\n"})
    world = project.commit(AFTER, {REQ: "idna<3\n", DOCS: "six<3\n"}).enter()

    def resolutions():
        index.requests.clear()
        return world.cli(*command, "--log-level=debug").stderr.count("] resolving ")

    cold = resolutions()
    assert resolutions() == 0
    asked = sorted((path, status) for path, status, _ in index.requests)
    assert asked == [("/simple/idna/", 304), ("/simple/six/", 304)]
    index.publish("six", "4.0", uploaded="2022-01-01T00:00:00Z")
    assert 0 < resolutions() < cold


def test_the_index_is_asked_side_by_side(project, monkeypatch):
    world = project.commit(START, {REQ: "idna==1.0\nsix==1.0\nwheel==1.0\n"}).enter()
    all_three, reply = threading.Barrier(3, timeout=30), Handler.reply

    def reply_once_all_have_asked(handler, index):
        if handler.path.startswith("/simple/"):
            all_three.wait()
        return reply(handler, index)

    monkeypatch.setattr(Handler, "reply", reply_once_all_have_asked)
    for _ in ("cold", "warm"):
        world.cli("plan")
    assert not all_three.broken
