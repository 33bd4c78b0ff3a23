import pytest

from driftbot._local.index_settings import configured_indexes
from driftbot._pins.cells import Cell
from driftbot._pins.releases import File, System, fits
from tests.package_index import ANY, PackageIndex, binary
from tests.world import FOLLOW, MAIN, NIGHTLY, RELEASE, decision, found, verdicts

KINDS = ("no-wheel", "requires-python", "yanked", "no-release", "unresolvable", "installable-again")
DIRECT, DEEP = "install_check = {}", "install_check.transitive = true"
REPAIR = f'{DEEP}\npins."*".policy = "repair"'


def check(world, target, config=DIRECT, *upstreams, status=0, **keys):
    world.target(target)
    tracked = [NIGHTLY, RELEASE][: len(upstreams) or 1]
    for where, text in zip(tracked, upstreams or [""], strict=True):
        world.upstream(text, where)
    world.configure(config, tracked, **{"python": ["3.12", "3.13"], "platforms": ["linux-x86_64"]} | keys)
    return world.plan(status=status)


def problems(entry, where=MAIN):
    return {
        (kind, package, cell.partition("/")[0])
        for kind, package, at, cell in found(entry, *KINDS)
        if at == where
    }


def detail(entry, kind):
    return next(finding["detail"] for finding in entry["findings"] if finding["kind"] == kind)


@pytest.mark.parametrize(
    ("tag", "cell", "expected"),
    [
        ("cp39-abi3-manylinux2014_x86_64", "3.14/linux-x86_64", True),
        ("cp39-abi3-manylinux2014_x86_64", "3.14t/linux-x86_64", False),
        ("cp314-cp314t-win_amd64", "3.14t/windows-amd64", True),
        ("cp314-cp314t-win_amd64", "3.14/windows-amd64", False),
        ("cp314-cp314-win_amd64", "3.14t/windows-amd64", False),
        ("py3-none-win_amd64", "3.14t/windows-amd64", True),
        ("py2.py3-none-manylinux1_x86_64", "3.12/linux-x86_64", True),
        ("py2-none-any", "3.12/linux-x86_64", False),
        ("cp312-cp312-manylinux_2_28_aarch64", "3.12/linux-aarch64", True),
        ("cp312-cp312-manylinux_2_34_x86_64", "3.12/linux-x86_64", False),
        ("cp312-cp312-musllinux_1_2_x86_64", "3.12/linux-x86_64", False),
        ("cp312-cp312-macosx_10_9_universal2", "3.12/macos-arm64", True),
        ("cp312-cp312-macosx_15_0_arm64", "3.12/macos-arm64", False),
    ],
)
def test_tags(tag, cell, expected):
    assert fits(File(f"a-1-{tag}.whl", ""), System(Cell(*cell.split("/")), "2.28", "14.0")) is expected


@pytest.mark.parametrize("config", [DIRECT, DEEP])
@pytest.mark.parametrize("html", [False, True])
def test_each_kind_of_direct_finding(world, index, html, config):
    index.html = html
    index.publish("old", "1", binary(12))
    index.publish("new", "1", python=">=3.13")
    index.publish("pulled", "1", yanked=True)
    index.publish("fine", "1")
    entry = check(
        world, "old==1\nnew==1\npulled==1\nfine==2\nnobody\nown @ https://host.invalid/own.zip", config
    )
    everywhere = {("yanked", "pulled"), ("no-release", "fine"), ("no-release", "nobody")}
    assert problems(entry) == {
        ("no-wheel", "old", "3.13"),
        ("requires-python", "new", "3.12"),
        *((*problem, python) for problem in everywhere for python in ("3.12", "3.13")),
    }


@pytest.mark.parametrize("config", [DIRECT, DEEP])
def test_a_range_is_judged_by_what_pip_would_choose(world, index, config):
    index.publish("a", "1")
    index.publish("a", "2", binary(12))
    index.publish("a", "3", python=">=3.14")
    index.publish("a", "4", yanked=True)
    index.publish("a", "5rc1")
    index.publish("b", "1")
    index.publish("b", "2", binary(12), sdist=False)
    assert problems(check(world, "a\nb>=1", config)) == {("no-wheel", "a", "3.13")}


def test_settings_silence_findings(world, index):
    index.publish("builds", "1", [])
    index.publish("recent", "1", ["py3-none-manylinux_2_34_x86_64"])
    assert len(problems(check(world, "builds\nrecent"))) == 4
    assert (
        problems(
            check(world, "builds\nrecent", 'install_check = { accept_source = ["Builds"], glibc = "2.35" }')
        )
        == set()
    )


