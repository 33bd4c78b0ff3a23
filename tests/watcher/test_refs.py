"""Upstreams at a tag or a commit: named in the config or the target, by a submodule, or the latest."""

import shutil
import subprocess
from datetime import date

import pytest

from driftbot._config.repos import locate
from driftbot._config.settings import read_settings
from driftbot._report.sentences import describe
from driftbot._session import Session
from driftbot._watcher.config_source import ConfigSource
from driftbot._watcher.sources.latest_tag import highest_tag
from driftbot._watcher.watcher import Watcher
from tests.standin import submodule
from tests.world import FOLLOW, MAIN, NIGHTLY, decision, source, verdicts, watch_text

IN_FILE = """{ file = "pin.py", pattern = 'VERSION = "(.*)"', format = "v{}" }"""
SUBMODULE = '{ submodule = "third_party/lib" }'
LATEST = '{ latest = "v*" }'


@pytest.fixture
def tagged(ready):
    """v1.0 has numpy 2.0, the annotated v1.1 has 2.1, and the branch has gone on to 9.0."""
    ready.commits = {"v1.0": ready.host.head(NIGHTLY), "v1.1": ready.upstream("numpy==2.1\n")}
    ready.host.tag("up/lib@v1.0", ready.commits["v1.0"])
    ready.host.tag("up/lib@v1.1", ready.commits["v1.1"], annotated=True)
    ready.upstream("numpy==9.0\n")
    ready.host.commit(
        MAIN, {"pin.py": 'VERSION = "1.1"\n', "third_party/lib": submodule(ready.commits["v1.1"])}
    )
    return ready


def upstream(ref):
    return f'\n[[watch.upstream]]\nrepo = "up/lib"\nfile = "ci.txt"\nref = {ref}'


def follow(world, ref, pins=FOLLOW, **keys):
    world.configure(pins + upstream(ref), tracked=[], **keys)


def proposed(world, *args):
    return decision(world.plan(*args), "numpy")["after"]


@pytest.fixture
def session(tagged):
    with Session(read_settings(tagged.env)) as session:
        yield session


def watched(session):
    config = ConfigSource("driftbot.toml").load(session)
    watcher = Watcher(session, config, date(2026, 1, 1))
    (snapshot,) = watcher.read(config.watch)
    return watcher, snapshot


@pytest.mark.parametrize("ref", ['"v1.1"', IN_FILE, LATEST], ids=["named", "in a file", "latest"])
def test_the_comment_names_the_tag_and_its_peeled_commit(tagged, ref):
    follow(tagged, ref)
    assert tagged.applied() == source(tagged.commits["v1.1"], "v1.1") + "numpy==2.1\n"


@pytest.mark.parametrize("ref", ['"{commit}"', SUBMODULE], ids=["named", "submodule"])
def test_a_commit_stands_where_a_branch_would(tagged, ref):
    commit = tagged.commits["v1.1"]
    follow(tagged, ref.replace("{commit}", commit.upper()))
    assert tagged.plan()["upstreams"][0]["branch"] == commit
    assert tagged.applied() == source(commit, commit) + "numpy==2.1\n"


def test_a_tag_is_not_mistaken_for_a_branch_of_its_name(tagged):
    tagged.upstream("numpy==8.0\n", "up/lib@v1.1")
    follow(tagged, '"v1.1"')
    assert proposed(tagged) == ["numpy==2.1"]


