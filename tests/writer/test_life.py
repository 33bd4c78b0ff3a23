"""Each row of the pull-request table, what is ours, and refusals."""

import pytest

from tests.world import APP, BRANCH, FOLLOW, MAIN, NIGHTLY, found, source, verdicts, watch_text

OURS = f"{APP}@{BRANCH}"
DRESSED = (
    f'{FOLLOW}\npull_request = {{ labels = ["deps"], reviewers = ["maintainer", "acme/ci"], draft = true }}'
)


# For the tests in which it matters whether the token is a bot's or a maintainer's own.
either_token = pytest.mark.parametrize("opened", ["robot[bot]", "maintainer"], indirect=True)


def parents(world):
    return world.host.git(APP, "log", "-1", "--format=%P", BRANCH).split()


def changed(world):
    return world.host.git(APP, "diff", "--name-only", f"main...{BRANCH}").split()


def test_a_pull_request_records_the_upstream_commit_three_times(world):
    head = world.drifted(DRESSED)
    entry = world.run()
    (pull,) = world.pulls
    assert world.offered() == f"six\n{source(head)}numpy==2.0\n"
    trailer = world.host.git(APP, "log", "-1", "--format=%(trailers:key=Upstream-Commit,valueonly)", BRANCH)
    assert trailer.strip() == f"up/lib ci.txt @ {head} (nightly)"
    assert f"/up/lib/blob/{head}/ci.txt#L1)" in pull.body
    assert pull.body.startswith(entry["pull_request"]["body"])
    assert pull.labels == ["deps"]
    assert pull.reviewers == ["maintainer"]
    assert pull.team_reviewers == ["ci"]
    assert pull.draft
    assert parents(world) == [world.host.head(MAIN)]
    assert entry["url"].endswith(f"/pull/{pull.number}")


@either_token
def test_new_commits_alone_cause_no_write_and_few_requests(opened):
    opened.upstream("numpy==2.0.0\nother==1\n")
    opened.host.commit(MAIN, {"README": "hello"})
    assert opened.quiet_run()["outcome"] == "unchanged"
    opened.github.requests.clear()
    assert opened.cli("run").output == ""
    assert len(opened.github.requests) <= 3


def test_an_update_replaces_the_commit_and_leaves_peoples_labels_and_reviewers(world):
    world.drifted(DRESSED)
    world.run()
    (pull,) = world.pulls
    pull.labels[:], pull.reviewers[:] = ["urgent"], []
    world.host.commit(MAIN, {"README": "hello"})
    head = world.upstream("numpy==3.0\n")
    assert world.run()["outcome"] == "updated"
    assert parents(world) == [world.host.head(MAIN)]
    assert changed(world) == ["req.txt"]
    assert pull.labels == ["urgent"]
    assert pull.reviewers == []
    assert head in pull.body
    assert world.offered() == f"six\n{source(head)}numpy==3.0\n"


def test_without_force_pushes_the_base_is_merged_in_when_it_changed_the_file(opened):
    opened.github.force_pushes = False
    first = opened.host.head(OURS)
    base = opened.host.commit(MAIN, {"req.txt": "six\nnumpy==1.1\nattrs\n", "README": "hello"})
    assert opened.run()["outcome"] == "updated"
    assert parents(opened) == [first, base]
    assert changed(opened) == ["req.txt"]
    assert opened.offered().endswith("numpy==2.0\nattrs\n")
    assert opened.quiet_run()["outcome"] == "unchanged"


def test_a_file_that_is_no_longer_edited_goes_back_to_the_bases(world):
    world.drifted()
    world.host.commit(MAIN, {"req.txt": "-r more.txt\nnumpy==1.0\n", "more.txt": "six==1\n"})
    world.upstream("numpy==2.0\nsix==2\n")
    world.run()
    assert changed(world) == ["more.txt", "req.txt"]
    world.host.commit(MAIN, {"README": "hello"})
    world.upstream("numpy==2.0\nsix==1\n")
    world.run()
    assert changed(world) == ["req.txt"]


@either_token
def test_withdrawing_is_no_refusal(opened):
    opened.upstream("numpy==1.0\n")
    assert opened.run()["outcome"] == "closed"
    assert opened.pulls[0].state == "closed"
    assert "`numpy`: the same as `up/lib@nightly`" in opened.pulls[0].body
    assert opened.quiet_run()["outcome"] == "none"
    opened.upstream("numpy==2.0\n")
    assert opened.run()["outcome"] == "opened"
    assert [pull.state for pull in opened.pulls] == ["closed", "open"]


