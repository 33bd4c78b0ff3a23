"""`scan` as a user runs it."""

import json
import subprocess

import pytest

from driftbot._git.checkout import Checkout
from tests.scan.checkouts import commit, git, write
from tests.world import APP, MAIN, NIGHTLY

WAITING = "# Remove once dvc 3.67 is released.\nnumpy>=1,<2\n"
DRIFTED = {
    "requirements.txt": "six==1  # keep in sync with ci/requirements.txt\n",
    "ci/requirements.txt": "six==2\n",
}


@pytest.fixture
def work(tmp_path):
    return tmp_path / "work"


def scan(world, folder, *flags, **options):
    return json.loads(world.cli("scan", folder, "--format", "json", *flags, **options).stdout)


def kinds(answer):
    return [(finding["kind"], finding["package"]) for finding in answer["findings"]]


def test_a_pin_in_json(world, work, index):
    index.publish("numpy", "1.5")
    index.publish("numpy", "2.1")
    index.publish("dvc", "3.66")
    commit(work, {"requirements.txt": f"six\n{WAITING}"}, day="2024-02-10")
    assert scan(world, work, "--python", "3.12") == {
        "format": 1,
        "python": ["3.12"],
        "pins": [
            {
                "package": "numpy",
                "specifier": ">=1,<2",
                "file": "requirements.txt",
                "line": 3,
                "comment": "Remove once dvc 3.67 is released",
                "kind": "temporary",
                "evidence": "comment",
                "source": None,
                "since": "2024-02-10",
                "commit": {"id": Checkout(work, 60).commit(), "subject": "Change some files"},
                "blocks": "2.1",
                "held_by": [],
                "until": "dvc>=3.67",
            }
        ],
        "findings": [],
        "errors": [],
        "shallow": False,
    }


def test_only_tracked_files_count_and_outside_git_all_do(world, work):
    write(work, {"requirements.txt": "a==1\n", "Dockerfile": "RUN pip install b==1\n"})
    assert [pin["package"] for pin in scan(world, work, "--offline")["pins"]] == ["b", "a"]
    git(work, "init")
    git(work, "add", "requirements.txt")
    assert [pin["package"] for pin in scan(world, work, "--offline")["pins"]] == ["a"]


def test_an_included_pin_is_listed_once(world, work):
    write(
        work,
        {"requirements.txt": "-r base.txt\n", "requirements-dev.txt": "-r base.txt\n", "base.txt": "a==1\n"},
    )
    assert [pin["file"] for pin in scan(world, work, "--offline")["pins"]] == ["base.txt"]


def test_the_age_is_the_caps_and_not_the_last_edits(world, work):
    commit(work, {"ci/requirements.txt": "numpy>=1\n"}, day="2023-01-01")
    commit(work, {"ci/requirements.txt": "numpy>=1,<2\n"}, day="2024-01-01")
    commit(work, {"ci/requirements.txt": "numpy>=1.5,<2  # unpin soon\n"}, day="2025-01-01")
    assert scan(world, work, "--offline")["pins"][0]["since"] == "2024-01-01"
    assert scan(world, work / "ci", "--offline")["pins"][0]["since"] == "2024-01-01"
    git(work.parent, "clone", "--depth=1", work.as_uri(), "shallow")
    assert scan(world, "shallow", "--offline")["pins"][0]["since"] is None


def test_the_age_outlasts_a_rename_and_a_copy_has_its_own(world, work):
    commit(work, {"ci/old-requirements.txt": WAITING}, day="2023-01-01")
    git(work, "mv", "ci/old-requirements.txt", "ci/requirements.txt")
    commit(work, {}, day="2024-01-01")
    commit(work, {"ci/test-requirements.txt": WAITING}, day="2025-01-01")
    for folder in (work, work / "ci"):
        assert [pin["since"] for pin in scan(world, folder, "--offline")["pins"]] == [
            "2023-01-01",
            "2025-01-01",
        ]


def test_a_closed_issue_of_the_projects_own_makes_a_pin_liftable(world, index):
    index.publish("six", "2")
    world.host.commit(MAIN, {"requirements.txt": "six<2  # Until: #1\n"})
    issue = world.github.open_issue(APP, "Unpin six", "", "maintainer")
    work = world.clone()
    assert kinds(scan(world, work)) == []
    world.github.close(issue, "maintainer")
    assert kinds(scan(world, work)) == [("liftable", "six")]


@pytest.mark.parametrize(
    ("pin", "blocks"),
    [
        ("numpy<2", "2.1"),
        ("numpy==1.5+cpu", "2.1"),
        ("numpy!=2.1", "2.1"),
        ("numpy!=1.5", None),
        ("numpy<3", None),
        ("numpy==2.1+cpu", None),
        ("numpy==9", None),
    ],
)
def test_what_is_shut_out_is_a_release_that_would_be_installed(world, work, index, pin, blocks):
    for version in ("1.5", "2.1", "4.0rc1"):
        index.publish("numpy", version)
    index.publish("numpy", "3.0", python=">=3.13")
    index.publish("numpy", "3.1", yanked=True)
    write(work, {"requirements.txt": pin})
    assert scan(world, work, "--python", "3.12")["pins"][0]["blocks"] == blocks


