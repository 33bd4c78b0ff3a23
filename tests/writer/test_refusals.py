"""Which endings of a pull request refuse its changes, and what lifts a refusal."""

import random
import re

import pytest

from driftbot._policy.refusals import Change, Refusal
from driftbot._writer.marker import Marker, change_digest, read_marker
from tests.pure import verdict
from tests.world import MAIN, verdicts
from tests.writer.branch import OURS, either_token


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


def test_a_checkout_honours_refusals_and_predicts_nothing(opened):
    opened.github.close(opened.pulls[0], "maintainer")
    entry = opened.plan("--check", "--checkout", opened.clone())
    assert verdicts(entry)["numpy"] == "keep refused"
    assert entry["outcome"] is None


def test_a_bot_that_closes_every_pull_request_is_given_up_on(opened):
    opened.github.user("policy[bot]", bot=True)
    for outcome in ("opened", "opened", "blocked"):
        opened.github.close(opened.pulls[-1], "policy[bot]")
        assert opened.run()["outcome"] == outcome
    opened.github.label(opened.pulls[-1], "driftbot-retry")
    assert opened.run()["outcome"] == "opened"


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


@pytest.mark.parametrize(
    ("file", "config", "expected"),
    [
        pytest.param("constraints.txt", "", "keep refused", id="a-constraint"),
        pytest.param(
            "req.txt",
            'pins.foo = { policy = "keep", drop = "remove" }',
            "drop condition-met",
            id="a-removal-that-the-config-asks-for",
        ),
    ],
)
def test_a_refused_drop_to_the_bare_name_covers_the_removal_of_a_constraint(file, config, expected):
    refusal = Refusal(Change("foo", ["foo<2"], ["foo"]), 1, merged=False)
    assert verdict("# Until: 2020-01-01\nfoo<2\n", config=config, file=file, refusals=[refusal]) == expected


def test_closing_says_no_and_a_new_condition_says_later(world):
    world.sign_in()
    world.configure("", tracked=())
    world.target("# Until: 2020-01-01\nnumpy<2\n")
    assert world.run()["outcome"] == "opened"
    later = re.search(r"\*\*Later:\*\* write `(.*?)`", world.pulls[0].body)[1]
    never = re.search(r"\*\*Never:\*\* write `(.*?)`", world.pulls[0].body)[1]
    world.github.close(world.pulls[0], "maintainer")
    world.target("# Still needed.\n# Until: 2020-01-01\nnumpy<2\n")
    assert world.quiet_run()["outcome"] == "refused"
    for line in (later, never):
        world.target(f"{line}\n# Until: 2020-01-01\nnumpy<2\n")
        assert world.quiet_run()["outcome"] == "none"
    world.target("# Until: 2021-01-01\nnumpy<2\n")
    assert world.run()["outcome"] == "opened"
    assert [pull.state for pull in world.pulls] == ["closed", "open"]


def test_a_changed_condition_in_the_config_clears_a_refusal_too(world):
    world.sign_in()
    world.target("numpy<2\n")
    world.configure('pins.numpy = { policy = "keep", until.date = 2020-01-01 }', tracked=())
    world.run()
    assert "set `until.date = " in world.pulls[0].body
    world.github.close(world.pulls[0], "maintainer")
    assert world.quiet_run()["outcome"] == "refused"
    world.configure('pins.numpy = { policy = "keep", until.date = 2021-01-01 }', tracked=())
    assert world.run()["outcome"] == "opened"


def test_a_close_refuses_the_changes_that_the_marker_has_no_room_for(world):
    randomly = random.Random(1)
    names = [f"p{randomly.randbytes(60).hex()}" for _ in range(200)]
    world.drifted(python=["3.12"], platforms=["linux-x86_64"])
    world.target("".join(f"{name}==1\n" for name in names))
    world.upstream("".join(f"{name}==2\n" for name in names))
    world.cli("run")
    assert len(read_marker(world.pulls[0].body).changes) < len(names)
    world.github.close(world.pulls[0], "maintainer")
    world.upstream("".join(f"{name}=={3 if name == max(names) else 2}\n" for name in names))
    (entry,) = world.entries("run")
    assert [name for name, said in verdicts(entry).items() if said != "keep refused"] == [max(names)]


def test_a_marker_has_room_for_the_digests_of_2500_changes():
    changes = [Change(f"p{n}", [f"p{n}==1"], [f"p{n}==2"]) for n in range(2500)]
    written = str(Marker("tests", "main", "c" * 40, "pins", "files", changes))
    assert len(written) < 18_100
    assert read_marker(written).all_changes({change_digest(each): each for each in changes}) == changes
