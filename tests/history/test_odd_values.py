"""Commits that git keeps although they are malformed. Each costs one answer at most."""

import json
import subprocess

import pytest

from tests.world import APP, MAIN

PINS = "# Until: 2020-01-01\nsix<2\n"
GOOD = b"A <a@example.invalid> 1640000000 +0000"
NO_DATE = {
    "a year of five digits": b"A <a@example.invalid> 999999999999 +0000",
    "a time past 64 bits": b"A <a@example.invalid> " + b"9" * 5000 + b" +0000",
    "a time before 1970": b"A <a@example.invalid> -1 +0000",
    "a word for a time": b"A <a@example.invalid> never",
    "no person": b"",
}
ODD_TEXT = {
    "no message": b"\n",
    "bytes that are no text": b"\n\xff\xfe\x1b[31m\r##[error]\n",
    "a zero byte": b"\na\0b\n",
    "an unknown encoding": b"encoding nonsense\n\n\xe9\n",
    "a huge subject": b"\n" + b"x" * 300_000,
}


def commit(world, person, rest):
    """The tip brings a second cap, and files whose names are odd."""
    world.host.commit(MAIN, {"req.txt": PINS}, date="2021-06-01T12:00:00Z")
    work = world.clone()
    (work / "req.txt").write_text(PINS + PINS.replace("six", "idna"))
    for name in ("\udcff-requirements.txt", "a\nb-requirements.txt", ":requirements.txt"):
        (work / name).write_text("attrs<2\n")

    def git(*arguments, stdin=None):
        done = subprocess.run(["git", "-C", work, *arguments], input=stdin, capture_output=True, check=True)
        return done.stdout.strip()

    git("add", "--all")
    fields = git("write-tree"), git("rev-parse", "HEAD"), person, person, rest
    text = b"tree %s\nparent %s\nauthor %s\ncommitter %s\n%s" % fields
    sha = git("hash-object", "-w", "-t", "commit", "--literally", "--stdin", stdin=text).decode()
    git("update-ref", "HEAD", sha)
    git("push", "-q", world.host.path(APP), "HEAD:main")
    world.configure("", ())
    return work, sha


def ages(world, work):
    """From the server, from the checkout, and by `scan`."""
    found = []
    for entry in (world.plan(), world.plan("--checkout", work)):
        found.append({one["package"]: one["until"]["since"] for one in entry["decisions"]})
    pins = json.loads(world.cli("scan", work, "--offline", "--format", "json").stdout)["pins"]
    return [*found, {pin["package"]: pin["since"] for pin in pins if pin["file"] == "req.txt"}]


@pytest.mark.parametrize("name", NO_DATE)
def test_a_commit_without_a_date_is_named_and_costs_one_age(world, name):
    work, sha = commit(world, NO_DATE[name], b"\nCap idna\n")
    assert ages(world, work) == [{"six": "2021-06-01", "idna": None}] * 3
    assert sha in world.cli("plan").stderr


@pytest.mark.parametrize("name", ODD_TEXT)
def test_an_odd_message_costs_nothing(world, name):
    work, _ = commit(world, GOOD, ODD_TEXT[name])
    assert ages(world, work) == [{"six": "2021-06-01", "idna": "2021-12-20"}] * 3
