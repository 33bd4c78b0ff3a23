"""`per = "package"`: one pull request for each package."""

import pytest

from driftbot._pipeline.splitting import split
from driftbot._util.records import replace
from tests.pure import planned
from tests.world import APP, FOLLOW, MAIN, verdicts

EACH = f'{FOLLOW}\npull_request.per = "package"'


@pytest.fixture
def each(world):
    world.drifted(EACH)
    world.target("six==1\n\nattrs\n\nnumpy==1.0\n")
    world.upstream("numpy==2.0\nsix==2\n")
    return world


def outcomes(world, command="run", **options):
    """Those of the entries that are about a pull request."""
    entries = world.entries(command, **options)
    return {e["package"]: e["outcome"] for e in entries if e["package"] or e["url"]}


def test_each_package_gets_its_own_pull_request_and_entry(each):
    entries = each.entries("run")
    assert [(entry["package"], list(verdicts(entry))) for entry in entries] == [
        ("numpy", ["numpy"]),
        ("six", ["six"]),
        (None, ["attrs"]),
    ]
    assert [pull.head for pull in each.pulls] == ["driftbot/tests/main--numpy", "driftbot/tests/main--six"]
    assert "six==1" in each.offered("driftbot/tests/main--numpy")
    each.github.requests.clear()
    assert outcomes(each) == {"numpy": "unchanged", "six": "unchanged"}
    assert each.github.writes == []
    each.github.merge(each.pulls[0], "maintainer", "squash")
    assert outcomes(each) == {"six": "updated"}
    each.github.merge(each.pulls[1], "maintainer", "rebase")
    assert outcomes(each) == {}


def test_a_package_that_is_in_sync_or_gone_has_its_pull_request_closed(each):
    each.cli("run")
    each.target("numpy==2.0\n")
    assert outcomes(each) == {"numpy": "closed", "six": "closed"}


def test_a_close_refuses_that_package_alone(each):
    each.cli("run")
    each.github.close(each.pulls[0], "maintainer")
    each.host.delete_branch(f"{APP}@{each.pulls[0].head}")
    assert outcomes(each) == {"numpy": "refused", "six": "unchanged"}
    assert "numpy==1.0" in each.applied()


def test_apply_writes_every_package_of_a_file(each):
    text = each.applied()
    assert "six==2" in text
    assert "numpy==2.0" in text


def test_the_watchs_one_pull_request_makes_way_and_its_refusals_stay(each):
    each.configure(FOLLOW)
    each.upstream("numpy==2.0\n")
    each.cli("run")
    each.github.close(each.pulls[0], "maintainer")
    each.upstream("numpy==2.0\nsix==2\n")
    each.cli("run")
    each.configure(EACH)
    assert outcomes(each) == {"numpy": "refused", "six": "opened", None: "closed"}
    assert "another pull request" in each.pulls[1].body


def test_the_packages_pull_requests_make_way_and_their_refusals_stay(each):
    each.cli("run")
    each.github.close(each.pulls[0], "maintainer")
    each.host.delete_branch(f"{APP}@{each.pulls[0].head}")
    each.configure(FOLLOW)
    assert outcomes(each) == {None: "opened", "six": "closed"}
    assert "another pull request" in each.pulls[1].body
    assert verdicts(each.quiet_run())["numpy"] == "keep refused"
    assert "numpy==1.0" in each.offered()
    assert "six==2" in each.offered()


def test_the_refusals_of_many_packages_are_not_asked_for_one_by_one(each):
    each.cli("run")
    each.github.close(each.pulls[0], "maintainer")
    each.target("numpy==1.0\n" + "".join(f"p{n}==1\n" for n in range(30)))
    each.upstream("numpy==2.0\n" + "".join(f"p{n}==2\n" for n in range(30)))
    each.configure(FOLLOW)
    each.github.requests.clear()
    assert verdicts(each.entries("plan")[0])["numpy"] == "keep refused"
    assert len([request for request in each.github.requests if request.path.endswith("/pulls")]) < 10


