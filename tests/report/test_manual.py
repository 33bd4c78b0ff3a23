"""docs/reports.md shows what the reports really say."""

import re

import pytest

from driftbot._policy.findings import Finding, FindingKind, Stuck
from driftbot._policy.severity import rate
from driftbot._report.proposal import propose
from tests.pure import planned
from tests.report.showing import SERVER, shown
from tests.world import ROOT

PAGE = (ROOT / "docs/reports.md").read_text()
CONFIG = """
pins.pytest = { policy = "keep", reason = "CVE-2025-71176" }
pins.numpy = { policy = "follow", source = "up/lib@nightly" }
"""


def example(language):
    return re.search(rf"(?ms)^```{language}\n(.*?)\n```", PAGE)[1]


def begins_as(language, text):
    """In an example, `…` stands for any text."""
    return re.match(re.escape(example(language)).replace("…", ".*"), text, re.S)


def sample(more=""):
    target, upstream = "pytest==9.0.3\nnumpy==1.26.4\npsutil\n", "pytest==7.3.2\nnumpy==2.1.2\n"
    return planned(target, upstream, upstream, config=CONFIG + more, installed_before_upstream=True)


def test_the_text():
    assert begins_as("text", shown(sample()))


def test_the_pull_request():
    assert begins_as("markdown", propose(sample(), SERVER).body)


def test_the_entry_accepts_the_error():
    assert "1 accepted" in shown(sample(example("toml")))


@pytest.mark.parametrize("kind", list(FindingKind))
def test_each_kind_stands_beside_its_severity(kind):
    severity = rate(Finding(kind, "", "", (), Stuck("why"))).severity
    assert re.search(rf"(?m)^\| `{severity}` \|.*`{kind}`", PAGE)
