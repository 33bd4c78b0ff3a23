"""A condition's answer agrees with what uv itself resolves from the same index, on generated projects."""

import os
import random
import re
import subprocess
import sys
from functools import partial

import pytest
from uv import find_uv_bin

from tests.conditions.project import answer
from tests.world import verdicts

VERSIONS = (1, 2, 3)


def generate(project, chance):
    """Gives the neighbours' lines. Each pins one release, so that there is one right answer."""

    publish = partial(project.publish, day="2025-01-01")

    def some_limits(*packages):
        return [f"{name}<{chance.choice((2, 3, 4, 4))}" for name in packages if chance.random() < 0.5]

    for version in VERSIONS:
        publish("capped", str(version))
        publish("awaited", str(version), yanked=version == 3 and chance.random() < 0.2)
        for neighbour in ("left", "right"):
            publish(neighbour, str(version), *some_limits("awaited", "capped"), "inner")
    publish("inner", "1", *some_limits("awaited", "capped"))
    return "".join(f"{name}=={chance.choice(VERSIONS)}\n" for name in ("left", "right"))


def installed(project, text):
    command = [find_uv_bin(), "pip", "compile", "-", "--no-config", "--no-cache", "--no-build"]
    command += [f"--python={sys.executable}", f"--default-index={project.index.url}"]
    done = subprocess.run(
        command, input=text, capture_output=True, text=True, check=False, env={"PATH": os.environ["PATH"]}
    )
    assert done.returncode == 0, done.stderr
    return {name: int(version) for name, version in re.findall(r"(?m)^(\w+)==(\d+)", done.stdout)}


@pytest.mark.parametrize("seed", range(12))
def test_conditions_and_trials_agree_with_uv(project, seed):
    chance = random.Random(seed)
    neighbours, wanted = generate(project, chance), chance.choice((2, 3))
    before = installed(project, f"{neighbours}awaited\ncapped<2\n")
    after = installed(project, f"{neighbours}awaited\ncapped\n")

    def plan(until):
        text = f"{neighbours}awaited\n# Until: {until}\ncapped<2\n"
        return project.plan(text, python=["3.12"], platforms=["linux-x86_64"])

    assert (answer(plan(f"awaited>={wanted}"), "capped") == "yes") == (after["awaited"] >= wanted)
    assert (verdicts(plan("CI passes"))["capped"] == "drop on-trial") == (after != before)
