"""What stands around a pin: commented-out requirements, other tools' directives and its list's key."""

import tomllib

import pytest

from driftbot._pins.commented_out import is_commented_out
from tests.any_format import ORIGIN, PRE_COMMIT, WORKFLOW, entries, hook, rewritten, step
from tests.pure import applied, applied_to_files

MET = "# Until: 2020-01-01"
BLACK = "https://github.com/psf/black"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("req.txt", f"{MET}\n#old<2\n# why\nfoo<2\n"),
        ("req.txt", f"{MET}\n# old[a] >= 1, < 2 ; python_version < '3.12'  # note\n# why\nfoo<2\n"),
        ("req.txt", f"{MET}\n# old @ git+https://example.org/old@v1\n# why\nfoo<2\n"),
        ("pyproject.toml", f'[project]\ndependencies = [\n  {MET}\n  # "old<2",\n  # why\n  "foo<2",\n]\n'),
        ("pyproject.toml", f'[dependency-groups]\n{MET}\n# a = ["six", "old<2"]\n# why\nb = ["foo<2"]\n'),
        ("pyproject.toml", f'[tool.poetry.dependencies]\n{MET}\n# old = "^1.2"\n# why\nfoo = "<2"\n'),
        ("pixi.toml", f'[dependencies]\n{MET}\n# old = {{ version = "<2" }}\n# why\nfoo = "<2"\n'),
        ("setup.py", f"REQUIRES = [\n  {MET}\n  # 'old<2',\n  # why\n  'foo<2',\n]\n"),
        ("setup.cfg", f"[options]\ninstall_requires =\n  {MET}\n  ; old<2\n  # why\n  foo<2\n"),
        ("tox.ini", f"[testenv]\ndeps =\n  {MET}\n  # py39: old<2\n  # why\n  foo<2\n"),
        ("env.yml", f"dependencies:\n  {MET}\n  # - conda-forge::old=1.2\n  # why\n  - foo<2\n"),
        (PRE_COMMIT, hook(f"additional_dependencies:\n  {MET}\n  # - old==1\n  # why\n  - foo<2")),
        ("ci.sh", f"{MET}\n# python -m pip install 'old<2'\n# why\npip install 'foo<2'\n"),
        ("Makefile", f"a:\n\t{MET}\n#\t$(PIP) install 'old<2'\n\t# why\n\tpip install 'foo<2'\n"),
        ("Dockerfile", f"{MET}\n# RUN pip install 'old<2'\n# why\nRUN pip install 'foo<2'\n"),
        ("Dockerfile", f"RUN pip install \\\n  {MET}\n  # 'old<2' \\\n  # why\n  'foo<2'\n"),
        (WORKFLOW, step(f"{MET}\n# - run: pip install 'old<2'\n# why\n- run: pip install 'foo<2'")),
        (WORKFLOW, step(f"{MET}\n# - run: uvx old@1.2\n# why\n- run: uvx foo@1.2")),
        ("azure-pipelines.yml", f"steps:\n{MET}\n# - bash: pipx run old==1\n# why\n- bash: uvx foo@1\n"),
        ("a.ps1", f"{MET}\n# & .\\venv\\pip.exe install old==1\n# why\npip install foo==1\n"),
        ("a.bat", f"rem {MET[2:]}\nrem call %PY% -m pip install old==1\nrem why\npip install foo==1\n"),
        ("noxfile.py", f"def a(s):\n  {MET}\n  # s.install('a', 'old<2')\n  # why\n  s.install('foo<2')\n"),
        ("ci.sh", f"{MET}\n# export OLD='old<2'\n# why\nFOO='foo<2'\npip install \"$FOO\"\n"),
        ("Dockerfile", f"FROM a\n{MET}\n# ARG OLD=1.2\n# why\nARG V=1\nRUN pip install foo==$V\n"),
        ("Makefile", f"{MET}\n# OLD ?= 1.2\n# why\nV ?= 1\na:\n\tpip install foo==$(V)\n"),
        (WORKFLOW, f"env:\n  {MET}\n  # OLD_V: 1.2\n  # why\n  V: 1\n" + step("- run: pip install foo==$V")),
        (PRE_COMMIT, f"repos:\n{MET}\n# - repo: a\n#   rev: v1.2\n# why\n- {{repo: {BLACK}, rev: 24.1.0}}\n"),
    ],
)
def test_a_commented_out_requirement_takes_its_comments_along(path, text):
    (entry,) = entries(path, text)
    assert entry.comments == ("# why",)


