"""The report for a terminal."""

import pytest

from driftbot._report.screen import Screen
from driftbot._report.text import report_lines
from driftbot._report.view import View
from driftbot._util.records import replace
from tests.pure import planned
from tests.report.showing import one_of_each, results_of, shown


def test_the_whole_report_of_a_small_plan():
    plan = planned("attrs\nsix==1\n", "six==2\n")
    assert shown(plan).partition("--- a/")[0].splitlines() == [
        "tests  acme/app@main req.txt at bbbbbbbbbbbb",
        "warning  conflict: six (ended by the plan's own edits)",
        "resync   six (drifted): up/lib@nightly has ==2",
        "         1 other pin: 1 not-upstream. --all lists them.",
        "",
    ]


def test_hundreds_of_edits_take_one_screen_before_the_diff():
    before, after = ("".join(f"pkg{number}=={version}\n" for number in range(200)) for version in (1, 2))
    head = shown(planned(before, after)).partition("--- a/")[0]
    assert len(head.splitlines()) <= 25
    assert "185 other pins: 185 drifted." in head


@pytest.mark.parametrize("everything", [False, True], ids=["by default", "under --all"])
def test_a_plan_without_edits_ends_by_saying_so(everything):
    assert shown(planned("six==1\n", "six==1\n"), everything=everything).endswith("No edits.\n")


def test_all_lists_the_routine_pins_too():
    assert "keep (not-managed)" in shown(one_of_each(), everything=True)


@pytest.mark.parametrize("width", [40, 60, 80, 160])
def test_a_narrow_terminal_splits_no_name_and_no_version(width):
    versions = [f"==1.11.1.4.post{number}" for number in range(3)]
    files = [f'pytest-rerunfailures{version}; python_version < "3.13"' for version in versions]
    results = results_of(planned(*files, config=""))
    _, *rows = "\n".join(
        report_lines(Screen(width, is_terminal=True), results, View(done=False))
    ).splitlines()
    assert {"pytest-rerunfailures:", *versions} <= set(" ".join(rows).split())
    assert max(map(len, rows)) <= width


def test_no_line_in_a_pipe_passes_200_characters():
    config = f'pins.six = {{ policy = "keep", reason = "{"a long story " * 30}" }}'
    text = shown(planned("six==2\n", "six==1\n", config=config, installed_before_upstream=True))
    assert 150 < max(map(len, text.splitlines())) <= 200


def test_a_watch_that_could_not_be_read_has_one_heading():
    plan = planned("six==1\n", "six==1\n", name="broken")
    failed = replace(plan, decisions=(), snapshot=replace(plan.snapshot, errors=("it is down",)))
    assert shown(failed, one_of_each()).count("broken  ") == 1
