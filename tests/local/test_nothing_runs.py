"""No command runs a program that a repository names, or gives a credential to any child but git."""

import json
import subprocess
from pathlib import Path

import pytest

from driftbot._cli import main
from driftbot._git.checkout import Checkout
from tests.local.armed import ATTRIBUTES, Armed
from tests.service import NO_SWEEPS, SECRET, Redis, Service, push
from tests.standin import submodule
from tests.tools import needs
from tests.world import FOLLOW, MAIN, NIGHTLY, watch_text

PINS = "# Until: 2020-01-01\nsix<2\n# Source: acme/app ci.txt @ {}\nnumpy==1.0\n# for now\nidna<2\n"
NEXT_DOOR = '[watch.install_check]\ntransitive = true\n[[watch.upstream]]\nfile = "ci.txt"'

# A command that is not named here is run with no arguments, which must then be enough for it.
ARGUMENTS = {
    "scan": [[], ["--offline"], ["--write"]],
    "plan": [[], ["--checkout", "."]],
    "derive": [[NIGHTLY], ["--file", "req.txt"]],
    "env": [["req.txt", "--against", NIGHTLY, "--python", "3.12"]],
    "init": [["--config", "new.toml"]],
    "why": [["six"]],
    "changed": [["2021-01-01", "2022-01-01", "-r", "a.in"]],
    "bisect": [["--with", "six; os_name == 'none'", "--good", "2021-01-01", "--", "true"]],
}
SERVICES = ("serve", "worker")

# Python loads this in every process that is started, and tells it of each child, however that is made.
SPY = """
import json, os, sys

def note(event, details):
    if event in ("subprocess.Popen", "os.posix_spawn", "os.exec"):
        command, variables = details[1], details[-1]
    elif event == "os.system":
        command, variables = details, None
    else:
        return
    child = [os.fsdecode(word) for word in command], str(dict(os.environ if variables is None else variables))
    with open(os.path.join(os.path.dirname(__file__), "children"), "a") as file:
        file.write(json.dumps(child) + "\\n")

sys.addaudithook(note)
"""


@pytest.fixture
def armed(world, index, monkeypatch):
    """The checkout is also an upstream, so it serves fetches too. An old version of a file is missing."""
    for package in ("six", "numpy", "idna"):
        index.publish(package, "1.0", uploaded="2020-01-01T00:00:00Z")
        index.publish(package, "2.0", uploaded="2021-06-01T00:00:00Z")
    world.upstream("numpy==2.0\n")
    first = world.host.commit(MAIN, {"req.txt": "six\n", "ci.txt": "numpy==1.0\n", "a.in": "six\n"})
    modules = '[submodule "lib"]\npath = lib\nurl = ../../up/lib.git\n'
    files = {".gitattributes": ATTRIBUTES, ".gitmodules": modules, "lib": submodule(world.host.head(NIGHTLY))}
    world.host.commit(MAIN, files | {"req.txt": PINS.format(first), "ci.txt": "numpy==2.0\n"})
    work = world.clone()
    unpack(work)
    armed = Armed(work, world.folder / "traps")
    armed.lose("HEAD~:req.txt")
    (work / "ci.txt").write_text("numpy==2.0  # not committed\n")
    watch = watch_text(f"{FOLLOW}\n{NEXT_DOOR}", [NIGHTLY, "./@main"], python=["3.12"], platforms=None)
    (work / "driftbot.toml").write_text(f"version = 1\n{NO_SWEEPS}\n{watch}")
    (world.folder / "spy").mkdir()
    (world.folder / "spy/sitecustomize.py").write_text(SPY)
    world.env["PYTHONPATH"] = str(world.folder / "spy")
    monkeypatch.chdir(work)
    return armed


def unpack(work):
    for pack in work.glob(".git/objects/pack/*.pack"):
        data = pack.read_bytes()
        for file in pack.parent.glob(f"{pack.stem}.*"):
            file.unlink()
        subprocess.run(["git", "-C", work, "unpack-objects", "-q"], input=data, check=True)


def run_command(world, command):
    world.sign_in()
    world.env["GITHUB_TOKEN"] = world.env["GH_TOKEN"]
    for arguments in ARGUMENTS.get(command, [[]]):
        process = world.spawn(command, *arguments)
        output = "".join(process.communicate())
        assert process.returncode in (0, 1), f"{command} did not do its work; see ARGUMENTS\n{output}"
    return [world.env["GH_TOKEN"]]


def run_service(world, command, request):
    app = world.github.app()
    world.env |= app
    if command == "worker":
        redis = Redis(world.folder)
        request.addfinalizer(redis.stop)
        world.env["DRIFTBOT_QUEUE_URL"] = redis.url
        request.addfinalizer(Service(world, "worker").kill)
    server = Service(world, "serve")
    request.addfinalizer(server.kill)
    server.deliver("push", push(MAIN))
    server.settle()
    assert world.pulls
    return [SECRET, app["DRIFTBOT_PRIVATE_KEY"].splitlines()[1], *world.github.tokens]


def commands():
    for name in main.list_commands(None):
        yield pytest.param(name, marks=[needs("redis-server")] if name == "worker" else [])


@pytest.mark.parametrize("command", list(commands()))
def test_a_command_runs_no_code_and_keeps_its_credentials(world, armed, command, request):
    secrets = run_service(world, command, request) if command in SERVICES else run_command(world, command)
    assert armed.ran == set()
    record = world.folder / "spy/children"
    children = [json.loads(line) for line in record.read_text().splitlines()] if record.exists() else []
    for words, variables in children:
        if words[0] != "git" and words[2:5] != ["-m", "driftbot", "worker"]:
            assert not [secret for secret in secrets if secret in f"{words} {variables}"], words
    if command in ("plan", *SERVICES):
        assert {"git", "uv"} <= {Path(words[0]).name for words, _ in children}


def test_the_traps_catch_a_git_that_has_no_guards(armed):
    for command in (
        "status",
        "diff",
        "log -1",
        "log -1 -p",
        "cat-file blob HEAD~:req.txt",
        "tag x",
        "add a.in",
    ):
        armed.git(*command.split())
    armed.git("credential", "fill", stdin=b"url=https://example.invalid\n")
    armed.git("hash-object", "--path=x", "--stdin")
    kinds = "core.fsmonitor gpg.program ext core.sshCommand remote.folder.uploadpack credential.helper"
    assert armed.ran >= {*kinds.split(), "filter.trap.clean", "hook.reference-transaction"}


def test_a_folder_that_serves_a_fetch_fetches_nothing_itself(world, armed):
    """Some releases of git leave that to a variable."""
    armed.lose("HEAD:ci.txt")
    assert "ci.txt" in world.cli("plan", status=3, GIT_NO_LAZY_FETCH="0").stdout
    assert armed.ran == set()


@pytest.mark.parametrize("command", ["status", "log", "diff", "show", "fetch", "submodule", "-c"])
def test_a_git_command_that_cannot_be_guarded_is_refused(tmp_path, command):
    with pytest.raises(ValueError, match="could run a program"):
        Checkout(tmp_path, 10).objects.git(command)
