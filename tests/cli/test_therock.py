import re

import pytest

from tests import therock
from tests.world import ROOT

CONFIG = ("--config", ROOT / "config/therock.toml")
TESTS = (*CONFIG, "--watch", "pytorch-tests")
BRANCH = "ROCm/TheRock@bump-pins-pytorch-tests-main"


@pytest.fixture
def rock(world, index):
    therock.populate(world.host)
    therock.publish(index)
    world.sign_in()
    world.github.allowed_branches = ["bump-*"]
    return world


def test_the_resync_then_nothing_then_the_drop(rock):
    assert "pull request opened: ci(pytorch): re-sync numpy" in rock.cli("run", *TESTS).stdout
    (pull,) = rock.github.pulls("ROCm/TheRock")
    assert re.fullmatch(r"ci\(pytorch\): .{1,67}", pull.title)
    assert " #6027" in pull.body
    assert re.findall("(?m)^## (.*)", pull.body) == [
        "Motivation",
        "Technical Details",
        "Test Plan",
        "Test Result",
    ]
    assert "| 3.10-3.12 | `==1.26.2` | **`==1.26.4`** |" in pull.body
    assert "| `ROCm/pytorch@release/2.12, release/2.13, release/2.14` | no |" in pull.body
    assert "`pytest` (kept-by-policy): CVE-2025-71176" in pull.body
    assert b"# Until: pytorch/pytorch#189273\nnumpy==1.26.4" in rock.host.read(BRANCH, therock.TARGET)

    writes = len(rock.github.writes)
    assert rock.cli("run", *TESTS).output == ""
    assert len(rock.github.writes) == writes

    for where in therock.RELEASES:
        rock.host.commit(where, {therock.PROBED: therock.FIXED})
    rock.cli("run", *TESTS)
    assert [pull.title for pull in rock.github.pulls("ROCm/TheRock")] == ["ci(pytorch): unpin numpy"]
    assert rock.host.read(BRANCH, therock.TARGET) == b"pytest==9.0.3\nnumpy\npsutil\n"


def test_the_build_tools_are_aligned_and_the_images_clash_is_found(rock, index):
    therock.add_build_files(rock.host, index)
    tools, image = rock.entries("plan", *CONFIG, "--watch", "build-tools", "--watch", "build-image")
    assert tools["pull_request"]["title"] == "build: align meson"
    assert "+RUN pip install meson==1.7.0 aiobotocore==2.26.0" in tools["diff"]
    (clash,) = [finding for finding in image["findings"] if finding["kind"] == "clash"]
    assert (clash["package"], clash["severity"]) == ("boto3", "error")
    assert therock.IMAGE in clash["detail"]


def test_all_three_watches_take_at_most_25_lines_before_the_diff(rock, index):
    # Without an edit of its own, the first watch has no diff to end the count early.
    therock.populate(rock.host, own="pytest==9.0.3\nnumpy\n")
    therock.add_build_files(rock.host, index)
    lines = rock.cli("plan", *CONFIG).stdout.partition("--- a/")[0].splitlines()
    headings = {line.split()[0] for line in lines if " at " in line}
    assert headings == {"pytorch-tests", "build-image", "build-tools"}
    assert len(lines) <= 25


def test_a_warm_run_fetches_each_repositorys_refs_once(rock):
    rock.env |= rock.github.env(http_git=True)
    rock.cli("plan", *CONFIG)
    rock.github.git_requests.clear()
    rock.cli("plan", *CONFIG)
    assert sum(request.path.endswith("/info/refs") for request in rock.github.git_requests) == 3