def test_an_excluded_cell_is_quiet_until_it_installs(world, index):
    index.publish("a", "1", binary(12))
    config = f'install_check.exclude = [{{ branch = "{NIGHTLY}", python = "3.13" }}]'
    entry = check(world, "a", config, "a")
    assert (problems(entry), problems(entry, NIGHTLY)) == ({("no-wheel", "a", "3.13")}, set())
    index.publish("a", "2")
    assert problems(world.plan(), NIGHTLY) == {("installable-again", "", "3.13")}


def test_a_finding_names_the_branches_that_are_fine(world, index):
    index.publish("a", "1", binary(12))
    index.publish("a", "2")
    assert detail(check(world, "", DIRECT, "a==1", "a==2"), "no-wheel").endswith(
        f"fine on {RELEASE} with a==2"
    )


def test_every_dependency_without_a_wheel_is_found_with_its_chain_and_no_source_is_fetched(world, index):
    index.publish("top", "1", requires=["mid", "win; sys_platform == 'win32'", "opt; extra == 'x'"])
    index.publish("mid", "1", requires=["leaf<2", "gone==1", "far @ https://host.invalid/far.zip"])
    index.publish("leaf", "1", binary(12))
    index.publish("leaf", "2")
    index.publish("opt", "1", [])
    index.publish("gone", "1", binary(12), sdist=False)
    index.publish("gone", "2")
    entry = check(world, "top[x]==1", DEEP)
    assert problems(entry) == {("no-wheel", name, "3.13") for name in ("leaf", "gone", "opt")} | {
        ("no-wheel", "opt", "3.12")
    }
    assert any("top[x]==1 -> mid -> leaf" in finding["detail"] for finding in entry["findings"])
    assert not [path for path, *_ in index.requests if path.endswith(".tar.gz")]


def test_a_free_threaded_cell_is_resolved_with_its_own_wheels(world, index):
    index.publish("top", "1", requires=["a", "b"])
    index.publish("a", "1", ["cp39-abi3-manylinux2014_x86_64"])
    index.publish("b", "1", ["cp314-cp314t-manylinux2014_x86_64"])
    entry = check(world, "top", DEEP, python=["3.14", "3.14t"])
    assert problems(entry) == {("no-wheel", "a", "3.14t"), ("no-wheel", "b", "3.14")}


def test_a_conflict_is_told_in_words_and_hides_nothing_else(world, index):
    index.publish("a", "1", requires=["b>=2"])
    index.publish("b", "1")
    index.publish("b", "2")
    index.publish("c", "1", requires=["d"])
    index.publish("d", "1", [])
    entry = check(world, "a==1\nb==1\nc", DEEP, python=["3.12"])
    assert problems(entry) == {
        ("unresolvable", "a", "3.12"),
        ("unresolvable", "b", "3.12"),
        ("no-wheel", "d", "3.12"),
    }
    assert "depend on b>=2 and the file asks for a==1" in detail(entry, "unresolvable")


def test_uv_is_given_no_credential(world, index, monkeypatch):
    import uv

    spy = world.folder / "uv"
    spy.write_text(f'#!/bin/sh\n(env; echo "$@") >> {world.folder}/seen\nexec {uv.find_uv_bin()} "$@"\n')
    spy.chmod(0o755)
    monkeypatch.setattr(uv, "find_uv_bin", [str(spy)].pop)  # a second search, from another thread, would fail
    monkeypatch.setenv("PIP_INDEX_URL", index.url.replace("//", "//me:hunter22@"))
    world.sign_in()
    index.publish("a", "1")
    assert problems(check(world, "a", DEEP)) == set()
    seen = (world.folder / "seen").read_text()
    assert ("--no-build" in seen, world.env["GH_TOKEN"] in seen, "hunter22" in seen) == (True, False, False)
    assert {authorization for *_, authorization in index.requests} == {"Basic bWU6aHVudGVyMjI="}


def test_answers_are_cached_and_revalidated(world, index):
    index.publish("top", "1", requires=["a"])
    index.publish("a", "1", binary(12))
    assert problems(check(world, "top", DEEP, "top")) == {("no-wheel", "a", "3.13")}
    assert sum(path == "/simple/top/" for path, *_ in index.requests) == 1
    index.requests.clear()
    assert problems(world.plan()) == {("no-wheel", "a", "3.13")}
    assert {status for _, status, _ in index.requests} == {304}
    index.publish("a", "2")
    index.cache_control = "max-age=600"
    assert problems(world.plan()) == set()
    index.requests.clear()
    world.plan()
    assert index.requests == []


