"""`scan` and `plan` agree about every pin of generated repositories."""

import json
import random

import pytest

from tests.world import MAIN

PACKAGES = [f"lib{number}" for number in range(14)]
FILES = {
    "requirements.txt": "{comment}{pin}\n\n",
    "ci/requirements.txt": "{comment}{pin}\n\n",
    "requirements-min.txt": "{comment}{pin}\n\n",
    "Dockerfile": '{comment}RUN pip install "{pin}"\n\n',
}
VALUES = ["", "==1.0", "==2.0", "==2.0+cpu", "<2", "<3", "<3", ">=1,<3", "~=2.0"]
PROSE = ["unpin after 2020-01-01", "unpin after 2999-01-01", "for now", "driftbot: ignore"]
COMMENTS = [
    *[""] * 5,
    *PROSE,
    *["Until: 2020-01-01", "Until: 2999-01-01", "Until: {other}>=3", "Until: when it suits"],
    *["Keep in sync with /requirements.txt", "Keep in sync with ci/requirements.txt"] * 2,
]
FINDINGS = {"condition-met": "liftable", "drifted": "drifted-copy", "left-behind": "left-behind"}


def commits(chance):
    """Two commits. The second changes some lines, and raises some packages in one of their places."""
    lines = {}
    for package in PACKAGES:
        usual = chance.choice(VALUES)
        for path in chance.sample(list(FILES), 3):
            comment = chance.choice(COMMENTS).format(other=chance.choice(PACKAGES))
            lines[path, package] = comment, chance.choice([usual, usual, chance.choice(VALUES)])
    for day in ("2020-06-01", "2021-02-01"):
        files = dict.fromkeys(FILES, "") | {"Dockerfile": "FROM python\n"}
        for (path, package), (comment, value) in lines.items():
            files[path] += FILES[path].format(comment=comment and f"# {comment}\n", pin=package + value)
        yield day, files
        for place in chance.sample(list(lines), 12):
            lines[place] = lines[place][0], chance.choice(["", "==3.0", "<3"])


@pytest.mark.parametrize("seed", range(3))
def test_scan_finds_exactly_what_plan_would_edit(world, index, monkeypatch, seed):
    chance = random.Random(seed)
    for package in PACKAGES:
        for version, day in (("1.0", "2019-01-01"), ("2.0", "2019-06-01"), ("3.0", "2021-01-01")):
            # Some newest releases cannot be installed, so that the install check holds edits back.
            tags = ["cp27-cp27m-win32"] if version == "3.0" and chance.random() < 0.2 else ["py3-none-any"]
            index.publish(package, version, tags, uploaded=f"{day}T00:00:00Z")
    for day, files in commits(chance):
        world.host.commit(MAIN, files, date=day)
    monkeypatch.chdir(world.clone())

    planned = set()
    for decision in (decision for entry in world.entries("plan") for decision in entry["decisions"]):
        place = decision["file"], decision["package"]
        if decision["reason"] in FINDINGS:
            planned.add((FINDINGS[decision["reason"]], *place))
        elif decision["reason"] == "on-trial" and "yes" in [
            e["answer"] for e in decision["until"]["evidence"]
        ]:
            planned.add(("liftable", *place))
    findings = json.loads(world.cli("scan", "--format", "json").stdout)["findings"]
    scanned = {(f["kind"], f["file"], f["package"]) for f in findings if f["kind"] in FINDINGS.values()}
    assert scanned == planned
    assert planned
