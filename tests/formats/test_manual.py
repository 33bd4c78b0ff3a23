"""The examples in docs/files.md."""

import re

import pytest

from tests.any_format import pins
from tests.pure import HEAD, edited
from tests.world import ROOT

PAGE = (ROOT / "docs/files.md").read_text()


def test_the_edit_is_the_one_that_driftbot_makes():
    rows = re.search(r"(?s)\+\+\+ b/Dockerfile\n(.*?)```", PAGE)[1].splitlines(keepends=True)
    before = "".join(row[1:] for row in rows if row[0] != "+")
    after = "".join(row[1:] for row in rows if row[0] != "-")
    assert edited(before, "cmake>=3.24,<4", file="Dockerfile") == after.replace("<commit>", HEAD)


@pytest.mark.parametrize(("entries", "meaning"), re.findall(r"(?m)^\| (`.*numpy.*`) \| (.*) \|$", PAGE))
def test_condas_entries_are_read_as_the_table_says(entries, meaning):
    for entry in re.findall("`(.*?)`", entries.replace("\\|", "|")):
        assert pins("env.yml", f"dependencies:\n- {entry}") == re.findall("`(.*?)`", meaning)
