"""The manual's examples are run, and its lists are held against the code."""

import os
import re
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest

from driftbot._config import schema
from driftbot._config.load import parse_config
from driftbot._policy.decisions import Reason
from driftbot._policy.findings import FindingKind
from driftbot._report.result import Outcome
from driftbot._util import limits
from tests import therock
from tests.world import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text())


def test_the_examples_of_commands(world):
    """They run in order, in a checkout of a sample TheRock. `…` stands for any text."""
    therock.populate(world.host)
    world.sign_in()
    work = world.clone(therock.MAIN)
    world.clone(therock.NIGHTLY, "pytorch")
    env = os.environ | world.env | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    examples = re.findall(
        r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks(ROOT / "docs/commands.md", "console"))
    )
    assert {"init", "plan", "apply", "run", "derive", "env", "validate", "schema"} <= {
        word for command, _ in examples for word in command.split()
    }
    for command, expected in examples:
        done = subprocess.run(command, shell=True, cwd=work, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        shown = re.sub(r"(?m) +$", "", done.stdout)
        assert re.fullmatch(re.escape(expected).replace("…", ".*"), shown, re.S), f"{command}\n{shown}"


@pytest.mark.parametrize(
    "text", [text for page in PAGES for text in blocks(page, "toml") if "version = 1" in text]
)
def test_whole_configs_are_valid(text):
    assert parse_config(text.encode(), "the example", "https://github.com", None).watch


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_key_kind_variable_and_limit_is_documented():
    manual = "".join(page.read_text() for page in PAGES)
    source = "".join(path.read_text() for path in (ROOT / "driftbot").rglob("*.py"))
    tables = (
        value
        for value in vars(schema).values()
        if isinstance(value, type) and issubclass(value, msgspec.Struct)
    )
    names = {field for table in tables for field in table.__struct_fields__} | {
        *FindingKind,
        *Reason,
        *Outcome,
    }
    names |= set(re.findall(r"DRIFTBOT_[A-Z_]+[A-Z]\b", source)) - {"DRIFTBOT_GIT_TOKEN"}
    assert [name for name in names if not re.search(rf"[`.]{name}[`\]]", manual)] == []
    page = (ROOT / "docs/limits.md").read_text()
    for value in (value for name, value in vars(limits).items() if name.isupper()):
        assert (f"| {value // 2**20} MiB" if value >= 2**20 else f"| {value:,}") in page
