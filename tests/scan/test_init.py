import re
import subprocess
import tomllib
from pathlib import Path

import pytest

from tests.scan.checkouts import git, record_submodule, write
from tests.world import MAIN, verdicts

PINS = (
    'numpy==1.0; python_version < "3.11"\nnumpy==1.1; python_version >= "3.11" and python_version < "3.13"\n'
)


@pytest.fixture
def start(world, monkeypatch, index):
    for package, version in (
        ("numpy", "1.0"),
        ("numpy", "2.0"),
        ("numpy", "3.0"),
        ("six", "1"),
        ("six", "2"),
    ):
        index.publish(package, version)
    world.upstream("numpy==2.0\n", "up/lib@trunk")
    world.upstream("numpy==3.0\n", "up/lib@release/1")

    def checkout(files):
        world.host.commit(MAIN, files)
        monkeypatch.chdir(world.clone())
        return world

    return checkout


def written():
    with open("driftbot.toml", "rb") as file:  # noqa: PTH123
        (watch,) = tomllib.load(file)["watch"]
    return watch, [(u["repo"], *u["branches"], u["file"]) for u in watch.get("upstream", ())]


def test_from_a_source_comment_to_a_right_plan(start):
    header = "# Partially retrieved from https://github.com/up/lib/blob/trunk/gone.txt\n\n"
    world = start(
        {"ci/pins.txt": f"{header}# Source: up/lib ci.txt @ 1234abc\n{PINS}", "notes.txt": "Hello there"}
    )
    said = world.cli("init").stdout
    for words in (
        "acme/app",
        "Python 3.10, 3.11, 3.12, 3.13",
        "up/lib@trunk:ci.txt",
        "unsure of up/lib gone.txt",
    ):
        assert words in said
    watch, upstreams = written()
    assert watch.keys() == {"name", "auto", "upstream"}
    assert upstreams == [("up/lib", "trunk", "ci.txt")]
    assert verdicts(world.plan()) == {"numpy": "resync drifted"}


@pytest.mark.parametrize(
    ("comment", "branch"),
    [
        ("# Copied from https://github.com/up/lib/blob/release/1/ci.txt#L3.", "release/1"),
        ("# Keep in sync with <https://raw.githubusercontent.com/up/lib/refs/heads/trunk/ci.txt>", "trunk"),
        ("six  # same as https://github.com/up/lib/blob/0123456789abcdef/ci.txt", "trunk"),
        ("# Retrieved from our wiki\n# and https://github.com/up/lib/blob/trunk/ci.txt", "trunk"),
    ],
    ids=["branch with a slash", "raw address", "commit", "two lines"],
)
def test_comments_that_people_write(start, comment, branch):
    start({"requirements.txt": f"{comment}\nnumpy\n"}).cli("init")
    assert written()[1] == [("up/lib", branch, "ci.txt")]


@pytest.mark.parametrize(
    "upstream", ["up/lib@release/1:ci.txt", "https://github.com/up/lib/blob/release/1/ci.txt"]
)
def test_a_given_upstream_and_a_remote_with_a_password(start, upstream):
    world = start({"pyproject.toml": '[project]\ndependencies = ["numpy"]\n'})
    subprocess.run(
        ["git", "remote", "set-url", "origin", "https://me:pw@github.com/acme/app.git"], check=True
    )
    world.cli("init", "--upstream", upstream, "--python", "3.10")
    watch, upstreams = written()
    assert watch["repo"] == "acme/app"
    assert watch["file"] == "pyproject.toml"
    assert watch["python"] == ["3.10"]
    assert upstreams == [("up/lib", "release/1", "ci.txt")]
    assert verdicts(world.plan()) == {"numpy": "keep not-managed"}


