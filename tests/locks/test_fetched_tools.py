"""poetry.lock, pdm.lock and Pipfile.lock."""

import json
import sys
from datetime import UTC, datetime
from typing import NamedTuple

import pytest

from driftbot._locks.pdm import _LAST_TO_WRITE as PDM_FOR
from tests.locks.project import CAPPED, MET, pyproject
from tests.tools import needs_lock_tools
from tests.world import FOLLOW, NIGHTLY, verdicts

pytestmark = needs_lock_tools


class Tool(NamedTuple):
    requirement: str
    manifest: str
    lock: str
    make: str
    check: str


POETRY = Tool("poetry==2.5.4", "pyproject.toml", "poetry.lock", "poetry lock", "poetry check --lock")
PDM = Tool(PDM_FOR["4.5.1"], "pyproject.toml", "pdm.lock", "pdm lock --skip=:all", "pdm lock --check")
PIPENV = Tool("pipenv==2026.14.2", "Pipfile", "Pipfile.lock", "pipenv lock", "pipenv verify")
TOOLS = {"poetry": POETRY, "pdm": PDM, "pipenv": PIPENV}
OLDER = {
    "poetry 1.5": POETRY._replace(requirement="poetry==1.5.1", check="poetry lock --check"),
    "poetry 1.8": POETRY._replace(requirement="poetry==1.8.5"),
    "pdm 2.15": PDM._replace(requirement=PDM_FOR["4.4.1"]),
    "pdm 2.16": PDM._replace(requirement=PDM_FOR["4.4.2"]),
    "pdm 2.27": PDM._replace(requirement=PDM_FOR["4.5.0"]),
    "pdm 2.10": PDM._replace(requirement=PDM_FOR["4.4"]),
}


def manifest(tool, project):
    url = project.index.url
    if tool.lock == "Pipfile.lock":
        source = f'[[source]]\nname = "own"\nurl = "{url}"\nverify_ssl = false\n'
        return f'{source}[packages]\nSix = "*"\n{MET}\nidna = ">=2,<3"\n'
    if tool.lock == "pdm.lock":
        hook = f'[tool.pdm.scripts]\npre_lock = "touch {project.ran}"\n'
        return pyproject(
            CAPPED, f'[[tool.pdm.source]]\nname = "pypi"\nurl = "{url}"\nverify_ssl = false\n{hook}'
        )
    head = '[tool.poetry]\nname = "app"\nversion = "1"\ndescription = ""\nauthors = []\n'
    source = f'[[tool.poetry.source]]\nname = "own"\nurl = "{url}"\npriority = "primary"\n'
    if tool.requirement == "poetry==1.5.1":
        source = source.replace("primary", "default")
    return f'{head}{source}[tool.poetry.dependencies]\npython = "^3.11"\nsix = "*"\n{MET}\nidna = ">=2,<3"\n'


def locked(project, tool):
    project.index.html = "poetry==1" in str(tool.requirement)
    if tool.lock == "pdm.lock":
        project.write({"pdm.toml": f'[pypi]\nurl = "{project.index.url}"\n'})
    project.write({tool.manifest: manifest(tool, project)})
    run(project, tool, tool.make)
    return project.text(tool.lock)


def run(project, tool, command):
    """The tests' own environment stands in for the project's, which spares making one."""
    project.tool(tool.requirement, command, VIRTUAL_ENV=sys.prefix, PDM_CHECK_UPDATE="0")


@pytest.mark.parametrize("name", TOOLS | OLDER)
def test_only_the_lifted_package_moves_and_no_code_runs(project, name):
    tool = (TOOLS | OLDER)[name]
    old = locked(project, tool)
    plugins = {".poetry/plugins/a.pth": f"import os; {project.hostile}", "sitecustomize.py": project.hostile}
    project.write(plugins)
    project.publish()
    project.release("helper", "1.0")
    egg_info = {
        "idna.egg-info/requires.txt": "helper\n",
        "idna.egg-info/PKG-INFO": project.egg_info("idna", "4.0"),
    }
    project.release_source("idna", "4.0", egg_info)
    assert f"{tool.lock}: renewed: helper 1.0 is new; idna 2.0 → 4.0\n" in project.apply()
    assert project.text(tool.lock).splitlines()[0] == old.splitlines()[0]
    for path in plugins:
        (project.folder / path).unlink()
    run(project, tool, tool.check)


def test_pipenv_moves_nothing_for_this_machines_sake(project):
    """The lock is from Windows and a newer Python, and has a leftover."""
    lock = json.loads(locked(project, PIPENV))
    lock["default"] |= {
        "colorama": {"version": "==1.0", "markers": "'dev' in dependency_groups and sys_platform == 'win32'"},
        "leftover": {"version": "==1.0", "markers": "python_version >= '3.14'"},
    }
    project.write({PIPENV.lock: json.dumps(lock)})
    project.publish()
    project.release("backport", "1.0")
    project.release("idna", "3.1", requires=["backport; python_version < '3.14'"])
    assert "Pipfile.lock: renewed: idna 2.0 → 3.1\n" in project.apply()
    run(project, PIPENV, PIPENV.check)


def test_a_pipfile_lock_that_is_out_of_date_is_not_made_to_look_fresh(project):
    locked(project, PIPENV)
    project.write({"Pipfile": project.text("Pipfile").replace('Six = "*"', 'Six = ">=2"')})
    project.publish()
    assert "Pipfile.lock: stale: its tool gives other versions even without the edit" in project.apply()


@pytest.mark.parametrize("name", TOOLS)
def test_what_stands_in_a_locks_way(project, name):
    """One lock serves three cases, since making it is what takes the time."""
    tool = TOOLS[name]
    locked(project, tool)
    project.publish("min_age = 3")
    project.release("idna", "3.1", uploaded=f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}")
    assert (
        "\n+" + ('version = "3.0"' if name != "pipenv" else '            "version": "==3.0"')
        in project.world.plan()["diff"]
    )

    project.release_source("idna", "4.0", {})
    assert "only running its code would tell what idna requires" in project.apply()
    assert project.changed() == [tool.manifest]

    project.release("idna", "2.5", requires=["six<1"])
    project.world.host.commit("acme/app@main", {tool.manifest: manifest(tool, project).replace(MET, "")})
    project.world.upstream("idna==2.5\n")
    project.world.configure(FOLLOW, tracked=[NIGHTLY], file=tool.manifest)
    assert verdicts(project.world.plan())["idna"] == "keep would-break"
