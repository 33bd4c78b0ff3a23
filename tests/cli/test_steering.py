"""`driftbot: ignore` wherever people write it, and "later" and "never" followed to the letter."""

import re

import pytest

from tests.world import MAIN

IGNORE, MET = "# driftbot: ignore", "Until: 2020-01-01"
PROJECT = '[project]\nname = "a"\nversion = "1"\n'
IGNORED = {
    "a/pyproject.toml": f'[tool.poetry.dependencies.idna]\nversion = "1.0"  {IGNORE}\n',
    "b/pyproject.toml": f'[tool.poetry.dependencies.idna]\n{IGNORE}\nversion = "1.0"\n',
    "c/pyproject.toml": f'{PROJECT}dependencies = [\n  "six",\n  "idna==1.0"]  {IGNORE}\n',
    "d/pyproject.toml": f'{PROJECT}dependencies = [\n  "idna==1.0", "six",  {IGNORE}\n]\n',
    "e/pyproject.toml": f'{PROJECT}{IGNORE}\ndependencies = ["idna==1.0",\n  "six"]\n',
    "f/pyproject.toml": f'{PROJECT}{IGNORE}\ndependencies = [\n  "six",\n  "idna==1.0",\n]\n',
    "g/install.sh": f"V=1.0\npip install idna==$V  {IGNORE}\n",
}


def planned(world, files):
    world.host.commit(MAIN, files)
    return world.plan()


def test_an_ignore_at_a_pin_counts_and_one_at_none_is_pointed_out(world):
    world.configure('pins.idna.policy = "align"', tracked=(), file=None, files=["**"])
    others = {
        "requirements.txt": "idna==2.0\n",
        "x/requirements.txt": f"{IGNORE}\n\nidna==1.0\n\n# Write driftbot: ignore to keep a pin.\n",
        "y/pyproject.toml": f'{PROJECT}dependencies = ["six",  {IGNORE}\n  "idna==1.0"]\n',
    }
    entry = planned(world, IGNORED | others)
    reasons = {d["file"]: d["reason"] for d in entry["decisions"] if d["package"] == "idna"}
    assert {path for path in reasons if reasons[path] == "ignored"} == set(IGNORED)
    assert [(f["file"], f["line"]) for f in entry["findings"] if f["kind"] == "unused"] == [
        ("x/requirements.txt", 1)
    ]


def written_above(text, line, number):
    lines = text.splitlines(keepends=True)
    indent = re.match(r"\s*", lines[number - 1])[0]
    return "".join([*lines[: number - 1], f"{indent}{line}\n", *lines[number - 1 :]])


@pytest.mark.parametrize(
    ("path", "text", "never", "above"),
    [
        ("install.sh", f'# {MET}\npip install \\\n  "idna<2"\n', IGNORE, 2),
        ("install.bat", f'REM {MET}\npip install "idna<2"\n', "REM driftbot: ignore", 2),
        (
            "scripts/a.py",
            f'# /// script\n# dependencies = [\n#   # {MET}\n#   "idna<2",\n# ]\n# ///\n',
            f"# {IGNORE}",
            4,
        ),
        (
            ".gitlab-ci.yml",
            f'a:\n  script:\n    # {MET}\n    - >\n      pip install\n      "idna<2"\n',
            IGNORE,
            4,
        ),
    ],
)
def test_the_lines_are_in_the_files_language_and_go_where_they_break_nothing(world, path, text, never, above):
    world.configure("", tracked=(), file=None, files=["**"])
    entry = planned(world, {path: text})
    advice = re.findall(r"\*\* write `(.*?)` above (?:`.*:(\d+)`|the pin)", entry["pull_request"]["body"])
    assert advice[1][0].lower() == never.lower()
    for (line, number), reason in zip(advice, ("kept-by-policy", "ignored"), strict=True):
        assert int(number or entry["decisions"][0]["line"]) == above
        steered = planned(world, {path: written_above(text, line, above)})
        assert ([d["reason"] for d in steered["decisions"]], steered["findings"]) == ([reason], [])


def test_where_no_comment_can_be_written_the_lines_are_for_the_config(world):
    pattern = '[[watch.pattern]]\nfile = "versions"\npackage = "idna"\npattern = "IDNA=(?P<version>.*)"\n'
    keys = {"tracked": (), "file": None, "files": ["**"], "more": pattern}
    world.configure('pins."*".policy = "align"', **keys)
    body = planned(world, {"versions": "IDNA=1.0\n", "req.txt": "idna==2.0\n"})["pull_request"]["body"]
    line = re.search(r"\*\*Never:\*\* set `(.*?)` for `idna` under `pins`", body)[1]
    world.configure(f'pins."*".policy = "align"\npins.idna.{line}', **keys)
    assert world.plan()["pull_request"] is None


def test_lines_with_conditions_of_their_own_are_each_put_off(world):
    world.configure("", tracked=())
    text = f'# {MET}\nidna<2; python_version < "3.12"\n# {MET}\nidna<3; python_version >= "3.12"\n'
    body = planned(world, {"req.txt": text})["pull_request"]["body"]
    line = re.search("write `(.*?)` above each of the package's lines", body)[1]
    assert planned(world, {"req.txt": text.replace("idna", f"{line}\nidna")})["pull_request"] is None


def test_each_pin_of_a_pull_request_gets_its_own_line(world):
    world.configure("", tracked=(), file=None, files=["**"])
    script = '# Until (idna): 2020-01-01\n# Until (six): 2020-01-01\npip install "idna<2" "six<2"\n'
    body = planned(world, {"install.sh": script})["pull_request"]["body"]
    assert re.findall(r"write `# Until \((\w+)\)", body) == ["idna", "six"]


def test_a_cap_that_was_left_behind_can_be_put_off_with_a_line_that_why_does_not_break(world, index):
    index.publish("idna", "1.0")
    index.publish("idna", "2.0")
    world.configure("auto = true", tracked=(), file=None)
    world.host.commit(MAIN, {"requirements.txt": "idna<2\n", "docs/requirements.txt": "idna<2\n"})
    body = planned(world, {"requirements.txt": "idna\n"})["pull_request"]["body"]
    line = re.search(r"\*\*Later:\*\* write `(.*?)`", body)[1]
    work = world.clone()
    assert f"`{line}`" in world.cli("why", "idna", "--checkout", work, COLUMNS="25").stdout
    assert planned(world, {"docs/requirements.txt": f"{line}\nidna<2\n"})["pull_request"] is None


def test_an_entry_with_files_aligns_to_no_other_file(world):
    config = 'pins.idna = { policy = "align", files = ["a/*", "b/*"] }'
    world.configure(config, tracked=(), file=None, files=["**"])
    entry = planned(world, {"a/req.txt": "idna==1\n", "b/req.txt": "idna==2\n", "c/req.txt": "idna==3\n"})
    assert [d["after"] for d in entry["decisions"]] == [["idna==2"], ["idna==2"], ["idna==3"]]
