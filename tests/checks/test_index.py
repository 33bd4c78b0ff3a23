import pytest
import uv

from driftbot._index.settings import index_settings
from tests.checks.asking import DEEP, REPAIR, check, problems
from tests.package_index import binary
from tests.world import verdicts


def test_uv_is_given_no_credential(world, index, monkeypatch):
    spy = world.folder / "uv"
    spy.write_text(f'#!/bin/sh\n(env; echo "$@") >> {world.folder}/seen\nexec {uv.find_uv_bin()} "$@"\n')
    spy.chmod(0o755)
    monkeypatch.setattr(uv, "find_uv_bin", [str(spy)].pop)  # a second search, from another thread, would fail
    monkeypatch.setenv("PIP_INDEX_URL", index.url.replace("//", "//me:hunter22@"))
    world.sign_in()
    index.publish("a", "1")
    assert problems(check(world, "a", DEEP)) == set()
    seen = (world.folder / "seen").read_text()
    assert "--no-build" in seen
    assert world.env["GH_TOKEN"] not in seen
    assert "hunter22" not in seen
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
    assert problems(entry) == set()
    assert verdicts(entry) == {"top": "keep unknown"}
    assert entry["diff"] == ""


def test_a_wrong_address_is_an_error(world, index):
    entry = check(world, "a", f'install_check.index_url = "{index.url}wrong/"', status=3)
    assert "knows none of the packages" in entry["errors"][0]


def test_pips_and_uvs_settings(tmp_path):
    (tmp_path / "uv.toml").write_text('[[index]]\nurl = "http://uv"\ndefault = true\n')
    (tmp_path / "pip.conf").write_text(
        "[global]\nindex_url = http://pip\nextra-index-url =\n http://a\n http://b\n"
    )
    files = {"PIP_CONFIG_FILE": str(tmp_path / "pip.conf"), "UV_CONFIG_FILE": str(tmp_path / "uv.toml")}
    assert index_settings(files).main == "http://pip"
    assert index_settings(files).extra == ["http://a", "http://b"]
    assert index_settings(files | {"PIP_CONFIG_FILE": "/dev/null"}).main == "http://uv"
    assert index_settings(files | {"UV_DEFAULT_INDEX": "own=http://env"}).main == "http://env"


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


@pytest.mark.parametrize(
    ("page", "status"),
    [
        ("<h1>Down for maintenance</h1><p>Back in a moment. <a href='/status'>Status</a>", 3),
        ("<title>Links for a</title><h1>Links for a</h1>", 0),
        ("<html><body></body></html>", 0),
    ],
    ids=["notice", "heading-only", "blank"],
)
def test_a_notice_with_status_200_is_no_empty_list_of_releases(world, index, monkeypatch, page, status):
    index.publish("a", "1")
    monkeypatch.setattr(index, "page", lambda _: ("text/html", page.encode()))
    entry = check(world, "a==1", status=status)
    assert ("index is down" in str(entry["errors"])) is (status == 3)
    assert bool(problems(entry)) is (status == 0)