@pytest.mark.parametrize("text", [WAITING, "# Until: dvc>=3.67\nnumpy<2\n"], ids=["suggested", "written"])
def test_a_met_condition_is_liftable(world, work, index, text):
    index.publish("numpy", "2.1")
    index.publish("dvc", "3.67")
    write(work, {"requirements.txt": text})
    (finding,) = scan(world, work, "--fail-on", "warning", status=1)["findings"]
    assert finding["kind"] == "liftable"
    assert finding["line"] == 2
    assert "dvc 3.67" in finding["detail"]


def test_a_neighbour_that_shuts_the_release_out_keeps_the_pin(world, work, index):
    index.publish("numpy", "2.1")
    index.publish("dvc", "3.67")
    write(work, {"requirements.txt": f"dvc<3\n{WAITING}"})
    assert kinds(scan(world, work)) == []


def test_offline_asks_nobody_and_still_knows_the_day(world, work, index):
    text = f"{WAITING}a<1  # Until: 2020-01-01\nb<1  # Until: up/lib#1\n"
    text += "# Source: up/lib ci.txt @ 1234abc\nc==1\n"
    write(work, {"requirements.txt": text})
    answer = scan(world, work, "--offline", **world.github.env(http_git=True))
    assert kinds(answer) == [("liftable", "a")]
    assert index.requests == []
    assert world.github.requests == []
    assert world.github.git_requests == []


def test_the_python_that_runs_driftbot_lifts_no_pin(world, work):
    write(work, {"requirements.txt": "a<1  # unpin when we drop Python 3.8\n"})
    assert kinds(scan(world, work, "--offline")) == []
    write(work, {"pyproject.toml": '[project]\nrequires-python = ">=3.9"\n'})
    assert kinds(scan(world, work, "--offline")) == [("liftable", "a")]


def test_an_index_that_is_down_is_an_error_beside_the_report(world, work, index):
    index.failing = "."
    write(work, {"requirements.txt": WAITING} | {"ci/requirements.txt": "a<1  # Until: 2020-01-01\n"})
    answer = scan(world, work, "--fail-on", "liftable", status=3)
    assert "503" in answer["errors"][0]
    assert kinds(answer) == [("liftable", "a")]


@pytest.mark.parametrize(
    ("theirs", "drifted"),
    [("six==2", True), ("six==1.0", False), ("six", False), ("other==2", False)],
    ids=["another version", "another spelling", "no version", "not listed"],
)
def test_a_copy_is_compared_with_the_file_in_same_repo(world, work, theirs, drifted):
    write(work, DRIFTED | {"ci/requirements.txt": theirs})
    assert (("drifted-copy", "six") in kinds(scan(world, work, "--offline"))) is drifted


@pytest.mark.parametrize(
    "comment",
    [
        "Copied from https://github.com/up/lib/blob/nightly/ci.txt",
        "Source: up/lib ci.txt @ 1234abc (nightly)",
    ],
    ids=["prose", "a Source comment"],
)
def test_a_copy_is_compared_with_another_repository(world, work, index, comment):
    index.publish("six", "2")
    world.upstream("six==2\n", NIGHTLY)
    write(work, {"requirements.txt": f"# {comment}\nsix==1\n"})
    assert kinds(scan(world, work)) == [("drifted-copy", "six")]


def test_a_dead_link_in_prose_fails_no_scan(world, work):
    write(work, {"requirements.txt": "# Copied from https://github.com/up/gone/blob/main/ci.txt\nsix>=1\n"})
    assert kinds(scan(world, work, "--fail-on", "warning")) == [("unreadable", "six")]


@pytest.mark.parametrize(
    ("one", "other", "clash"),
    [
        ("a==1", "a>=2", True),
        ("a==2", "a>=2", False),
        ("a==1+cpu", "a==1+cu128", False),
        ('a==1; python_version < "3.12"', 'a==2; python_version >= "3.12"', False),
    ],
    ids=["apart", "overlapping", "builds of one version", "different Pythons"],
)
def test_inconsistent_places(world, work, one, other, clash):
    write(work, {"requirements.txt": one, "docs/requirements.txt": other})
    assert (kinds(scan(world, work, "--offline")) == [("inconsistent", "a")]) is clash


def test_a_broken_file_is_a_note_and_the_others_are_read(world, work):
    write(work, {"pyproject.toml": "[project\ndependencies = ['a==1']", "requirements.txt": "b==1\n"})
    answer = scan(world, work, "--offline", "--fail-on", "warning")
    assert kinds(answer) == [("unreadable", "")]
    assert len(answer["pins"]) == 1
    assert "Could not read pyproject.toml" in world.cli("scan", work, "--offline").stdout