def test_a_trials_draft_closes_once_its_cap_is_lifted_by_hand(world, index):
    for version in ("1.0", "2.0"):
        index.publish("foo", version)
    world.target("# Until: CI passes\nfoo<2\n")
    world.sign_in()
    world.configure("", tracked=())
    assert outcomes(world) == {"foo": "opened"}
    world.target("foo\n")
    assert outcomes(world) == {"foo": "closed"}


def test_a_maintainers_own_pull_request_with_a_copy_of_our_body_is_left_alone(each):
    each.cli("run")
    each.host.branch(f"{APP}@mine", f"{APP}@{each.pulls[0].head}")
    copy = each.github.open_pull(APP, "mine", "main", "Mine", each.pulls[0].body, "maintainer")
    assert outcomes(each) == {"numpy": "unchanged", "six": "unchanged"}
    assert copy.state == "open"


def test_the_limit_counts_each_and_a_reread_forgets_none(each):
    each.configure(EACH, top="max_new_pull_requests = 2")
    each.upstream("numpy==2.0\nsix==2\nattrs==1\n")
    each.github.before("POST .*/pulls$", lambda: each.target("six==1\n\nattrs\n\nnumpy==1.1\n"))
    assert outcomes(each) == {"attrs": "opened", "numpy": "opened", "six": "none"}
    assert len(each.pulls) == 2


def test_a_pull_request_that_fails_does_not_stop_the_next(each):
    each.github.allowed_branches = ["driftbot/tests/main--six"]
    assert outcomes(each, status=3) == {"numpy": "none", "six": "opened"}


def test_a_fork_whose_list_cannot_be_filtered_is_listed_once_for_all_packages(each):
    each.host.branch("acme/origin@main", MAIN)
    each.github.fork(APP, "acme/origin")
    each.cli("run")
    each.github.requests.clear()
    assert outcomes(each) == {"numpy": "unchanged", "six": "unchanged"}
    lists = [request.query for request in each.github.requests if request.path.endswith("/pulls")]
    assert len([query for query in lists if "head" not in query and "base" not in query]) == 1


def test_a_glob_of_bases_takes_no_branch_of_ours(each):
    each.configure(EACH, branches=["*"])
    each.cli("run")
    assert {entry["target"]["branch"] for entry in each.entries("plan")} == {"main"}


def test_the_dashboard_has_one_section_with_every_pull_request(each):
    each.configure(EACH, top="dashboard = true")
    each.cli("run")
    (issue,) = each.github.issues(APP)
    assert issue.body.count("\n## ") == 1
    assert "Pull request for `numpy`" in issue.body
    assert "Pull request for `six`" in issue.body
    each.github.requests.clear()
    each.cli("run")
    assert each.github.writes == []


def test_edits_that_only_install_together_share_one():
    plan = planned("a==1\nb==1\nc==1\nd==1\n", "a==2\nb==2\nc==2\nd==2\n", config=EACH)
    parts = split(replace(plan, together=[frozenset("cd"), frozenset("ac")]))
    assert {part.package: [d.package for d in part.edited] for part in parts} == {
        "a": list("acd"),
        "b": ["b"],
    }


def test_a_refusal_in_a_shared_pull_request_is_found_when_the_package_is_alone(world, index):
    index.publish("aaa", "1", requires=["zzz==1"])
    index.publish("aaa", "2", requires=["zzz==2"])
    for version in "12":
        index.publish("zzz", version)
    world.drifted(f"{EACH}\ninstall_check.transitive = true", python=["3.12"], platforms=["linux-x86_64"])
    world.target("aaa==1\nzzz==1\n")
    world.upstream("aaa==2\nzzz==2\n")
    assert outcomes(world) == {"aaa": "opened"}
    world.github.close(world.pulls[0], "maintainer")
    world.target("aaa\nzzz==1\n")
    world.upstream("zzz==2\n")
    assert outcomes(world) == {"zzz": "refused"}
