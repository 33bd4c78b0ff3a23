"""What is read from the logs of installers, and what differs between two."""

import pytest

from driftbot._evidence.ci.differences import version_changes
from driftbot._evidence.ci.install_log import read_install_log
from driftbot._evidence.ci.log_lines import lines_of
from driftbot._util import limits


def read(text):
    return read_install_log(lines_of([text.encode()]))


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("Successfully installed Zope.Event-5.0", id="pip"),
        pytest.param("Requirement already satisfied: zope.event>=4 in /lib (from x) (5.0)", id="pip-cached"),
        pytest.param("Package    Version\n---------- -------\nzope.event 5.0", id="pip-list"),
        pytest.param("Installed 1 package in 2ms\n + zope-event==5.0", id="uv"),
        pytest.param("  - Updating zope-event (4.0 -> 5.0)", id="poetry"),
        pytest.param("  ✔ Install zope-event 5.0 successful", id="pdm"),
        pytest.param("py312: zope.event==5.0", id="tox"),
        pytest.param("  + zope.event   5.0  pyhd8ed1ab_0  conda-forge  22kB", id="mamba"),
        pytest.param("  zope.event   conda-forge/noarch::zope.event-5.0-pyhd8ed1ab_0", id="conda"),
        pytest.param("\ufeff2026-01-02T03:04:05.1234567Z \x1b[32m + zope-event==5.0\x1b[0m", id="decorated"),
        pytest.param("Successfully installed zope.event-4.0\n + zope-event==5.0", id="the-last-counts"),
    ],
)
def test_versions(text):
    assert read(text).versions == {"zope-event": "5.0"}


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("Collecting six==1.0", id="only-collected"),
        pytest.param("Would install 1 package\n + six==1.0", id="dry-run"),
        pytest.param("##[group]Run cat <<END\nsix==1.0\n##[endgroup]", id="a-script"),
        pytest.param(
            "  Running command installing build dependencies\n  Successfully installed six-1.0",
            id="for-a-build",
        ),
        pytest.param("Successfully installed six-1.0\n  Successfully uninstalled six-1.0", id="removed"),
    ],
)
def test_what_was_not_installed(text):
    assert read(text).versions == {}


def test_packages_from_git_and_from_folders_are_told_apart():
    log = read(" + app==1 (from file:///w/app)\n + lib==2 (from git+https://host.example/lib@abc)\n + six==1")
    assert (log.local, log.from_git) == ({"app"}, {"lib"})


def test_the_error_is_that_of_the_step_that_failed():
    log = read(
        "##[group]Run pip install -r req.txt\n##[endgroup]\nERROR: harmless\n"
        "##[group]Run pytest\n##[endgroup]\nE   ImportError: no url_quote in 'werkzeug.urls'\n"
        "##[error]Process completed with exit code 1."
    )
    assert log.commands == ("pip install -r req.txt", "pytest")
    assert log.error == ("E   ImportError: no url_quote in 'werkzeug.urls'",)
    assert not log.is_outage
    assert read("##[error]The runner has received a shutdown signal.").is_outage


def test_an_endless_line_is_cut_as_it_streams_in():
    lines = list(lines_of([*[b"x" * 2**16] * 50, b"\nnext"]))
    assert [len(line) for line in lines] == [limits.LINE_CHARACTERS, 4]


def test_the_named_come_first_and_then_the_largest_steps():
    before = {"a": "1.0.0", "b": "1.0", "pyyaml": "6.0", "same": "1.0", "gone": "1"}
    after = {"a": "1.0.1", "b": "2.0", "pyyaml": "6.0.1", "same": "1.0.0"}
    changes = version_changes(before, after, ['File "/a/site-packages/yaml/x.py", line 1'])
    assert [(c.package, c.named) for c in changes] == [
        ("pyyaml", True),
        ("b", False),
        ("a", False),
        ("gone", False),
    ]
