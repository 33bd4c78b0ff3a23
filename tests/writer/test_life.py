"""Each row of the pull-request table."""

from tests.world import APP, BRANCH, FOLLOW, MAIN, source, watch_text
from tests.writer.branch import OURS, changed, either_token, parents

DRESSED = (
    f'{FOLLOW}\npull_request = {{ labels = ["deps"], reviewers = ["maintainer", "acme/ci"], draft = true }}'
)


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


def test_the_cap_holds_back_new_pull_requests_until_the_next_run(world):
    world.drifted(top="max_new_pull_requests = 1", more=watch_text(FOLLOW, name="second"))
    for command in ("plan", "run"):
        first, second = world.entries(command)
        assert first["outcome"] == "opened"
        assert second["outcome"] == "none"
        assert "max_new_pull_requests" in second["held"]
    assert [entry["outcome"] for entry in world.entries("run")] == ["unchanged", "opened"]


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


def test_a_base_that_changed_only_this_pin_leaves_no_conflict(opened):
    opened.target("six\nnumpy==1.1\n")
    assert opened.run()["outcome"] == "updated"
    opened.github.merge(opened.pulls[0], "maintainer")
    assert opened.host.read(MAIN, "req.txt").endswith(b"numpy==2.0\n")


def test_a_team_that_cannot_be_asked_names_the_permission_and_costs_no_other_reviewer(world):
    world.drifted(DRESSED)
    world.github.denied.add("members")
    (entry,) = world.entries("run", status=3)
    assert "Members: read" in entry["errors"][0]
    assert world.pulls[0].reviewers == ["maintainer"]
    world.quiet_run()


def test_an_alignment_is_not_withdrawn_while_the_file_with_the_highest_version_is_unreadable(world):
    world.drifted('pins.numpy.policy = "align"', tracked=(), file=None, files=["**"])
    world.host.commit(MAIN, {"requirements.txt": "numpy==2.0\n"})
    world.cli("run")
    world.host.commit(MAIN, {"requirements.txt": "<<<<<<< HEAD\nnumpy==2.0\n"})
    assert "requirements.txt" in world.quiet_run()["held"]
    world.host.commit(MAIN, {"requirements.txt": "numpy==1.0\n", "requirements-new.txt": "<<<<<<< HEAD\n"})
    assert world.run()["outcome"] == "closed"