def test_the_text_is_one_screen_and_leads_with_the_warnings(world, work):
    many = "".join(
        f"p{n}<1  # unpin after 20{n:02}-01-01\nq{n}<1  # unpin after 2999-01-01\n" for n in range(20)
    )
    write(work, {"requirements.txt": f"{many}plain==1\n"})
    lines = world.cli("scan", work, "--offline").stdout.splitlines()
    assert lines[0] == "41 pins in 1 file: 40 temporary, 0 copied."
    assert lines[2].startswith("warning  liftable: p0: ")
    assert len(lines) < 35
    assert "plain==1" in world.cli("scan", work, "--offline", "--all").stdout


@pytest.mark.parametrize("form", ["text", "markdown", "json"])
def test_a_files_text_cannot_act_or_give_a_password_away(world, work, form):
    url = "a @ git+https://me:hunter2@example.com/a"
    write(work, {"requirements.txt": f"{url}  # unpin \x1b[2J ##[error]soon\n"})
    said = world.cli("scan", work, "--offline", "--all", "--format", form).stdout
    assert "example.com" in said
    assert [text for text in ("\x1b", "##[", "hunter2") if text in said] == []


def test_actions_get_annotations_from_the_repositorys_root_and_a_summary(world, work, tmp_path):
    commit(work, {f"app/{path}": text for path, text in DRIFTED.items()})
    summary = tmp_path / "summary.md"
    done = world.cli(
        "scan", work / "app", "--offline", GITHUB_ACTIONS="true", GITHUB_STEP_SUMMARY=str(summary)
    )
    assert done.stderr.startswith(
        "::warning file=app/requirements.txt,line=1,title=driftbot%3A drifted-copy::"
    )
    assert "**warning** `drifted-copy`" in summary.read_text()


def test_a_wrong_python_is_wrong_usage(world):
    assert "such as 3.12" in world.cli("scan", "--python", "3.11,3.12", status=2).stderr


def test_a_folder_without_pins(world, work):
    work.mkdir()
    assert world.cli("scan", work).stdout == "No file here pins a version.\n"


NOTE = "# Unpin numpy after 2999-01-01."
UNTIL = "# Until: 2999-01-01"
WRITTEN = {
    "requirements.txt": "\ufeff{note}\r\n{until}\r\nnumpy<2\r\nsix",
    "constraints.txt": "six\n{until}\nnumpy<2  {note}\n",
    "pyproject.toml": '[project]\ndependencies = [\n  {note}\n  {until}\n  "numpy<2",\n]\n',
    "setup.py": 'setup(install_requires=[\n    {note}\n    {until}\n    "numpy<2",\n])\n',
    "tox.ini": "[testenv]\ndeps =\n    {note}\n    {until}\n    numpy<2\n",
    "Dockerfile": 'FROM python\n{note}\n# Until (numpy): 2999-01-01\nRUN pip install six==1 "numpy<2"\n',
}


@pytest.mark.parametrize("path", WRITTEN)
def test_write_adds_the_suggested_line_once_and_nothing_else(world, work, path):
    after = WRITTEN[path].format(note=NOTE, until=UNTIL)
    before = "".join(line for line in after.splitlines(keepends=True) if "# Until" not in line)
    write(work, {path: before})
    world.cli("scan", work, "--offline")
    assert (work / path).read_bytes() == before.encode()
    assert f"Added 1 `Until:` line to {path}" in world.cli("scan", work, "--offline", "--write").stdout
    assert "No `Until:` line was added" in world.cli("scan", work, "--offline", "--write").stdout
    assert (work / path).read_bytes() == after.encode()


def test_write_leaves_a_line_that_would_govern_another_pin(world, work):
    text = f'{NOTE}\nnumpy<2; os_name == "nt"\n\nnumpy<3; os_name != "nt"\n'
    write(work, {"requirements.txt": text})
    assert (
        "No comment is safe at requirements.txt:2" in world.cli("scan", work, "--offline", "--write").stdout
    )
    assert (work / "requirements.txt").read_text() == text


def test_a_pin_keeps_its_age_when_its_file_moves_into_the_scanned_folder(world, tmp_path):
    root = tmp_path / "moved"
    (root / "ci").mkdir(parents=True)
    (root / "requirements.txt").write_text("numpy<2  # for now\n")
    git = ["git", "-C", root, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for arguments in (
        ["init", "-q"],
        ["add", "."],
        ["commit", "-qm", "Cap", "--date", "2025-01-01T12:00:00Z"],
        ["mv", "requirements.txt", "ci"],
        ["commit", "-qm", "Move"],
    ):
        subprocess.run([*git, *arguments], check=True)
    answer = json.loads(world.cli("scan", str(root / "ci"), "--offline", "--format", "json").stdout)
    assert answer["pins"][0]["since"] == "2025-01-01"
