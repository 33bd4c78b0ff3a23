"""Which branches, commits and pull requests are driftbot's."""

import pytest

from tests.world import APP, BRANCH, FOLLOW, MAIN, found, watch_text
from tests.writer.branch import OURS, changed, either_token, parents, push


def amend(world):
    message = world.host.git(APP, "log", "-1", "--format=%B", BRANCH)
    return world.host.commit(OURS, {"req.txt": "numpy==1.9\n"}, message, parents=parents(world))


def merge_with_a_change(world):
    base = world.host.commit(MAIN, {"README": "hello"})
    files = {"README": "hello", "req.txt": world.offered() + "extra\n"}
    return world.host.commit(OURS, files, "Merge branch 'main'", parents=[world.host.head(OURS), base])


def merge_with_another_file(world):
    base = world.host.commit(MAIN, {"README": "hello"})
    return world.host.commit(
        OURS, {"README": "mine"}, "Merge branch 'main'", parents=[world.host.head(OURS), base]
    )


@pytest.mark.parametrize("meddle", [push, amend, merge_with_a_change, merge_with_another_file])
def test_a_persons_commit_blocks_with_one_comment(opened, meddle):
    head = meddle(opened)
    for version in ("3.0", "1.0"):
        opened.upstream(f"numpy=={version}\n")
        entry = opened.run()
        assert entry["outcome"] == "blocked"
        assert found(entry, "stuck") == {("stuck", "numpy", MAIN, None)}
    (pull,) = opened.pulls
    assert opened.host.head(OURS) == head
    assert pull.state == "open"
    assert len(pull.comments) == 1


@either_token
def test_a_strangers_copy_of_the_comment_does_not_silence_ours(opened):
    push(opened)
    opened.github.comment(opened.pulls[0], "<!-- driftbot:blocked -->", "stranger")
    opened.run()
    assert len(opened.pulls[0].comments) == 2


def test_update_branch_counts_as_ours(opened):
    opened.host.commit(MAIN, {"README": "hello"})
    opened.github.update_branch(opened.pulls[0], "maintainer")
    assert opened.quiet_run()["outcome"] == "unchanged"
    opened.target("attrs\nsix\nnumpy==1.0\n")
    opened.github.update_branch(opened.pulls[0], "maintainer")
    head = opened.host.head(OURS)
    assert opened.run()["outcome"] == "updated"
    assert opened.host.head(OURS) == head
    opened.upstream("numpy==3.0\n")
    assert opened.run()["outcome"] == "updated"
    assert parents(opened) == [opened.host.head(MAIN)]


@pytest.mark.parametrize("method", ["merge", "squash", "rebase", None])
def test_commits_of_a_finished_pull_request_no_longer_count(opened, method):
    push(opened)
    if method:
        opened.github.merge(opened.pulls[0], "maintainer", method)
    else:
        opened.github.close(opened.pulls[0], "maintainer")
    opened.upstream("numpy==3.0\n")
    assert opened.run()["outcome"] == "opened"
    assert parents(opened) == [opened.host.head(MAIN)]
    assert changed(opened) == ["req.txt"]
    assert opened.offered().endswith("numpy==3.0\n")
    assert opened.quiet_run()["outcome"] == "unchanged"


@pytest.mark.parametrize("related", [True, False], ids=["from-the-base", "unrelated"])
def test_a_persons_branch_of_the_same_name_is_never_touched(world, related):
    world.drifted()
    if related:
        world.host.branch(OURS, MAIN)
    push(world)
    assert world.quiet_run()["outcome"] == "blocked"
    assert world.pulls == []


@pytest.mark.parametrize("fork", ["mallory/app", "acme/app-fork", None])
def test_a_fork_or_a_pasted_marker_counts_for_nothing(opened, fork):
    (pull,) = opened.pulls
    opened.github.close(pull, "maintainer")
    opened.github.label(pull, "driftbot-retry")
    if fork:
        opened.host.branch(f"{fork}@{BRANCH}", OURS)
    author = "maintainer" if fork else "stranger"
    opened.github.close(opened.github.open_pull(APP, BRANCH, "main", "x", pull.body, author, fork), author)
    assert opened.run()["outcome"] == "opened"


