"""Nothing that was written for driftbot is ignored in silence."""

import pytest

from tests.world import MAIN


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
