"""What people and other runs do while a run is under way."""

import pytest

from tests.world import MAIN, NIGHTLY, source, verdicts
from tests.writer.branch import OURS, either_token, push


def test_a_base_that_moves_during_the_run_is_planned_again(world):
    world.drifted()
    world.github.before("GET .*/pulls", lambda: world.target("attrs\nnumpy==1.0\n"))
    assert world.entries("run")[0]["outcome"] == "opened"
    assert world.offered() == f"attrs\n{source(world.host.head(NIGHTLY))}numpy==2.0\n"


def test_update_branch_during_the_run_is_not_taken_for_a_persons_work(opened):
    def update():
        opened.host.commit(MAIN, {"README": "hello"})
        opened.github.update_branch(opened.pulls[0], "maintainer")

    opened.github.before("GET .*/pulls", update)
    assert opened.entries("run")[0]["outcome"] == "unchanged"
    assert opened.pulls[0].comments == []


@pytest.mark.parametrize("write", ["POST /graphql", "PATCH .*/git/refs"], ids=["rewrite", "forward"])
def test_a_commit_pushed_at_the_last_moment_is_not_lost(opened, write):
    opened.github.force_pushes = write == "POST /graphql"
    opened.upstream("numpy==3.0\n")
    opened.github.before(write, lambda: push(opened))
    assert opened.entries("run")[0]["outcome"] == "blocked"
    assert opened.host.read(OURS, "notes.txt") == b"mine"


def test_a_close_during_an_update_refuses_what_the_person_saw(opened):
    (pull,) = opened.pulls
    body = pull.body
    opened.upstream("numpy==3.0\n")
    opened.github.before("POST .*/git/trees", lambda: opened.github.close(pull, "maintainer"))
    assert opened.entries("run")[0]["outcome"] == "opened"
    assert pull.body == body
    assert "`==3.0`" in opened.pulls[1].body


def test_a_commit_pushed_just_before_a_withdrawal_keeps_the_pull_request_open(opened):
    opened.upstream("numpy==1.0\n")
    opened.github.before("PATCH .*/pulls", lambda: push(opened))
    assert opened.entries("run")[0]["outcome"] == "blocked"
    assert opened.pulls[0].state == "open"


def test_a_slow_run_does_not_withdraw_what_upstream_wants_by_now(opened):
    opened.upstream("numpy==1.0\n")
    opened.github.before("GET .*/pulls", lambda: opened.upstream("numpy==2.0\n"))
    assert opened.entries("run")[0]["outcome"] == "unchanged"
    assert opened.pulls[0].state == "open"


@pytest.mark.parametrize("command", ["plan", "run"])
def test_a_merge_during_the_run_is_not_taken_for_an_undone_one(opened, command):
    opened.github.before("GET .*/pulls", lambda: opened.github.merge(opened.pulls[0], "maintainer"))
    (entry,) = opened.entries(command)
    assert entry["outcome"] == "none"
    assert verdicts(entry)["numpy"] == "keep in-sync"


@either_token
def test_a_persons_close_just_before_a_withdrawal_stays_a_refusal(opened):
    opened.upstream("numpy==1.0\n")
    opened.github.before("GET .*/events", lambda: opened.github.close(opened.pulls[0], "maintainer"))
    opened.cli("run")
    opened.upstream("numpy==2.0\n")
    assert opened.quiet_run()["outcome"] == "refused"
