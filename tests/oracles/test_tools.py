"""driftbot reads a file as its own tool does, and after an edit the tool sees the same but for that pin."""

from random import Random

import pytest
from packaging.specifiers import SpecifierSet

from tests.any_format import ORIGIN, PRE_COMMIT, WORKFLOW, entries, rewritten
from tests.oracles import readers, samples
from tests.oracles.readers import NAMES, VERSIONS, asked
from tests.tools import needs

NEW_VALUES = ["==2.5", ">=2,<4", ">=2,!=3", "==1.*", ""]


def kind(path, make, read, files, *marks):
    return pytest.param(path, make, read, files, id=read.__name__, marks=marks)


KINDS = [
    kind("requirements.txt", samples.requirements_txt, readers.by_pip, 30),
    kind("pyproject.toml", samples.uv_project, readers.by_uv, 6),
    kind("pyproject.toml", samples.poetry_project, readers.by_poetry, 30),
    kind("pixi.toml", samples.pixi_toml, readers.by_pixi, 4, needs("pixi")),
    kind("environment.yml", samples.conda_environment, readers.by_conda, 30),
    kind("tox.ini", samples.tox_ini, readers.by_tox, 3),
    kind("setup.cfg", samples.setup_cfg, readers.by_setuptools, 2),
    kind(PRE_COMMIT, samples.pre_commit_config, readers.by_pre_commit, 10),
    kind("ci.sh", samples.shell_script, readers.by_bash, 20),
    kind("Makefile", samples.makefile, readers.by_make, 10, needs("make")),
    kind(WORKFLOW, samples.workflow, readers.by_a_runner, 10),
    kind("Dockerfile", samples.dockerfile, readers.by_docker, 10),
]


def admitted(allows, read):
    """Pixi shows only the release that it picks."""
    versions = tuple(filter(allows, VERSIONS))
    return versions[-1:] if read is readers.by_pixi else versions


def summary(found, read):
    return {
        (one.package, cell, admitted(one.allows, read), one.has_own_index)
        for one in found
        for cell in one.cells
    }


def seen(read, path, text, folder):
    file = folder / path.rpartition("/")[2]
    file.write_text(text)
    return summary(read(file), read)


def check_an_edit(path, text, read, before, folder, random):
    """False if driftbot refuses it."""
    package, value = random.choice(NAMES), random.choice(NEW_VALUES)
    if package not in {entry.line.package for entry in entries(path, text)}:
        return False
    edited = rewritten(path, text, value, only=package, source=ORIGIN)
    if edited is None:
        return False
    versions = admitted(SpecifierSet(value).contains, read)
    wanted = {(name, cell, versions if name == package else old, index) for name, cell, old, index in before}
    assert seen(read, path, edited, folder) == wanted, edited
    return True


@pytest.mark.parametrize(("path", "make", "read", "files"), KINDS)
def test_a_file_means_what_its_tool_says(tmp_path, path, make, read, files):
    edits = 0
    for random in map(Random, range(files)):
        text = make(random)
        theirs = seen(read, path, text, tmp_path)
        ours = summary([asked(str(entry.line), not entry.on_index) for entry in entries(path, text)], read)
        assert ours == {row for row in theirs if row[0] in NAMES}, text
        edits += check_an_edit(path, text, read, theirs, tmp_path, random)
    assert edits >= files / 2


def test_an_edited_setup_py_gives_the_same_but_for_that_pin(tmp_path):
    edits = 0
    for random in map(Random, range(60)):
        text = samples.setup_py(random)
        before = seen(readers.by_python, "setup.py", text, tmp_path)
        edits += check_an_edit("setup.py", text, readers.by_python, before, tmp_path, random)
    assert 15 < edits < 45
