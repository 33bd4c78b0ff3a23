"""An edit reads back as the value that was written, and changes no other byte."""

import codecs
import configparser
import json
import random
import re
import subprocess
import tomllib
from ast import parse as parse_python
from itertools import product

import pytest
import yaml

from driftbot._pins.values import value_of
from tests.any_format import ORIGIN, PRE_COMMIT, WORKFLOW, entries, hook, rewritten, step

# Each file has `FOO` where the requirement goes, and an independent parser if there is one.
FILES = {
    "script": ("ci.sh", "#!/bin/sh\n# é\nif a; then\n\tpip install b==1 \\\n\t FOO  # c\nfi\n", None),
    "Dockerfile": ("Dockerfile", "FROM é\nRUN a && \\\n  # c\n  pip install FOO b==1\n", None),
    "exec form": ("Dockerfile", 'RUN ["pip", "install", "FOO", "b==1"]\n', None),
    "Makefile": ("Makefile", "é:\n\t@$(PYTHON) -m pip install FOO \\\n\t\tb==1\n", None),
    "justfile": ("justfile", "# é\na:\n    uv run --with FOO --with b==1 {{x}}\n", None),
    "workflow": (WORKFLOW, step("- name: é😀\n  run: |\n    pip install b==1 FOO"), yaml.safe_load),
    "pre-commit": (PRE_COMMIT, hook("name: é\nadditional_dependencies: [FOO, b==1]"), yaml.safe_load),
    "GitLab": (".gitlab-ci.yml", "é:\n  script:\n  - pip install FOO b==1\n", yaml.safe_load),
    "Azure": ("azure-pipelines.yml", "name: é\nsteps:\n- script: pip install FOO b==1\n", yaml.safe_load),
    "CircleCI": (".circleci/config.yml", "é:\n- run: |\n    pip install FOO b==1\n", yaml.safe_load),
    "Travis": (".travis.yml", "# é\ninstall: pip install FOO b==1\n", yaml.safe_load),
    "Read the Docs": (".readthedocs.yaml", "# é\nbuild:\n commands:\n - uvx --with FOO b\n", yaml.safe_load),
    "PowerShell": ("ci.ps1", "# é\nif ($a) {\n\t& pip install b==1 `\n\t\tFOO  # c\n}\n", None),
    "batch": ("ci.bat", "rem é\nif exist a (\n\tpip install b==1 ^\n\t\tFOO\n)\n", None),
    "pwsh step": (WORKFLOW, step("- name: é\n  shell: pwsh\n  run: pip install FOO"), yaml.safe_load),
    "cmd step": (WORKFLOW, step("- name: é\n  shell: cmd\n  run: pip install FOO"), yaml.safe_load),
    "noxfile": ("noxfile.py", "def a(s):\n\ts.install('é', 'FOO', 'b==1')\n", parse_python),
    "script metadata": ("a.py", "# é\n# /// script\n# dependencies = ['FOO', 'b==1']\n# ///\n", parse_python),
    "tox's commands": ("tox.ini", "# é\n[testenv]\ncommands =\n\tpip install FOO b==1\n", None),
    "conda": ("env.yml", "name: é\ndependencies:\n- b=1\n- pip:\n  - FOO # c\n", yaml.safe_load),
    "conda's own": ("env.yml", "name: é\ndependencies:\n- b=1\n- FOO # c\n", yaml.safe_load),
    "setup.py": ("setup.py", "setup(name='é', install_requires=[\n  'b==1', 'FOO'])\n", parse_python),
    "setup.cfg": (
        "setup.cfg",
        "# é\n[options]\ninstall_requires =\n\tFOO\n\tb==1\n",
        lambda text: configparser.ConfigParser().read_string(text),
    ),
    "tox.ini": (
        "tox.ini",
        "# é\n[testenv]\ndeps = b==1\n  lint: FOO\n",
        lambda text: configparser.ConfigParser().read_string(text),
    ),
    "uv": (
        "pyproject.toml",
        "# é\ntool.uv.constraint-dependencies = [\n 'FOO',\n 'b==1',\n]\n",
        tomllib.loads,
    ),
    "Hatch": ("hatch.toml", "# é\n[envs.a]\ndependencies = [\n 'b==1',\n 'FOO',\n]\n", tomllib.loads),
    "Poetry": ("pyproject.toml", "[tool.poetry.dependencies]\nb = '1' # é\nfoo = 'VALUE'\n", tomllib.loads),
    "Pipfile": ("Pipfile", "[packages]\nb = '==1' # é\n[docs]\nfoo = { version = 'VALUE' }\n", tomllib.loads),
    "Pixi": ("pixi.toml", "[dependencies]\nb = '1' # é\nfoo = { version = 'VALUE' }\n", tomllib.loads),
}
SAVED_AS = {
    "clean": lambda text: text.encode(),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "BOM": lambda text: codecs.BOM_UTF8 + text.encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
    "Latin-1": lambda text: text.encode("latin-1", errors="replace"),
    "no final line end": lambda text: text.rstrip("\n").encode(),
}


