"""A cap from the release that calls for it to the one that ends it, with no config but `auto`."""

from tests.world import APP, MAIN
from tests.writer.interrupting import check_every_fault
from tests.writer.project_ci import Project

UNCAPPED = "numpy\nsix\n"


def test_a_caps_whole_life_with_a_fault_at_every_request(world, index):
    project = Project(world, index, {"numpy": [], "six": []}, config="auto = true")

    def run_leaves(*pulls, caps=()):
        """Each pull request is "draft", "ready" or "closed". The caps are those of the last."""

        def check():
            states = [
                p.state if p.state == "closed" else ("draft" if p.draft else "ready") for p in world.pulls
            ]
            assert states == list(pulls)
            assert project.caps() == list(caps)
            if states[-1] != "closed":
                assert world.host.git(APP, "rev-list", "--count", f"main..{world.pulls[-1].head}") == "1"

        check_every_fault(world, check)

    project.run()
    assert world.github.writes == []

    project.publish("numpy", "2.0", is_faulty=True)
    project.publish("six", "1.1")
    project.test()
    run_leaves("draft", caps=["numpy<2.0", "six<1.1"])

    project.test_draft()
    run_leaves("draft", caps=["numpy<2.0"])

    # The error names no release, so the base has to fail a second time.
    project.test(days=6)
    project.test_draft()
    run_leaves("ready", caps=["numpy<2.0"])

    world.github.merge(world.pulls[0], "maintainer")
    project.run()
    project.test(days=5)
    run_leaves("closed", caps=["numpy<2.0"])

    project.publish("numpy", "2.0.1", days=4)
    run_leaves("closed", "draft")

    project.test_draft()
    run_leaves("closed", "ready")

    world.github.merge(world.pulls[1], "maintainer")
    project.test(days=3)
    assert world.host.read(MAIN, "req.txt").decode() == UNCAPPED
    assert project.findings() == []
    assert len(world.pulls) == 2