@pytest.mark.parametrize(
    ("ref", "cause"),
    [
        pytest.param('"v9"', "up/lib@v9: there is no such tag", id="tag"),
        pytest.param('"nightly"', "`branches` takes branches", id="a branch"),
        pytest.param(f'"{"f" * 40}"', "there is no such commit", id="commit"),
        pytest.param('{ latest = "r*" }', "no tag with a final version matches", id="latest"),
        pytest.param('{ submodule = "third_party" }', "there is no submodule at third_party", id="a folder"),
        pytest.param('{ file = "gone.py", variable = "V" }', "there is no such file", id="file"),
    ],
)
def test_a_missing_ref_fails_its_own_watch_alone(tagged, ref, cause):
    follow(tagged, ref, more=watch_text(FOLLOW + upstream('"v1.0"'), tracked=[], name="other"))
    broken, good = tagged.entries("plan", status=3)
    assert cause in broken["errors"][0]
    assert broken["diff"] == ""
    assert good["errors"] == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        pytest.param("--upload-pack=touch ran", "is no tag or commit", id="an option"),
        pytest.param("v1.0:refs/heads/x", "is no tag or commit", id="a refspec"),
        pytest.param("v*", "is no tag or commit", id="a glob"),
        pytest.param("v1.1^{}", "is no tag or commit", id="an expression"),
        pytest.param("v1.0\nv1.1", "there are several: v1.0, v1.1", id="two values"),
    ],
)
def test_a_ref_from_the_target_is_one_plain_name(tagged, text, cause):
    tagged.host.commit(MAIN, {"pin.txt": text})
    follow(tagged, '{ file = "pin.txt", pattern = "(.+)" }')
    assert cause in tagged.plan(status=3)["errors"][0]


def test_a_file_as_people_save_it_names_the_same_ref(tagged):
    tagged.host.commit(MAIN, {"pin.txt": "\ufeffv1.1 \r\n"})
    follow(tagged, '{ file = "pin.txt", pattern = "(.+)" }')
    assert proposed(tagged) == ["numpy==2.1"]


def test_a_checkout_is_followed_before_its_submodule_is_committed(tagged):
    follow(tagged, SUBMODULE)
    work = tagged.clone()
    entry = f"160000,{tagged.commits['v1.0']},third_party/lib"
    subprocess.run(["git", "-C", work, "update-index", "--cacheinfo", entry], check=True)
    assert proposed(tagged, "--checkout", work) == ["numpy==2.0"]


def test_a_commit_that_is_cached_needs_no_server(tagged):
    follow(tagged, SUBMODULE)
    tagged.plan()
    shutil.rmtree(tagged.host.path("up/lib"))
    assert proposed(tagged) == ["numpy==2.1"]


@pytest.mark.parametrize("ref", ['"v1.1"', IN_FILE, LATEST], ids=["named", "in a file", "latest"])
def test_a_tag_that_has_moved_shows_at_once(tagged, ref):
    follow(tagged, ref)
    tagged.plan()
    tagged.host.tag("up/lib@v1.1", "nightly", annotated=True)
    assert proposed(tagged) == ["numpy==9.0"]


@pytest.mark.parametrize("target", ["nightly^{tree}", "nightly:ci.txt"], ids=["tree", "blob"])
@pytest.mark.parametrize("options", [[], ["-m", "odd"]], ids=["light", "annotated"])
def test_a_tag_that_is_no_commit_costs_only_the_watch_that_names_it(tagged, target, options):
    tagged.host.git("up/lib", "tag", *options, "v7.0", target)
    follow(tagged, '"v7.0"', more=watch_text(FOLLOW + upstream(LATEST), tracked=[], name="other"))
    named, latest = tagged.entries("plan", status=3)
    assert "up/lib@v7.0: it names a folder or a file" in named["errors"][0]
    assert decision(latest, "numpy")["after"] == ["numpy==2.1"]


@pytest.mark.parametrize("name", ["v8\udcff", "v8\u2028x", "v8\x85"])
def test_an_odd_name_of_a_tag_or_branch_hides_no_other(tagged, name):
    for kind in ("tags", "heads"):
        tagged.host.git("up/lib", "update-ref", f"refs/{kind}/{name}", tagged.commits["v1.0"])
    follow(tagged, LATEST, more=watch_text(FOLLOW, tracked=["up/lib@*"], name="other"))
    latest, globbed = tagged.entries("plan")
    assert decision(latest, "numpy")["after"] == ["numpy==2.1"]
    assert [one["branch"] for one in globbed["upstreams"]] == ["nightly"]