def test_notes_become_suggestions_that_work_once_uncommented(start):
    text = (
        "# remove once https://github.com/up/lib/pull/5 is out\na<1\n"
        "b<1  # unpin when the tests pass\n# TODO(#9): why?\nc<1\nd<1\n"
    )
    world = start({"requirements.txt": text})
    world.cli("init", "--upstream", "up/lib@trunk:ci.txt")
    assert "pins" not in written()[0]
    config = world.folder / "work/driftbot.toml"
    assert re.findall(r'# until.(?:pr|issue) = "(.*)"', config.read_text()) == [
        "up/lib#5",
        "owner/repo#N",
        "acme/app#9",
    ]
    config.write_text(re.sub(r"(?m)^# (\[watch|\w[\w.]* = )", r"\1", config.read_text()).replace("#N", "#1"))
    world.cli("validate")
    assert list(written()[0]["pins"]) == ["*", "a", "b", "c"]


@pytest.mark.parametrize("name", ["driftbot.toml", ".github/driftbot.toml"])
def test_a_config_is_never_overwritten(start, name):
    world = start({name: "mine", "requirements.txt": "numpy\n"})
    assert "never overwrites" in world.cli("init", "--upstream", "up/lib@trunk:ci.txt", status=2).stderr
    assert (world.folder / "work" / name).read_text() == "mine"


def test_sections_and_platforms_are_taken_from_where_the_comment_stands(start):
    group = "t = [\n  # Source: up/lib pyproject.toml @ 1234abc (trunk)\n  \"numpy==1; os_name == 'nt'\",\n]"
    world = start({"pyproject.toml": f"[dependency-groups]\ndocs = ['six']\n{group}\n"})
    theirs = "project.dependencies = []\nbuild-system.requires = ['numpy==2']"
    world.host.commit("up/lib@trunk", {"pyproject.toml": theirs})
    world.cli("init", "--file", "pyproject.toml")
    watch, _ = written()
    assert watch["section"] == "dependency-groups.t"
    assert watch["upstream"][0]["section"] == "build-system.requires"
    assert verdicts(world.plan()) == {"numpy": "resync drifted"}


LINK = "# Copied from https://github.com/up/lib/blob/trunk"


@pytest.mark.parametrize(
    "group",
    [
        f"[dependency-groups]\ndocs = ['six']\n{LINK}/ci.txt\nt = [\n  'numpy==1',\n]",
        f"[dependency-groups]\nt = [  {LINK}/ci.txt\n  'numpy==1',\n]",
        f"{LINK}/ci.txt\n[dependency-groups]\nt = ['numpy==1']",
    ],
    ids=["above the key", "after the bracket", "above the table"],
)
def test_a_comment_above_an_array_picks_its_section(start, group):
    start({"pyproject.toml": f"[project]\ndependencies = ['attrs']\n\n{group}\n"}).cli(
        "init", "--file", "pyproject.toml"
    )
    assert written()[0]["section"] == "dependency-groups.t"


def test_it_tells_of_a_doubt_once_and_of_the_other_bots_wait(start):
    source = "# Source: up/lib gone.txt @ 1234abc (nightly)\n"
    dependabot = "updates:\n- package-ecosystem: uv\n  cooldown: {default-days: 7}\n"
    world = start(
        {"requirements.txt": f"{source}numpy==1\n{source}six==1\n", ".github/dependabot.yml": dependabot}
    )
    said = world.cli("init").stdout
    assert said.count("unsure of up/lib gone.txt") == 1
    assert "min_age 7" in said


def test_a_deleted_branch_and_a_dead_link_do_not_fail_the_plan(start):
    world = start(
        {
            "requirements.txt": "# Source: up/lib ci.txt @ 1234abc (release/0)\nnumpy==1\n",
            "vendor/requirements.txt": f"{LINK}/gone.txt\nsix\n",
        }
    )
    said = world.cli("init").stdout
    assert "release/0 is gone" in said
    assert "unsure of up/lib gone.txt (vendor/requirements.txt:1)" in said
    assert verdicts(world.entries("plan")[0]) == {"numpy": "resync drifted"}


