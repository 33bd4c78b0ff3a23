"""The findings that need no index."""

import pytest

from driftbot._report.sentences import describe
from tests.pure import planned

FIRST = 'installed_before_upstream = true\npins.foo = { policy = "follow", source = "up/lib@nightly" }'
HERE = "acme/app@main"


def findings(*args, **options):
    found = set()
    for finding in planned(*args, **options).findings:
        pythons = dict.fromkeys(cell.python for cell in finding.cells)
        found.add((finding.kind, finding.where, " ".join(pythons)))
    return found


def test_conflict_loose_and_disagreement():
    nightly = "foo==1; python_version < '3.12'\nfoo>=1; python_version >= '3.12'"
    assert findings("foo>=2", nightly, "foo==3") == {
        ("conflict", "up/lib@nightly", "3.11"),
        ("loose", "fork/lib@release/1", "3.11 3.12 3.13"),
        ("disagreement", HERE, "3.11 3.12 3.13"),
    }


def test_installed_first_a_conflict_is_overridden_and_nothing_is_loose():
    assert findings("foo>=2\nbar", "foo==1\nbar==1", config=FIRST) == {
        ("overridden", "up/lib@nightly", "3.11 3.12 3.13")
    }


MARKERS = {
    "a hole": ("foo==1; python_version != '3.12'", {("marker-gap", HERE, "3.12")}),
    "a start is no hole": ("foo==1; python_version > '3.11'", set()),
    "a series that stops": (
        "foo==1; python_version <= '3.11'\nfoo==2; python_version == '3.12'",
        {("marker-gap", HERE, "3.13")},
    ),
    "one line is no series": ("foo==1; python_version == '3.12'", set()),
    "a backport ends on purpose": ("foo==1; python_version < '3.12'\nfoo==2; python_version < '3'", set()),
    "an overlap": (
        "foo==1; python_version <= '3.12'\nfoo==2; python_version >= '3.12'",
        {("marker-overlap", HERE, "3.12")},
    ),
}


@pytest.mark.parametrize(("target", "expected"), MARKERS.values(), ids=MARKERS)
def test_marker_faults(target, expected):
    assert findings(target, "") == expected


def test_an_unsettled_marker_leaves_the_other_cells_their_findings():
    target = "foo==1; python_full_version <= '3.11'\nfoo==2; python_version >= '3.12'"
    assert findings(target, "foo==3", config="") == {("conflict", "up/lib@nightly", "3.12 3.13")}


def test_an_include_by_url_is_reported_and_the_own_pins_are_decided():
    plan = planned("-r https://me:hush@host.invalid/base.txt\nfoo==1\n", "foo==2")
    (finding,) = (finding for finding in plan.findings if finding.kind == "unread-include")
    assert plan.changes[0].text.endswith("foo==2\n")
    assert finding.line == 1
    assert "hush" not in describe(finding.fact)


@pytest.mark.parametrize(
    ("config", "is_mended"),
    [pytest.param('pins.foo.policy = "follow"', True, id="re-synced"), pytest.param("", False, id="kept")],
)
def test_a_conflict_tells_whether_the_plan_ends_it(config, is_mended):
    (finding,) = planned("foo==1", "foo==2", config=config).findings
    assert finding.is_mended is is_mended
