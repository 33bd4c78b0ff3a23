"""How much each finding matters, and what `[[watch.accept]]` and `--fail-on` make of that."""

import pytest

from driftbot._policy.findings import Finding, FindingKind, Stuck
from driftbot._policy.severity import Rated, Severity, fails, rate
from tests.pure import UNMET, planned
from tests.report.showing import accept

KINDS = {
    "error": "marker-overlap requires-python no-release unresolvable clash broken-by-release",
    "warning": "no-wheel yanked stuck conflict drifted-copy liftable unquoted unread-include "
    "unused stale-lock left-behind",
    "note": "overridden loose disagreement marker-gap installable-again index-option upstream-removed "
    "unreadable inconsistent unused-accept low-floor suspects held-elsewhere",
}


def of_kind(kind, fact=None):
    return Finding(FindingKind(kind), "numpy", "acme/app@main", (), fact or Stuck("why"))


def rated(kind, fact=None):
    return rate(of_kind(kind, fact), planned("numpy\n", config="").snapshot)


def only_finding(target, upstream, config, **keys):
    plan = planned(target, upstream, config=config, **keys)
    (finding,) = plan.findings
    return rate(finding, plan.snapshot)


@pytest.mark.parametrize("kind", list(FindingKind))
def test_each_kind_has_its_severity(kind):
    assert kind in KINDS[rated(kind).severity].split()


def test_a_missing_wheel_is_an_error_where_nothing_can_be_built_either():
    class NothingToBuild(Stuck):
        fails_install = True

    assert rated("no-wheel", NothingToBuild("why")).severity is Severity.ERROR


@pytest.mark.parametrize(
    ("comment", "config", "severity"),
    [
        pytest.param("", 'pins.pytest.policy = "keep"', "error", id="kept by name"),
        pytest.param("", 'pins."py*".policy = "keep"', "error", id="kept by a glob"),
        pytest.param("", "", "note", id="not managed"),
        pytest.param(UNMET, "", "note", id="kept only by a comment"),
    ],
)
def test_an_overridden_pin_is_an_error_if_the_config_keeps_it(comment, config, severity):
    found = only_finding(f"{comment}pytest==9\n", "pytest==7\n", config, installed_before_upstream=True)
    assert found.severity == severity


@pytest.mark.parametrize(
    ("kind", "package", "accepted"),
    [
        pytest.param("conflict", "ruamel-yaml", True, id="the same"),
        pytest.param("conflict", "Ruamel.YAML", True, id="another spelling"),
        pytest.param("conflict", "ruamel*", True, id="a glob"),
        pytest.param("conflict", "ruamel", False, id="another package"),
        pytest.param("conflict", "", False, id="no package"),
        pytest.param("loose", "ruamel-yaml", False, id="another kind"),
    ],
)
def test_what_an_entry_accepts(kind, package, accepted):
    assert only_finding("ruamel.yaml==1\n", "ruamel.yaml==2\n", accept(kind, package)).accepted is accepted


@pytest.mark.parametrize(
    ("kind", "fail_on", "failed"),
    [
        pytest.param("clash", "error", True, id="an error on error"),
        pytest.param("clash", "warning", True, id="an error on warning"),
        pytest.param("yanked", "error", False, id="a warning on error"),
        pytest.param("yanked", "warning", True, id="a warning on warning"),
        pytest.param("loose", "warning", False, id="a note on warning"),
        pytest.param("loose", "loose", True, id="a note on its kind"),
        pytest.param("clash", "loose", False, id="an error on another kind"),
    ],
)
def test_what_fails(kind, fail_on, failed):
    assert fails([rated(kind)], [fail_on]) is failed


def test_an_accepted_finding_fails_nothing():
    assert not fails([Rated(of_kind("clash"), Severity.ERROR, "known")], ["error", "warning", "clash"])
