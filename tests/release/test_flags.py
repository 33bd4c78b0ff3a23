"""Every command and flag in a release's help is still there."""

import pytest

from tests.release.stage import RELEASES, flags, load

FLAGS = {
    f"{release.name}-{command or 'driftbot'}{flag}": (command, flag, facts)
    for release in RELEASES
    for command, text in load(release / "help.json").items()
    for flag, facts in flags(text).items()
}


def those(wanted):
    return pytest.mark.parametrize(
        ("command", "flag", "old"),
        [pytest.param(*row, id=name) for name, row in FLAGS.items() if wanted(row[2])],
    )


@pytest.fixture(scope="module")
def helps():
    return {}


@pytest.fixture
def today(helps, request, command):
    if command not in helps:
        helps[command] = flags(request.getfixturevalue("world").cli(*command.split(), "--help").stdout)
    return helps[command]


@those(lambda old: True)
def test_a_flag_is_there_and_takes_a_value_if_it_did(today, command, flag, old):
    assert today[flag]["takes_value"] == old["takes_value"]


@those(lambda old: old["choices"])
def test_no_choice_is_gone(today, command, flag, old):
    assert set(old["choices"]) <= set(today[flag]["choices"])


# A default of several words is a description, whose wording is free.
@those(lambda old: old["default"] and " " not in old["default"])
def test_a_default_is_the_same(today, command, flag, old):
    assert today[flag]["default"] == old["default"]
