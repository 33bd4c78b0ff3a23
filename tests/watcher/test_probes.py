"""Conditions that are asked as the upstreams are read."""

import pytest

from tests.world import MAIN, NIGHTLY, RELEASE, decision, found, verdicts


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("new", "drop condition-met"),
        ("old", "resync drifted"),
        ("new old", "keep unknown"),
        ("", "keep unknown"),
    ],
    ids=["fixed", "unfixed", "both texts", "neither text"],
)
def test_a_probe(ready, text, expected):
    ready.upstream("numpy==2.0\n", **{"ops.py": "x" * 1_300_000 + text})
    probe = 'until = { pr = "up/lib#1", probe = { file = "ops.py", contains = "new", lacks = "old" } }'
    ready.configure(f'pins.numpy = {{ policy = "follow", {probe} }}')
    entry = ready.plan()
    assert verdicts(entry) == {"numpy": expected}
    assert bool(found(entry, "stuck")) == (expected == "keep unknown")
    assert [request for request in ready.github.requests if not request.path.startswith("/repos/acme/")] == []


def test_until_branches_and_a_date_combine(ready):
    ready.upstream("numpy==2.0\n", **{"ops.py": "new"})
    ready.upstream("numpy==2.0\n", RELEASE, **{"ops.py": "old"})
    until = f'probe = {{ file = "ops.py", contains = "new" }}, branches = ["{NIGHTLY}"]'
    for day, answer in (("2020-01-01", "yes"), ("2999-01-01", "no")):
        ready.configure(
            f'pins.numpy = {{ policy = "keep", until = {{ {until}, date = {day} }} }}', [NIGHTLY, RELEASE]
        )
        assert decision(ready.plan(), "numpy")["until"]["answer"] == answer


def test_an_until_comment_in_prose_is_stuck(ready):
    ready.target("# Until: the next release\nnumpy==1.0\n")
    assert found(ready.plan("--fail-on", "stuck", status=1), "stuck") == {("stuck", "numpy", MAIN, None)}
