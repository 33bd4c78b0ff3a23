"""The manual's examples are run, and its tables are held against the code."""

import io
import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import msgspec
import pytest

from driftbot._config import schema
from driftbot._config.load import parse_config
from driftbot._config.repos import locate
from driftbot._policy.breakage import Hold
from driftbot._policy.decisions import Reason
from driftbot._policy.findings import Finding, FindingKind, Stuck
from driftbot._policy.severity import rate
from driftbot._policy.verdict import TrialRecord
from driftbot._report.result import Outcome
from driftbot._util import limits
from driftbot._writer.marker import Marker
from tests import reference, therock
from tests.any_format import PRE_COMMIT, hook
from tests.bisect.conftest import wheel_files
from tests.pure import HEAD, MET, SOURCE, edited, planned
from tests.scan.test_pre_commit import LOCK
from tests.world import MAIN, ROOT

DOCS = ROOT / "docs"
README = ROOT / "README.md"
PAGES = [README, ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md", *sorted(DOCS.glob("*.md"))]
SOURCE_CODE = "".join(path.read_text() for path in (ROOT / "driftbot").rglob("*.py"))
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text())


def examples(page):
    """Each command of the page's console blocks, with its output."""
    return re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks(page, "console")))


def section(page, heading):
    return (DOCS / page).read_text().partition(f"\n## {heading}\n")[2].partition("\n## ")[0]


def rows(page, heading):
    """The cells of each row of the section's tables."""
    return [line.strip("| ").split(" | ") for line in re.findall(r"(?m)^\|.*", section(page, heading))]


def names_in(text):
    return set(re.findall("`(.*?)`", text))