@either_token
def test_a_withdrawn_pull_request_that_a_person_reopens_and_closes_is_refused(opened):
    opened.upstream("numpy==1.0\n")
    opened.run()
    opened.github.reopen(opened.pulls[0], "maintainer")
    opened.github.close(opened.pulls[0], "maintainer")
    opened.upstream("numpy==2.0\n")
    assert opened.quiet_run()["outcome"] == "refused"


def test_a_failed_read_writes_nothing(opened):
    opened.upstream("numpy=broken\n")
    writes = len(opened.github.writes)
    assert opened.entries("run", status=3)[0]["outcome"] == "none"
    assert len(opened.github.writes) == writes
    assert opened.pulls[0].state == "open"


def test_an_unknown_pin_leaves_the_pull_request_as_it_is(opened):
    opened.configure(
        'pins.numpy = { policy = "follow", until.probe = { file = "moved.py", contains = "x" } }'
    )
    entry = opened.quiet_run()
    assert entry["outcome"] == "unchanged"
    assert opened.pulls[0].state == "open"
    assert "numpy" in entry["held"]


def push(world):
    return world.host.commit(OURS, {"notes.txt": "mine"}, author="maintainer")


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


@either_token
def test_a_close_refuses_that_change_and_no_other(opened):
    opened.github.close(opened.pulls[0], "maintainer")
    opened.host.delete_branch(OURS)
    entry = opened.quiet_run()
    assert entry["outcome"] == "refused"
    assert verdicts(entry)["numpy"] == "keep refused"
    assert entry["pull_request"] is None
    opened.configure(python=["3.12", "3.14"])
    assert opened.quiet_run()["outcome"] == "refused"
    opened.upstream("numpy==2.0\nsix==1\n")
    entry = opened.run()
    assert verdicts(entry) == {"six": "resync drifted", "numpy": "keep refused"}
    assert "`numpy` (refused)" in opened.pulls[1].body
    opened.upstream("numpy==2.1\nsix==1\n")
    assert verdicts(opened.run())["numpy"] == "resync drifted"


def test_reopening_or_the_label_lifts_a_refusal(opened):
    (pull,) = opened.pulls
    opened.github.close(pull, "maintainer")
    opened.github.reopen(pull, "maintainer")
    assert opened.quiet_run()["outcome"] == "unchanged"
    opened.github.close(pull, "maintainer")
    opened.github.label(pull, "driftbot-retry")
    assert opened.run()["outcome"] == "opened"


def test_another_bots_close_is_no_refusal(opened):
    opened.github.user("stale[bot]", bot=True)
    opened.github.close(opened.pulls[0], "stale[bot]")
    assert opened.run()["outcome"] == "opened"


def test_merged_and_then_undone_is_refused(opened):
    opened.github.merge(opened.pulls[0], "maintainer", "squash")
    assert opened.quiet_run()["outcome"] == "none"
    opened.target("six\nnumpy==1.0\n")
    assert opened.quiet_run()["outcome"] == "refused"
    opened.github.label(opened.pulls[0], "driftbot-retry")
    assert opened.run()["outcome"] == "opened"
    opened.github.merge(opened.pulls[1], "maintainer", "squash")
    assert opened.host.read(MAIN, "req.txt").endswith(b"numpy==2.0\n")


def test_undone_by_our_own_later_pull_request_is_no_refusal(opened):
    for version in ("1.0", "2.0"):
        opened.github.merge(opened.pulls[-1], "maintainer", "squash")
        opened.upstream(f"numpy=={version}\n")
        assert opened.run()["outcome"] == "opened"


def test_refusing_to_pin_a_bare_name_covers_every_version(world):
    world.drifted()
    world.target("numpy\n")
    world.run()
    world.github.close(world.pulls[0], "maintainer")
    world.upstream("numpy==3.0\n")
    assert world.quiet_run()["outcome"] == "refused"


def test_a_refused_drop_leaves_the_pin_to_the_later_rows(world):
    world.drifted('pins.numpy = { policy = "follow", until.date = 2020-01-01 }')
    assert verdicts(world.run())["numpy"] == "drop condition-met"
    world.github.close(world.pulls[0], "maintainer")
    assert verdicts(world.run())["numpy"] == "resync drifted"
    world.upstream("numpy==1.0\n")
    assert world.run()["outcome"] == "closed"
    assert world.quiet_run()["outcome"] == "refused"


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


