"""`until.pr` with no probe."""

import pytest

from tests.world import APP, MAIN, NIGHTLY, RELEASE, decision, found, verdicts

LIB, TRUNK = "up/lib", "up/lib@main"
BEFORE = "def f():\n    a = 1\n    b = 2\n    fill = -9\n    c = 3\n    d = 4\n"
AFTER = BEFORE.replace("-9", "247 if unsigned else -8")
REWRITTEN = "def g():\n    return 247\n"
RESHAPED = "class F:\n    def g(self):\n        fill = 247 if unsigned else -8\n"
LANDING = "Fix the fill (#7)\n\nPull Request resolved: https://github.com/up/lib/pull/7"


class Story:
    def __init__(self, world, before=None, after=None):
        self.world, self.github, self.host = world, world.github, world.host
        self.before, self.after = before or {"ops.py": BEFORE}, after or {"ops.py": AFTER}
        world.target("six\n# Until: up/lib#7\nnumpy==1.0\n")
        self.host.commit(TRUNK, {"ci.txt": "", **self.before})
        self.cut("up/lib@fix")
        self.host.commit("up/lib@fix", self.after)
        self.pull = self.github.open_pull(LIB, "fix", "main", "Fix the fill", "", "maintainer", number=7)

    def cut(self, where):
        self.host.branch(where, TRUNK)

    def land(self, *, named=True):
        """As PyTorch's bot does."""
        self.commit = self.host.commit(TRUNK, self.after, LANDING)
        self.github.label(self.pull, "Merged")
        self.github.close(self.pull, "mergebot", self.commit if named else None)

    def revert(self):
        self.host.commit(
            TRUNK, self.before, f'Revert "Fix the fill (#7)"\n\nThis reverts commit {self.commit}.'
        )

    def nightly(self):
        """Main's files, in a history of their own."""
        names = self.host.git(LIB, "ls-tree", "-r", "--name-only", "main").split()
        self.host.commit(NIGHTLY, {name: self.host.read(TRUNK, name) for name in names}, "nightly release")

    def answers(self, *tracked):
        self.world.configure("", tracked or [TRUNK])
        self.entry = self.world.plan()
        return [item["answer"] for item in decision(self.entry, "numpy")["until"]["evidence"]]


@pytest.fixture
def story(world):
    return Story(world)


def test_open_and_abandoned_are_no(story):
    assert story.answers() == ["no"]
    story.host.commit(TRUNK, {"ops.py": AFTER}, "Something like #7")
    story.github.close(story.pull, "maintainer")
    assert story.answers() == ["no"]
    assert verdicts(story.entry)["numpy"] == "keep kept-by-policy"


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
def test_githubs_ways_of_merging_by_hunks_then_by_history(story, method):
    story.github.merge(story.pull, "maintainer", method)
    assert story.answers() == ["yes"]
    story.host.commit(TRUNK, {"ops.py": RESHAPED})
    assert story.answers() == ["yes"]
    assert "history" in story.entry["pull_request"]["body"]


@pytest.mark.parametrize("named", [True, False], ids=["named by the event", "found by its trailer"])
def test_a_bots_landing_reaches_the_synthetic_nightly_later(story, named):
    story.nightly()
    story.land(named=named)
    assert story.answers(TRUNK, NIGHTLY) == ["yes", "no"]
    story.nightly()
    assert story.answers(TRUNK, NIGHTLY) == ["yes", "yes"]
    story.world.sign_in()
    assert story.world.run()["outcome"] == "opened"
    assert story.world.offered() == "six\nnumpy\n"
    assert "| `up/lib@main, nightly` | yes | its one hunk stands in the files |" in story.world.pulls[0].body


def test_release_branches_cut_before_and_after(story):
    story.cut("up/lib@release/1")
    story.land()
    story.cut("up/lib@release/2")
    assert story.answers("up/lib@release/1", "up/lib@release/2") == ["no", "yes"]


