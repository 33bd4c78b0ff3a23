"""Which of a repository's files are read, and what the config's patterns find."""

import os
import subprocess
import sys

import pytest

from driftbot._config.schema import Pattern
from driftbot._formats.lists import find_lists, may_hold_pins, pattern_lists, target_lists
from driftbot._util import limits
from driftbot._util.errors import BadFile, ReadError
from tests.any_format import ORIGIN, pins, rewritten
from tests.world import FOLLOW, watch_text


def reader(files):
    return {path: text.encode() for path, text in files.items()}.get


def found(files, **options):
    return find_lists(reader(files), files, "acme/app@main", **options)


@pytest.mark.parametrize(
    "path",
    [
        "README.md",
        "Cargo.toml",
        "CMakeLists.txt",
        "MANIFEST.in",
        "docs/dockerfile.md",
        "app/a.py",
        "tools/test_a.py",
        "dockerfile.pyc",
        "LICENSE",
    ],
)
def test_other_files_are_not_even_read(path):
    assert not may_hold_pins(path)


def test_a_list_for_checking_licences_is_no_licence():
    assert may_hold_pins("ci/license-check-requirements.txt")


@pytest.mark.parametrize(
    ("path", "text", "is_read"),
    [
        pytest.param("requirements/base.in", "foo\n", True, id="its folder says so"),
        pytest.param("pins.txt", "foo==1\n", True, id="it pins a version"),
        pytest.param("words.txt", "foo\nbar\n", False, id="it pins none"),
        pytest.param("notes.txt", "foo==1\nis what we use\n", False, id="it does not parse whole"),
        pytest.param("scripts/setup", "#!/bin/sh\npip install foo==1", True, id="shebang"),
        pytest.param("bootstrap", "#!/bin/sh\npip install foo==1", True, id="shebang at the top level"),
        pytest.param("licenses/requirements-parser.txt", "Apache License", False, id="a licence"),
        pytest.param("scripts/setup", "#!/usr/bin/python\npip install foo==1", False, id="other shebang"),
        pytest.param("ci/py312.yml", "channels: [a]\ndependencies: [foo=1]", True, id="conda"),
        pytest.param("chart/Chart.yaml", "dependencies:\n{{ a }}: [", False, id="other YAML"),
        pytest.param("ci.sh", "apt-get install foo=1", False, id="no pin"),
    ],
)
def test_under_a_wildcard_the_name_or_the_content_must_say_what_a_file_is(path, text, is_read):
    result = found({path: text})
    assert (path in result.lists) is is_read
    assert result.unreadable == {}


def test_a_broken_file_stops_no_other():
    result = found({"requirements.txt": "-r a.txt\nfoo==1", "a.txt": "bar=1", "b.txt": "bar=1"})
    assert list(result.lists) == ["requirements.txt"]
    assert list(result.unreadable) == ["a.txt"]


def test_a_text_file_with_a_condition_is_a_list_whatever_its_name():
    files = {
        "pins.txt": "# Until: 2020-01-01\nfoo<2\nbar=1",
        "doc.txt": "Write::\n\n  # Until: 2020-01-01",
    }
    assert list(found(files).unreadable) == ["pins.txt"]


def test_a_broken_workflow_is_unreadable_whatever_it_installs():
    assert list(found({".github/workflows/a.yml": "a: ["}).unreadable) == [".github/workflows/a.yml"]


def test_a_file_that_is_named_outright_can_be_unreadable():
    assert list(found({"a.txt": "bar=1"}, named=["a.txt"]).unreadable) == ["a.txt"]


def test_a_failed_read_is_not_taken_for_a_bad_file():
    def read(path):
        raise ReadError("the server is down")

    with pytest.raises(ReadError, match="server is down"):
        find_lists(read, ["a.txt"], "acme/app@main")


def test_includes_are_lists_of_their_own_and_part_of_the_whole():
    lists = found({"requirements.txt": "-r a.txt\n-c b.txt\nfoo", "a.txt": "bar", "b.txt": "foo<2"}).lists
    (main,) = lists["requirements.txt"]
    assert list(main.pins) == ["foo"]
    assert list(main.whole.pins) == ["foo", "bar"]
    assert not lists["a.txt"][0].pins["bar"].constraint
    assert lists["b.txt"][0].pins["foo"].constraint


def test_a_file_named_like_constraints_asks_for_its_packages_if_it_is_included_with_r():
    lists = found({"requirements.txt": "-r constraints.txt\n", "constraints.txt": "foo<2\n"}).lists
    (entry,) = lists["constraints.txt"][0].pins["foo"].entries
    assert entry.is_required


