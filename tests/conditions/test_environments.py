"""Conditions are judged in the pin's whole environment, with that environment's own settings."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.conditions.project import answer, why
from tests.package_index import PackageIndex
from tests.world import verdicts

PIN = "# Until: dvc>=3.67\nnumpy<2\n"
ELSEWHERE = "http://127.0.0.1:9/simple"


@pytest.fixture
def project(project):
    project.publish("numpy", "1.26", day="2024-01-01")
    project.publish("dvc", "3.60", day="2025-01-01")
    project.publish("dvc", "3.67", day="2026-01-01")
    project.publish("plugin", "1", "dvc<3.61", day="2025-01-01")
    return project


def pyproject(rest, *beside, until="dvc>=3.67"):
    listed = "".join(f'  "{text}",\n' for text in beside)
    return f'[project]\nname = "app"\ndependencies = [\n{listed}  # Until: {until}\n  "numpy<2",\n]\n{rest}\n'


def plan(project, files, config="", **keys):
    return project.plan(files, f'files = ["**"]\n{config}', file=None, **keys)


@pytest.mark.parametrize("text", [f"plugin\n{PIN}", f"dvc\n{PIN}plugin\n"])
def test_a_neighbour_that_requires_an_older_release_is_named(project, text):
    project.publish("plugin", "0.1")
    assert (
        why(project.plan(text))
        == "dvc 3.67 is released, but shut out by plugin 1 (which requires `dvc<3.61`)"
    )


def test_a_pin_that_the_release_cannot_be_installed_with_is_named(project):
    project.publish("six", "1")
    project.publish("six", "2")
    project.publish("dvc", "4", "six>=2")
    assert "shut out by six" in why(project.plan("six==1\n# Until: dvc>=4\nnumpy<2\n"))


def test_the_pin_itself_counts_as_lifted(project):
    project.publish("numpy", "2.0")
    project.publish("dvc", "4", "numpy>=2")
    assert answer(project.plan("dvc\n# Until: dvc>=4\nnumpy<2\n")) == "yes"


def test_a_package_that_would_have_to_be_built_is_left_out(project):
    project.publish("docopt", "1", tags=())
    entry = project.plan(f"docopt\n{PIN}")
    assert answer(entry) == "yes"
    assert why(entry).endswith("(left out: docopt, which would have to be built)")
    assert not any(".tar.gz" in str(request) for request in project.index.requests)


def test_an_environment_that_does_not_resolve_is_judged_by_its_own_lines(project):
    assert answer(project.plan(f"plugin\nno-such-package\n{PIN}")) == "yes"
    assert answer(project.plan(f"dvc<3.61\nno-such-package\n{PIN}")) == "no"


def test_a_warm_run_resolves_nothing(project, monkeypatch):
    first = project.plan(f"plugin\n{PIN}")
    with monkeypatch.context() as patch:
        patch.setattr("driftbot._resolve.resolver.Uv", None)
        assert why(project.plan(f"plugin\n{PIN}")) == why(first)
    project.publish("plugin", "2", "dvc")
    assert answer(project.plan(f"plugin\n{PIN}")) == "yes"


@pytest.mark.parametrize(
    ("settings", "beside", "expected"),
    [
        ('exclude-newer = "2025-06-01"', "dvc", "no"),
        ('exclude-newer = "2026-01-01"', "dvc", "yes"),
        ('exclude-newer = "3650 days"', "dvc", "no"),
        ('exclude-newer = "P1D"', "dvc", "yes"),
        ('exclude-newer = "2025-06-01"\nexclude-newer-package = { dvc = false }', "dvc", "yes"),
        ('exclude-newer = "some day"', "dvc", "unknown"),
        ('constraint-dependencies = ["dvc<3.61"]', "dvc", "no"),
        ('override-dependencies = ["dvc>=3"]', "plugin", "yes"),
        ('override-dependencies = ["dvc==3.60"]', "dvc", "no"),
        (f'index = [{{ url = "{ELSEWHERE}" }}]', "dvc", "unknown"),
        (f'index = [{{ name = "a", url = "{ELSEWHERE}", explicit = true }}]', "dvc", "yes"),
    ],
)
@pytest.mark.parametrize("place", ["pyproject.toml", "uv.toml"])
def test_uvs_settings(project, place, settings, beside, expected):
    files = {"pyproject.toml": pyproject("[tool.uv]", beside), "uv.toml": ""}
    files[place] += settings
    assert answer(plan(project, files)) == expected


def test_the_settings_are_the_nearest_projects(project):
    files = {"pyproject.toml": '[tool.uv]\nexclude-newer = "2025-06-01"\n', "a/requirements.txt": PIN}
    assert "`exclude-newer` shuts out dvc 3.67" in why(plan(project, files))
    assert answer(plan(project, {"a/pyproject.toml": '[project]\nname = "a"\n'})) == "yes"


UV_SOURCE = '[[tool.uv.index]]\nname = "a"\nurl = "URL"\nexplicit = true\n[tool.uv.sources]\ndvc.index = "a"'
POETRY_SOURCE = '[[tool.poetry.source]]\nname = "a"\nurl = "URL"\npriority = "explicit"\n'
OWN_INDEXES = {
    "uv": ("pyproject.toml", pyproject(UV_SOURCE, "dvc")),
    "Poetry": (
        "pyproject.toml",
        pyproject(f'{POETRY_SOURCE}[tool.poetry.dependencies]\ndvc.source = "a"', "dvc"),
    ),
    "an option": ("requirements.txt", f"--index-url URL\n{PIN}"),
    "a command": ("a.sh", '# Until: dvc>=3.67\npip install -i URL "numpy<2"\n'),
    "another command": ("a.sh", 'pip install -i URL dvc\n# Until: dvc>=3.67\npip install "numpy<2"\n'),
}


@pytest.mark.parametrize(("name", "text"), OWN_INDEXES.values(), ids=OWN_INDEXES)
def test_an_index_of_the_projects_own_is_asked_only_if_the_config_names_it(project, name, text):
    with PackageIndex() as own:
        own.publish("dvc", "3.60")
        own.publish("numpy", "1.26")
        files, named = {name: text.replace("URL", own.url)}, f'install_check.extra_index_urls = ["{own.url}"]'
        assert answer(plan(project, files)) == "unknown"
        assert own.requests == []
        assert answer(plan(project, files, named)) == "no"
        own.publish("dvc", "3.67")
        assert answer(plan(project, files, named)) == "yes"


@pytest.mark.parametrize(("days", "expected"), [(0, "yes"), (2, "yes"), (3, "no")])
def test_a_release_must_have_been_out_for_min_age(project, days, expected):
    project.publish("dvc", "4", uploaded=(datetime.now(UTC) - timedelta(days=2.5)).isoformat())
    assert answer(project.plan("# Until: dvc>=4\nnumpy<2\n", f"min_age = {days}")) == expected


def test_a_file_without_a_time_is_as_young_as_its_release(project):
    project.publish("dvc", "4", uploaded=datetime.now(UTC).isoformat())
    project.index.projects["dvc"][-1]["upload-time"] = None
    assert answer(project.plan("# Until: dvc>=4\nnumpy<2\n", "min_age = 3")) == "no"


@pytest.mark.parametrize(("extra", "verdict"), [("dask", "keep would-break"), ("sql", "drop condition-met")])
def test_a_lift_keeps_its_extra_without_the_install_check_too(project, extra, verdict):
    project.publish("ibis", "9", 'six; extra == "dask"', 'six; extra == "sql"')
    project.publish("ibis", "10", 'six; extra == "sql"')
    entry = project.plan(f"# Until: 2020-01-01\nibis[{extra}]<10\n# Until: 2020-01-01\nprivate[x]<2\n")
    assert verdicts(entry) == {"ibis": verdict, "private": "drop condition-met"}


def test_a_young_neighbour_still_counts(project):
    project.publish("plugin", "2", "dvc<3.61", uploaded=datetime.now(UTC).isoformat())
    assert answer(project.plan(f"plugin==2\n{PIN}", "min_age = 3")) == "no"


@pytest.mark.parametrize("html", [False, True])
def test_a_link_that_is_no_url_makes_one_answer_unknown(project, html):
    project.index.html = html
    for file in project.index.projects["dvc"]:
        file["url"] = f"http://[bad/{file['filename']}"
    files = {"requirements.txt": f"dvc\n{PIN}", "requirements-a.txt": "# Until: numpy>=1\nsix<2\n"}
    project.publish("six", "1")
    entry = plan(project, files, "install_check.transitive = true")
    assert verdicts(entry).items() >= {"numpy": "keep unknown", "six": "drop condition-met"}.items()
    assert f"the index {project.index.url} links dvc to `http://[bad/" in why(entry)


def test_an_index_option_that_is_no_url_makes_one_answer_unknown(project):
    assert "`http://[bad`" in why(project.plan(f"--index-url http://[bad\n{PIN}", "install_check = {}"))


@pytest.mark.parametrize(
    ("requires", "tested", "expected"),
    [
        pytest.param(">=3.9", ["3.12"], "no", id="it supports an older one than is tested"),
        pytest.param(">=3.11.2", ["3.12"], "yes", id="it supports none"),
        pytest.param(">=3.12", ["3.9", "3.12"], "yes", id="the old one is another project's"),
        pytest.param(">=3.12", ["3.9"], "yes", id="none of its Pythons is listed"),
    ],
)
def test_python_goes_by_the_nearest_project(project, requires, tested, expected):
    files = {
        "pyproject.toml": '[project]\nname = "top"\nrequires-python = ">=3.8"\n',
        "a/pyproject.toml": pyproject(f'requires-python = "{requires}"', until="python>=3.11"),
    }
    assert answer(plan(project, files, python=tested)) == expected


def test_a_release_must_run_on_an_inner_projects_oldest_python(project):
    project.publish("dvc", "4", python=">=3.11")
    files = {"a/pyproject.toml": pyproject('requires-python = ">=3.9"', until="dvc>=4")}
    assert why(plan(project, files)).startswith("on 3.9, no release")


@pytest.mark.parametrize(
    ("age", "config", "cooldown", "expected"),
    [(2, "", None, "no"), (4, "", None, "yes"), (4, "", 7, "no"), (4, "min_age = 1", 7, "yes")],
)
def test_auto_waits_as_long_as_the_repositorys_other_bot(project, age, config, cooldown, expected):
    project.publish("dvc", "4", uploaded=(datetime.now(UTC) - timedelta(days=age)).isoformat())
    files = {"requirements.txt": "# Until: dvc>=4\nnumpy<2\n"}
    if cooldown:
        update = f"{{package-ecosystem: pip, cooldown: {{default-days: {cooldown}}}}}"
        files[".github/dependabot.yml"] = f"updates: [{update}]\n"
    assert answer(plan(project, files, f"auto = true\n{config}")) == expected


SUPPORTS = "# Until: numba supports numpy>=2\n"
INSTALL = 'pip install {} numba "numpy<2"\n'
TOX = f"[testenv]\npip_pre = {{}}\ndeps =\n  numba\n  {SUPPORTS}  numpy<2\n"
NAMED = SUPPORTS.replace("Until", "Until (numpy)")


def with_uv(mode):
    return pyproject(f'[tool.uv]\nprerelease = "{mode}"', "numba", until="numba supports numpy>=2")


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"req.txt": f"numba\n{SUPPORTS}numpy<2\n"}, "yes"),
        ({"req.txt": f"--pre\nnumba\n{SUPPORTS}numpy<2\n"}, "no"),
        ({"req.txt": f"-r pre.txt\nnumba\n{SUPPORTS}numpy<2\n", "pre.txt": "--pre\n"}, "no"),
        ({"ci.sh": NAMED + INSTALL.format("--pre")}, "no"),
        ({"ci.sh": NAMED + "uv " + INSTALL.format("--prerelease allow")}, "no"),
        ({"ci.sh": NAMED + "uv " + INSTALL.format("--prerelease=explicit")}, "yes"),
        ({"ci.sh": "export PIP_PRE=1\n" + NAMED + INSTALL.format("")}, "no"),
        ({"tox.ini": TOX.format("true")}, "no"),
        ({"tox.ini": TOX.format("false")}, "yes"),
        ({"Pipfile": f'[packages]\n{SUPPORTS}numpy = "<2"\n[pipenv]\nallow_prereleases = true\n'}, "no"),
        ({"pyproject.toml": with_uv("allow")}, "no"),
        ({"pyproject.toml": with_uv("if-necessary")}, "yes"),
    ],
)
def test_a_pre_release_decides_where_the_project_would_install_it(project, files, expected):
    project.publish("numpy", "2.0")
    project.publish("numba", "1", "numpy<2")
    project.publish("numba", "2", "numpy<3")
    project.publish("numba", "3rc1", "numpy<2")
    entry = plan(project, files, python=["3.12"], platforms=["linux-x86_64"])
    assert answer(entry) == expected
    assert ("numba 3rc1" in why(entry)) == (expected == "no")
