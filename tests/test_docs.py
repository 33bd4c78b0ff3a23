"""The manual's examples are run, and its lists are held against the code."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest

from driftbot._config import schema
from driftbot._config.load import parse_config
from driftbot._config.repos import locate
from driftbot._policy.decisions import Reason
from driftbot._policy.findings import FindingKind
from driftbot._report.result import Outcome
from driftbot._util import limits
from tests import therock
from tests.any_format import PRE_COMMIT, hook
from tests.pure import MET, SOURCE, edited
from tests.scan.test_pre_commit import LOCK
from tests.world import MAIN, ROOT

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(DOCS.glob("*.md"))]
MANUAL = "".join(page.read_text() for page in PAGES)
SOURCE_CODE = "".join(path.read_text() for path in (ROOT / "driftbot").rglob("*.py"))
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text())


def examples(page):
    """Each command of the page's console blocks, with its output."""
    return re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks(page, "console")))


def run_examples(world, work, commands):
    """They run in order, in a shell. In their output, `…` stands for any text."""
    env = os.environ | world.env | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    for command, expected in commands:
        done = subprocess.run(command, shell=True, cwd=work, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        shown = re.sub(r"(?m) +$", "", done.stdout)
        assert re.fullmatch(re.escape(expected).replace("…", ".*"), shown, re.S), f"{command}\n{shown}"


def test_the_examples_of_commands(world):
    therock.populate(world.host)
    world.sign_in()
    world.clone(therock.NIGHTLY, "pytorch")
    commands = examples(DOCS / "commands.md")
    shown = {word for command, _ in commands for word in command.split()}
    assert {"scan", "init", "plan", "apply", "run", "derive", "env", "validate", "schema"} <= shown
    run_examples(world, world.clone(therock.MAIN), commands)


def test_the_tutorial(world, index):
    for version in ("2.2.6", "2.3.5"):
        index.publish("numpy", version)
    index.publish("numba", "0.61.2", requires=["numpy<2.3"])
    index.publish("numba", "0.62.0", requires=["numpy<2.4"])
    world.host.commit(MAIN, {"Dockerfile": blocks(DOCS / "tutorial.md", "dockerfile")[0]})
    world.sign_in("maintainer")
    world.env |= {
        f"GIT_{role}_{key}": "a@b.invalid" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")
    }
    work = world.clone()
    *before_the_merge, last = examples(DOCS / "tutorial.md")
    run_examples(world, work, before_the_merge)
    world.github.merge(world.pulls[0], "maintainer")
    run_examples(world, work, [last])
    assert world.host.read(MAIN, "Dockerfile").endswith(b'RUN pip install "numpy>=2.2"\n')


def test_the_readmes_lines_fit_the_config_that_init_writes(world, index):
    for package in ("wheel", "scipy"):
        index.publish(package, "1")
        index.publish(package, "2")
    world.host.commit(
        MAIN, {"requirements.txt": "wheel==2\nscipy==1\n", "Dockerfile": "RUN pip install wheel==1\n"}
    )
    world.host.commit(therock.NIGHTLY, {therock.UPSTREAM: "scipy==2\n"})
    work = world.clone()
    run_examples(world, work, [("driftbot init", "…")])
    with (work / "driftbot.toml").open("a") as config:
        config.write(blocks(ROOT / "README.md", "toml")[0])
    run_examples(world, work, [("driftbot plan --checkout .", "…+scipy==2\n…+RUN pip install wheel==2\n…")])


RECIPES = {
    "temporary": ({"a/tox.ini": f"[testenv]\ndeps =\n    {MET}    six>=1,<2\n"}, ["six>=1"]),
    "tools": (
        {
            "Dockerfile": "ARG CMAKE_VERSION=3.1\nRUN pip install wheel==1 cmake==$CMAKE_VERSION\n",
            "requirements.txt": "cmake==4\nwheel==2",
        },
        ["cmake==4", "wheel==2"],
    ),
    "hooks": (
        {PRE_COMMIT: hook("additional_dependencies: [ruff==1]"), "uv.lock": LOCK.format(2)},
        ["ruff==2"],
    ),
    "tests": ({"requirements-test.txt": "numpy\n"}, ["numpy==2.1"]),
    "docs": ({"docs/requirements.txt": "sphinx>=7,<8\n"}, ["sphinx>=7"]),
}


@pytest.mark.parametrize("text", blocks(DOCS / "recipes.md", "toml"), ids=RECIPES)
def test_a_recipe_makes_its_edits(world, index, text):
    files, lines = RECIPES[re.search('name = "(.*)"', text)[1]]
    world.host.commit(MAIN, files)
    for branch in ("main", "release/1"):
        world.host.commit(f"up/lib@{branch}", {"ci.txt": "numpy==2.1\n"})
    world.github.open_pull("up/lib", "release/1", "main", "A fix", "", "maintainer", number=123)
    index.publish("sphinx", "8.1")
    (world.folder / "driftbot.toml").write_text(text)
    decisions = [decision for entry in world.entries("plan") for decision in entry["decisions"]]
    assert sorted(d["after"][0] for d in decisions if d["action"] != "keep") == lines


@pytest.mark.parametrize("text", blocks(DOCS / "policy.md", "follow"), ids=lambda text: text.split()[1])
def test_an_example_of_following(text):
    before, upstream, after = (line.partition(":")[2].strip() for line in text.splitlines())
    assert edited(before, upstream) == SOURCE + after


@pytest.mark.parametrize(
    ("before", "after"), re.findall(r"\| `(foo.*)` \| `(foo.*)` \|", (DOCS / "policy.md").read_text())
)
def test_an_example_of_dropping(before, after):
    assert edited(MET + before, config="") == after


def key_paths(value, path=""):
    if isinstance(value, list):
        return {found for item in value for found in key_paths(item, path)}
    if isinstance(value, dict):
        return {found for key, item in value.items() for found in key_paths(item, f"{path}.{key}")} | {path}
    return {path}


def test_the_json_has_the_keys_that_are_shown(world):
    world.drifted('pins.numpy = { policy = "follow", until.date = 2999-01-01 }')
    shown = json.loads(blocks(DOCS / "formats.md", "json")[0])["watches"]
    assert key_paths(shown) - {".decisions.until.evidence.releases"} == key_paths(world.plan())


@each_page
def test_whole_configs_are_valid(page):
    server = "https://github.com"
    home = locate("acme/app", server, None)
    for text in blocks(page, "toml"):
        if "version = 1" in text:
            config = parse_config(text.encode(), "the example", server, None, lambda: home)
            assert config.watch or config.installations


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    broken = []
    for path, anchor in re.findall(r"\]\((?!https?:|…)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []


def test_the_files_that_the_architecture_names_exist():
    paths = re.findall(r"`(_\w+(?:/[\w.]+)*)`", (DOCS / "architecture.md").read_text())
    assert [path for path in paths if not (ROOT / "driftbot" / path).exists()] == []


def test_the_messages_to_look_up_are_the_programs():
    messages = re.findall(r'(?m)^\| "(.*?)" \|', (DOCS / "troubleshooting.md").read_text())
    assert len(messages) > 20
    assert [message for message in messages if message not in SOURCE_CODE] == []


def test_every_key_kind_and_variable_is_documented():
    names = {*FindingKind, *Reason, *Outcome}
    for table in vars(schema).values():
        if isinstance(table, type) and issubclass(table, msgspec.Struct):
            names.update(table.__struct_fields__)
    names |= set(re.findall(r"DRIFTBOT_[A-Z_]+[A-Z]\b", SOURCE_CODE)) - {"DRIFTBOT_GIT_TOKEN"}
    assert [name for name in names if not re.search(rf"[`.]{name}[`\]]", MANUAL)] == []


@pytest.mark.parametrize("name", [name for name in vars(limits) if name.isupper()])
def test_every_limit_is_documented(name):
    value = getattr(limits, name)
    written = f"{value // 2**20} MiB" if value >= 2**20 else f"{value:,}"
    assert f"| {written}" in (DOCS / "limits.md").read_text()
