"""Issues and pull requests anywhere: which of the four rules counts, and what each needs."""

import pytest
from packaging.version import Version

from driftbot._evidence.conditions.fix_releases import tag_spellings
from driftbot._github.api import Api
from tests.conditions.project import answer, publish, why
from tests.world import APP, MAIN, RELEASE, decision

BEFORE = "def f():\n    a = 1\n    b = 2\n    fill = -9\n    c = 3\n    d = 4\n"
AFTER = BEFORE.replace("-9", "247 if unsigned else -8")
REWRITTEN = "def g():\n    return 247\n"
LIB, TRUNK, HOME = "up/lib", "up/lib@main", "https://github.com/up/lib"


class Upstream:
    """A project whose release 1.0 has a fault. Issue 5 reports it, and pull request 7 would fix it."""

    def __init__(self, world, index, repo=LIB, claim="Fixes #5"):
        self.world, self.github, self.host, self.index, self.repo = (
            world,
            world.github,
            world.host,
            index,
            repo,
        )
        self.trunk = f"{repo}@main"
        self.host.commit(self.trunk, {"ops.py": BEFORE, "ci.txt": ""})
        self.release("1.0")
        self.host.branch(f"{repo}@fix", self.trunk)
        self.host.commit(f"{repo}@fix", {"ops.py": AFTER})
        self.issue = self.github.open_issue(repo, "The fill is wrong", "", "reporter", number=5)
        self.pull = self.github.open_pull(repo, "fix", "main", "Fix the fill", claim, "maintainer", number=7)

    def merge(self):
        self.github.merge(self.pull, "maintainer", "squash")

    def release(self, version, tag="v{}", package="lib", home=HOME, **options):
        if tag:
            self.host.tag(f"{self.repo}@{tag.format(version)}", "main", annotated=True)
        publish(self.index, package, version, home=home, **options)

    def plan(self, until="up/lib#7", beside="lib", config="", tracked=()):
        text = f"{beside}\n# Until: {until}\nnumpy<2\n"
        if self.host.head(MAIN) is None or getattr(self, "text", None) != text:
            self.world.target(text)
        self.text = text
        self.world.configure(config, tracked)
        return self.world.plan()


@pytest.fixture
def lib(world, index):
    return Upstream(world, index)


@pytest.fixture
def own(world, index):
    return Upstream(world, index, APP)


@pytest.mark.parametrize("until", ["up/lib#7", f"{HOME}/issues/5"], ids=["pull request", "issue"])
def test_open_then_merged_then_released(lib, until):
    assert answer(lib.plan(until)) == "no"
    lib.merge()
    assert "lib 1.0 would be installed" in why(lib.plan(until))
    lib.release("1.1", day="2026-05-04")
    entry = lib.plan(until)
    assert answer(entry) == "yes"
    assert why(entry).startswith("lib 1.1 (released 2026-05-04) has the fix")


@pytest.mark.parametrize(
    ("beside", "options"),
    [
        pytest.param("lib==1.0", {}, id="the old one is pinned"),
        pytest.param("lib", {"python": ">=3.12"}, id="one Python gets the old one"),
    ],
)
def test_released_is_not_installed(lib, beside, options):
    lib.merge()
    lib.release("1.1", **options)
    assert answer(lib.plan(beside=beside)) == "no"


def test_a_later_release_from_a_branch_without_the_fix(lib):
    lib.merge()
    lib.host.tag("up/lib@v1.0.1", "v1.0^{}")
    lib.release("1.0.1", tag=None)
    assert answer(lib.plan()) == "no"


def test_a_fix_that_was_undone_before_the_release(lib):
    lib.merge()
    lib.host.commit(TRUNK, {"ops.py": "def f():\n    return -9\n"}, "Simplify")
    lib.release("1.1")
    assert answer(lib.plan()) == "unknown"


