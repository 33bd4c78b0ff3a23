import pytest

from driftbot._conditions.landing import hunk_standings, lands, reverts
from driftbot._util.names import PullRef

PULL = PullRef("up/lib", 12)
CHANGE = "@@ -1,5 +1,5 @@ def f():\n a\n b\n-fill = -9\n+fill = two_four_seven\n c\n d"


@pytest.mark.parametrize(
    ("patch", "text", "standing"),
    [
        (CHANGE, "x\ny\na\nb\nfill = two_four_seven\nc\nd\n", "NEW"),
        (CHANGE, "a\r\nb\r\nfill = two_four_seven\r\nc\r\nd", "NEW"),
        (CHANGE, "other\nb\nfill = two_four_seven\nc\nother\n", "NEW"),
        (CHANGE, "a\nb\nfill = -9\nc\nd\n", "OLD"),
        (CHANGE, "a\nb\nfill = -9\nc\nd\na\nb\nfill = two_four_seven\nc\nd\n", "UNCLEAR"),
        (CHANGE, "fill = two_four_seven\n", "UNCLEAR"),
        ("@@\n a\n b\n+c", "a\nb\nc\n", "NEW"),
        ("@@\n a\n b\n+c", "a\nb\n", "OLD"),
        ("@@\n a\n b\n-c", "a\nb\nc\n", "OLD"),
        ("@@\n a\n b\n-c", "a\nb\n", "NEW"),
        ("@@\n a\n b\n-c", "a\nb\nother\nc\n", "UNCLEAR"),
        ("@@\n-c\n a\n b", "a\nb\nother\n", "NEW"),
        ("@@\n-c\n a\n b", "c  # noqa\na\nb\n", "UNCLEAR"),
        (
            "@@\n a\n-fill = -9\n+fill = two_four_seven\n b\n-c",
            "a\nfill = two_four_seven\nb\nc()\n",
            "UNCLEAR",
        ),
        ("@@\n a\n b\n+pass\n c\n d", "x\nb\npass\nc\ny\n", "UNCLEAR"),
        ("@@\n+new file\n\\ No newline at end of file", "new file", "NEW"),
    ],
)
def test_hunks(patch, text, standing):
    fixed = "\n".join(row[1:] for row in patch.split("\n") if row[0] in " +")
    assert [found.name for found in hunk_standings(patch, text, fixed)] == [standing]


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Fix (#12)\n\nPull Request resolved: https://github.com/up/lib/pull/12", True),
        ("Fix\n\nPull-Request-resolved: https://github.com/up/lib/pull/12\n", True),
        ("Fix\n\nPull-Request: https://github.com/up/lib/pull/12", True),
        ("Fix\n\nPull Request resolved: https://github.com/up/lib/pull/123", False),
        ("Follow up on #12", False),
        ('Revert "Fix (#12)"\n\nPull Request resolved: https://github.com/up/lib/pull/12', False),
    ],
)
def test_landing_commits(message, expected):
    assert lands(message, PULL) is expected


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Undo it\n\nThis reverts commit abcdef0123.", True),
        ('Revert "Fix the fill (#12)"', True),
        ('[release] Back out "Fix the fill"', True),
        ('Revert "Something else (#120)"', False),
        ("Tidy up after #12", False),
        ('MAINT: Revert "Fix the fill (#12)"', True),
        ("Partially revert #12", True),
        ("fix(ops): old fill (#19)\n\nReverts up/lib#12", True),
        ("Roll back the fill\n\nIt came with #12.", True),
        ("Tidy up\n\nFollows #12.\nAlso reverts a typo.", False),
    ],
)
def test_reverts(message, expected):
    assert reverts(message, PULL, "Fix the fill", ["1" * 40, "abcdef0123" + "0" * 30]) is expected