def test_the_cap_holds_back_new_pull_requests_until_the_next_run(world):
    world.drifted(top="max_new_pull_requests = 1", more=watch_text(FOLLOW, name="second"))
    for command in ("plan", "run"):
        first, second = world.entries(command)
        assert first["outcome"] == "opened"
        assert second["outcome"] == "none"
        assert "max_new_pull_requests" in second["held"]
    assert [entry["outcome"] for entry in world.entries("run")] == ["unchanged", "opened"]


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


def test_encoding_and_mode_survive_the_api(world):
    head = world.drifted()
    blob = world.host.write_blob(APP, "numpy==1.0\r\n".encode("utf-16"))
    tree = world.host.write_tree(APP, None, [("100755", blob, "req.txt")])
    world.host.branch(MAIN, world.host.git(APP, "commit-tree", "-m", "Save", tree))
    world.run()
    assert world.host.read(OURS, "req.txt") == f"{source(head)}numpy==2.0\n".replace("\n", "\r\n").encode(
        "utf-16"
    )
    assert world.host.git(APP, "ls-tree", BRANCH).startswith("100755")


def test_a_checkout_honours_refusals_and_predicts_nothing(opened):
    opened.github.close(opened.pulls[0], "maintainer")
    entry = opened.plan("--check", "--checkout", opened.clone())
    assert verdicts(entry)["numpy"] == "keep refused"
    assert entry["outcome"] is None


def test_a_base_that_changed_only_this_pin_leaves_no_conflict(opened):
    opened.target("six\nnumpy==1.1\n")
    assert opened.run()["outcome"] == "updated"
    opened.github.merge(opened.pulls[0], "maintainer")
    assert opened.host.read(MAIN, "req.txt").endswith(b"numpy==2.0\n")


def test_a_bot_that_closes_every_pull_request_is_given_up_on(opened):
    opened.github.user("policy[bot]", bot=True)
    for outcome in ("opened", "opened", "blocked"):
        opened.github.close(opened.pulls[-1], "policy[bot]")
        assert opened.run()["outcome"] == outcome
    opened.github.label(opened.pulls[-1], "driftbot-retry")
    assert opened.run()["outcome"] == "opened"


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


def test_each_undone_change_stays_refused(opened):
    for version in ("2.1", "2.0"):
        opened.github.merge(opened.pulls[-1], "maintainer", "squash")
        opened.target("six\nnumpy==1.0\n")
        opened.upstream(f"numpy=={version}\n")
        assert opened.run()["outcome"] == ("opened" if version == "2.1" else "refused")


def test_landing_by_a_merge_bots_push_is_a_merge(opened):
    opened.target(opened.offered())
    opened.github.label(opened.pulls[0], "Merged")
    opened.github.close(opened.pulls[0], "mergebot")
    opened.upstream("numpy==1.0\n")
    opened.run()
    opened.github.merge(opened.pulls[1], "maintainer")
    opened.upstream("numpy==2.0\n")
    assert opened.run()["outcome"] == "opened"


@pytest.mark.parametrize("command", ["plan", "run"])
def test_a_merge_during_the_run_is_not_taken_for_an_undone_one(opened, command):
    opened.github.before("GET .*/pulls", lambda: opened.github.merge(opened.pulls[0], "maintainer"))
    (entry,) = opened.entries(command)
    assert entry["outcome"] == "none"
    assert verdicts(entry)["numpy"] == "keep in-sync"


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


@either_token
def test_a_persons_close_just_before_a_withdrawal_stays_a_refusal(opened):
    opened.upstream("numpy==1.0\n")
    opened.github.before("GET .*/events", lambda: opened.github.close(opened.pulls[0], "maintainer"))
    opened.cli("run")
    opened.upstream("numpy==2.0\n")
    assert opened.quiet_run()["outcome"] == "refused"


def test_a_team_that_cannot_be_asked_names_the_permission_and_costs_no_other_reviewer(world):
    world.drifted(DRESSED)
    world.github.denied.add("members")
    (entry,) = world.entries("run", status=3)
    assert "Members: read" in entry["errors"][0]
    assert world.pulls[0].reviewers == ["maintainer"]
    world.quiet_run()