def test_a_pin_on_the_fixed_package_itself(lib):
    lib.merge()
    lib.release("1.1")
    lib.world.target("# Until: up/lib#5\nlib>=0.9,<1\n")
    lib.world.configure("", ())
    assert lib.world.applied() == "lib>=0.9\n"


@pytest.mark.parametrize(
    ("tag", "expected"),
    [("{}", "yes"), ("lib-{}", "yes"), ("release/{}", "yes"), ("other-{}", "unknown"), ("v{}.1", "unknown")],
)
def test_the_tag_must_be_the_releases_own(lib, tag, expected):
    lib.merge()
    lib.release("1.1", tag)
    assert answer(lib.plan()) == expected


@pytest.mark.parametrize(
    ("version", "surer", "other"),
    [
        ("1.2", "v1.2", "v1.2.0"),
        ("1.2.0", "v1.2.0", "v1.2"),
        ("1.2", "my-lib-1.2", "v1.2"),
        ("1.2", "my_lib==1.2", "1.2"),
        ("2025.1.5", "2025.1.5", "2025.01.05"),
        ("2.0.36", "2.0.36", "rel_2_0_36"),
    ],
)
def test_spellings_of_a_tag_come_surest_first(version, surer, other):
    spellings = tag_spellings("my-lib", "up/tools", Version(version))
    assert spellings.index(surer) < spellings.index(other)


def test_a_post_release_is_not_taken_for_its_base():
    assert "v1.2" not in tag_spellings("lib", LIB, Version("1.2.post1"))


@pytest.mark.parametrize(
    ("beside", "home", "expected"),
    [
        pytest.param("fancy", f"{HOME}.git", "yes", id="a listed package names it"),
        pytest.param("fancy", f"{HOME}rary", "unknown", id="it names another repository"),
        pytest.param("fancy", "https://gitlab.example/up/lib", "unknown", id="it names another forge"),
        pytest.param("six", HOME, "unknown", id="the package is not listed"),
    ],
)
def test_the_package_is_the_one_whose_metadata_names_the_repository(lib, beside, home, expected):
    lib.merge()
    del lib.index.projects["lib"]
    lib.release("1.1", package="fancy", home=home)
    assert answer(lib.plan(beside=beside)) == expected


def test_a_package_of_the_repositorys_name_need_not_be_listed(lib):
    lib.merge()
    lib.release("1.1")
    assert answer(lib.plan(beside="six")) == "yes"


def test_the_config_names_the_package_where_several_fit(lib):
    lib.merge()
    lib.release("1.1", package="lib-extras")
    assert "set until.package" in why(lib.plan(beside="lib\nlib-extras"))
    config = 'pins.numpy = { policy = "keep", until = { issue = "up/lib#5", package = "Lib_Extras" } }'
    assert answer(lib.plan(beside="lib\nlib-extras", config=config)) == "yes"


@pytest.mark.parametrize("reason", ["not_planned", "duplicate"])
def test_an_issue_that_was_not_completed_is_unknown(lib, reason):
    lib.github.close(lib.issue, "maintainer", reason=reason)
    lib.merge()
    lib.release("1.1")
    assert answer(lib.plan("up/lib#5")) == "unknown"


def test_a_pull_request_that_only_mentions_the_issue_is_not_its_fix(world, index):
    lib = Upstream(world, index, claim="Related to #5. Fixes #55.")
    lib.merge()
    lib.release("1.1")
    lib.github.close(lib.issue, "maintainer")
    assert "no fix for it can be found" in why(lib.plan("up/lib#5"))


def test_an_issue_that_a_commit_closed(lib):
    commit = lib.host.commit(TRUNK, {"ops.py": AFTER}, "Mend the fill\n\nFixes #5")
    lib.github.close(lib.issue, "maintainer", commit)
    assert answer(lib.plan("up/lib#5")) == "no"
    lib.release("1.1")
    assert answer(lib.plan("up/lib#5")) == "yes"


