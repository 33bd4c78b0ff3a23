"""tox's lists in tox.toml and under `[tool.tox]`."""

import pytest

from driftbot._formats.lists import read_lists
from tests.world import MAIN

LISTS = """\
[TOPenv_run_base]
deps = ["-r req.txt", "six==1"]
set_env = { PIP_EXTRA_INDEX_URL = "https://own.invalid" }
[TOPenv.py39]
deps = [{ replace = "ref", of = ["env", "py310", "deps"] }, "idna<3"]
set_env = {}
pip_pre = true
[TOPenv.py310]
deps = ["attrs<24"]
[TOPenv.dj42]
deps = ["Django>=4.2,<5"]
[TOPenv.oldest]
deps = ["numpy==1.0"]
[TOPenv.lint]
deps = { replace = "ref", of = ["env_run_base", "deps"] }
"""
FILES = pytest.mark.parametrize(("path", "top"), [("tox.toml", ""), ("pyproject.toml", "tool.tox.")])


@FILES
def test_each_list_has_the_python_and_the_settings_of_its_environment(path, top):
    lists = read_lists({path: LISTS.replace("TOP", top).encode()}.get, path, "here")
    entries = {name: pin.entries[0] for listing in lists for name, pin in listing.pins.items()}
    assert entries.keys() == {"six", "idna", "attrs", "django", "numpy"}
    assert entries["attrs"].index_options == ("--extra-index-url https://own.invalid",)
    assert (entries["idna"].index_options, entries["idna"].takes_prereleases) == ((), True)
    assert (entries["idna"].line.marker, entries["attrs"].line.marker) == ('python_version == "3.9"', "")
    assert {name for name, entry in entries.items() if entry.deliberate} == {"django", "numpy"}


@FILES
def test_a_cap_is_lifted_there(world, path, top):
    text = f'[{top}env.py312]\ndeps = [\n  "six",\n  # Until: 2020-01-01\n  "foo>=1,<2",\n]\n'
    world.host.commit(MAIN, {path: text})
    world.configure("", tracked=(), file=None, files=["**"])
    assert world.applied(path) == f'[{top}env.py312]\ndeps = [\n  "six",\n  "foo>=1",\n]\n'