def run_examples(world, work, commands):
    """They run in order, in a shell. In their output, `…` stands for any text, and an age for any age."""
    assert commands
    env = os.environ | world.env | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    for command, expected in commands:
        done = subprocess.run(command, shell=True, cwd=work, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        shown = re.sub(r"(?m) +$", "", done.stdout)
        pattern = re.escape(re.sub(r"\d+ days old", "… days old", expected)).replace("…", ".*")
        assert re.fullmatch(pattern, shown, re.S), f"{command}\n{shown}"


@pytest.fixture
def tutorial(world, index):
    """A clone of the tutorial's project. The index has stand-ins for the real releases that it meets."""
    for package, version, day, *requires in (
        ("numpy", "2.2.6", "2025-05-17"),
        ("numpy", "2.3.0", "2025-06-07"),
        ("numpy", "2.5.5", "2026-11-15"),
        ("numba", "0.61.2", "2025-04-09", "numpy<2.3"),
        ("numba", "0.68.1", "2026-10-27", "numpy<2.6,>=1.22"),
        ("sphinx", "8.2.3", "2025-03-02"),
        ("sphinx", "9.0.0", "2025-11-30"),
        ("sphinx", "9.2.0", "2026-10-21"),
    ):
        index.publish(package, version, requires=requires, uploaded=f"{day}T12:00:00Z")
    capped = blocks(DOCS / "tutorial.md", "text")[0]
    for text, subject, day in (
        ("numba\nnumpy>=2.2\nsphinx>=7\n", "Start", "2025-01-01"),
        (capped.replace(",<9", ""), "Cap numpy", "2025-06-10"),
        (capped, "Fix the docs build", "2025-12-10"),
    ):
        world.host.commit(MAIN, {"requirements.txt": text}, subject, date=day)
    return world.clone()


@pytest.fixture
def broken_flask(world, index):
    """A folder that needs flask, with stand-ins for the releases of the day when werkzeug broke it."""
    for package, version, day, code, *requires in (
        ("flask", "2.2.2", "2022-08-08", "from werkzeug import url_quote", "werkzeug>=2.2.2"),
        ("werkzeug", "2.3.7", "2023-08-14", "url_quote = None"),
        ("werkzeug", "3.0.0", "2023-09-30", ""),
    ):
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w") as wheel:
            for path, text in (wheel_files(package, version, requires) | {f"{package}.py": code}).items():
                wheel.writestr(path, text)
        index.publish(package, version, sdist=False, uploaded=f"{day}T12:00:00Z")
        index.replace(package, f"{package}-{version}-py3-none-any.whl", data.getvalue())
    world.env |= {"UV_CACHE_DIR": str(world.folder / "uv"), "UV_PYTHON_DOWNLOADS": "never"}
    folder = world.folder / "site"
    folder.mkdir()
    (folder / "requirements.txt").write_text("flask==2.2.2\n")
    return folder


def test_the_readme(world, tutorial, broken_flask):
    run_examples(world, tutorial, examples(README))


def test_the_tutorial(world, tutorial):
    world.sign_in("maintainer")
    world.env |= {
        f"GIT_{role}_{key}": "a@b.invalid" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")
    }
    run_examples(world, tutorial, examples(DOCS / "tutorial.md"))
    assert [pull.draft for pull in world.pulls] == [False, True]
    world.github.merge(world.pulls[0], "maintainer")
    assert world.host.read(MAIN, "requirements.txt") == b"numba\nnumpy>=2.2\nsphinx>=7,<9\n"


def test_finding_the_release(world, broken_flask):
    run_examples(world, broken_flask, examples(DOCS / "broken-ci.md"))


def test_asking_why(world, tutorial):
    run_examples(world, tutorial, examples(DOCS / "steering.md"))


def test_deriving(world):
    therock.populate(world.host)
    run_examples(world, world.folder, examples(DOCS / "commands.md"))


def test_a_copy_follows_the_file_that_its_comment_names(world, index):
    for version in ("0.45.1", "0.46.2"):
        index.publish("wheel", version, uploaded="2025-01-01T12:00:00Z")
    copy = blocks(DOCS / "copies.md", "text")[0]
    world.host.commit(MAIN, {"requirements.txt": "wheel==0.46.2\n", "docs/constraints.txt": copy})
    run_examples(world, world.clone(), [("driftbot apply && cat docs/*", "…\nwheel==0.46.2\n")])


RECIPES = {
    "tools": (
        {
            "Dockerfile": "ARG CMAKE_VERSION=3.1\nRUN pip install cmake==$CMAKE_VERSION\n",
            "requirements.txt": "cmake==4\n",
        },
        ["cmake==4"],
    ),
    "hooks": (
        {PRE_COMMIT: hook("additional_dependencies: [ruff==1]"), "uv.lock": LOCK.format(2)},
        ["ruff==2"],
    ),
    "tests": ({"requirements-test.txt": "numpy\n"}, ["numpy==2.1"]),
}


@pytest.mark.parametrize("text", blocks(DOCS / "copies.md", "toml"), ids=RECIPES)
def test_a_config_for_copies_makes_its_edits(world, index, monkeypatch, text):
    files, lines = RECIPES[re.search('name = "(.*)"', text)[1]]
    world.host.commit(MAIN, files | {"driftbot.toml": text})
    for branch in ("main", "release/1"):
        world.host.commit(f"up/lib@{branch}", {"ci.txt": "numpy==2.1\n"})
    world.github.open_pull("up/lib", "release/1", "main", "A fix", "", "maintainer", number=123)
    for version in ("3.1", "4"):
        index.publish("cmake", version, uploaded="2025-01-01T12:00:00Z")
    monkeypatch.chdir(world.clone())
    decisions = [decision for entry in world.entries("plan") for decision in entry["decisions"]]
    assert sorted(d["after"][0] for d in decisions if d["action"] != "keep") == lines


def test_the_example_of_following():
    (text,) = blocks(DOCS / "copies.md", "follow")
    before, upstream, after = (line.partition(":")[2].strip() for line in text.splitlines())
    assert edited(before, upstream) == SOURCE + after


@pytest.mark.parametrize(("before", "after"), rows("caps.md", "What a lift changes")[2:])
def test_an_example_of_lifting(before, after):
    assert edited(MET + before.strip("`"), config="") == after.strip("`")


def test_the_edit_of_a_dockerfile():
    lines = blocks(DOCS / "files.md", "diff")[0].splitlines(keepends=True)[2:]
    before = "".join(line[1:] for line in lines if line[0] != "+")
    after = "".join(line[1:] for line in lines if line[0] != "-")
    assert edited(before, "cmake>=3.24,<4", file="Dockerfile") == after.replace("<commit>", HEAD)


@each_page
def test_configs_are_valid(page):
    server = "https://github.com"
    home = locate("acme/app", server, None)
    for text in blocks(page, "toml"):
        whole = text if "version = 1" in text else blocks(DOCS / "config.md", "toml")[0] + text
        assert parse_config(whole.encode(), "the example", server, None, lambda: home).watch


@pytest.mark.parametrize("page", reference.PAGES, ids=lambda page: page.name)
def test_the_tables_that_are_made_from_the_code_are_current(page):
    assert page.read_text() == reference.renewed(page.read_text()), "run `make schema`"


def test_every_key_and_variable_is_documented():
    text = "".join((DOCS / page).read_text() for page in ("config.md", "until.md", "copies.md"))
    words = set(re.findall(r"\w+", " ".join(names_in(re.sub("(?s)```.*?```", "", text)))))
    for table in vars(schema).values():
        if isinstance(table, type) and issubclass(table, msgspec.Struct):
            assert set(table.__struct_fields__) <= words
    variables = set(re.findall(r"DRIFTBOT_[A-Z_]+[A-Z]\b", SOURCE_CODE)) - {"DRIFTBOT_GIT_TOKEN"}
    assert variables <= names_in(section("commands.md", "Variables"))


def test_the_reasons_and_outcomes_are_the_programs():
    assert names_in(" ".join(row[1] for row in rows("reports.md", "Reasons"))) == set(Reason)
    assert names_in(" ".join(row[0] for row in rows("reports.md", "Outcomes"))) == set(Outcome)


def test_each_finding_stands_beside_its_severity():
    shown = {kind: row[1] for row in rows("reports.md", "Findings") for kind in names_in(row[0])}
    snapshot = planned("foo", "foo").snapshot
    assert shown == {
        kind: rate(Finding(kind, "", "", (), Stuck("why")), snapshot).severity for kind in FindingKind
    }


def test_the_markers_keys_are_documented():
    keys = {key for table in (Marker, TrialRecord, Hold) for key in table.__struct_fields__}
    assert keys <= names_in(section("formats.md", "Pull requests and commits"))


def test_the_routes_are_the_servers():
    text = section("app.md", "Operate it")
    assert set(re.findall(r"`[A-Z]+ (/\w+)`", text)) == set(re.findall(r'Route\("(.*?)"', SOURCE_CODE))


def keys_in(value):
    if isinstance(value, dict):
        return set(value) | keys_in(list(value.values()))
    if isinstance(value, list):
        return {key for item in value for key in keys_in(item)}
    return set()


def test_the_json_has_the_keys_that_are_documented(world, tutorial, broken_flask, monkeypatch):
    monkeypatch.chdir(tutorial)
    commands = [
        "scan --write",
        "plan --checkout .",
        "why numpy",
        f"changed 2023-09-18 2023-10-02 -r {broken_flask}/requirements.txt",
    ]
    found = set()
    for command in commands:
        found |= keys_in(json.loads(world.cli(*command.split(), "--format", "json").stdout))
    # The rows of `bisect` and `env` come last, and are not compared.
    text = section("formats.md", "JSON").partition("| **`bisect`**")[0]
    objects = " ".join(re.findall(r"(?m)^\| .* \| (.*) \|$", text))
    assert found - {"format"} == names_in(objects)


@pytest.mark.parametrize("name", [name for name in vars(limits) if name.isupper()])
def test_every_limit_is_documented(name):
    value = getattr(limits, name)
    written = f"{value // 2**20} MiB" if value >= 2**20 else f"{value:,}"
    assert f"| {written}" in (DOCS / "limits.md").read_text()


def test_the_messages_to_look_up_are_the_programs():
    messages = re.findall(r'(?m)^\| "(.*?)" \|', (DOCS / "troubleshooting.md").read_text())
    assert messages
    assert [message for message in messages if message not in SOURCE_CODE] == []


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


def test_the_pages_that_the_code_names_exist():
    assert [path for path in re.findall(r"docs/[\w-]+\.md", SOURCE_CODE) if not (ROOT / path).exists()] == []


def test_the_files_that_the_architecture_names_exist():
    paths = re.findall(r"`(_\w+(?:/[\w.]+)*)`", (DOCS / "architecture.md").read_text())
    assert [path for path in paths if not (ROOT / "driftbot" / path).exists()] == []
