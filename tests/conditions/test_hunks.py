import pytest

from driftbot._evidence.fixes.hunks import hunk_states, lines_survive

CHANGE = "@@ -1,5 +1,5 @@ def f():\n a\n b\n-fill = -9\n+fill = two_four_seven\n c\n d"


@pytest.mark.parametrize(
    ("patch", "text", "standing"),
    [
        pytest.param(CHANGE, "x\ny\na\nb\nfill = two_four_seven\nc\nd\n", "NEW", id="shifted"),
        pytest.param(CHANGE, "a\r\nb\r\nfill = two_four_seven\r\nc\r\nd", "NEW", id="CRLF"),
        pytest.param(CHANGE, "other\nb\nfill = two_four_seven\nc\nother\n", "NEW", id="less context"),
        pytest.param(CHANGE, "a\nb\nfill = -9\nc\nd\n", "OLD", id="old text"),
        pytest.param(
            CHANGE, "a\nb\nfill = -9\nc\nd\na\nb\nfill = two_four_seven\nc\nd\n", "UNCLEAR", id="both texts"
        ),
        pytest.param(CHANGE, "fill = two_four_seven\n", "UNCLEAR", id="no context"),
        pytest.param("@@\n a\n b\n+c", "a\nb\nc\n", "NEW", id="added at the end"),
        pytest.param("@@\n a\n b\n+c", "a\nb\n", "OLD", id="not added yet"),
        pytest.param("@@\n a\n b\n-c", "a\nb\nc\n", "OLD", id="not removed yet"),
        pytest.param("@@\n a\n b\n-c", "a\nb\n", "NEW", id="removed at the end"),
        pytest.param("@@\n a\n b\n-c", "a\nb\nother\nc\n", "UNCLEAR", id="moved from the end"),
        pytest.param("@@\n-c\n a\n b", "a\nb\nother\n", "NEW", id="removed at the top"),
        pytest.param("@@\n-c\n a\n b", "c  # noqa\na\nb\n", "UNCLEAR", id="changed at the top"),
        pytest.param(
            "@@\n a\n-fill = -9\n+fill = two_four_seven\n b\n-c",
            "a\nfill = two_four_seven\nb\nc()\n",
            "UNCLEAR",
            id="changed and moved from the end",
        ),
        pytest.param("@@\n a\n b\n+pass\n c\n d", "x\nb\npass\nc\ny\n", "UNCLEAR", id="too short to tell"),
        pytest.param("@@\n+new file\n\\ No newline at end of file", "new file", "NEW", id="new file"),
    ],
)
def test_hunks(patch, text, standing):
    fixed = "\n".join(row[1:] for row in patch.split("\n") if row[0] in " +")
    assert [found.name for found in hunk_states(patch, text, fixed)] == [standing]


@pytest.mark.parametrize(
    ("patch", "later", "survives"),
    [
        pytest.param(CHANGE, "x\nfill  =  two_four_seven\ny\n", True, id="new context and spacing"),
        pytest.param(CHANGE, "x\nfill = -9\nfill = two_four_seven\n", False, id="the old line is back"),
        pytest.param(
            "@@\n a\n+continue\n b", "x\ny\nfor z:\ncontinue\n", False, id="a common line elsewhere"
        ),
        pytest.param("@@\n a\n-use()\n lock()\n+use()\n b", "x\nuse()\nlock()\ny\n", False, id="moved back"),
        pytest.param("@@\n a\n-  close()\n+close()\n b", "x\n  close()\ny\n", False, id="indented again"),
    ],
)
def test_a_change_among_rewritten_lines(patch, later, survives):
    fixed = "\n".join(row[1:] for row in patch.split("\n") if row[0] in " +")
    assert lines_survive(patch, later, fixed) == survives