def random_value(chance):
    version = ".".join(str(chance.randrange(2, 30)) for _ in range(chance.randrange(2, 4)))
    return chance.choice(
        ["=={}", "=={}.*", ">={}", "<{}", "~={}", ">={},<99", "!={},!=99", ">1,<={}"]
    ).format(version)


def as_text(data):
    return data.decode("utf-16" if data.startswith(codecs.BOM_UTF16) else "utf-8-sig", errors="replace")


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("kind", FILES)
def test_an_edit_changes_the_version_and_the_comment_only(kind, saved_as):
    path, template, other_parser = FILES[kind]
    save = SAVED_AS[saved_as]
    chance = random.Random(f"{kind} {saved_as}")
    data = save(template.replace("FOO", "foo==1").replace("VALUE", "==1"))
    start, end = map(re.escape, re.split("FOO|VALUE", as_text(save(template))))
    for _ in range(5):
        value = random_value(chance)
        data = rewritten(path, data, value, source=ORIGIN)
        (entry,) = (entry for entry in entries(path, data) if entry.line.package == "foo")
        text = as_text(data)
        rest, comments = re.subn(r"[ \t]*(#|# #|rem) Source.*\n", "", text)
        assert entry.line.value.same(value_of(value))
        assert entry.annotations.source == ORIGIN
        assert comments == 1
        assert re.fullmatch(rf"{start}[\w\"<>=!~,.*]+{end}", rest)
        assert ("\r\n" in text) is not bool(re.search(r"(?<!\r)\n", text))
        if other_parser:
            other_parser(text)


EXACT_ONLY = {
    "ARG": ("Dockerfile", "# é\nARG V=VERSION\nRUN pip install foo==$V\n"),
    "env": (WORKFLOW, "env:\n  V: VERSION # é\n" + step("- run: pip install foo==${{ env.V }}")),
    "make": ("Makefile", "V := VERSION\né:\n\tuvx foo@$(V)\n"),
    "set": ("ci.bat", "rem é\nset V=VERSION\npip install foo==%V%\n"),
    "uvx": ("ci.ps1", "uvx foo@VERSION é\n"),
    "rev": (PRE_COMMIT, "repos:\n- repo: https://github.com/psf/black\n  rev: VERSION # é\n"),
    "frozen": (
        PRE_COMMIT,
        f"repos:\n- repo: git@github.com:psf/black\n  rev: {'b' * 40} # frozen: VERSION\n",
    ),
}


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("kind", EXACT_ONLY)
def test_an_edit_of_a_bare_version_changes_no_other_byte(kind, saved_as):
    path, template = EXACT_ONLY[kind]
    save = SAVED_AS[saved_as]
    chance = random.Random(f"{kind} {saved_as}")
    data = save(template.replace("VERSION", "1.0.0"))
    for _ in range(5):
        version = ".".join(str(chance.randrange(2, 300)) for _ in range(chance.randrange(3, 5)))
        data = rewritten(path, data, f"=={version}", only=None)
        assert data == save(template.replace("VERSION", version))


def as_yaml(style):
    def wrap(script):
        scalars = {
            "plain": script,
            "single": "'" + script.replace("'", "''") + "'",
            "double": json.dumps(script),
            "block": f"|\n    {script}",
            "folded": f">-\n    {script}",
        }
        return WORKFLOW, step(f"- run: {scalars[style]}")

    return wrap, lambda text: yaml.safe_load(text)["jobs"]["a"]["steps"][0]["run"]


HOSTS = {
    "script": (lambda script: ("ci.sh", script), str),
    "exec form": (
        lambda script: ("Dockerfile", f"RUN {json.dumps(['sh', '-c', script])}"),
        lambda text: json.loads(text.partition("RUN ")[2])[2],
    ),
    **{f"{style} YAML": as_yaml(style) for style in ("plain", "single", "double", "block", "folded")},
}
WORDS = ["foo==1", "'foo<2'", '"foo<2"', "foo\\<2", "foo=='1'", "foo'<2'", '"foo < 2"']


@pytest.mark.parametrize("host", HOSTS)
def test_real_bash_gets_the_new_value_as_one_argument(host, tmp_path):
    wrap, unwrap = HOSTS[host]
    scripts = [f"pip install {word} b" for word in WORDS]
    scripts += ["bash -c 'pip install foo==1 b'", 'bash -c "pip install foo==1 b"']
    scripts += ['bash -c "pip install \\"foo<2\\" b"', "bash -c 'pip install '\"foo==1\"' b'"]
    edited, expected = [], []
    for script, value in product(scripts, ["==2", ">=2,<3", "==2.*", "!=2,!=3", "==1!2+cpu", ""]):
        after = rewritten(*wrap(script), value, source=ORIGIN)
        assert after is not None or re.search("[<*]", value)
        if after is not None:
            edited.append(unwrap(after))
            expected.append(f"[install][foo{value}][b]")
    # An unquoted `*` would match this file.
    (tmp_path / "foo==2.0").touch()
    program = "\n".join(["pip() { printf '[%s]' \"$@\"; echo; }; export -f pip", *edited])
    done = subprocess.run(["bash", "-c", program], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == expected
    assert [file.name for file in tmp_path.iterdir()] == ["foo==2.0"]
