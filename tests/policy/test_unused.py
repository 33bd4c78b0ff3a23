"""Nothing that was written for driftbot is ignored in silence."""

import pytest

from tests.world import MAIN, decision, verdicts


def unused(world, texts, extra="", **keys):
    world.host.commit(MAIN, texts)
    world.configure(extra, tracked=(), **{"file": None, "files": ["**"]} | keys)
    findings = [finding for finding in world.plan()["findings"] if finding["kind"] == "unused"]
    assert all(finding["severity"] == "warning" for finding in findings)
    return [finding["detail"] for finding in findings]


def test_a_misspelt_package_gets_the_nearest_name(world):
    config = 'pins.whel.policy = "align"\npins.zzz.policy = "keep"\npins."wh*".policy = "keep"'
    assert unused(world, {"req.txt": "wheel==0.45.1\n"}, config) == [
        "`pins.whel` names no package of this watch or its sources; the nearest is `wheel`",
        "`pins.zzz` names no package of this watch or its sources",
    ]


def test_a_glob_that_matches_nothing_gets_the_nearest_path(world):
    files = {"requirements.txt": "six\n", "docs/req.txt": "six\n"}
    config = 'pins.six = { policy = "keep", files = ["ci/**"] }'
    assert unused(world, files, config, files=["requirments*.txt", "docs"]) == [
        "`ci/**` under `pins.six.files` matches no file that could hold a pin",
        (
            "`requirments*.txt` under `files` matches no file that could hold a pin; "
            "the nearest is `requirements.txt`"
        ),
    ]


def test_an_exclusion_that_matches_nothing_is_named_only_if_it_is_a_near_miss(world):
    files = {"examples/a/req.txt": "six\n", "docs/req.txt": "six\n", "doc/req.txt": "six\n"}
    assert unused(world, files, exclude=["exmples/**", "node_modules", "docs"]) == [
        "`exmples/**` under `exclude` matches no file that could hold a pin; the nearest is `examples`"
    ]


def test_each_idle_comment_is_named_and_no_other(world):
    idle = ["# Untill: 2027-01-01", "# Until 2027-01-02", "# untl: dvc>=3", "# driftbot ignore"]
    prose = ["# Until 2027-01-01 we keep this", "# Utils: 2027-01-01", "# Unit: tests", "# Until: 2999-01-01"]
    files = {
        "req.txt": "".join(f"{comment}\nsix{n}<2\n" for n, comment in enumerate([*idle, *prose])),
        "ci/req.txt": "six\n\n# Until: 2027-03-01\n\nidna<3  # Until: 2999-01-01\n",
        "Dockerfile": "FROM python\n# Until: 2027-04-01\nRUN apt-get install curl=7\n",
        "notes.txt": "Write this:\n# Until: 2027-05-01\n",
    }
    assert sorted(unused(world, files)) == sorted(
        [
            *(f"`{comment}` is read as prose" for comment in idle),
            "`# Until: 2027-03-01` holds no pin",
            "`# Until: 2027-04-01` holds no pin",
        ]
    )


def test_a_condition_in_another_section_is_not_idle(world):
    text = '[project]\ndependencies = ["six"]\n[dependency-groups]\na = [\n# Until: 2999-01-01\n"b<2",\n]\n'
    assert unused(world, {"pyproject.toml": text}, file="pyproject.toml", files=None) == []


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("ignore = []", "driftbot: ignore"),
        ('minimumReleaseAge = "3 days"', "a watch takes `min_age`"),
        ("open-pull-requests-limit = 3", "a watch takes `max_open`"),
        ("exlude = []", "the nearest valid key is 'exclude'"),
        ("colour = 1", "the valid keys are name, "),
    ],
)
def test_an_unknown_key_gets_a_hint_that_fits(world, line, hint):
    world.configure(line)
    assert hint in world.cli("validate", status=2).stderr


MET = "# Until: 2020-01-01\n"
SCRIPT = f'# /// script\n# dependencies = [\n#   {MET}#   "foo<2",\n# ]\n# ///\n'
NOT_READ = "`# Until: 2020-01-01` stands in a file that is read only where the config names it"


@pytest.mark.parametrize(
    ("path", "text", "on_the_server"),
    [
        ("build/setup", f'#!/bin/sh\n{MET}pip install "foo<2"\n', [NOT_READ]),
        ("ci/other.toml", f'[dependency-groups]\na = [\n{MET}"foo<2",\n]\n', [NOT_READ]),
        ("src/app/tool.py", SCRIPT, []),
    ],
)
def test_a_file_that_is_passed_over_for_its_place_is_read_once_it_is_named(world, path, text, on_the_server):
    others = {"req.txt": "six\n", "src/app/plain.py": f"{MET}x = 'foo<2'\n", "build/notes": f"{MET}foo<2\n"}
    assert unused(world, {path: text, **others}) == on_the_server
    work = world.clone()
    (finding,) = world.plan("--checkout", work)["findings"]
    assert (finding["detail"], finding["file"]) == (NOT_READ, path)
    assert unused(world, {"README": "Hello"}, files=["**", path]) == []
    assert verdicts(world.plan())["foo"] == "drop condition-met"


def test_a_comment_in_a_place_that_is_not_read_counts_once_a_pattern_describes_it(world):
    source = "# Source: up/lib ci.txt @ 0123abcd"
    text = f"define SETUP\n{MET}pip install foo==1\n{source}\npip install bar==1\nendef\n"
    assert unused(world, {"req.txt": "six\n", "Makefile": text}) == [
        f"`{comment}` stands at a line where driftbot reads no pins" for comment in (MET.strip(), source)
    ]
    pattern = """pattern = [{ file = "Makefile", package = "foo", pattern = 'foo==([0-9.]+)' }]"""
    assert len(unused(world, {"README": "Hello"}, pattern)) == 1
    assert "2020-01-01" in decision(world.plan(), "foo")["detail"]
