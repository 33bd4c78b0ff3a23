"""Pull requests and refusals of release 5fc4a62, where today's rules make another edit."""

import pytest
from msgspec.structs import replace

from driftbot._policy.refusals import Change, Refusal
from driftbot._writer.marker import read_marker, with_marker, with_trailer
from tests.pure import verdict
from tests.standin.host import ident
from tests.world import APP, FOLLOW, MAIN, NIGHTLY, source
from tests.writer.branch import OURS

GUARDED = 'numpy==1.0; platform_machine != "s390x"\n'
REMOVE = 'pins.foo = { policy = "keep", drop = "remove" }'
MET = "# Until: 2020-01-01\n"


def as_released(world, text, **fields):
    """Make the open pull request one of that release, whose edit left this text."""
    host, pull = world.host, world.pulls[0]
    tree = host.resolve(APP, host.commit(OURS, {"req.txt": text}), "tree")
    message = with_trailer("Re-sync numpy\n", tree)
    commit = host.write_commit(APP, tree, [host.head(MAIN)], message, ident("robot"), ident("robot"))
    host.branch(OURS, commit)
    pull.body = with_marker("Old words", replace(read_marker(pull.body), branch="", commit=commit, **fields))


def test_an_open_pull_request_that_deletes_a_guard_is_corrected(world):
    commit = world.drifted()
    world.target(GUARDED)
    world.cli("run")
    as_released(world, f"{source(commit)}numpy==2.0\n")
    assert world.run()["outcome"] == "updated"
    assert "s390x" in world.offered()


def test_one_that_differs_only_in_upstreams_commit_is_left_alone(opened):
    as_released(opened, opened.offered())
    opened.host.commit(NIGHTLY, {"ci.txt": "# News\nnumpy==2.0\n"})
    assert opened.quiet_run()["outcome"] == "unchanged"


def test_a_refusal_is_known_for_one_of_that_release(world):
    world.drifted()
    world.target("numpy==1.0+cpu\n")
    world.cli("run")
    as_released(world, "numpy==2.0\n", changes=[Change("numpy", ["numpy==1.0+cpu"], ["numpy==2.0"])])
    world.github.close(world.pulls[0], "maintainer")
    assert world.quiet_run()["outcome"] == "refused"


@pytest.mark.parametrize(
    ("pin", "offered", "upstream", "expected"),
    [
        pytest.param("==1", "==2+cpu", "==2+cpu", "keep refused", id="a-label-is-not-brought-in"),
        pytest.param(">=1,!=2.1", ">=2,<3", ">=2,<3", "keep refused", id="an-exclusion-stays"),
        pytest.param("==1+cpu", "==2", "==3", "resync drifted", id="another-version"),
        pytest.param(">=1", ">=2", ">=3", "resync drifted", id="a-higher-floor"),
        pytest.param(">=1,<2", "", ">=1", "resync drifted", id="a-refused-drop-covers-no-re-sync"),
    ],
)
def test_a_refusal_covers_todays_way_to_follow_the_same_value(pin, offered, upstream, expected):
    change = Change("foo", [f"foo{pin}"], [f"foo{offered}"])
    refusal = Refusal(change, 1, merged=False, is_from_first_release=True)
    assert verdict(f"foo{pin}\n", f"foo{upstream}\n", config=FOLLOW, refusals=[refusal]) == expected


@pytest.mark.parametrize(
    ("file", "config", "expected"),
    [
        pytest.param("constraints.txt", "", "keep refused", id="a-constraint"),
        pytest.param("req.txt", REMOVE, "drop condition-met", id="a-removal-that-the-config-asks-for"),
    ],
)
def test_a_refused_drop_to_the_bare_name_covers_the_removal_of_a_constraint(file, config, expected):
    refusal = Refusal(Change("foo", ["foo<2"], ["foo"]), 1, merged=False)
    assert verdict(f"{MET}foo<2\n", config=config, file=file, refusals=[refusal]) == expected
