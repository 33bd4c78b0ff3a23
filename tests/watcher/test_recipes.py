"""Each recipe of docs/sources.md makes the edit that the page shows."""

import re
import tomllib

import pytest

from tests.standin import submodule
from tests.world import ROOT

PAGE = (ROOT / "docs/sources.md").read_text()


def block(heading, language):
    section = PAGE.partition(f"\n## {heading}\n")[2]
    return re.search(rf"(?ms)^```{language}\n(.*?)^```", section)[1]


def side(diff, sign):
    return "".join(line[1:] for line in diff.splitlines(keepends=True) if line[0] in (" ", sign))


def pip_release(host):
    host.tag(
        "pypa/pip@24.3.1", host.commit("pypa/pip@main", {"src/pip/_vendor/vendor.txt": "distlib==0.3.9\n"})
    )
    return {"pipenv/patched/patched.txt": "pip==24.3.1\n"}


def llvm_commit(host):
    files = {"mlir/python/requirements.txt": "pybind11>=2.10.0, <=2.13.6\n"}
    return {"llvm": submodule(host.commit("llvm/llvm-project@main", files))}


def build_list(_host):
    return {"requirements/build.txt": "cmake>=3.26.1\n"}


RECIPES = {
    "A tag": pip_release,
    "A submodule": llvm_commit,
    "The file next door": build_list,
    "A whole list": pip_release,
}


@pytest.mark.parametrize("heading", RECIPES)
def test_the_recipe(world, heading):
    config, diff = block(heading, "toml"), block(heading, "diff")
    (world.folder / "driftbot.toml").write_text(config)
    (watch,) = tomllib.loads(config)["watch"]
    base = f"{watch['repo']}@main"
    world.host.commit(base, RECIPES[heading](world.host) | {watch["file"]: side(diff, "-")})
    work = world.clone(base)
    world.cli("apply", "--checkout", work)
    assert re.sub("[0-9a-f]{40}", "…", (work / watch["file"]).read_text()) == side(diff, "+")
