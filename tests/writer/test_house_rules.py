"""`auto` words, signs and names its work as the repository does."""

import pytest

from driftbot._pins.history import CommitMessage
from driftbot._policy.house_style import signs_off, title_template
from tests.world import APP, MAIN

SIGNED = "\n\nSigned-off-by: Dev <dev@example.invalid>"


def messages(*texts, bots=()):
    return [CommitMessage("Dev", text) for text in texts] + [CommitMessage("x[bot]", text) for text in bots]


@pytest.mark.parametrize(
    ("history", "template"),
    [
        (messages("fix: a", "feat(io)!: b", "Update c"), "chore(deps): {summary}"),
        (messages("fix: a", bots=["build(deps): bump b"]), "build(deps): {summary}"),
        (messages("Fix a", "BUG: b", bots=["chore: c"] * 5), "{Summary}"),
        (messages("fix a", "add b"), "{summary}"),
        (messages("typing: fix a", "lyrics: Add b", "Fix c"), "{Summary}"),
    ],
)
def test_titles_are_worded_as_most_people_word_theirs(history, template):
    assert title_template(history) == template


def test_another_bots_sign_off_is_no_house_rule():
    assert not signs_off(messages("Fix a", bots=[f"Bump b{SIGNED}"] * 3))


@pytest.fixture
def due(world, index):
    for version in ("1.0", "2.0"):
        index.publish("numpy", version)
    world.sign_in()
    world.configure("auto = true", tracked=(), file=None)
    world.host.commit(MAIN, {"requirements.txt": "# Until: 2020-01-01\nnumpy<2\n"}, f"feat: start{SIGNED}")
    return world


def last_message(world):
    return world.host.git(APP, "log", "-1", "--format=%an <%ae>%n%B", world.pulls[0].head)


def test_it_signs_off_as_the_commits_author(due):
    due.cli("run")
    assert due.pulls[0].title.startswith("chore(deps): ")
    author, *lines = last_message(due).splitlines()
    assert f"Signed-off-by: {author}" in lines
    writes = len(due.github.writes)
    due.cli("run")
    assert len(due.github.writes) == writes


def test_written_keys_win(due):
    written = 'auto = true\npull_request = { title = "deps: {summary}", signoff = false }'
    due.configure(written, tracked=(), file=None)
    due.cli("run")
    assert due.pulls[0].title.startswith("deps: ")
    assert "Signed-off-by" not in last_message(due)


def test_it_takes_a_name_that_the_rules_allow_and_keeps_its_refusals_there(due):
    due.github.allowed_branches = ["release/*", "dependabot/**", "upkeep/*"]
    due.cli("run")
    assert [pull.head for pull in due.pulls] == ["upkeep/driftbot-tests-main--numpy"]
    due.github.close(due.pulls[0], "maintainer")
    assert "refused" in [entry["outcome"] for entry in due.entries("run")]


def test_a_rule_on_names_is_kept_too(due):
    due.github.branch_name_rule = {"operator": "regex", "pattern": "^(fix|chore)/"}
    due.cli("run")
    assert due.pulls[0].head.startswith("chore/")


def test_where_no_name_will_do_it_says_which_rule_to_change(due):
    due.github.allowed_branches = ["release/*"]
    assert "the rule `creation` of ruleset 42 in acme/app" in due.cli("run", status=3).output