def test_an_open_pull_request_without_our_marker_is_left_alone(opened):
    opened.pulls[0].body = "I take this over."
    opened.upstream("numpy==3.0\n")
    assert opened.quiet_run()["outcome"] == "blocked"


def test_cron_and_the_app_take_turns_and_the_apps_commits_are_verified(opened):
    opened.upstream("numpy==3.0\n")
    assert opened.entries("run", **opened.github.app())[0]["outcome"] == "updated"
    assert opened.host.head(OURS) in opened.github.verified
    assert opened.quiet_run()["outcome"] == "unchanged"


def test_a_force_push_to_the_base_is_named_as_the_cause(world):
    world.drifted()
    root = world.host.head(MAIN)
    world.host.commit(MAIN, {"secret": "oops"})
    world.run()
    world.host.commit(MAIN, {"README": "hello"}, parents=[root])
    entry = world.run()
    assert entry["outcome"] == "blocked"
    assert "force push" in entry["held"]


@either_token
def test_a_token_that_cannot_push_still_predicts(opened):
    assert opened.plan(GH_TOKEN=opened.github.user("visitor", permission="read"))["outcome"] == "unchanged"


SHARED = f'{FOLLOW}\npull_request.branch = "bump-{{base}}"'


def test_watches_whose_branches_overlap_by_a_glob_are_a_config_error(world):
    world.drifted(SHARED, branches=["release/*"], more=watch_text(SHARED, name="one", branches=["release/1"]))
    assert "share the branch bump-release/1" in world.cli("validate", status=2).stderr


def test_another_watchs_pull_request_on_our_branch_is_left_alone(world):
    world.drifted(SHARED)
    world.host.commit(MAIN, {"docs.txt": "six\n"})
    world.run()
    world.configure(SHARED, name="docs", file="docs.txt")
    entry = world.quiet_run()
    assert entry["outcome"] == "blocked"
    assert "belongs to the watch `tests`" in entry["held"]
    world.configure(SHARED, name="renamed")
    world.github.label(world.pulls[0], "driftbot-retry")
    world.github.close(world.pulls[0], "maintainer")
    assert world.run()["outcome"] == "opened"


def test_the_advice_on_a_blocked_pull_request_hands_it_back(opened):
    push(opened)
    opened.run()
    assert "label it driftbot-retry and close it" in opened.pulls[0].comments[0].body
    opened.github.label(opened.pulls[0], "driftbot-retry")
    opened.github.close(opened.pulls[0], "maintainer")
    assert opened.run()["outcome"] == "opened"
    assert opened.quiet_run()["outcome"] == "unchanged"


@pytest.mark.parametrize("merged", [True, False], ids=["merged", "closed"])
def test_a_commit_purged_from_the_base_does_not_return_through_a_finished_pull_request(world, merged):
    world.drifted()
    root = world.host.head(MAIN)
    purged = world.host.commit(MAIN, {"secret": "oops"})
    world.run()
    (world.github.merge if merged else world.github.close)(world.pulls[0], "maintainer")
    world.host.commit(MAIN, {"README": "hello"}, parents=[root])
    world.upstream("numpy==3.0\n")
    assert "force push" in world.quiet_run()["held"]
    world.host.delete_branch(OURS)
    assert world.run()["outcome"] == "opened"
    assert not world.host.contains(APP, world.host.head(OURS), purged)


def test_a_persons_own_history_in_a_finished_pull_request_is_not_taken_for_a_purge(opened):
    amend(opened)
    push(opened)
    opened.github.close(opened.pulls[0], "maintainer")
    opened.upstream("numpy==3.0\n")
    assert opened.run()["outcome"] == "opened"
    assert opened.quiet_run()["outcome"] == "unchanged"
