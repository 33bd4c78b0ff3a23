import pytest

from driftbot._evidence.fixes.commit_messages import lands, reverts
from driftbot._util.names import PullRef

PULL = PullRef("up/lib", 12)


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        pytest.param(
            "Fix (#12)\n\nPull Request resolved: https://github.com/up/lib/pull/12",
            True,
            id="resolved trailer",
        ),
        pytest.param(
            "Fix\n\nPull-Request-resolved: https://github.com/up/lib/pull/12\n", True, id="dashed trailer"
        ),
        pytest.param("Fix\n\nPull-Request: https://github.com/up/lib/pull/12", True, id="short trailer"),
        pytest.param(
            "Fix\n\nPull Request resolved: https://github.com/up/lib/pull/123", False, id="another number"
        ),
        pytest.param("Follow up on #12", False, id="bare mention"),
        pytest.param(
            'Revert "Fix (#12)"\n\nPull Request resolved: https://github.com/up/lib/pull/12',
            False,
            id="reverted with its trailer",
        ),
    ],
)
def test_landing_commits(message, expected):
    assert lands(message, PULL) is expected


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        pytest.param("Undo it\n\nThis reverts commit abcdef0123.", True, id="by commit"),
        pytest.param('Revert "Fix the fill (#12)"', True, id="by number"),
        pytest.param('[release] Back out "Fix the fill"', True, id="backed out by title"),
        pytest.param('Revert "Something else (#120)"', False, id="another pull request"),
        pytest.param("Tidy up after #12", False, id="mention"),
        pytest.param('MAINT: Revert "Fix the fill (#12)"', True, id="prefixed subject"),
        pytest.param("Partially revert #12", True, id="in part"),
        pytest.param("fix(ops): old fill (#19)\n\nReverts up/lib#12", True, id="in the body"),
        pytest.param("Roll back the fill\n\nIt came with #12.", True, id="subject speaks for the body"),
        pytest.param("Tidy up\n\nFollows #12.\nAlso reverts a typo.", False, id="unrelated line"),
    ],
)
def test_reverts(message, expected):
    assert reverts(message, PULL, "Fix the fill", ["1" * 40, "abcdef0123" + "0" * 30]) is expected