def test_a_remembered_commit_is_fetched_again_when_its_files_are_gone(tagged):
    follow(tagged, SUBMODULE)
    tagged.plan()
    shutil.rmtree(tagged.folder / "cache/git")
    assert proposed(tagged) == ["numpy==2.1"]


def test_latest_follows_tags_as_they_come_and_go(tagged):
    follow(tagged, LATEST)
    tagged.plan()
    tagged.host.tag("up/lib@v1.10", "nightly")
    assert proposed(tagged) == ["numpy==9.0"]
    tagged.host.git("up/lib", "tag", "--delete", "v1.10")
    assert proposed(tagged) == ["numpy==2.1"]


def test_latest_is_sent_no_ref_outside_its_prefix(tagged):
    tagged.host.tag("up/lib@ciflow/1", "nightly")
    tagged.host.tag("up/lib@viable/1", "nightly")
    follow(tagged, LATEST)
    tagged.plan(GIT_TRACE_PACKET=str(tagged.folder / "packets"))
    packets = (tagged.folder / "packets").read_text()
    assert "refs/tags/v1.0" in packets
    assert "ciflow" not in packets
    assert "viable" not in packets
    assert "refs/heads/nightly" not in packets


@pytest.mark.parametrize(
    ("glob", "tags", "expected"),
    [
        pytest.param("v*", "v2.9.1 v2.10.0", "v2.10.0", id="by number"),
        pytest.param("v*", "v2.9 v3.0rc1 v3.0.0-rc2 v3.dev1 v3.0-beta v4+fork", "v2.9", id="only final"),
        pytest.param("v*", "v1.0 v1.0.post1 viable/strict", "v1.0.post1", id="post-release"),
        pytest.param("v2.*", "v2.9 v2.10 v3.0", "v2.10", id="one series"),
        pytest.param("v1*", "v1.9 v10.1", "v10.1", id="a digit before the star"),
        pytest.param("*", "v1.2 1.10 nightly", "1.10", id="with and without v"),
        pytest.param("boto3-*", "boto3-1.2 boto3-1.10", "boto3-1.10", id="a digit in the name"),
        pytest.param("lib/v*-lts", "lib/v1.2-lts lib/v1.10-lts lib/v2", "lib/v1.10-lts", id="a suffix"),
        pytest.param("v*.0", "v1.9.0 v1.10.0 v1.10.1", "v1.10.0", id="no patch releases"),
        pytest.param("rel_2_*", "rel_2_0_9 rel_2_0_30 rel_2_1_0b1", "rel_2_0_30", id="underscores"),
        pytest.param("v[0-9]*", "v1.2 v1.10", "v1.10", id="brackets"),
        pytest.param("v*", "v1.0rc1", None, id="no release"),
    ],
)
def test_the_highest_tag(glob, tags, expected):
    assert highest_tag(tags.split(), glob) == expected


def test_a_pin_may_name_one_tag_as_its_source(tagged):
    pins = 'pins.numpy = { policy = "follow", source = "up/lib@v1.0" }'
    follow(tagged, '"v1.0"', pins + upstream('"v1.1"'))
    assert proposed(tagged) == ["numpy==2.0"]


def test_going_back_to_an_earlier_tag_follows_its_lower_pin(tagged):
    tagged.target(source(tagged.commits["v1.1"], "v1.1") + "numpy==2.1\n")
    follow(tagged, '"v1.0"')
    assert verdicts(tagged.plan()) == {"numpy": "resync drifted"}


def test_a_probe_reads_at_the_tag(tagged):
    until = 'until.probe = { file = "ci.txt", contains = "2.1" }'
    follow(tagged, '"v1.1"', f'pins.numpy = {{ policy = "keep", {until} }}')
    assert verdicts(tagged.plan()) == {"numpy": "drop condition-met"}


