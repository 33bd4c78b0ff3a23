"""A target, two upstream branches and a config, on the GitHub stand-in."""

import json
import os
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from driftbot._cli import main

ROOT = Path(__file__).parent.parent
DRIFTBOT = [sys.executable, "-m", "driftbot"]
APP, MAIN, NIGHTLY, RELEASE = "acme/app", "acme/app@main", "up/lib@nightly", "fork/lib@release/1"
BRANCH = "driftbot/tests/main"
FOLLOW = 'pins."*".policy = "follow"'


def isolate(monkeypatch, folder):
    """No test sees the developer's tokens, settings or cache, and no default leads off this machine."""
    for name in list(os.environ):
        if name.startswith(("GITHUB_", "GH_", "DRIFTBOT_", "PIP_", "UV_", "GIT_")):
            monkeypatch.delenv(name)
    # Container images often set this, and then each process that a test starts compiles driftbot anew.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    nowhere = (folder / "nowhere").as_uri()
    for name, value in {
        "GITHUB_SERVER_URL": nowhere,
        "PIP_INDEX_URL": nowhere,
        "PIP_CONFIG_FILE": "/dev/null",
        "UV_NO_CONFIG": "1",
        "GIT_CONFIG_GLOBAL": "/dev/null",
        "GIT_CONFIG_NOSYSTEM": "1",
        "NO_PROXY": "127.0.0.1",
        "DRIFTBOT_CACHE_DIR": str(folder / "cache"),
    }.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(folder)


def watch_text(extra="", tracked=(NIGHTLY,), **keys):
    keys = {
        "name": "tests",
        "repo": APP,
        "file": "req.txt",
        "python": ["3.11", "3.12", "3.13"],
        "platforms": ["linux-x86_64", "windows-amd64"],
    } | keys
    lines = ["[[watch]]", *(f"{key} = {json.dumps(value)}" for key, value in keys.items() if value), extra]
    for where in tracked:
        repo, branch = where.split("@")
        lines += ["[[watch.upstream]]", f'repo = "{repo}"', f'branches = ["{branch}"]', 'file = "ci.txt"']
    return "\n".join(lines) + "\n"


class World:
    def __init__(self, github, folder):
        self.github, self.host, self.folder = github, github.host, folder
        self.env = github.env() | {
            "DRIFTBOT_CACHE_DIR": str(folder / "cache"),
            "DRIFTBOT_WRITE_INTERVAL": "0",
        }
        github.user("maintainer")

    def configure(self, extra=FOLLOW, tracked=(NIGHTLY,), top="", more="", **keys):
        (self.folder / "driftbot.toml").write_text(
            f"version = 1\n{top}\n{watch_text(extra, tracked, **keys)}{more}"
        )

    def target(self, text, where=MAIN):
        return self.host.commit(where, {"req.txt": text})

    def upstream(self, text, where=NIGHTLY, **files):
        return self.host.commit(where, {"ci.txt": text, **files})

    def drifted(self, extra=FOLLOW, **keys):
        """The usual start: numpy has moved upstream, and the bot has a token."""
        self.target("six\nnumpy==1.0\n")
        self.sign_in()
        self.configure(extra, **keys)
        return self.upstream("numpy==2.0\n")

    def sign_in(self, login="robot[bot]"):
        self.env["GH_TOKEN"] = self.github.user(login, bot=login.endswith("[bot]"))

    def cli(self, *args, status=0, stdin=None, **env):
        """Run a command in this process, which is quick."""
        done = CliRunner().invoke(main, [str(arg) for arg in args], input=stdin, env=self.env | env)
        assert "driftbot failed" not in done.stderr, done.stderr
        assert status is None or done.exit_code == status, done.output
        return done

    def spawn(self, *args, env=None, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        return subprocess.Popen([*DRIFTBOT, *args], env=os.environ | self.env | (env or {}), **options)

    def entries(self, command, *args, **options):
        return json.loads(self.cli(command, "--format", "json", *args, **options).stdout)["watches"]

    def plan(self, *args, **options):
        (entry,) = self.entries("plan", *args, **options)
        return entry

    def run(self, **options):
        """Run, and check on the way that `plan` predicts it and writes nothing."""
        writes = len(self.github.writes)
        predicted = self.plan()
        assert len(self.github.writes) == writes
        (entry,) = self.entries("run", **options)
        assert entry | {"url": None} == predicted | {"url": None}
        return entry

    def quiet_run(self):
        writes = len(self.github.writes)
        entry = self.run()
        assert self.github.writes[writes:] == []
        return entry

    def clone(self, where=MAIN, name="work"):
        repo, branch = where.split("@")
        subprocess.run(["git", "clone", "-qb", branch, self.host.path(repo), self.folder / name], check=True)
        return self.folder / name

    def applied(self, file="req.txt"):
        """The file after `apply` in a new clone. A second plan must be empty."""
        work = self.clone(name=f"work{len(list(self.folder.iterdir()))}")
        self.cli("apply", "--checkout", work)
        self.cli("plan", "--check", "--checkout", work)
        return (work / file).read_bytes().decode()

    @property
    def pulls(self):
        return self.github.pulls(APP)

    def offered(self, branch=BRANCH):
        return self.host.read(f"{APP}@{branch}", "req.txt").decode()


def verdicts(entry):
    return {d["package"]: f"{d['action']} {d['reason']}" for d in entry["decisions"]}


def decision(entry, package):
    return next(d for d in entry["decisions"] if d["package"] == package)


def found(entry, *kinds):
    """(kind, package, where, cell) for each finding of these kinds."""
    return {
        (f["kind"], f["package"], f["where"], cell)
        for f in entry["findings"]
        for cell in f["cells"] or [None]
        if not kinds or f["kind"] in kinds
    }


def source(commit, branch="nightly"):
    return f"# Source: up/lib ci.txt @ {commit} ({branch})\n"
