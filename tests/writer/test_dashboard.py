import pytest

from tests.world import APP, FOLLOW, watch_text


@pytest.fixture
def shown(world):
    world.drifted(top="dashboard = true", more=watch_text(name="second"))
    world.cli("plan")
    assert world.github.issues(APP) == []
    world.cli("run")
    return world


def writes_of_a_run(world, *args, **options):
    before = len(world.github.writes)
    world.cli("run", *args, **options)
    return [str(write) for write in world.github.writes[before:]]


def test_one_issue_for_a_repository_edited_only_when_it_would_say_something_new(shown):
    (issue,) = shown.github.issues(APP)
    for words in ("`tests`", "`second`", "conflict", "/pull/1"):
        assert words in issue.body
    shown.upstream("numpy==2.0\n# a new commit\n")
    assert writes_of_a_run(shown) == []
    shown.upstream("numpy=oops\n")
    assert writes_of_a_run(shown, "--watch", "second", status=3) == [
        f"PATCH /repos/{APP}/issues/{issue.number}"
    ]
    assert issue.body.count("**Error:**") == 1
    assert "/pull/1" in issue.body


def test_a_closed_dashboard_is_left_alone_even_without_its_label(shown):
    (issue,) = shown.github.issues(APP)
    shown.github.close(issue, "maintainer")
    issue.labels.clear()
    shown.upstream("numpy==2.0\nsix\n")
    assert writes_of_a_run(shown, DRIFTBOT_CACHE_DIR=str(shown.folder / "cold")) == []


def test_a_strangers_copy_counts_for_nothing_and_a_lost_reply_makes_no_twin(world):
    world.drifted(f"{FOLLOW}\ndashboard = true")
    copy = world.github.open_issue(APP, "x", "<!-- driftbot:dashboard:1 -->", "stranger")
    world.github.fail("lost", match="POST .*/issues$")
    world.cli("run")
    assert [issue.user for issue in world.github.issues(APP)] == ["stranger", "robot[bot]"]
    assert copy.body == "<!-- driftbot:dashboard:1 -->"


def test_a_missing_permission_does_not_stop_the_pull_request(world):
    world.drifted(top="dashboard = true")
    world.github.denied.add("issues")
    (entry,) = world.entries("run", status=3)
    assert entry["outcome"] == "opened"
    assert "Issues: write" in entry["errors"][0]


def test_a_persons_note_at_the_top_stays_and_makes_no_twin(shown):
    (issue,) = shown.github.issues(APP)
    issue.body = f"Owner: the CI team\r\n\r\n{issue.body}"
    shown.upstream("numpy==3.0\n")
    shown.cli("run")
    assert shown.github.issues(APP) == [issue]
    assert issue.body.startswith("Owner: the CI team")
    assert "3.0" in issue.body


def test_it_outlives_its_authors_write_access(world):
    world.drifted(top="dashboard = true")
    world.sign_in("leaver")
    world.cli("run")
    world.sign_in("successor")
    world.github.user("leaver", permission="none")
    world.cli("run")
    assert [issue.user for issue in world.github.issues(APP)] == ["leaver"]
