"""What the two quickest jobs must not import. Start-up is most of their time."""

import sys
from importlib.util import find_spec
from pkgutil import resolve_name
from subprocess import run

import pytest

from driftbot._formats.registry import FORMATS, load_format
from driftbot._watcher.sources.registry import SOURCES
from tests.scan.checkouts import commit

RUN_AND_LIST_MODULES = """
import atexit, runpy, sys
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
runpy.run_module("driftbot", run_name="__main__")
"""
LIBRARIES = """
    asyncio cachetools cronsim github huey jinja2 json5 poetry pypi_simple regex requests rich ssl starlette
    structlog uv uvicorn wcmatch
"""
OWN = """
    _bisect _checks _config.shape _demo _env _evidence.ci.installers _evidence.conditions.registry
    _evidence.fixes _formats.ci.azure _formats.locks.readers _formats.pixi _index _init _installations
    _locks _report.sentences.releases _resolve _server _watcher.sources.published_package _writer
"""
OWN_ONLY_FOR_A_SCAN = "_evidence.comments _evidence.history _formats.embedded _formats.shell _formats.toml"
OWN_ONLY_FOR_A_PLAN = "_formats.editing _git.clone _github _pipeline.locking _report.proposal _report.text"
CHECKOUT = {
    "requirements.txt": "# Unpin once the build works.\nsetuptools<82\n",
    "pyproject.toml": '[project]\nname = "app"\ndependencies = ["six==1.0"]\n',
    "Dockerfile": "FROM python\nRUN pip install six==1.0\n",
    ".github/workflows/ci.yml": "jobs:\n  test:\n    steps:\n      - run: pip install six==1.0\n",
}


@pytest.fixture
def loaded_by(world, monkeypatch):
    def modules(*arguments, shows):
        for name, value in world.env.items():
            monkeypatch.setenv(name, value)
        done = run([sys.executable, "-c", RUN_AND_LIST_MODULES, *arguments], capture_output=True, text=True)
        assert done.returncode == 0 and shows in done.stdout, done.stderr
        assert "driftbot._pipeline.run" in done.stderr.split()
        return set(done.stderr.split())

    return modules


def named(libraries, own):
    """Loading a module loads its packages, so a package stands for all that it holds."""
    modules = {*libraries.split(), *(f"driftbot.{name}" for name in own.split())}
    assert all(map(find_spec, modules)), "a name that is no module would never be found"
    return modules


def test_a_plan_of_one_file(ready, loaded_by):
    unwanted = named(f"{LIBRARIES} tree_sitter yaml", f"{OWN} {OWN_ONLY_FOR_A_SCAN}")
    assert loaded_by("plan", shows="+numpy==2.0") & unwanted == set()


def test_an_offline_scan(loaded_by, tmp_path):
    folder = commit(tmp_path / "project", CHECKOUT)
    unwanted = named(f"{LIBRARIES} difflib filelock git tomlkit", f"{OWN} {OWN_ONLY_FOR_A_PLAN}")
    assert loaded_by("scan", folder, "--offline", shows="setuptools<82") & unwanted == set()


def test_all_that_the_registries_name_can_be_loaded():
    assert all(load_format(name).parse for name in FORMATS)
    assert all(resolve_name(f"driftbot._watcher.sources.{name}").choose for name in SOURCES.values())