def test_the_next_command_works_from_a_subfolder(start, monkeypatch):
    world = start({"ci/requirements.txt": f"{LINK}/ci.txt\nnumpy==1\n"})
    monkeypatch.chdir("ci")
    command = world.cli("init").stdout.rpartition("Next: driftbot ")[2]
    assert "numpy" in world.cli(*command.split()).stdout


def config():
    return tomllib.loads(Path("driftbot.toml").read_text())


PLAIN = {
    "pyproject.toml": '[project]\nrequires-python = ">=3.11,<3.13"\n',
    "Dockerfile": 'RUN pip install wheel==1.0\n# Unpin after 2020-01-01.\nRUN pip install "numpy<2"\n',
    "ci/requirements.txt": "wheel==1.0\nsix==2\n",
    "docs/requirements.txt": "six==1  # keep in sync with ci/requirements.txt\n",
}


def test_no_flags_give_the_auto_config_on_one_screen(start):
    world = start(PLAIN)
    assert world.cli("init").stdout.endswith("Next: driftbot plan --checkout .\n")
    assert config() == {"version": 1, "watch": [{"name": "pins", "auto": True}]}
    assert len(Path("driftbot.toml").read_text().splitlines()) < 24
    world.cli("apply")
    assert Path("docs/requirements.txt").read_text().startswith("six==2")


def test_a_file_that_only_a_part_came_from_is_no_upstream(start):
    world = start({"requirements.txt": f"{LINK}/ci.txt, in part\nnumpy==1\n"})
    assert "only a part came from there" in world.cli("init").stdout
    assert written()[1] == []


def test_a_dead_link_alone_leaves_the_watch_over_the_repository(start):
    world = start({"requirements.txt": f"{LINK}/gone.txt\nsix==1\n"})
    assert "unsure of up/lib gone.txt" in world.cli("init").stdout
    assert verdicts(world.plan()) == {"six": "keep not-managed"}


def test_a_checkout_without_a_remote_or_a_commit(world, monkeypatch):
    monkeypatch.chdir(write(world.folder / "new", PLAIN))
    git(".", "init", "-b", "main")
    command = world.cli("init").stdout.rpartition("Next: driftbot ")[2]
    assert "No edits" in world.cli(*command.split()).stdout


@pytest.mark.parametrize(
    ("comment", "flags"),
    [
        ("", ("--upstream", "up/lib@stable-1:ci.txt")),
        ("# Source: up/lib ci.txt @ 1234abc (stable-1)", ()),
        ("# Copied from https://github.com/up/lib/blob/stable-1/ci.txt", ()),
    ],
    ids=["a flag", "a Source comment", "an address"],
)
def test_a_tag_is_kept(start, comment, flags):
    world = start({"requirements.txt": f"{comment}\nnumpy==1\n"})
    world.host.tag("up/lib@stable-1", "trunk", annotated=True)
    world.cli("init", *flags)
    assert config()["watch"][0]["upstream"] == [{"repo": "up/lib", "ref": "stable-1", "file": "ci.txt"}]
    assert world.plan()["upstreams"][0]["branch"] == "stable-1"


@pytest.mark.parametrize(
    ("comment", "flags"),
    [
        ("", ("--upstream", "vendor/lib/ci.txt")),
        ("# Keep in sync with vendor/lib/ci.txt", ()),
        ("# Source: up/lib ci.txt @ 1234abc", ()),
    ],
    ids=["a flag", "a path into it", "a Source comment"],
)
def test_a_submodule_is_recognised(start, comment, flags):
    modules = '[submodule "lib"]\n  path = vendor/lib\n  url = ../../up/lib.git\n'
    world = start({"requirements.txt": f"{comment}\nnumpy==1\n", ".gitmodules": modules})
    recorded = world.host.head("up/lib@release/1")
    record_submodule(".", "vendor/lib", recorded)
    world.cli("init", *flags)
    assert config()["watch"][0]["upstream"][0]["ref"] == {"submodule": "vendor/lib"}
    assert world.plan()["upstreams"][0]["commit"] == recorded