def test_a_fix_from_before_the_issue_was_reopened_does_not_count(lib):
    lib.merge()
    lib.release("1.1")
    assert answer(lib.plan("up/lib#5")) == "yes"
    lib.github.reopen(lib.issue, "reporter")
    assert answer(lib.plan("up/lib#5")) == "no"
    lib.github.close(lib.issue, "maintainer")
    lib.issue.closed_at = "2999-01-01T00:00:00Z"  # A test is quicker than the timestamps' one second.
    assert answer(lib.plan("up/lib#5")) == "unknown"


@pytest.mark.parametrize("home", [HOME, "https://github.com/new/lib"], ids=["old name", "new name"])
def test_a_repository_that_was_renamed_since_the_comment(lib, home):
    lib.merge()
    lib.release("1.1", home=home)
    lib.github.rename(LIB, "new/lib")
    assert answer(lib.plan("up/lib#5")) == "yes"


@pytest.mark.parametrize(("until", "cost"), [("up/lib#7", 0), ("up/lib#5", 1)], ids=["pull request", "issue"])
def test_what_cannot_change_is_asked_once(lib, until, cost):
    lib.merge()
    lib.release("1.1")
    lib.plan(until)
    cold = len(lib.github.requests)
    assert answer(lib.plan(until)) == "yes"
    assert cold <= 8
    assert len(lib.github.requests) == cold + cost


def test_the_pull_request_shows_the_evidence_and_leaves_no_trace_upstream(lib):
    lib.merge()
    lib.release("1.1", day="2026-05-04")
    lib.plan("up/lib#5")
    lib.world.sign_in()
    lib.world.run()
    (pull,) = lib.world.pulls
    opening = "\n".join(pull.body.splitlines()[:5])
    assert "lib 1.1 (released 2026-05-04) has the fix" in opening
    assert "The pin has stood for" in opening
    assert "up/lib#5" not in lib.host.git(APP, "log", "-1", "--format=%B", pull.head)


def test_another_forge_is_not_asked(lib):
    assert answer(lib.plan("https://gitlab.example/up/lib/issues/5")) == "unknown"
    assert lib.github.requests == []


def test_an_issue_in_a_tracked_repository_needs_no_release(lib):
    lib.merge()
    evidence = decision(lib.plan("up/lib#5", tracked=[TRUNK]), "numpy")["until"]["evidence"]
    assert [(item["where"], item["answer"]) for item in evidence] == [(TRUNK, "yes")]


def test_beside_a_probe_it_only_names_the_fix(lib):
    until = '{ issue = "up/lib#5", probe = { file = "ops.py", contains = "247" } }'
    lib.plan(config=f'pins.numpy = {{ policy = "keep", until = {until} }}', tracked=[TRUNK])
    assert lib.github.requests == []
    assert "has arrived" not in lib.world.cli("plan", "--format", "markdown").stdout


def test_a_followed_tag_is_asked_like_a_branch(lib):
    lib.merge()
    lib.release("1.1")
    source = '[[watch.upstream]]\nrepo = "up/lib"\nfile = "ci.txt"\nref = '
    assert answer(lib.plan(config=f'{source}"v1.0"')) == "no"
    assert answer(lib.plan(config=f'{source}{{ latest = "v*" }}')) == "yes"


def test_a_file_next_door_is_no_branch_for_a_fix(lib):
    lib.merge()
    lib.release("1.1")
    lib.host.commit(MAIN, {"ci.txt": "six\n"})
    assert answer(lib.plan(config='[[watch.upstream]]\nfile = "ci.txt"')) == "yes"


def test_a_tracked_copy_needs_the_fix_itself(lib):
    lib.host.branch(RELEASE, TRUNK)
    lib.merge()
    lib.release("1.1")
    assert answer(lib.plan(tracked=[RELEASE])) == "no"
    config = 'pins.numpy = { policy = "keep", until = { pr = "up/lib#7", package = "lib" } }'
    assert answer(lib.plan(config=config, tracked=[RELEASE])) == "yes"