@pytest.mark.parametrize("failing", ["/simple/top", "/simple/a", "/files/"])
def test_an_index_that_is_down_is_an_error_and_nothing_else(world, index, failing):
    index.publish("top", "1", binary(12), requires=["a"])
    index.publish("top", "2", requires=["a"])
    index.publish("a", "1")
    index.failing = failing
    entry = check(world, "top==1", REPAIR, "top==2", status=3)
    assert "the package index is down" in entry["errors"][0]
    assert (problems(entry), verdicts(entry), entry["diff"]) == (set(), {"top": "keep unknown"}, "")


def test_a_wrong_address_is_an_error(world, index):
    entry = check(world, "a", f'install_check.index_url = "{index.url}wrong/"', status=3)
    assert "knows none of the packages" in entry["errors"][0]


def test_an_upstreams_index_option_is_reported_and_not_followed(world, index):
    index.publish("a", "1")
    with PackageIndex() as other:
        entry = check(world, "a", DEEP, f"--extra-index-url {other.url}\na")
        assert other.requests == []
    assert found(entry, "index-option") == {("index-option", "", NIGHTLY, None)}


def test_pips_and_uvs_settings(tmp_path):
    (tmp_path / "uv.toml").write_text('[[index]]\nurl = "http://uv"\ndefault = true\n')
    (tmp_path / "pip.conf").write_text(
        "[global]\nindex_url = http://pip\nextra-index-url =\n http://a\n http://b\n"
    )
    files = {"PIP_CONFIG_FILE": str(tmp_path / "pip.conf"), "UV_CONFIG_FILE": str(tmp_path / "uv.toml")}
    assert configured_indexes(files) == ("http://pip", ["http://a", "http://b"])
    assert configured_indexes(files | {"PIP_CONFIG_FILE": "/dev/null"}) == ("http://uv", [])
    assert configured_indexes(files | {"UV_DEFAULT_INDEX": "own=http://env"})[0] == "http://env"


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [("a>=2", "drop condition-met"), ("a>=3", "keep kept-by-policy"), ("typo", "keep unknown")],
)
def test_until_released_counts_no_yanked_or_early_release(world, index, wanted, expected):
    index.publish("a", "2")
    index.publish("a", "3", yanked=True)
    index.publish("a", "4rc1")
    entry = check(world, "b<1", f'pins.b = {{ policy = "keep", until.released = "{wanted}" }}')
    assert verdicts(entry) == {"b": expected}


def test_an_edit_that_would_break_a_cell_is_held_back_alone(world, index):
    for name in ("a", "b", "c", "d", "dep"):
        index.publish(name, "1")
    index.publish("a", "2", binary(12))
    index.publish("b", "2")
    index.publish("c", "2", requires=["dep>=2"])
    index.publish("d", "2", [])
    config = f'{DEEP}\n{FOLLOW}\npins.d = {{ policy = "keep", until.date = 2020-01-01 }}'
    entry = check(world, "a==1\nb==1\nc==1\nd<2\n", config, "a==2\nb==2\nc==2")
    assert verdicts(entry) == {"b": "resync drifted"} | dict.fromkeys("acd", "keep would-break")
    assert "for 3.13, a 2 has no wheel" in decision(entry, "a")["detail"]


@pytest.fixture
def imaging(index):
    index.publish("img", "1", binary(12), ["graph"])
    index.publish("img", "0.9", requires=["graph"])
    for version in ("2", "3"):
        index.publish("img", version, requires=["graph>=3"])
    for name in ("graph", "six"):
        for version in ("2", "3"):
            index.publish(name, version)


def test_a_repair_takes_the_lowest_fix_with_its_companion_for_the_broken_cells_only(world, imaging):
    target = "graph==2\n#Description: graphs\n\nimg==1\n#Description: images\n\nsix==2\n"
    entry = check(world, target, REPAIR, "img==3\ngraph==3\nsix==3", "img==2\ngraph==3\nsix==3")
    assert verdicts(entry) == {
        "graph": "resync repaired",
        "img": "resync repaired",
        "six": "keep installable",
    }
    ported = f"# Ported from: fork/lib ci.txt @ {world.host.head(RELEASE)} (release/1)\n"
    assert world.applied() == (
        f'{ported}graph==2; python_version < "3.13"\ngraph==3; python_version >= "3.13"\n'
        "#Description: graphs\n\n"
        f'{ported}img==1; python_version < "3.13"\nimg==2; python_version >= "3.13"\n'
        "#Description: images\n\nsix==2\n"
    )


