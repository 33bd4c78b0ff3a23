"""What a pull request says, and how early."""

import re

import pytest

from driftbot._report.proposal import propose
from driftbot._report.proposal.length import BODY_CHARACTERS
from tests.conditions.project import publish
from tests.pure import HEAD, MET, planned, planned_for_files
from tests.report.showing import SERVER
from tests.standin import submodule
from tests.world import FOLLOW, MAIN, source

MIRROR = 'pins."*".policy = "mirror"'
ALIGN = 'pins."*".policy = "align"'


def body(plan):
    return propose(plan, SERVER).body


def opening(text):
    return "\n".join(text.splitlines()[:10])


def unfolded(text):
    return re.sub("(?s)<details>.*?</details>", "", text)


def versions(count, version):
    return "".join(f"pkg{number}=={version}\n" for number in range(count))


def test_it_opens_with_what_changes_and_why():
    line = "- **Re-sync** `six`: `==1` → `==2`. It follows `up/lib@nightly`."
    assert body(planned("six==1\n", "six==2\n")).splitlines()[2] == line


@pytest.mark.parametrize("count", [1, 5, 6, 60])
def test_the_source_commit_stands_within_ten_lines(count):
    assert f"at commit `{HEAD}`" in opening(body(planned(versions(count, 1), versions(count, 2))))


def test_edits_that_do_not_fit_there_are_still_named():
    assert "`pkg5` and `pkg6`" in opening(body(planned(versions(7, 1), versions(7, 2))))


def test_evidence_and_method_are_folded_and_the_headings_are_not():
    visible = unfolded(body(planned("six==1\n", "six==2\n")))
    assert "|" not in visible
    assert len(re.findall("(?m)^## ", visible)) == 4


def test_a_huge_plan_closes_every_fold_and_keeps_its_headings():
    text = body(planned(versions(200, "1" * 60), versions(200, "2" * 60)))
    assert len(text) <= BODY_CHARACTERS + 200
    assert "left out for length" in text
    assert len(re.findall("(?m)^## ", unfolded(text))) == 4


@pytest.mark.parametrize(
    ("target", "upstream", "config", "summary"),
    [
        pytest.param("six\n", "six==2\n", FOLLOW, "pin six from up/lib@nightly", id="pin"),
        pytest.param(f"{MET}six>=1,<2\n", "", "", "uncap six", id="uncap"),
        pytest.param(f"{MET}six>=1,!=1.5\n", "", "", "loosen six", id="loosen"),
        pytest.param(f"{MET}six==1\n", "", "", "unpin six", id="unpin"),
        pytest.param("six==1\nidna\n", "attrs\nidna\n", MIRROR, "remove six, add attrs", id="mirror"),
        pytest.param(versions(20, 1), versions(20, 2), FOLLOW, "re-sync 20 packages", id="too many to name"),
    ],
)
def test_the_title_says_what_is_done(target, upstream, config, summary):
    assert propose(planned(target, upstream, config=config), SERVER).title == f"deps: {summary}"


def test_a_mirror_says_what_comes_and_goes():
    text = opening(body(planned("six==1\nidna\n", 'idna\nattrs<2; os_name == "nt"\n', config=MIRROR)))
    assert "**Remove** `six`. This list mirrors `up/lib@nightly`, which does not have it." in text
    assert '**Add** `attrs`: `attrs<2; os_name == "nt"`.' in text


def test_an_aligned_package_shows_each_place_and_the_one_that_leads():
    behind = {f"{name}.sh": "\npip install six==1\n" for name in "abcdef"}
    text = body(planned_for_files({"requirements.txt": "six==2\n", **behind}, ALIGN))
    assert "`requirements.txt:1` has `2`" in opening(text)
    assert re.findall(r"\| \[`(\S+):2`\]\(\S+#L2\)", text) == list(behind)