@pytest.mark.parametrize(
    ("is_fork", "expected"), [(True, "unknown"), (False, "yes")], ids=["fork", "unrelated"]
)
def test_github_tells_a_fork_whose_text_differs(lib, is_fork, expected):
    lib.host.commit(RELEASE, {"ci.txt": "", "ops.py": REWRITTEN})
    if is_fork:
        lib.github.fork("fork/lib", LIB)
    lib.merge()
    lib.release("1.1")
    assert answer(lib.plan(tracked=[RELEASE])) == expected


@pytest.mark.parametrize("until", ["#7", "#5", "Acme/App#7"])
def test_in_the_own_repository_landing_is_enough(own, until):
    assert answer(own.plan(until)) == "no"
    own.merge()
    assert answer(own.plan(until)) == "yes"


@pytest.mark.parametrize(("reason", "expected"), [("completed", "yes"), ("not_planned", "unknown")])
def test_an_own_issue_needs_no_fix(own, reason, expected):
    own.github.close(own.issue, "maintainer", reason=reason)
    assert answer(own.plan("#5")) == expected


@pytest.mark.parametrize(
    ("text", "message", "expected"),
    [
        pytest.param(REWRITTEN, "Tidy up", "yes", id="the code has moved on"),
        pytest.param(BEFORE, "Tidy up", "no", id="the old text is back"),
        pytest.param(REWRITTEN, "Revert #7", "unknown", id="it was reverted"),
    ],
)
def test_an_own_pull_request_after_later_commits(own, text, message, expected):
    own.merge()
    own.host.commit(MAIN, {"ops.py": text}, message)
    assert answer(own.plan("#7")) == expected


def test_an_own_pull_request_to_another_branch_has_not_landed_on_the_base(own):
    own.host.branch(f"{APP}@next", MAIN)
    own.pull.base = "next"
    own.merge()
    assert answer(own.plan("#7")) == "no"


def test_a_checkout_from_before_the_merge_does_not_have_it(own):
    own.plan("#7")
    work = own.world.clone()
    own.merge()
    assert answer(own.world.plan("--checkout", work)) == "no"


def test_an_own_pull_request_that_reached_the_base_through_another_branch(own):
    own.host.branch(f"{APP}@next", MAIN)
    own.pull.base = "next"
    own.merge()
    own.host.branch(MAIN, f"{APP}@next")
    own.host.commit(MAIN, {"ops.py": REWRITTEN})
    assert answer(own.plan("#7")) == "yes"


@pytest.mark.parametrize(("day", "expected"), [("2001-01-01", "no"), ("2999-01-01", "unknown")])
def test_a_release_from_a_side_branch_with_other_code(lib, day, expected):
    lib.host.branch("up/lib@side", TRUNK)
    lib.host.commit("up/lib@side", {"ops.py": REWRITTEN})
    lib.host.tag("up/lib@v1.0.1", "side")
    lib.release("1.0.1", tag=None, day=day)
    lib.merge()
    assert answer(lib.plan()) == expected


def test_a_probe_passes_over_a_file_in_same_repo(lib):
    lib.merge()
    lib.host.commit(MAIN, {"ci.txt": "six\n"})
    pin = 'pins.numpy = { policy = "keep", until.probe = { file = "ops.py", contains = "247" } }'
    assert answer(lib.plan(config=f'{pin}\n[[watch.upstream]]\nfile = "ci.txt"', tracked=[TRUNK])) == "yes"


def test_an_issue_that_has_moved_to_another_repository_is_not_the_own_any_more(own, monkeypatch):
    own.github.close(own.issue, "maintainer")
    own.issue.number = 77  # GitHub redirects to the issue under its new number.
    find = Api.find
    monkeypatch.setattr(Api, "find", lambda api, path, kind: find(api, path.replace("/5", "/77"), kind))
    assert "has moved" in why(own.plan("#5"))
