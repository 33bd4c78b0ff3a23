"""`driftbot why`."""

import json
import re
import subprocess

import pytest

from tests.world import MAIN

FILES = {
    "requirements.txt": "numba\nnumpy<2\n",
    "docs/requirements.txt": "numpy\n",
    "uv.lock": 'version = 1\n[[package]]\nname = "numpy"\nversion = "1.0"\nsource = { registry = "x" }\n',
}


@pytest.fixture
def work(world, index, monkeypatch):
    for version in ("1.0", "2.0", "3.0"):
        index.publish("numpy", version)
    index.publish("numba", "1.0", requires=["numpy<3"])
    world.host.commit(MAIN, FILES, "Start the project")
    monkeypatch.chdir(world.clone())
    return world


def told(world, *arguments):
    return json.loads(world.cli("why", "NumPy", "--format", "json", *arguments).stdout)


def test_it_tells_each_place_its_commit_and_what_would_be_installed(work):
    story = told(work)
    capped, bare = story["places"]
    assert (capped["file"], capped["line"]) == ("requirements.txt", 2)
    assert capped["commit"]["subject"] == "Start the project"
    assert capped["installs"] | {"cell": None} == {
        "cell": None,
        "now": "1.0",
        "without": "2.0",
        "held_by": ["numba"],
    }
    assert (bare["file"], bare["commit"]) == ("docs/requirements.txt", None)
    assert story["locked"] == {"uv.lock": ["1.0"]}
    assert "numba 1.0 (which requires `numpy<3`)" in work.cli("why", "numpy").stdout


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("environment.yml", "dependencies:\n  - numba\n  - numpy<2\n", ("1.0", "2.0")),
        ("requirements.txt", "--index-url https://own.example/simple\nnumpy<2\n", (None, None)),
    ],
)
def test_what_is_installed_is_never_a_release_that_the_line_shuts_out(work, path, text, expected):
    (work.folder / "work" / path).write_text(text)
    subprocess.run(["git", "add", path], check=True)
    (installs,) = [place["installs"] for place in told(work)["places"] if place["file"] == path]
    assert (installs["now"], installs["without"]) == expected


def test_of_several_lines_the_commit_is_that_of_the_one_that_changes(work):
    old, new = 'numpy<2; python_version < "3"\n', '# Until: 2020-01-01\nnumpy<3; python_version >= "3"\n'
    work.host.commit(MAIN, {"requirements.txt": old}, "Cap it for old Pythons")
    work.host.commit(MAIN, {"requirements.txt": old + new}, "Cap it for new Pythons")
    subprocess.run(["git", "pull", "--quiet"], check=True)
    assert told(work)["places"][0]["commit"]["subject"] == "Cap it for new Pythons"


def test_each_next_line_does_what_it_says(work):
    def follow():
        line = re.search("write `(.*?)` above the line", told(work)["places"][0]["next"])[1]
        path = work.folder / "work/requirements.txt"
        path.write_text(path.read_text().replace("numpy<2", f"{line}\nnumpy<2"))
        return told(work)

    tried = follow()
    assert tried["places"][0]["reason"] == "on-trial"
    planned = [entry["pull_request"] for entry in work.entries("plan", "--checkout", ".")]
    assert tried["pull_requests"] == [pull for pull in planned if pull] != []
    put_off = follow()
    assert (put_off["places"][0]["action"], put_off["pull_requests"]) == ("keep", [])


def test_a_trial_that_was_put_off_is_still_a_trial_when_its_day_has_come(work):
    path = work.folder / "work/requirements.txt"
    path.write_text("numba\n# Until: CI passes\nnumpy<2\n")
    line = re.search("write `(.*?)` above the line", told(work)["places"][0]["next"])[1]
    path.write_text(f"numba\n{line}\nnumpy<2\n")
    assert told(work)["places"][0]["reason"] == "kept-by-policy"
    path.write_text(f"numba\n{re.sub('[0-9]{4}', '2020', line)}\nnumpy<2\n")
    story = told(work)
    assert story["places"][0]["reason"] == "on-trial"
    assert [pull["branch"].endswith("--trial") for pull in story["pull_requests"]] == [True]


def test_a_place_that_the_config_leaves_out_is_told_too(work):
    work.configure("", tracked=(), file="docs/requirements.txt")
    places = told(work, "--config", work.folder / "driftbot.toml")["places"]
    assert {place["file"]: place["watch"] for place in places} == {
        "requirements.txt": None,
        "docs/requirements.txt": "tests",
    }


def test_an_unknown_package_gets_the_nearest_name(work):
    assert "no file here names nunpy; the nearest is numpy" in work.cli("why", "nunpy", status=2).stderr
    assert "is no package name" in work.cli("why", "numpy<2", status=2).stderr


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_plan_shows_the_bodies_when_all_is_asked_for(world, form):
    world.drifted()
    assert "**Never:**" not in world.cli("plan", "--format", form).stdout
    assert "**Never:**" in world.cli("plan", "--format", form, "--all").stdout


def test_a_link_shows_its_address_only_when_all_is_asked_for(world, index):
    index.publish("numpy", "2.0")
    world.drifted()
    work = world.clone()
    short, whole = (world.cli("why", "numpy", "--checkout", work, *more).stdout for more in ([], ["--all"]))
    label = re.search(r"\[([^]]+)\]\(\w+://", whole)[1]
    assert label in " ".join(short.partition("Pull request")[2].split())
    assert "](" not in short