def test_an_included_group_is_part_of_the_whole_only():
    text = "[dependency-groups]\na = ['foo']\nb = [{include-group = 'a'}, 'bar']"
    _, second = found({"pyproject.toml": text}).lists["pyproject.toml"]
    assert list(second.pins) == ["bar"]
    assert sorted(second.whole.pins) == ["bar", "foo"]


@pytest.mark.parametrize(
    ("path", "text", "packages"),
    [
        ("pyproject.toml", "project.dependencies = ['a']\nbuild-system.requires = ['b']", [["a"]]),
        ("Dockerfile", "RUN pip install a==1\nRUN pip install b==1", [["a"], ["b"]]),
        ("Dockerfile", "FROM a", [[]]),
        ("install", "#!/bin/sh\npip install a==1", [["a"]]),
    ],
)
def test_a_watchs_file_is_its_usual_list_or_all_its_lists(path, text, packages):
    lists = target_lists(reader({path: text}), path, "acme/app@main")
    assert [list(listing.pins) for listing in lists] == packages


def test_a_pattern_finds_and_replaces_an_exact_version():
    patterns = [Pattern("**/*.cmake", "foo", r"^set\(FOO (.+)\)$")]
    text = "a\r\nset(FOO 1.0)\r\n"
    assert pins("x/a.cmake", text, patterns) == ["foo==1.0"]
    assert rewritten("x/a.cmake", text, "==2", source=ORIGIN, patterns=patterns) == "a\r\nset(FOO 2)\r\n"
    assert rewritten("x/a.cmake", text, ">=2", patterns=patterns) is None


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("Dockerfile", "ARG FOO=v{}\nRUN pip install foo=={}\n"),
        ("requirements.txt", "# FOO=v{}\nbar\nfoo=={}\n"),
        ("pyproject.toml", "tool.a = 'FOO=v{}'\nproject.dependencies = ['foo=={}']\n"),
    ],
)
def test_a_pattern_and_the_files_own_format_edit_together(path, text):
    patterns = [Pattern(path, "foo", r"FOO=(v[\d.]+)")]
    assert rewritten(path, text.format(1, 1), "==2.0", patterns=patterns) == text.format("2.0", "2.0")


def test_a_file_outside_the_watch_gives_only_its_patterns_matches():
    read = reader({"ci.sh": "FOO=1\npip install bar==1"})
    result = pattern_lists(read, ["ci.sh"], "acme/app@main", [Pattern("ci.sh", "foo", "FOO=(.*)")])
    assert [list(listing.pins) for listing in result.lists["ci.sh"]] == [["foo"]]


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("FOO=(.*)", "`main`, which is no exact version"),
        ("BAR=(.*)", "matches nothing"),
        ("((a|aa)+)$", "ran for over"),
    ],
)
def test_a_pattern_that_finds_no_version_is_an_error(pattern, cause, monkeypatch):
    monkeypatch.setattr(limits, "PATTERN_SECONDS", 0.05)
    with pytest.raises(BadFile, match=cause):
        pins("x", "FOO=main\n" + "a" * 60 + "b", [Pattern("x", "foo", pattern)])


PLAN_AND_LIST_PARSERS = """
import atexit, runpy, sys
atexit.register(lambda: print("loaded:", *sorted({"yaml", "tree_sitter", "regex"} & sys.modules.keys())))
runpy.run_module("driftbot", run_name="__main__")
"""


@pytest.mark.parametrize(
    ("path", "text", "loaded"),
    [
        pytest.param("requirements.txt", "foo==1", "loaded:", id="requirements"),
        pytest.param("pyproject.toml", "project.dependencies = ['foo==1']", "loaded:", id="pyproject"),
        pytest.param("env.yml", "dependencies: [foo=1]", "loaded: yaml", id="conda"),
        pytest.param("Dockerfile", "RUN pip install foo==1", "loaded: tree_sitter", id="Dockerfile"),
    ],
)
def test_a_plan_of_one_file_loads_no_parser_that_it_does_not_need(path, text, loaded, world, tmp_path):
    folder = tmp_path / "project"
    folder.mkdir()
    (folder / path).write_text(text)
    (folder / "ci.txt").write_text("foo==2")
    watch = watch_text(FOLLOW, tracked=(), file=path)
    (folder / "driftbot.toml").write_text(f'version = 1\n{watch}[[watch.upstream]]\nfile = "ci.txt"\n')
    command = [sys.executable, "-c", PLAN_AND_LIST_PARSERS, "plan", "--checkout", "."]
    env = os.environ | world.env
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=True)
    assert "foo==2" in done.stdout
    assert done.stdout.splitlines()[-1] == loaded


def test_a_name_like_a_build_template_hides_no_list():
    lists = {"requirements/dev.pc.in": "six<2\n", "dev.h.in": "# Until: 2020-01-01\nsix<2\n"}
    assert found(lists | {"version.h.in": "MAJOR==1\n"}).lists.keys() == lists.keys()
