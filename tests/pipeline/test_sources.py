"""Pull requests of mirrors and of watches whose plan rests on other files of the base."""

import pytest

from tests.standin import submodule
from tests.world import MAIN, verdicts

MIRROR = 'pins."*".policy = "mirror"'
FOLLOW_SIX = 'pins.six.policy = "follow"'


def test_a_refused_addition_or_removal_is_not_offered_again_and_another_is(world):
    world.drifted(MIRROR)
    world.upstream("numpy==1.0\nattrs==1\n")
    world.cli("run")
    world.github.close(world.pulls[0], "maintainer")
    assert world.quiet_run()["outcome"] == "refused"
    world.upstream("numpy==1.0\nattrs==1\nrich==1\n")
    assert verdicts(world.run()) == {
        "six": "keep refused",
        "numpy": "keep in-sync",
        "attrs": "keep refused",
        "rich": "resync upstream-added",
    }
    world.upstream("numpy==1.0\nattrs==1\nrich==2\n")
    assert world.run()["outcome"] == "updated"
    assert "rich==2" in world.offered()


def same_repo(world):
    world.host.commit(MAIN, {"other.txt": "six==2\n"})
    return 'file = "other.txt"', {"other.txt": "six==3\n"}


def a_tag_named_in_a_file(world):
    for version in "23":
        world.host.tag(f"up/lib@v{version}", world.upstream(f"six=={version}\n"))
    world.host.commit(MAIN, {"TAG": "v2\n"})
    return 'repo = "up/lib"\nfile = "ci.txt"\nref = { file = "TAG", pattern = "(v.)" }', {"TAG": "v3\n"}


def a_submodule(world):
    old, new = (submodule(world.upstream(f"six=={version}\n")) for version in "23")
    world.host.commit(MAIN, {"lib": old})
    return 'repo = "up/lib"\nfile = "ci.txt"\nref = { submodule = "lib" }', {"lib": new}


@pytest.mark.parametrize("source", [same_repo, a_tag_named_in_a_file, a_submodule])
def test_a_source_that_changes_on_the_base_during_the_run_is_read_again(world, source):
    world.target("six==1\n")
    world.sign_in()
    upstream, change = source(world)
    world.configure(FOLLOW_SIX, tracked=(), more=f"[[watch.upstream]]\n{upstream}\n")
    world.github.before("GET .*/pulls", lambda: world.host.commit(MAIN, change))
    world.cli("run")
    assert world.offered().endswith("six==3\n")


def test_a_file_of_the_pull_request_that_cannot_be_read_leaves_it_as_it_is(world):
    world.drifted(file=None, files=["requirements*.txt"])
    world.host.commit(MAIN, {"requirements.txt": "numpy==1.0\n", "requirements-docs.txt": "six\n"})
    world.cli("run")
    world.host.commit(MAIN, {"requirements.txt": "numpy==1.0\nsix=oops\n"})
    entry = world.quiet_run()
    assert entry["outcome"] == "unchanged"
    assert "requirements.txt" in entry["held"]


@pytest.mark.parametrize(
    ("policy", "upstream"),
    [("follow", '[[watch.upstream]]\nfile = "other.txt"\n'), ("align", "")],
    ids=["next-door", "align"],
)
def test_a_checkout_that_holds_all_its_sources_asks_github_nothing(world, policy, upstream):
    world.host.commit(MAIN, {"req.txt": "six==1\n", "other.txt": "six==2\n"})
    world.sign_in()
    files = ["req.txt", "other.txt"]
    world.configure(f'pins.six.policy = "{policy}"', tracked=(), more=upstream, file=None, files=files)
    assert world.applied() == "six==2\n"
    assert world.github.requests == []
