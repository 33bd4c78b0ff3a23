"""pre-commit's `rev`, and the tags that it may move to."""

import pytest

from driftbot._config.schema import Pattern
from tests.any_format import PRE_COMMIT, hook, pins, rewritten
from tests.scan.checkouts import git
from tests.world import MAIN, decision

RUFF = "astral-sh/ruff-pre-commit"
COMMIT = "1a" * 20


def config(rev, address=f"https://github.com/{RUFF}"):
    return f"repos:\n- repo: {address}\n  rev: {rev}\n  hooks:\n  - id: ruff\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (config("v0.5.0"), ["ruff==0.5.0"]),
        (config("'24.1a1'", "git@github.com:PSF/black.git"), ["black==24.1a1"]),
        (config(f"{COMMIT}  # frozen: v0.5.0"), ["ruff==0.5.0"]),
        (config(f"'{COMMIT}' # v0.5.0"), ["ruff==0.5.0"]),
        (config(COMMIT), []),
        (config(f"{COMMIT}  # frozen: main"), []),
        (config("main"), []),
        (config("v1"), []),
        (config("v3.1.0", "https://github.com/pre-commit/mirrors-prettier"), []),
        (config("v1.0.0", "https://github.com/someone/pre-commit-hooks"), []),
        (config("v0.5.0", f"https://example.org/{RUFF}"), []),
        (hook("language: system\nentry: uvx ruff@0.5.0 check"), ["ruff==0.5.0"]),
        (hook("language: fail\nentry: pip install ruff==0.5.0"), []),
    ],
)
def test_a_tag_of_a_known_repository_is_an_exact_pin(text, expected):
    assert pins(PRE_COMMIT, text) == expected


def test_a_pattern_wins_where_it_finds_the_same_place():
    patterns = [Pattern(PRE_COMMIT, "foo", r"rev: v(\S+)")]
    assert pins(PRE_COMMIT, config("v0.5.0"), patterns) == ["foo==0.5.0"]
    assert rewritten(PRE_COMMIT, config("v0.5.0"), "==2", patterns=patterns) == config("v2")


@pytest.fixture
def aligned(world):
    """Sets up a hook beside a requirement, and gives the commit that the tags point at."""

    def set_up(rev, requirement, *tags):
        world.host.commit(MAIN, {PRE_COMMIT: config(rev), "requirements.txt": requirement})
        world.configure('pins.ruff.policy = "align"', (), file=None, files=["**"])
        commit = world.host.commit(f"{RUFF}@main", {"README": "a"}) if tags else None
        for tag in tags:
            git(world.host.path(RUFF), "tag", "-am", tag, tag, "main")
        return commit

    return set_up


@pytest.mark.parametrize(
    ("rev", "tags", "expected"),
    [
        ("v0.5.0  # why", ["0.10.0", "v0.10.0"], "v0.10.0  # why"),
        ("v0.5.0", ["0.10"], '"0.10"'),
        (f"{COMMIT}  # frozen: v0.5.0", ["v0.10.0"], "{}  # frozen: v0.10.0"),
    ],
)
def test_a_rev_moves_to_the_tag_as_its_repository_spells_it(world, aligned, rev, tags, expected):
    commit = aligned(rev, "ruff==0.10.0\n", *tags)
    assert world.applied(PRE_COMMIT) == config(expected.format(commit))


@pytest.mark.parametrize(
    ("tags", "detail"), [(["v0.5.0", "v0.10.01"], "has no tag v0.10.0"), ([], "could not be asked")]
)
def test_a_rev_stays_if_the_tag_is_not_known_to_exist(world, aligned, tags, detail):
    aligned("v0.5.0", "ruff==0.10.0\n", *tags)
    plan = world.plan()
    assert (plan["diff"], plan["errors"]) == ("", [])
    assert f"{RUFF} {detail}" in decision(plan, "ruff")["detail"]
