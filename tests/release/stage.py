"""Saves what a release left on the stand-in, puts it back, and calls a driftbot on it."""

import dataclasses
import itertools
import json
import re
import subprocess
from pathlib import Path

from tests.service import SECRET, push
from tests.standin import Issue, Pull
from tests.standin.forge import Comment, Event, Report
from tests.world import APP

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/help.json"))


def load(path):
    return json.loads(path.read_text())


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def as_json(value):
    return json.dumps(value, indent=1, ensure_ascii=False) + "\n"


class Stage:
    """A world and an index. Their addresses differ from run to run, so files hold made-up ones."""

    def __init__(self, world, index):
        self.world, self.github, self.host, self.index = world, world.github, world.host, index
        self.published = []
        self.addresses = {
            "file:///git.invalid": world.host.url,
            "http://github.invalid": world.github.server_url,
            "http://index.invalid/simple/": index.url,
            "/folder.invalid": str(world.folder),
        }
        world.sign_in()
        world.env["PIP_INDEX_URL"] = index.url

    def portable(self, text):
        for made_up, real in self.addresses.items():
            text = text.replace(real, made_up)
        return text

    def local(self, text):
        for made_up, real in self.addresses.items():
            text = text.replace(made_up, real)
        return text

    def publish(self, name, version, **options):
        self.published.append({"name": name, "version": version, **options})
        self.index.publish(name, version, **options)

    def save(self, scene):
        heads = {}
        for path in sorted(self.host.root.glob("*/*.git")):
            repo = f"{path.parent.name}/{path.stem}"
            heads[repo] = self.host.default_branch(repo)
            write(
                scene / f"{repo.replace('/', '--')}.fi", self.host.run(repo, "fast-export", "--all").decode()
            )
        state = {
            "default_branches": heads,
            "issues_and_pulls": [dataclasses.asdict(item) for item in self.github.items],
            "published": self.published,
        }
        if self.github.check_runs:
            state["check_runs"] = [dataclasses.asdict(run) for run in self.github.check_runs]
        for item in state["issues_and_pulls"]:
            item.pop("omit_patch", None)
            item.pop("mergeable", None)
        write(scene / "github.json", self.portable(as_json(state)))
        write(scene / "driftbot.toml", self.portable((self.world.folder / "driftbot.toml").read_text()))

    def restore(self, scene):
        state = json.loads(self.local((scene / "github.json").read_text()))
        for repo, branch in state["default_branches"].items():
            self.host.commit(f"{repo}@{branch}", {})  # This makes the repository; the import replaces it.
            stream = (scene / f"{repo.replace('/', '--')}.fi").read_bytes()
            self.host.git(repo, "fast-import", "--quiet", "--force", stdin=stream)
        for fields in state["issues_and_pulls"]:
            fields["comments"] = [Comment(**comment) for comment in fields["comments"]]
            fields["events"] = [Event(**event) for event in fields["events"]]
            self.github.items.append(Pull(**fields) if "head" in fields else Issue(**fields))
        self.github.check_runs += [Report(**run) for run in state.get("check_runs", [])]
        self.github.ids = itertools.count(100_000)
        for release in state["published"]:
            self.publish(**release)
        write(self.world.folder / "driftbot.toml", self.local((scene / "driftbot.toml").read_text()))

    def observe(self, call, run):
        """What a user sees of one call. `run(args, stdin, env)` gives the exit status, stdout and stderr."""
        work = self.world.clone() if "work" in call["args"] else None
        app = self.github.app() if "DRIFTBOT_APP_ID" in call["env"] else {}
        write(self.world.folder / "app.pem", app.get("DRIFTBOT_PRIVATE_KEY", ""))
        secrets = app | {"GITHUB_TOKEN": self.world.env["GH_TOKEN"]}
        env = {name: secrets[name] if value == "VALID" else value for name, value in call["env"].items()}
        earlier = len(self.github.writes)
        status, stdout, stderr = run(call["args"], call["stdin"], env)
        seen = {"status": status, "writes": len(self.github.writes) - earlier}
        if stdout.startswith("{"):
            seen["json"] = json.loads(self.portable(stdout))
        if call["args"][0] == "derive":
            seen["stdout"] = stdout
        if "DRIFTBOT_LOG_LEVEL" in env:
            seen["logs_in_json"] = stderr.startswith("{")
        if work:
            seen["file"] = (work / "req.txt").read_text()
        seen["pulls"] = [
            {
                "number": pull.number,
                "state": pull.state,
                "head": pull.head,
                "draft": pull.draft,
                "labels": list(pull.labels),
                "reviewers": list(pull.reviewers),
                "comments": len(pull.comments),
            }
            for pull in self.github.pulls(APP)
        ]
        return seen


def finished(process, stdin=None):
    """The exit status, stdout and stderr of a process, which is killed if it does not end."""
    try:
        stdout, stderr = process.communicate(stdin, timeout=120)
    except subprocess.TimeoutExpired:
        process.kill()
        raise
    return process.returncode, stdout, stderr


def flags(help_text):
    """Each flag in a command's help: whether it takes a value, its choices and its default."""
    options = help_text.partition("\nOptions:\n")[2].partition("\n\n")[0]
    found = {}
    for entry in re.split(r"(?m)^  (?=-)", options)[1:]:
        head = re.split(r"  |\n", entry)[0]
        words = head.replace(",", "").split()
        choices = re.search(r"\[(.*)\]", head)
        default = re.search(r"\[default: ([^];]*)", " ".join(entry.split()))
        for name in (word for word in words if word.startswith("-")):
            found[name] = {
                "takes_value": not words[-1].startswith("-"),
                "choices": choices[1].split("|") if choices else [],
                "default": default[1] if default else None,
            }
    return found


def served(service):
    """The status of each kind of request, and each metric with its type and its labels' names."""
    form = {"Content_Type": "application/x-www-form-urlencoded"}
    statuses = {
        "healthz": service.request("GET", "/healthz")[0],
        "metrics": service.request("GET", "/metrics")[0],
        "ping": service.deliver("ping", {}),
        "ping-as-a-form": service.deliver("ping", b"payload=%7B%7D", **form),
        "unused-event": service.deliver("star", {}),
        "push": service.deliver("push", push(f"{APP}@main")),
        "malformed": service.deliver("push", b"{"),
        "wrong-signature": service.deliver("ping", {}, X_Hub_Signature_256=f"sha256={SECRET.encode().hex()}"),
        "no-signature": service.deliver("ping", {}, X_Hub_Signature_256=""),
    }
    text = service.request("GET", "/metrics")[1]
    types = dict(re.findall(r"(?m)^# TYPE (\S+) (\S+)$", text))
    metrics = {
        name: {"type": types.get(name), "labels": re.findall(r'(\w+)="', labels)}
        for name, labels in re.findall(r"(?m)^(driftbot_\w+)(\S*) ", text)
        if not name.endswith("_created")
    }
    return {"statuses": statuses, "metrics": metrics}
