"""`run --installations`: each repository's own config, the issue about a broken one, and onboarding."""

import pytest

from tests.server.organisation import AUTO, DOCS, ONBOARDING, following
from tests.world import BRANCH, FOLLOW, watch_text

A, B = "acme/a", "beta/b"
WHEEL = "driftbot/pins/main--wheel"


def test_each_repository_runs_under_its_own_config_and_is_reported_by_itself(org):
    org.drifted(A)
    org.drifted(B, path=".github/driftbot.toml")
    org.github.private.add(B)
    lines = org.run().stdout.splitlines()
    assert [line.partition(": pull request opened")[0] for line in lines] == [
        f"{A}: tests (main)",
        f"{B}: tests (main)",
    ]
    assert org.branches(A) == org.branches(B) == [BRANCH]
    assert org.quiet_run().stdout == ""
    text = org.run("--format", "text").stdout
    assert f"{A}@main" in text
    assert f"{B}@main" in text


def test_only_the_default_branchs_config_counts(org):
    org.host.commit(
        f"{A}@trunk", {"req.txt": "numpy==1.0\n", "driftbot.toml": following(A, branches=["trunk"])}
    )
    org.host.commit(f"{A}@main", {"driftbot.toml": "broken"})
    org.run()
    assert (org.branches(A), org.github.issues(A)) == (["driftbot/tests/trunk"], [])


def test_a_broken_config_gets_one_issue_that_follows_it_and_stops_no_other(org):
    org.drifted(A, following(A, extra="colour = 1"))
    org.drifted(B)
    assert "issue about the config opened" in org.run().stdout
    (issue,) = org.github.issues(A)
    assert "colour" in issue.body
    assert (org.branches(A), org.branches(B)) == ([], [BRANCH])
    org.quiet_run()

    org.github.close(issue, "maintainer")
    org.quiet_run()
    org.drifted(A, following(A, file="gone.txt"))
    org.run()
    assert issue.state == "open"
    assert "has no file gone.txt" in issue.body
    assert org.quiet_run().output == ""

    org.drifted(A)
    org.run()
    assert (issue.state, org.branches(A)) == ("closed", [BRANCH])
    org.drifted(A, "[[")
    org.run()
    assert (issue.state, org.github.issues(A)) == ("open", [issue])
    org.commit(A, {"driftbot.toml": None})
    org.run()
    assert issue.state == "closed"


def test_a_strangers_copy_of_the_issue_is_not_taken_for_it(org):
    org.drifted(A, "[[")
    org.drifted(B, "[[")
    org.github.uninstalled.add(B)
    org.run()
    (issue,) = org.github.issues(A)
    org.github.open_issue(B, issue.title, issue.body, "stranger")
    org.github.uninstalled.remove(B)
    org.run()
    assert [issue.user for issue in org.github.issues(B)] == ["stranger", "driftbot[bot]"]


def test_a_failed_read_is_no_broken_config_and_no_missing_one(org):
    org.drifted(A)
    org.github.fail("500", match="/pulls", times=None)
    org.quiet_run(status=3)


def test_where_issues_are_off_the_log_tells_of_a_broken_config(org):
    org.drifted(A, "[[")
    org.github.settings[A] = {"has_issues": False}
    assert "config is broken" in org.quiet_run().stderr


def test_onboarding_lists_what_would_follow_and_nothing_does_until_it_is_merged(org):
    org.left_behind(A, "fix: raise wheel\n\nSigned-off-by: A <a@b.invalid>")
    org.commit(B, {"requirements.txt": "six==1.0\n"})
    org.run()
    (pull,) = org.github.pulls(A)
    assert (pull.head, pull.title) == (ONBOARDING, "chore(deps): let driftbot look after the Python pins")
    assert "Signed-off-by: driftbot[bot]" in org.host.git(A, "log", "-1", ONBOARDING)
    for words in (DOCS, "fix: raise wheel", "and left it here"):
        assert words in pull.body
    assert org.github.pulls(B) == []
    org.quiet_run()

    org.github.merge(pull, "maintainer")
    org.run()
    assert org.branches(A) == [WHEEL]
    assert org.github.pulls(A)[1].title in pull.body


def test_an_open_onboarding_follows_the_repository_and_gives_way_to_a_config(org):
    org.left_behind(A)
    org.run()
    (pull,) = org.github.pulls(A)
    edited = org.host.commit(f"{A}@{ONBOARDING}", {"driftbot.toml": AUTO + "max_open = 1\n"})
    org.commit(A, {DOCS: "wheel==2.0\n"})
    org.run()
    assert "Nothing would follow" in pull.body
    assert pull.head_sha == edited
    org.commit(A, {".github/driftbot.toml": AUTO})
    org.run()
    assert pull.state == "closed"


def test_a_closed_onboarding_never_comes_back(org):
    org.left_behind(A)
    org.run()
    org.github.close(org.github.pulls(A)[0], "maintainer")
    org.host.git(A, "update-ref", "-d", f"refs/heads/{ONBOARDING}")
    org.commit(A, {"requirements.txt": "wheel==3.0\n"})
    org.quiet_run(DRIFTBOT_CACHE_DIR=str(org.world.folder / "new cache"))


@pytest.mark.parametrize("request_", ["POST .*/git/refs", "POST .*/pulls"])
def test_a_lost_reply_makes_no_second_onboarding(org, request_):
    org.left_behind(A)
    org.github.fail("applied-502", match=request_)
    org.run()
    assert org.branches(A, "all") == [ONBOARDING]