@pytest.mark.parametrize(
    ("upstream", "config", "why"),
    [
        ("img==0.9", REPAIR, "no tracked branch pins a higher version"),
        ("img==2\ngraph==2", REPAIR, "==2 from up/lib@nightly does not help: because"),
        ("img==2\ngraph==3", f'{REPAIR}\npins.graph.policy = "keep"', "graph>=3"),
    ],
)
def test_no_repair_lowers_a_pin_or_leaves_a_conflict(world, imaging, upstream, config, why):
    entry = check(world, "graph==2\nimg==1\n", config, upstream)
    assert (verdicts(entry)["img"], entry["diff"]) == ("keep no-repair", "")
    assert why in decision(entry, "img")["detail"]


def test_a_repair_brings_its_companion_even_if_the_check_is_not_transitive(world, imaging):
    entry = check(world, "graph==2\nimg==1\n", f'{DIRECT}\npins."*".policy = "repair"', "img==2\ngraph==3")
    assert verdicts(entry) == {"graph": "resync repaired", "img": "resync repaired"}


def test_a_pin_is_repaired_for_its_dependency_on_one_platform(world, index):
    index.publish("log", "1", requires=["thrift<2"])
    index.publish("log", "2", requires=["thrift"])
    index.publish("thrift", "1", ["py3-none-manylinux1_x86_64"])
    index.publish("thrift", "2", [ANY])
    entry = check(world, "log==1\n", REPAIR, "log==2", platforms=["linux-x86_64", "windows-amd64"])
    assert decision(entry, "log")["after"] == [
        'log==1; sys_platform != "win32"',
        'log==2; sys_platform == "win32"',
    ]


def test_siblings_repair_each_other_and_no_branch_is_its_own_upstream(world, imaging):
    world.host.commit("up/lib@r1", {"ci.txt": "img==1\n"})
    world.host.commit("up/lib@r2", {"ci.txt": "img==2\n"})
    world.configure(REPAIR, ["up/lib@r*"], repo="up/lib", branches=["r*"], file="ci.txt", python=["3.13"])
    world.sign_in()
    first, second = world.entries("run")
    assert [[u["branch"] for u in entry["upstreams"]] for entry in (first, second)] == [["r2"], ["r1"]]
    (pull,) = world.github.pulls("up/lib")
    assert (pull.base, pull.title) == ("r1", "deps: repair img from up/lib@r2 on r1")
    assert world.host.head("up/lib@r2") in pull.body


@pytest.mark.parametrize(
    ("page", "status"),
    [
        ("<h1>Down for maintenance</h1><p>Back in a moment. <a href='/status'>Status</a>", 3),
        ("<title>Links for a</title><h1>Links for a</h1>", 0),
        ("<html><body></body></html>", 0),
    ],
)
def test_a_notice_with_status_200_is_no_empty_list_of_releases(world, index, monkeypatch, page, status):
    index.publish("a", "1")
    monkeypatch.setattr(index, "page", lambda _: ("text/html", page.encode()))
    entry = check(world, "a==1", status=status)
    assert ("index is down" in str(entry["errors"]), bool(problems(entry))) == (bool(status), not status)


@pytest.mark.parametrize(("version", "verdict"), [("2", "resync drifted"), ("9", "keep would-break")])
def test_a_pin_that_builds_from_source_does_not_move_to_nothing(world, index, version, verdict):
    index.publish("a", "1", ())
    index.publish("a", "2", ())
    assert verdicts(check(world, "a==1", f"{DIRECT}\n{FOLLOW}", f"a=={version}")) == {"a": verdict}


@pytest.mark.parametrize(
    ("needs", "expected"),
    [("y==1.0", ("yanked", "y")), ("y==1", ("yanked", "y")), ("y>=1.0", ("unresolvable", "top"))],
)
def test_a_dependency_on_a_yanked_version_installs_only_if_it_is_exact(world, index, needs, expected):
    index.publish("top", "1", requires=[needs])
    index.publish("y", "1.0", yanked=True)
    assert {problem[:2] for problem in problems(check(world, "top==1", DEEP))} == {expected}


def test_a_broken_pin_in_two_files_is_not_called_installable(world, index):
    index.publish("a", "1", binary(12))
    index.publish("a", "2")
    world.host.commit(MAIN, {"c.txt": "a==1"})
    entry = check(world, "-c c.txt\na>=1", REPAIR, "a==2")
    assert verdicts(entry) == {"a": "keep no-repair"}
    assert "more than one file" in decision(entry, "a")["detail"]