def test_a_backport_in_a_fork_with_no_trailer_and_shifted_lines(story):
    story.cut(RELEASE)
    story.land()
    assert story.answers(RELEASE) == ["no"]
    story.host.commit(RELEASE, {"ops.py": "import os\n" * 40 + AFTER.replace("a = 1", "a = 0")}, "Pick a fix")
    assert story.answers(RELEASE) == ["yes"]


def test_reverted_while_labelled_merged_then_relanded(story):
    story.land()
    assert story.answers() == ["yes"]
    story.revert()
    assert story.answers() == ["no"]
    story.github.reopen(story.pull, "mergebot")
    assert story.answers() == ["no"]
    story.land()
    assert story.answers() == ["yes"]


@pytest.mark.parametrize("named", [True, False], ids=["named by the event", "found by its trailer"])
def test_code_moved_about_since_is_yes_by_history_and_unknown_without(story, named):
    story.land(named=named)
    story.host.commit(TRUNK, {"ops.py": RESHAPED})
    story.nightly()
    assert story.answers(TRUNK, NIGHTLY) == ["yes", "unknown"]
    assert "until.probe" in decision(story.entry, "numpy")["detail"]
    assert found(story.entry, "stuck") == {("stuck", "numpy", MAIN, None)}
    assert story.entry["diff"] == ""


def test_reverted_and_then_rewritten_is_never_yes(story):
    story.land()
    story.revert()
    story.host.commit(TRUNK, {"ops.py": REWRITTEN})
    assert story.answers() == ["unknown"]


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("def f():\n    fill = -9\n", id="the old line in new surroundings"),
        pytest.param(BEFORE.replace("-9", "-(3 * 3)"), id="the fault in other words"),
        pytest.param(f"{RESHAPED}        fill = -9\n", id="both lines"),
        pytest.param(REWRITTEN, id="neither line"),
        pytest.param(None, id="the file is gone"),
    ],
)
def test_a_fix_that_may_have_been_undone_without_a_word_is_unknown(story, text):
    story.land()
    story.host.commit(TRUNK, {"ops.py": text}, "Simplify")
    assert story.answers() == ["unknown"]


def test_a_line_that_the_fix_removed_may_come_back_in_other_words(world):
    story = Story(world, after={"ops.py": BEFORE.replace("    fill = -9\n", "")})
    story.land()
    story.host.commit(TRUNK, {"ops.py": BEFORE.replace("-9", "-(3 * 3)")}, "Simplify")
    assert story.answers() == ["unknown"]


def test_a_merge_that_discards_the_fix_is_not_yes(story):
    story.cut("up/lib@side")
    side = story.host.commit("up/lib@side", {"ops.py": "def f():\n    fill = -9\n"}, date="2001-01-01")
    story.land()
    story.host.commit(TRUNK, {}, "Merge", parents=[side, story.commit])
    assert story.answers() == ["unknown"]


def test_rewritten_tests_and_release_notes_do_not_hide_a_fix(world):
    others = ("tests/test_ops.py", "CHANGELOG.md")
    story = Story(world, after={"ops.py": AFTER, **dict.fromkeys(others, "The fill is right now.\n")})
    story.land()
    story.host.commit(TRUNK, dict.fromkeys(others, "Something else.\n"))
    assert story.answers() == ["yes"]


def test_closed_by_somebody_elses_commit_proves_nothing(story):
    other = story.host.commit(TRUNK, {"ops.py": REWRITTEN}, "Do it another way\n\nCloses #7")
    story.github.close(story.pull, "maintainer", other)
    assert story.answers() == ["unknown"]


def test_a_file_over_1_mb_with_no_patch(world):
    filler = "".join(f"line_{number} = 'some text to fill the file'\n" for number in range(35_000))
    story = Story(world, {"ops.py": filler + BEFORE}, {"ops.py": filler + AFTER})
    story.pull.omit_patch.add("ops.py")
    story.cut(RELEASE)
    story.land()
    story.host.commit(TRUNK, {"ops.py": "changed = 1\n" + filler + AFTER})
    story.nightly()
    assert story.answers(NIGHTLY, RELEASE) == ["yes", "no"]


