"""Sources as they were at the commits in `Source:` comments."""

import pytest

from tests.world import NIGHTLY, source, verdicts


@pytest.mark.parametrize("length", [7, 40], ids=["short", "full"])
def test_the_commit_in_a_source_line_is_read_from_history(ready, length):
    old = ready.host.head(NIGHTLY)
    ready.upstream("numpy==1.5\n")
    ready.target(source(old[:length]) + "numpy==2.0\n")
    assert verdicts(ready.plan()) == {"numpy": "resync drifted"}
    ready.target(source("f" * length) + "numpy==2.0\n")
    assert verdicts(ready.plan()) == {"numpy": "keep would-downgrade"}


def test_a_server_error_about_a_short_commit_is_no_answer(ready):
    ready.target(source("1234567") + "numpy==3.0\n")
    ready.github.fail("500", times=None)
    assert verdicts(ready.plan(status=3)) == {"numpy": "keep unknown"}
