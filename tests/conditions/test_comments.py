from datetime import date

import pytest

from driftbot._conditions.date import DayHasCome
from driftbot._conditions.pull_request import FixHasArrived
from driftbot._conditions.registry import from_comment
from driftbot._pins.comments import read_annotations
from driftbot._util.names import PullRef


@pytest.mark.parametrize(
    ("text", "condition"),
    [
        pytest.param("a/b#12 lands", FixHasArrived(PullRef("a/b", 12)), id="prose follows"),
        pytest.param("https://github.com/a/b/pull/12/files", FixHasArrived(PullRef("a/b", 12)), id="address"),
        pytest.param("2027-03-01.", DayHasCome(date(2027, 3, 1)), id="date"),
        pytest.param("2027-13-01", None, id="no such month"),
        pytest.param("#12", None, id="no repository"),
        pytest.param("2020-01-01 and a/b#12", None, id="two conditions"),
    ],
)
def test_until_comments(text, condition):
    (written,) = read_annotations([f"# UNTIL: {text}"]).until
    assert from_comment(written) == condition