@pytest.mark.parametrize("kind", ["tag", "commit"])
def test_derive_takes_a_tag_or_a_commit(tagged, kind):
    name = "v1.1" if kind == "tag" else tagged.commits["v1.1"]
    assert "numpy==2.1" in tagged.cli("derive", f"up/lib@{name}:ci.txt").stdout


def test_derive_means_the_followed_tag_and_not_a_branch_of_its_name(tagged):
    tagged.upstream("numpy==8.0\n", "up/lib@v1.1")
    follow(tagged, IN_FILE)
    assert "numpy==2.1" in tagged.cli("derive", "up/lib@v1.1").stdout


def test_derive_takes_a_commit_as_the_plan_prints_it(tagged):
    follow(tagged, SUBMODULE)
    name = f"up/lib@{tagged.commits['v1.1'][:12]}"
    assert name in tagged.cli("plan").stdout
    assert "numpy==2.1" in tagged.cli("derive", name).stdout


@pytest.mark.parametrize("name", ["v1.1", "up/lib@v1.1"], ids=["as tracked", "in full"])
def test_env_compares_with_a_tag(tagged, name):
    follow(tagged, IN_FILE)
    done = tagged.cli("env", "-", "--against", name, "--python", "3.12", stdin="numpy==1.0\n", status=None)
    assert "==2.1" in done.stdout


@pytest.mark.parametrize(
    ("ref", "because"),
    [
        pytest.param('"v1.1"', None, id="named"),
        pytest.param(IN_FILE, "pin.py names it", id="in a file"),
        pytest.param(SUBMODULE, "the submodule third_party/lib records it", id="submodule"),
        pytest.param(LATEST, "it is the highest release that matches v*", id="latest"),
    ],
)
def test_a_source_says_why_it_was_chosen(tagged, session, ref, because):
    follow(tagged, ref)
    _, snapshot = watched(session)
    fact = snapshot.upstreams[0].chosen_because
    assert (fact and describe(fact)) == because


def test_a_sentence_names_a_commit_by_a_short_id(tagged, session):
    follow(tagged, SUBMODULE)
    (source,) = watched(session)[1].upstreams
    assert source.name == f"up/lib@{tagged.commits['v1.1'][:12]}"


def test_a_table_names_a_commit_by_a_short_id(tagged):
    follow(tagged, SUBMODULE)
    assert f"[`up/lib@{tagged.commits['v1.1'][:12]}`]" in tagged.cli("plan", "--format", "markdown").stdout


def test_a_source_links_to_what_has_changed(tagged, session):
    follow(tagged, '"v1.1"')
    (source,) = watched(session)[1].upstreams
    old, new = tagged.commits.values()
    assert source.changes_since(None) == f"{tagged.host.url}/up/lib/releases/tag/v1.1"
    assert source.changes_since(old) == f"{tagged.host.url}/up/lib/compare/{old}...{new}"


@pytest.mark.parametrize("ref", [IN_FILE, SUBMODULE, LATEST], ids=["in a file", "submodule", "latest"])
def test_a_source_has_moved_when_another_would_be_chosen(tagged, session, ref):
    follow(tagged, ref)
    watcher, snapshot = watched(session)
    newest = tagged.upstream("numpy==10.0\n")
    assert watcher.moved(snapshot) is None
    tagged.host.tag("up/lib@v2", newest)
    tagged.host.commit(MAIN, {"pin.py": 'VERSION = "2"\n', "third_party/lib": submodule(newest)})
    assert watcher.moved(snapshot) is snapshot.upstreams[0]


def test_tags_are_found_by_name_and_missing_ones_are_left_out(tagged, session):
    clone = session.clone(locate("up/lib", tagged.host.url, None))
    assert clone.find_tags(["1.1", "v1", "v1.1", "--x"]) == {"v1.1": tagged.commits["v1.1"]}
    assert clone.find_tags(["v7"]) == {}
