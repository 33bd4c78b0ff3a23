"""The list of temporary pins, in the page, in Markdown and in the dashboard."""

import re

import pytest

from tests.pure import planned
from tests.report.showing import shown
from tests.world import APP, MAIN

OLD = "# Until: python>=3.12\nnumpy<2\n"
YOUNG = "# Until: 2999-01-01\nattrs<3\n"


def dashboard(world):
    world.sign_in()
    world.configure("", (), top="dashboard = true")
    world.cli("run")
    return world.github.issues(APP)[0].body


@pytest.mark.parametrize(
    "show",
    [
        pytest.param(lambda world: world.cli("plan", "--format", "html").stdout, id="page"),
        pytest.param(lambda world: world.cli("plan", "--format", "markdown").stdout, id="markdown"),
        pytest.param(dashboard, id="dashboard"),
    ],
)
def test_the_oldest_comes_first_with_what_it_waits_for(world, show):
    world.host.commit(MAIN, {"req.txt": f"six==1\n{OLD}"}, date="2021-06-01T12:00:00Z")
    world.host.commit(MAIN, {"req.txt": f"six==1\n{YOUNG}{OLD}"}, date="2023-06-01T12:00:00Z")
    world.configure("", ())
    section = show(world).partition("Temporary pins")[2].partition("Pins")[0]
    assert re.search(r"(?s)numpy.*2021-06-01.*3\.12.*attrs.*2023-06-01.*2999-01-01", section)
    assert "six" not in section


@pytest.mark.parametrize("form", ["markdown", "html"])
def test_without_any_there_is_no_list(form):
    assert "Temporary pins" not in shown(planned("six==1\n", "six==2\n"), form=form)
