"""A published package as a source."""

import itertools

import pytest
from packaging.markers import Marker

from driftbot._pins.comments import Origin, read_comment
from driftbot._pins.extras import required_lines
from tests.world import FOLLOW, decision, verdicts

CORE = 'pins.core.policy = "follow"'


@pytest.fixture
def app(world, index):
    for number in (1, 2, 3):
        requires = [f"core (=={number}.0)", f'sound=={number}.0; extra == "audio"']
        index.publish("lib", f"{number}.0", requires=requires)
        index.publish("core", f"{number}.0")
        index.publish("sound", f"{number}.0")
    index.publish("plugin", "1.0", requires=["lib<3"])
    return world


def follow(world, text, pins=CORE, package="lib"):
    world.target(text)
    world.configure(f'{pins}\n[[watch.upstream]]\npackage = "{package}"', tracked=[])


@pytest.mark.parametrize(
    ("line", "version"),
    [("lib==2.0", "2.0"), ("lib<3", "2.0"), ("lib", "3.0"), ("plugin", "2.0"), ("#", "3.0")],
    ids=["pinned", "capped", "bare", "held back by a neighbour", "not listed"],
)
@pytest.mark.parametrize("pins", [CORE, FOLLOW])
def test_the_release_that_would_be_installed_is_followed(app, line, version, pins):
    follow(app, f"{line}\n\ncore==1.0\n", pins)
    assert app.applied() == f"{line}\n\n# Source: lib=={version}\ncore=={version}\n"


def test_only_the_extras_that_are_named_count(app):
    follow(app, "lib==2.0\nsound==1.0\n", FOLLOW)
    assert app.plan()["diff"] == ""
    follow(app, "lib==2.0\nsound==1.0\n", FOLLOW, "Lib[Audio]")
    assert decision(app.plan(), "sound")["after"] == ["sound==2.0"]


def test_a_source_comment_is_followed_down_as_well_and_keeps_its_remark(app):
    follow(app, "lib==1.0\n# Source: lib==2.0, for the ABI\ncore==2.0\n", pins="")
    assert app.applied() == "lib==1.0\n# Source: lib==1.0, for the ABI\ncore==1.0\n"


@pytest.mark.parametrize("version", ["1.0", "9.9", "1.x"])
def test_a_version_that_was_chosen_here_is_not_lowered(app, version):
    follow(app, f"lib==2.0\n# Source: lib=={version}\ncore==3.0\n", pins="")
    assert verdicts(app.plan())["core"] == "keep would-downgrade"


def test_pythons_that_get_different_releases_must_agree(app, index):
    index.publish("lib", "4.0", requires=["core==2.0"], python=">=3.13")
    follow(app, "lib\ncore==1.0\n")
    entry = app.plan()
    assert [upstream["branch"] for upstream in entry["upstreams"]] == ["4.0", "3.0"]
    assert entry["diff"] == ""


def test_a_mirror_and_a_pin_name_it_by_its_package(app):
    follow(app, "core==1.0\n", 'pins."*" = { policy = "mirror", source = "lib" }', "lib[audio]")
    assert app.applied() == "# Mirror: lib==3.0\ncore==3.0\nsound==3.0\n"


def test_the_pull_request_names_the_release(app):
    follow(app, "lib==2.0\ncore==1.0\n")
    app.sign_in()
    body = app.run()["pull_request"]["body"]
    assert "what `lib==2.0` requires, followed because it is the release that would be installed" in body
    assert "``" not in body.replace("```", "")
    assert app.offered() == "lib==2.0\n# Source: lib==2.0\ncore==2.0\n"
    app.quiet_run()


@pytest.mark.parametrize(
    ("text", "package", "cause"),
    [
        ("core==1.0\n", "nothing", "no release of nothing"),
        ("lib==7\n", "lib", "no release of lib"),
        ("lib\n", "lib[video]", "lib==3.0 has no extra video"),
        ("lib @ https://example.invalid/lib.zip\n", "lib", "does not come from an index"),
        ("--index-url https://example.invalid/\nlib\n", "lib", "an index of the project's own"),
        ("built\n", "built", "only running its code"),
        ("odd\n", "odd", "odd==1.0 has an invalid requirement"),
    ],
)
def test_a_release_that_cannot_be_told_fails_the_watch(app, index, text, package, cause):
    index.publish("built", "1.0", tags=())
    index.publish("odd", "1.0", requires=["-r other.txt"])
    follow(app, text, package=package)
    assert cause in app.plan(status=3)["errors"][0]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ('package = "lib==1"', "a name and no version"),
        ('package = "lib"\nfile = "a.txt"', "no other key"),
        ('repo = "up/lib"\nref = "v1"', "either file or package"),
        ('package = "lib"\n[[watch.upstream]]\npackage = "Lib[a]"', "twice"),
    ],
)
def test_the_config_is_checked(world, keys, cause):
    world.configure(f"[[watch.upstream]]\n{keys}", tracked=[])
    assert cause in world.cli("validate", status=2).stderr


def test_scan_names_the_release(world):
    world.host.commit("acme/app@main", {"requirements.txt": "# Source: lib==2.0\ncore==2.0\n"})
    assert "must match lib==2.0" in world.cli("scan", world.clone(), "--offline", "--all").stdout


def test_the_comment_is_read_as_people_write_it():
    comment = read_comment("#source:  My_Lib[a] == 1!2.0rc1+cpu. Why")
    assert (comment.origin, comment.remark) == (Origin.of_release("my-lib", "1!2.0rc1+cpu"), ". Why")


def test_an_extra_may_ask_for_others():
    requirements = [
        'lib[a,all]; extra == "all" and os_name == "nt"',
        'one; extra == "a" and python_version < "3.12"',
        'two; extra == "b"',
    ]
    lines = required_lines("lib", requirements, ["all"])
    assert list(map(str, lines)) == ['one; os_name == "nt" and python_version < "3.12"']


@pytest.mark.parametrize("extras", [(), ("a",), ("a", "b-c")])
def test_markers_without_their_extras_agree_with_packaging(extras):
    terms = ['extra == "a"', '"B_c" == extra', 'extra != "a"', 'os_name == "nt"', 'os_name != "nt"']
    for one, two, three in itertools.permutations(terms, 3):
        for marker in (f"({one} or {two}) and {three}", f"{one} and {two} or {three}"):
            lines = required_lines("lib", [f"x; {marker}"], extras)
            for system in ({"os_name": "nt"}, {"os_name": "posix"}):
                expected = any(Marker(marker).evaluate(system | {"extra": extra}) for extra in ("", *extras))
                assert any(not x.marker or Marker(x.marker).evaluate(system) for x in lines) == expected