def test_many_pages_of_files_and_events(world):
    names = [f"f{number:03}.py" for number in range(130)]
    story = Story(world, dict.fromkeys(names, BEFORE), dict.fromkeys(names, AFTER))
    for _ in range(130):
        story.github.add_event(story.pull, "subscribed", "maintainer")
    story.land()
    story.cut("up/lib@partial")
    story.host.commit("up/lib@partial", {names[-1]: BEFORE})
    assert story.answers(TRUNK, "up/lib@partial") == ["yes", "unknown"]


def test_added_and_removed_files(world):
    story = Story(world, {"old.py": BEFORE}, {"old.py": None, "new.py": REWRITTEN})
    story.cut(RELEASE)
    story.land()
    assert story.answers(TRUNK, RELEASE) == ["yes", "no"]


def test_no_such_pull_request_is_stuck_and_a_fault_is_a_failed_read(story):
    story.world.target("# Until: up/lib#8\nnumpy==1.0\n")
    assert story.answers() == ["unknown"]
    story.github.fail("502", times=None)
    assert story.world.plan(status=3)["errors"]


def test_without_a_token_a_warm_run_costs_one_request(story):
    story.land()
    story.host.commit(TRUNK, {"ops.py": RESHAPED})
    branches = [f"up/lib@release/{number}" for number in range(4)]
    for where in branches:
        story.cut(where)
    assert story.answers(*branches) == ["yes"] * 4
    cold = len(story.github.requests)
    story.answers(*branches)
    assert cold <= 12
    assert len(story.github.requests) == cold + 1


def test_an_app_reads_where_it_is_not_installed(story):
    story.land()
    story.world.env |= story.github.app()
    story.github.uninstalled.add(LIB)
    assert story.answers() == ["yes"]
    assert {r.login for r in story.github.requests if "/pulls/7" in r.path} == {"driftbot[bot]"}
    story.github.uninstalled.add(APP)
    assert f"not installed on {APP}" in story.world.plan(status=3)["errors"][0]


def test_similar_code_elsewhere_is_not_taken_for_the_fix(world):
    twin = AFTER.replace("f()", "twin()") + "\n" * 8
    story = Story(world, {"ops.py": twin + BEFORE}, {"ops.py": twin + AFTER})
    story.cut(RELEASE)
    story.host.commit(RELEASE, {"ops.py": twin + BEFORE.replace("c = 3", "c = 0")})
    story.land()
    assert story.answers(TRUNK, RELEASE) == ["yes", "unknown"]


def test_a_revert_is_found_after_the_file_has_moved(story):
    story.land()
    story.host.commit(TRUNK, {"ops.py": None, "pkg/ops.py": AFTER}, "Move it")
    assert story.answers() == ["yes"]
    story.before = {"pkg/ops.py": BEFORE}
    story.revert()
    assert story.answers() == ["unknown"]


def test_a_removal_alone_needs_history(world):
    story = Story(world, after={"ops.py": None})
    story.cut(RELEASE)
    story.host.commit(RELEASE, {"ops.py": None, "elsewhere.py": BEFORE})
    story.land()
    assert story.answers(TRUNK, RELEASE) == ["yes", "unknown"]


@pytest.mark.parametrize("method", ["merge", "rebase"])
def test_a_revert_of_one_of_its_commits_counts_and_another_does_not(story, method):
    older = story.host.head(TRUNK)
    story.host.commit("up/lib@fix", {"NEWS": "The fill is right now.\n"}, "Add news")
    story.github.merge(story.pull, "maintainer", method)
    part = story.host.git(LIB, "log", "-1", "--format=%H", "main", "--", "ops.py")
    story.host.commit(TRUNK, {"ops.py": RESHAPED}, f'Revert "Older"\n\nThis reverts commit {older}.')
    assert story.answers() == ["yes"]
    unfixed = BEFORE.replace("c = 3", "c = 30")
    story.host.commit(TRUNK, {"ops.py": unfixed}, f'Revert "Change"\n\nThis reverts commit {part}.')
    assert story.answers() == ["unknown"]
