"""How the install check's findings read."""

from tests.checks.asking import DEEP, DIRECT, checked_plan
from tests.report.showing import shown


def test_a_conflict_that_each_python_has_in_other_words_is_told_once(index):
    index.publish("a", "1", requires=["b>=2; python_version < '3.13'", "b>=3; python_version >= '3.13'"])
    for version in "123":
        index.publish("b", version)
    text = shown(checked_plan("b==1\na==1\n", DEEP))
    (line,) = [line for line in text.splitlines() if "unresolvable" in line]
    assert " on b>=3 " in line
    assert line.endswith("no set of versions fits [lines 1 and 2]")


def test_lines_that_contradict_each_other_are_not_told_again_as_a_missing_release(index):
    index.publish("a", "1")
    text = shown(checked_plan("a==1\na==2\n", DIRECT))
    assert "marker-overlap" in text
    assert "no-release" not in text


def test_an_excluded_cell_is_not_named_as_an_exception(index):
    index.publish("a", "1")
    config = 'install_check.exclude = [{ branch = "nightly", python = "3.13" }]'
    assert "the newest is 1 [up/lib@nightly]" in shown(checked_plan("a==1\n", config, "a==2\n"))