@pytest.mark.parametrize(
    ("target", "upstream", "words"),
    [
        pytest.param(
            f'{MET}six<2; python_version == "3.11"\nsix<3; python_version >= "3.12"\n',
            "",
            "Pythons older than 3.11, which are not tested here, will now install `six`.",
            id="old Pythons gain it",
        ),
        pytest.param(
            "six==1\n",
            'six==2; python_version == "3.11"\nsix==3; python_version >= "3.12"\n',
            "Pythons older than 3.11, which are not tested here, will no longer install `six`.",
            id="old Pythons lose it",
        ),
        pytest.param(
            "-r https://example.invalid/base.txt\nsix==1\n",
            "six==2\n",
            "`https://example.invalid/base.txt` is included by its URL",
            id="an include that was not read",
        ),
        pytest.param(
            f"# It builds the docs.\n{MET}six>=1,<2\n",
            "",
            "The comment on `six` in `req.txt` stays.",
            id="prose that stays",
        ),
    ],
)
def test_what_the_diff_does_not_show_stands_in_the_open(target, upstream, words):
    assert words in unfolded(body(planned(target, upstream)))


def test_a_plain_edit_has_no_cautions():
    assert "Before you merge" not in body(planned("six==1\n", "six==2\n"))


def proposed(world):
    return next(entry["pull_request"]["body"] for entry in world.entries("plan") if entry["pull_request"])


@pytest.mark.parametrize(
    ("ref", "because"),
    [
        pytest.param('"v2"', "the config names it", id="a tag"),
        pytest.param('{ latest = "v*" }', "it is the highest release that matches", id="the latest tag"),
        pytest.param('{ submodule = "lib" }', "the submodule lib records it", id="a submodule"),
    ],
)
def test_it_says_why_this_revision_and_links_to_what_changed(world, ref, because):
    old, new = world.upstream("numpy==1\n"), world.upstream("numpy==2\n")
    world.host.tag("up/lib@v2", new)
    world.host.commit(MAIN, {"req.txt": f"{source(old, 'v1')}numpy==1\n", "lib": submodule(new)})
    world.configure(f'{FOLLOW}\nupstream = [{{ repo = "up/lib", file = "ci.txt", ref = {ref} }}]', ())
    text = opening(proposed(world))
    assert f"followed because {because}" in text
    assert f"/up/lib/compare/{old}...{new})" in text


def test_a_source_next_door_is_named_by_its_path(world):
    head = world.host.commit(MAIN, {"req.txt": "six==1\n", "main.txt": "six==2\n"})
    world.configure(f'{FOLLOW}\nupstream = [{{ file = "main.txt" }}]', ())
    text = opening(proposed(world))
    assert "It follows `main.txt`." in text
    assert f"in this repository, at commit `{head}`" in text
    assert "[line 1; source main.txt]" in world.cli("plan", "--all").stdout


def test_a_lift_opens_with_the_release_its_date_what_it_allows_and_the_pins_age(world, index):
    publish(index, "numpy", "2.3")
    publish(index, "numba", "0.61", "numpy<2.3")
    publish(index, "numba", "0.62", "numpy<2.4", day="2025-09-18")
    target = "numba\n# Until: numba supports numpy>=2.3\nnumpy>=2,<2.3\n"
    world.host.commit(MAIN, {"req.txt": target}, date="2025-06-01T12:00:00Z")
    world.configure("", ())
    line = proposed(world).splitlines()[2]
    assert "numba 0.62 (released 2025-09-18) allows `numpy<2.4`" in line
    assert re.search(r"The pin has stood for \d+ months, since 2025-06-01\.", line)


def test_a_trial_says_what_is_tried_and_who_decides(world, index):
    publish(index, "numpy", "2.0")
    world.target("# Until: CI passes\nnumpy<2\n")
    world.configure('trial.checks = ["test*"]', ())
    text = proposed(world)
    assert "this is a trial with numpy 2.0" in opening(text)
    assert "the checks that match `test*`" in unfolded(text)
    assert "Trial: deps: uncap numpy" in world.cli("plan").stdout
