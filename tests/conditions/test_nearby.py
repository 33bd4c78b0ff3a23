"""Lines outside a pin's own list that may hold another package back."""

import pytest

from tests.conditions.project import answer, why
from tests.world import verdicts

UNTIL = "# Until: dvc>=3.67"
PINS = {
    "Dockerfile": f'FROM python\nBESIDE\n{UNTIL}\nRUN pip install "numpy<2"\n',
    "tox.ini": f"[testenv]\ndeps =\n    BESIDE\n    {UNTIL}\n    numpy<2\n",
    "environment.yml": f"dependencies:\n  - BESIDE\n  {UNTIL}\n  - numpy<2\n",
    "pixi.toml": f'[dependencies]\nBESIDE\n{UNTIL}\nnumpy = "<2"\n',
    "pyproject.toml": f'[project]\nname = "app"\ndependencies = [\n  {UNTIL}\n  "numpy<2",\n]\nBESIDE\n',
}


@pytest.fixture
def plan(project):
    def plan(name, beside):
        files = {name: PINS[name].replace("BESIDE", beside), "ci/old.txt": "dvc==3.60\n"}
        return project.plan(files, f'files = ["{name}"]', file=None)

    project.publish("numpy", "1.26")
    project.publish("dvc", "3.60")
    project.publish("dvc", "3.67")
    return plan


@pytest.mark.parametrize(
    ("name", "beside", "expected"),
    [
        ("Dockerfile", "RUN pip install -r ci/old.txt", "no"),
        ("Dockerfile", "RUN pip install --constraint=/app/ci/old.txt six", "no"),
        ("Dockerfile", 'RUN ["pip", "install", "-r", "ci/old.txt"]', "no"),
        ("Dockerfile", "RUN pip install -r made-later.txt", "yes"),
        ("Dockerfile", "# RUN pip install -r ci/old.txt dvc==3.60", "yes"),
        ("Dockerfile", "RUN conda install dvc=3.60", "unknown"),
        ("Dockerfile", 'RUN conda install "dvc>=3.60" my-dvc=1', "yes"),
        ("Dockerfile", 'RUN pip install "dvc$SPEC"', "unknown"),
        ("Dockerfile", 'RUN pip install six \\\n  "dvc<4"', "yes"),
        ("tox.ini", "-r{toxinidir}/ci/old.txt", "no"),
        ("environment.yml", "dvc=3.60=py312_0", "unknown"),
        ("environment.yml", "conda-forge::dvc 3.60 py312_0", "unknown"),
        ("environment.yml", "dvc=3.59|3.60", "unknown"),
        ("environment.yml", "dvc[version='<3.61']", "unknown"),
        ("pixi.toml", 'dvc = { version = "3.60.*", build = "py*" }', "unknown"),
        ("pyproject.toml", '[tool.uv.sources]\ndvc = { git = "https://example.invalid/dvc" }', "unknown"),
        ("pyproject.toml", '[project.optional-dependencies]\ndvc = ["dvc<4"]', "yes"),
        ("pyproject.toml", '[project.optional-dependencies]\ndata = ["dvc==3.60"]', "no"),
        ("pyproject.toml", '[build-system]\nrequires = ["dvc==3.60"]', "yes"),
    ],
)
def test_what_stands_beside_the_pin(plan, name, beside, expected):
    assert answer(plan(name, beside)) == expected


@pytest.mark.parametrize(("name", "beside"), [("environment.yml", "dvc=3"), ("pixi.toml", 'dvc = "3.*"')])
def test_what_the_index_says_of_a_conda_entry_is_tried_first(project, plan, name, beside):
    project.publish("numpy", "2.0")
    entry = plan(name, beside)
    assert verdicts(entry) == {"numpy": "drop on-trial"}
    assert "the conda channel may lag" in why(entry)


@pytest.mark.parametrize(
    ("name", "beside"),
    [
        ("Dockerfile", "RUN pip install old-plugin"),
        ("tox.ini", "old-plugin"),
        ("pyproject.toml", '[project.optional-dependencies]\na = ["old-plugin"]'),
        (
            "pyproject.toml",
            '[dependency-groups]\na = ["old-plugin", "numpy<1"]\nb = ["six"]\nc = ["old-plugin"]',
        ),
    ],
)
def test_a_neighbour_in_a_list_nearby_counts(project, plan, name, beside):
    project.publish("six", "1")
    project.publish("old-plugin", "1", "dvc<3.61")
    assert "shut out by old-plugin 1" in why(plan(name, beside))


def test_the_line_that_is_not_read_is_named(plan):
    assert why(plan("Dockerfile", "RUN conda install dvc=3.60")).startswith("Dockerfile:2 may hold dvc back")


PIN = f"{UNTIL}\nnumpy<2\n"
OLD_PROJECT = {"pyproject.toml": '[project]\nname = "app"\ndependencies = ["dvc==3.60"]\n'}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        pytest.param({"req.txt": f"-e .[test]\n{PIN}", **OLD_PROJECT}, "no", id="the project is listed"),
        pytest.param(
            {"ci/setup.sh": f'pip install -q .\n{UNTIL}\npip install "numpy<2"\n', **OLD_PROJECT},
            "no",
            id="a command installs the project",
        ),
        pytest.param({"req.txt": PIN, **OLD_PROJECT}, "yes", id="the project is not installed"),
        pytest.param({"req.txt": f"-e .\n{PIN}"}, "yes", id="the project has no such file"),
        pytest.param({"constraints.txt": PIN, "req.txt": "dvc==3.60\n"}, "no", id="loose constraints"),
        pytest.param(
            {"constraints.txt": PIN, "req.txt": "-c constraints.txt\nnumpy\n", "old.txt": "dvc==3.60\n"},
            "yes",
            id="another list's constraints",
        ),
        pytest.param(
            {"req.txt": f"-r base.txt\n{PIN}", "base.txt": "dvc==3.60\n???\n"},
            "unknown",
            id="a broken include",
        ),
        pytest.param({"req.txt": f"-r https://example.invalid/r.txt\n{PIN}"}, "yes", id="an include by URL"),
    ],
)
@pytest.mark.usefixtures("plan")
def test_what_stands_in_other_files(project, files, expected):
    assert answer(project.plan(files, 'files = ["**"]', file=None)) == expected
