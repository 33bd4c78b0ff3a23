"""Where the output goes: a pipe that closes, a terminal, and the log of an Actions job."""

import contextlib
import json
import os
import pty
from pathlib import Path

import pytest

from tests.world import MAIN, verdicts

COMMANDS = "##[error]boom ::add-mask::x"


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        pytest.param("plan", 0, id="plan"),
        pytest.param("plan --check --format html", 1, id="there are edits"),
        pytest.param("plan --watch typo", 2, id="a usage error"),
        pytest.param("--help", 0, id="help"),
    ],
)
def test_a_reader_that_has_left_changes_no_status(ready, arguments, status):
    reading, writing = os.pipe()
    os.close(reading)
    process = ready.spawn(*arguments.split(), stdout=writing, stderr=writing)
    os.close(writing)
    assert process.wait() == status


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="only Linux has this device")
@pytest.mark.parametrize("arguments", ["plan --check", "plan --format json", "schema", "--help"])
def test_output_to_a_full_disk_is_status_3_and_one_line(ready, arguments):
    with Path("/dev/full").open("w") as full:
        process = ready.spawn(*arguments.split(), stdout=full)
    assert process.communicate()[1] == "error: cannot write the output: No space left on device\n"
    assert process.returncode == 3


def test_a_terminal_gets_colour_and_progress(ready):
    ours, theirs = pty.openpty()
    process = ready.spawn("plan", stdout=theirs, stderr=theirs, env={"TERM": "xterm", "NO_COLOR": ""})
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError):  # This is how Linux says that the terminal's program has ended.
        while chunk := os.read(ours, 4096):
            shown += chunk
    assert process.wait() == 0
    assert b"\x1b[32m+numpy==2.0" in shown
    assert b"planning tests" in shown


def test_under_actions_there_are_annotations_and_a_summary(ready):
    summary = ready.folder / "summary.md"
    actions = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(summary)}
    done = ready.cli("plan", "--format", "json", "--checkout", ready.clone(), **actions)
    assert done.stderr.startswith("::warning file=req.txt,line=2,title=driftbot%3A conflict::numpy: ")
    assert verdicts(json.loads(done.stdout)["watches"][0])["numpy"] == "resync drifted"
    assert "+numpy==2.0" in summary.read_text()
    assert "file=" not in ready.cli("plan", GITHUB_REPOSITORY="acme/ops", **actions).stderr


def obeyed(output):
    """The lines that the runner would take for commands, less driftbot's own annotations."""
    lines = [line for line in output.splitlines() if "##[" in line or line.lstrip().startswith("::")]
    return [line for line in lines if "##[" in line or "title=driftbot%3A" not in line]


@pytest.mark.parametrize("arguments", ["text --all", "json", "markdown", "html"])
@pytest.mark.parametrize(
    "upstream",
    [
        pytest.param(f"numpy==2.0; os_name != '{COMMANDS}'\n", id="in a marker"),
        pytest.param("::add-mask::x##[error]boom\n", id="in a line that cannot be parsed"),
    ],
)
def test_upstreams_text_is_no_command_in_an_actions_log(ready, upstream, arguments):
    ready.upstream(upstream)
    ready.configure('pins."*".policy = "mirror"')
    done = ready.cli("plan", "--format", *arguments.split(), status=None, GITHUB_ACTIONS="true")
    assert "boom" in done.output
    assert obeyed(done.output) == []


def test_nor_is_it_in_what_apply_says(ready):
    ready.upstream(f"numpy==2.0; os_name != '{COMMANDS}'\n")
    ready.configure('pins."*".policy = "mirror"')
    done = ready.cli("apply", "--checkout", ready.clone())
    assert "boom" in done.output
    assert obeyed(done.output) == []


def test_nor_is_a_line_of_the_diffs_context(ready):
    ready.host.commit(MAIN, {"ci.sh": "cat <<END\n::error::boom\nEND\npip install numpy==1.0\n"})
    ready.configure(file="ci.sh")
    done = ready.cli("plan")
    assert "boom" in done.output
    assert obeyed(done.output) == []
