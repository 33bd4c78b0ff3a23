"""Sources as they were at the commits in `Source:` comments."""

import pytest

from tests.world import NIGHTLY, source, verdicts


@pytest.mark.parametrize("length", [7, 40], ids=["short", "full"])
def test_the_commit_in_a_source_line_is_read_from_history(ready, length):
    old = ready.host.head(NIGHTLY)
    ready.upstream("numpy==1.5\n")
    ready.target(source(old[:length]) + "numpy==2.0\n")
    assert verdicts(ready.plan()) == {"numpy": "resync drifted"}
    ready.target(source("f" * length) + "numpy==2.0\n")
    assert verdicts(ready.plan()) == {"numpy": "keep would-downgrade"}


def test_a_server_error_about_a_short_commit_is_no_answer(ready):
    ready.target(source("1234567") + "numpy==3.0\n")
    ready.github.fail("500", times=None)
    assert verdicts(ready.plan(status=3)) == {"numpy": "keep unknown"}


def test_a_short_commit_is_found_through_the_tag_beside_it(ready):
    old = ready.host.head(NIGHTLY)
    ready.host.tag("up/lib@v1", old, annotated=True)
    ready.upstream("numpy==1.5\n")
    ready.target(source(old[:7], "v1") + "numpy==2.0\n")
    assert verdicts(ready.plan()) == {"numpy": "resync drifted"}
    assert ready.github.requests == []


def test_a_tag_that_has_moved_is_no_baseline(ready):
    ready.host.tag("up/lib@v1", ready.host.head(NIGHTLY))
    ready.upstream("numpy==1.5\n")
    ready.target(source("1234567", "v1") + "numpy==2.0\n")
    assert verdicts(ready.plan()) == {"numpy": "keep would-downgrade"}


def test_every_tracked_section_of_the_file_counts(ready):
    text = '[build-system]\nrequires = ["wheel"]\n[project]\ndependencies = ["numpy==2.0"]\n'
    old = ready.host.commit(NIGHTLY, {"pyproject.toml": text})
    ready.host.commit(NIGHTLY, {"pyproject.toml": text.replace("2.0", "1.5")})
    ready.target(f"# Source: up/lib pyproject.toml @ {old}\nnumpy==2.0\n")
    upstream = '\n[[watch.upstream]]\nrepo = "up/lib"\nbranches = ["nightly"]\nfile = "pyproject.toml"\n'
    ready.configure(f'{upstream}section = "build-system.requires"{upstream}', tracked=[])
    assert verdicts(ready.plan()) == {"numpy": "resync drifted"}


@pytest.mark.parametrize(
    ("tag", "verdict"),
    [("v1.0", "resync drifted"), ("v0.9", "keep would-downgrade")],
    ids=["a tag", "a missing tag"],
)
def test_a_tag_may_stand_for_the_commit(ready, tag, verdict):
    ready.host.tag("up/lib@v1.0", ready.host.head(NIGHTLY), annotated=True)
    ready.upstream("numpy==1.5\n")
    ready.target(f"# Source: up/lib ci.txt @ {tag}\nnumpy==2.0\n")
    assert verdicts(ready.plan()) == {"numpy": verdict}
