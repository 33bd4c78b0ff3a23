"""Whatever a command prints in an Actions job, the runner finds no one else's command in it."""

import re

import pytest

from tests.world import FOLLOW, MAIN

PLANTED = "##[error]planted"
OWN_ANNOTATION = r"::(error|warning|notice) (file=[^,]*,)?(line=\d+,)?title=driftbot%3A "


def obeyed(output):
    """The lines that the runner would take for commands, but for driftbot's own annotations."""
    lines = [line for line in output.splitlines() if not re.match(OWN_ANNOTATION, line) or "##[" in line]
    return [line for line in lines if "##[" in line or line.lstrip().startswith("::")]


@pytest.fixture
def planted(world):
    """The text stands in comments, in folders' names, and in a line that does not parse."""
    world.host.commit(
        MAIN,
        {
            "req.txt": f"numpy==1.0  # {PLANTED}\n# Until: {PLANTED}\n# Temporary: {PLANTED}\nsix<2\n",
            f"{PLANTED}/requirements.txt": f"numpy==0.9\n# TODO: remove this pin, {PLANTED}\nsix<3\n",
            "::error::/requirements.txt": f"::error::planted {PLANTED}\n",
        },
    )
    world.upstream(f"numpy==2.0  # {PLANTED}\n")
    world.sign_in()
    world.configure(FOLLOW, file=None, files=["**"])
    world.env["GITHUB_ACTIONS"] = "true"
    return world


@pytest.mark.parametrize(
    "command",
    [
        "plan --format text --all",
        "plan --format markdown",
        "plan --format json",
        "plan --format html",
        "plan --log-level debug",
        "plan --log-level debug --log-format json",
        "run",
        "apply --checkout work",
        "scan work --offline --all",
        "scan work --offline --format markdown",
        "scan work --offline --format json",
    ],
)
def test_a_report(planted, command):
    planted.clone()
    output = planted.cli(*command.split()).output
    assert "planted" in output
    assert obeyed(output) == []


@pytest.mark.parametrize("command", ["plan", "run"])
def test_an_error_about_upstreams_text(planted, command):
    planted.upstream(f"::error::planted {PLANTED}\n")
    output = planted.cli(command, status=3).output
    assert "planted" in output
    assert obeyed(output) == []
