"""A file that held no pin is not parsed again, and that never hides a pin."""

import json
import os
import shutil
from pathlib import Path

import pytest

import driftbot
from driftbot._formats.registry import load_format
from tests.scan.checkouts import commit, write

WORKFLOW = ".github/workflows/ci.yml"
STEP = "jobs:\n  test:\n    steps:\n      - run: {}\n"
WITHOUT_A_PIN = STEP.format("pip install sixteen")
WITH_A_PIN = STEP.format("pip install six==16")


@pytest.fixture
def work(tmp_path):
    return commit(tmp_path / "work", {WORKFLOW: WITHOUT_A_PIN})


@pytest.fixture
def scan(world, work):
    return lambda: json.loads(world.cli("scan", work, "--offline", "--format", "json", status=None).stdout)


def packages(answer):
    return [pin["package"] for pin in answer["pins"]]


def test_it_is_parsed_once(scan, monkeypatch):
    workflows, parsed = type(load_format("workflow")), []
    parse = workflows.parse
    monkeypatch.setattr(workflows, "parse", lambda *given: parsed.append(given[1].path) or parse(*given))
    assert scan() == scan()
    assert parsed == [WORKFLOW]


def test_an_edit_is_seen_though_the_size_and_the_time_are_the_same(scan, work):
    assert packages(scan()) == []
    before = (work / WORKFLOW).stat()
    write(work, {WORKFLOW: WITH_A_PIN})
    os.utime(work / WORKFLOW, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (work / WORKFLOW).stat().st_size == before.st_size
    assert packages(scan()) == ["six"]


def test_the_same_bytes_under_another_name_are_parsed(scan, work):
    commit(work, {"notes.yml": WITH_A_PIN})
    assert packages(scan()) == []
    commit(work, {WORKFLOW: WITH_A_PIN})
    assert packages(scan()) == ["six"]


def test_a_new_pattern_reads_it(scan, work):
    commit(work, {"build.sh": "SIX=1.16\n"})
    assert packages(scan()) == []
    pattern = "[[watch.pattern]]\nfile = 'build.sh'\npackage = 'six'\npattern = 'SIX=(?P<version>\\S+)'\n"
    write(work, {"driftbot.toml": f"version = 1\n[[watch]]\nname = 'pins'\nauto = true\n{pattern}"})
    assert packages(scan()) == ["six"]


@pytest.mark.parametrize(
    ("files", "shows"),
    [
        ({"requirements.txt": "-r base.txt\n", "base.txt": "# Until: 2020-01-01\nsix\n"}, "base.txt"),
        ({"pyproject.toml": "[project\n"}, "unreadable"),
        ({"build.sh": "# Until: 2020-01-01\npip install six\n"}, "build.sh"),
    ],
    ids=["an include", "a file that cannot be parsed", "a comment that does nothing"],
)
def test_what_is_no_pin_is_told_each_time(scan, work, files, shows):
    commit(work, files)
    first = scan()
    assert shows in json.dumps(first)
    assert scan() == first


def test_a_changed_parser_reads_it_again(world, work, tmp_path):
    installed = tmp_path / "installed"
    shutil.copytree(Path(driftbot.__file__).parent, installed / "driftbot")
    commit(work, {WORKFLOW: WITH_A_PIN})

    def scan():
        process = world.spawn("scan", work, "--offline", "--format", "json", cwd=installed)
        return json.loads(process.communicate()[0])

    parser = installed / "driftbot/_formats/ci/github.py"
    newer = parser.read_text()
    parser.write_text(f"{newer}\nWorkflow.is_worth_parsing = lambda *_: False\n")
    assert packages(scan()) == []
    parser.write_text(newer)
    assert packages(scan()) == ["six"]