@pytest.mark.parametrize(
    "comment",
    [
        "# Testing",
        "# numpy>=2 breaks us",
        "# until: dvc>=3.67",
        "# TODO: numpy>=2",
        "#Pinned versions: >=1.2",
        "# Run pip install numpy==1 to see it",
        "# hadolint ignore=DL3042",
        "# ======",
        "# Version: 1.2",
        "# NOTE: 1.2",
        "# timeout=1.5 is too short for 2.0",
        pytest.param("# " + "-/ " * 150 + "=", id="words that could each be read in two ways"),
    ],
)
def test_prose_is_not_taken_for_a_requirement(comment):
    assert not is_commented_out(comment)


@pytest.mark.parametrize(
    ("path", "text", "directive"),
    [
        ("Dockerfile", "FROM a\n{}\nRUN pip install foo==1\n", "# hadolint ignore=DL3042"),
        ("Dockerfile", "FROM a\n{}\nRUN pip install \\\n  foo==1\n", "# hadolint ignore=DL3042"),
        ("ci.sh", "true\n# why\n{}\npip install foo==1\n", "# shellcheck disable=SC2086"),
        ("req.txt", "{}\nfoo==1\n", "# renovate: datasource=pypi"),
        ("env.yml", "dependencies:\n{}\n- foo==1\n", "# renovate: datasource=conda depName=foo"),
    ],
)
def test_a_new_comment_goes_above_a_directive(path, text, directive):
    after = rewritten(path, text.format(directive), "==2", source=ORIGIN)
    assert after == text.format(f"# Source: {ORIGIN}\n{directive}").replace("foo==1", "foo==2")


def test_a_directive_stays_and_goes_with_its_line():
    directive = "# renovate: datasource=pypi depName=foo\n"
    before = f"a<1\n{MET}\n{directive}foo<2\nb<1\n"
    assert applied(before, config="") == {"req.txt": f"a<1\n{directive}foo\nb<1\n"}
    assert applied(before, config="", file="constraints.txt") == {"constraints.txt": "a<1\nb<1\n"}


@pytest.mark.parametrize(
    ("array", "left"),
    [
        pytest.param(f'{MET}\nKEY = ["foo<2"]\n', "", id="on one line"),
        pytest.param(f'# foo 2 breaks us\nKEY = ["foo<2"]  {MET}\n', "", id="with prose"),
        pytest.param(f'KEY = [\n  {MET}\n  "foo<2",\n  "bar<2",  {MET}\n]\n', "", id="two at once"),
        pytest.param(
            f'KEY = [\n  {MET}\n  "foo<2",\n  # "b<1",\n]\n', '  # "b<1",\n', id="a comment is left"
        ),
        pytest.param(
            f'KEY = [\n  {MET}\n  "foo<2",\n  "b<1",\n]\n', 'KEY = [\n  "b<1",\n]\n', id="an item is left"
        ),
    ],
)
def test_a_list_that_a_lift_empties_goes_with_its_key(array, left):
    file = "[tool.uv]\n{}package = false\n"
    before, after = (file.format(text.replace("KEY", "constraint-dependencies")) for text in (array, left))
    assert applied_to_files({"pyproject.toml": before}, "") == {"pyproject.toml": after}
    named = applied(before, config="", file="pyproject.toml", section="tool.uv.constraint-dependencies")
    assert named == {"pyproject.toml": after}


def test_an_emptied_extra_keeps_its_name_since_commands_ask_for_it():
    before = f'[project.optional-dependencies]\n{MET}\nfast = ["foo<2"]\n'
    after = applied_to_files({"pyproject.toml": before}, 'pins.foo = { policy = "keep", drop = "remove" }')
    assert tomllib.loads(after["pyproject.toml"])["project"]["optional-dependencies"] == {"fast": []}