def test_onboarding_leaves_a_persons_branch_alone_and_names_a_rule_in_its_way(org):
    org.left_behind(A)
    org.left_behind(B)
    org.host.commit(f"{A}@{ONBOARDING}", {"notes.txt": "mine"}, parents=[org.host.head(f"{A}@main")])
    org.github.allowed_branches = ["bump-*"]
    errors = org.quiet_run(status=3).stderr
    assert "holds someone's work" in errors
    assert "of ruleset 42 in beta/b forbids" in errors


def test_what_is_passed_over_is_not_even_read(org):
    flags = {"archived": True, "disabled": True, "has_pull_requests": False}
    for flag, value in flags.items():
        org.drifted(f"acme/{flag}")
        org.github.settings[f"acme/{flag}"] = {flag: value}
    org.drifted(B)
    org.github.suspended.add("beta")
    org.github.fork("acme/fork", B)
    org.quiet_run()
    assert [request for request in org.github.requests if request.path.startswith("/repos/")] == []
    assert not (org.world.folder / "cache/repositories").exists()


def test_where_only_collaborators_open_pull_requests_none_comes_unasked(org):
    org.left_behind(A)
    org.drifted(B)
    for repo in (A, B):
        org.github.settings[repo] = {"pull_request_creation_policy": "collaborators_only"}
    org.run()
    assert (org.branches(A), org.branches(B)) == ([], [BRANCH])


@pytest.mark.parametrize(
    ("denied", "pulls", "issues"),
    [
        ("issues", 2, 0),
        ("pull_requests", 0, 2),
        ("contents", 0, 0),
        ("workflows actions checks statuses", 2, 2),
    ],
)
def test_a_missing_permission_turns_off_only_what_needs_it(org, denied, pulls, issues):
    repos = [A, B, "acme/new"]
    org.drifted(A, "dashboard = true\n" + following(A))
    org.drifted(B, "[[")
    org.left_behind("acme/new")
    org.github.private.update(repos)
    org.github.denied.update(denied.split())
    org.run()
    assert sum(len(org.github.pulls(repo)) for repo in repos) == pulls
    assert sum(len(org.github.issues(repo)) for repo in repos) == issues


def test_an_installation_that_cannot_be_listed_stops_no_other(org):
    org.drifted(A)
    org.drifted(B)
    org.github.ip_allow_lists.add("acme")
    assert "cannot list the repositories of acme" in org.run(status=3).stderr
    assert org.branches(B) == [BRANCH]


def test_a_repositorys_files_leave_the_cache_with_the_app(org):
    def cached():
        return len(list((org.world.folder / "cache/repositories").glob("*/*")))

    for repo in (A, B):
        org.commit(repo, {"README": ""})
    org.run()
    org.github.uninstalled.add(A)
    org.github.fail("500", match="/installation/repositories", times=None)
    org.run(status=3)
    assert cached() == 2
    org.github.clear_faults()
    org.run()
    assert cached() == 1


def test_installations_and_repositories_are_listed_page_by_page(org):
    for number in range(101):
        for repo in (f"acme/r{number:03}", f"owner{number:03}/r"):
            org.host.path(repo).mkdir(parents=True)
            (org.host.path(repo) / "HEAD").write_text("ref: refs/heads/main\n")
            org.github.settings[repo] = {"archived": True}
    org.drifted("acme/z")
    org.drifted("zeta/z")
    org.run()
    assert org.branches("acme/z") == org.branches("zeta/z") == [BRANCH]


def test_a_sweep_where_nothing_changed_writes_nothing_and_asks_little(org):
    repos = ["acme/offered", "acme/open", "acme/idle", "acme/broken", "acme/nothing"]
    org.left_behind("acme/offered")
    org.left_behind("acme/open")
    org.commit("acme/open", {"driftbot.toml": AUTO})
    org.commit("acme/idle", {"driftbot.toml": AUTO, "requirements.txt": "six\n"})
    org.drifted("acme/broken", "[[")
    org.commit("acme/nothing", {"README": ""})
    org.run()
    assert len(org.github.pulls("acme/offered") + org.github.pulls("acme/open")) == 2
    org.github.requests.clear()
    org.quiet_run()
    for repo in repos:
        # 500 repositories share 5,000 requests an hour.
        assert 0 < len([r for r in org.github.requests if r.path.startswith(f"/repos/{repo}")]) < 10, repo


def test_a_sweep_stops_short_of_the_rate_limit_and_the_next_starts_with_the_rest(org):
    for repo in (A, "acme/b", B):
        org.drifted(repo)
    org.github.spent["acme"] = 4495
    assert "waits for the next sweep" in org.run().stderr
    assert [org.branches(repo) for repo in (A, "acme/b", B)] == [[BRANCH], [], [BRANCH]]
    org.github.spent["acme"] = 4499
    org.run()
    assert org.branches("acme/b") == [BRANCH]


def test_the_servers_own_watches_run_too_and_their_targets_get_no_onboarding(org):
    org.left_behind(A)
    org.commit(A, {"req.txt": "numpy==1.0\n"})
    org.left_behind(B)
    config = "version = 1\ninstallations = true\n" + watch_text(FOLLOW, repo=A)
    (org.world.folder / "driftbot.toml").write_text(config)
    org.world.cli("run")
    assert (org.branches(A), org.branches(B)) == ([BRANCH], [ONBOARDING])


def test_the_servers_config_is_not_taken_for_its_repositorys_own(org):
    org.commit(A, {"driftbot.toml": "version = 1\ninstallations = true\n" + watch_text(FOLLOW, repo=B)})
    org.commit(B, {"req.txt": "numpy==1.0\n"})
    org.world.cli("run", "--config", f"{A}@main:driftbot.toml")
    assert (org.github.issues(A), org.branches(B)) == ([], [BRANCH])


def test_it_needs_an_app(world):
    world.sign_in()
    assert "DRIFTBOT_APP_ID" in world.cli("run", "--installations", status=2).stderr
