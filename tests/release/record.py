"""Records what a release writes and answers. README.md says how to run it."""

import contextlib
import os
import re
import shlex
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

from tests import therock
from tests.package_index import PackageIndex, binary
from tests.release.stage import Stage, as_json, finished, served, write
from tests.service import NO_SWEEPS, Service, eventually, push
from tests.standin import GitHub
from tests.world import APP, BRANCH, FOLLOW, MAIN, NIGHTLY, RELEASE, World, watch_text

SCENES = {}


class Release(World):
    """A world whose driftbot is the one installed in a release's checkout."""

    checkout = None

    def spawn(self, *args, env=None, **options):
        bare = {"PATH": os.environ["PATH"], "HOME": str(self.folder), "PIP_CONFIG_FILE": os.devnull}
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        options = pipes | {"text": True, "cwd": self.folder} | options
        command = [self.checkout / ".venv/bin/driftbot", *args]
        return subprocess.Popen(command, env=bare | self.env | (env or {}), **options)

    def do(self, *args, status=0, **options):
        ended, stdout, stderr = finished(self.spawn(*args, **options))
        assert ended == status, stdout + stderr
        return stdout

    def answer(self, args, stdin, env):
        return finished(self.spawn(*args, env=env), stdin)


@contextlib.contextmanager
def new_stage():
    with tempfile.TemporaryDirectory() as name, GitHub(Path(name, "host")) as github, PackageIndex() as index:
        yield Stage(Release(github, Path(name).resolve()), index)


def call(line, stdin=None, **env):
    return {"args": shlex.split(line), "stdin": stdin, "env": env}


PLAN, RUN = call("plan --format json"), call("run --format json")


def scene(**calls):
    """A scene leaves a state behind. Each of its calls is then made on a fresh copy of that state."""

    def register(build):
        SCENES[build.__name__] = build, calls or {"run": RUN}
        return build

    return register


FREEZE = "torch==2.9.1+rocm7.10.0\nnumpy==2.5.1\nsix==1.0\n"
ENV = f"env - --format json --python 3.12 --platform linux-x86_64 --against {NIGHTLY}"
APP_KEY = {"GH_TOKEN": "", "DRIFTBOT_APP_ID": "VALID"}
SECONDS = ("GIT_TIMEOUT", "API_TIMEOUT", "MAX_WAIT", "WRITE_INTERVAL", "RETRY_DELAY")


@scene(
    plan=PLAN,
    run=RUN,
    plan_without_token=call("plan --format json", GH_TOKEN=""),
    plan_checkout=call("plan --format json --checkout work --base main --watch tests"),
    check=call("plan --check"),
    fail_on_found=call("plan --fail-on conflict"),
    fail_on_each_other_kind=call(
        "plan --fail-on overridden --fail-on disagreement --fail-on marker-gap --fail-on marker-overlap"
        " --fail-on stuck --fail-on no-wheel --fail-on requires-python --fail-on yanked --fail-on no-release"
        " --fail-on unresolvable --fail-on installable-again --fail-on index-option"
    ),
    fail_on_typo=call("plan --fail-on conflcit"),
    no_such_config=call("plan --config missing.toml"),
    no_such_watch=call("plan --watch missing"),
    failed_read=call("plan --format json --check", GITHUB_SERVER_URL="file:///nowhere.invalid"),
    run_without_token=call("run", GH_TOKEN=""),
    apply=call("apply --checkout work"),
    derive=call(f"derive {NIGHTLY} numpy"),
    derive_constraints=call(f"derive {NIGHTLY}:ci.txt --constraints"),
    derive_unlisted=call(f"derive {NIGHTLY} missing"),
    env=call(ENV, FREEZE),
    env_nightly=call(ENV, "torch==2.15.0a0+rocm7.11.0a20260108\nnumpy==2.0\n"),
    env_of_nothing=call("env -", "hello\n"),
    GITHUB_TOKEN=call("plan --format json", GH_TOKEN="", GITHUB_TOKEN="VALID"),
    DRIFTBOT_PRIVATE_KEY=call("plan --format json", **APP_KEY, DRIFTBOT_PRIVATE_KEY="VALID"),
    DRIFTBOT_PRIVATE_KEY_FILE=call("plan --format json", **APP_KEY, DRIFTBOT_PRIVATE_KEY_FILE="app.pem"),
    DRIFTBOT_LOG_LEVEL_and_FORMAT=call("plan", DRIFTBOT_LOG_LEVEL="debug", DRIFTBOT_LOG_FORMAT="json"),
    DRIFTBOT_WEBHOOK_SECRET_missing=call("serve --port 0"),
    DRIFTBOT_QUEUE_URL_wrong=call("worker", DRIFTBOT_QUEUE_URL="nonsense"),
    seconds=call("plan", **{f"DRIFTBOT_{name}": "60.5" for name in SECONDS}),
    **{f"DRIFTBOT_{name}_wrong": call("plan", **{f"DRIFTBOT_{name}": "soon"}) for name in SECONDS},
)
def drifted(world, stage):
    world.target("six\nnumpy==1.0\nown==1\n")
    world.upstream("numpy==2.0\nsix==1.0\nextra[more]==3\n")
    world.configure('pins.numpy.policy = "follow"')


def offer(world, extra=FOLLOW, **keys):
    world.drifted(extra, **keys)
    world.do("run")
    return world.pulls[0]


@scene()
def still_open(world, stage):
    """The marker's digests cover several kinds of value, a drop, and an included file."""
    files = {"req.txt": "-r more.txt\nnumpy==1.0\nfloor>=1\nold<2\n", "more.txt": "six[x]==1.0  # why\n"}
    world.host.commit(MAIN, files)
    split = 'numpy==2.0; python_version < "3.13"\nnumpy==2.1; python_version >= "3.13"\n'
    world.upstream(f"{split}floor>=2\nsix==1.10.0\n")
    world.configure(f'{FOLLOW}\npins.old = {{ policy = "keep", until.date = 2020-01-01 }}')
    world.do("run")
    world.host.commit(MAIN, {"README": "A commit that changes no pin.\n"})
    world.host.commit(NIGHTLY, {"README": "A commit that changes no pin.\n"})


@scene()
def open_in_pyproject(world, stage):
    world.host.commit(MAIN, {"pyproject.toml": '[project]\nname = "app"\ndependencies = ["numpy==1.0"]\n'})
    world.upstream("numpy==2.0\n")
    world.configure(file="pyproject.toml")
    world.do("run")


@scene()
def outdated(world, stage):
    offer(world)
    world.upstream("numpy==3.0\n")


@scene()
def updated(world, stage):
    outdated(world, stage)
    world.target("six\nnumpy==1.0\nnew\n")
    world.do("run")


@scene()
def unwanted(world, stage):
    offer(world)
    world.upstream("numpy==1.0\n")


@scene()
def unfinished(world, stage):
    world.drifted(f'{FOLLOW}\npull_request = {{ labels = ["deps"], reviewers = ["maintainer"] }}')
    world.github.retry_after = 3600
    world.github.fail("403-secondary", match="POST .*/labels", times=None)
    world.do("run", status=3)


@scene()
def withdrawn(world, stage):
    """The token is a person's, so only the marker tells this closing from a refusal."""
    world.drifted()
    world.sign_in("maintainer")
    world.do("run")
    world.upstream("numpy==1.0\n")
    world.do("run")
    world.upstream("numpy==2.0\n")


@scene()
def refused(world, stage):
    world.github.close(offer(world), "maintainer")


@scene()
def refused_then_moved(world, stage):
    refused(world, stage)
    world.upstream("numpy==3.0\n")


@scene()
def refused_then_labelled(world, stage):
    refused(world, stage)
    world.github.label(world.pulls[0], "driftbot-retry", "maintainer")


@scene()
def merged(world, stage):
    world.github.merge(offer(world), "maintainer", "squash")


@scene()
def merged_then_undone(world, stage):
    merged(world, stage)
    world.target("six\nnumpy==1.0\n")


@scene()
def blocked(world, stage):
    outdated(world, stage)
    world.host.commit(f"{APP}@{BRANCH}", {"notes.txt": "Mine.\n"}, author="maintainer")
    world.do("run")


@scene()
def dashboard(world, stage):
    world.host.commit(MAIN, {"docs.txt": "numpy==1.0\n"})
    offer(world, top="dashboard = true", more=watch_text(name="docs", file="docs.txt"))
    (issue,) = world.github.issues(APP)
    issue.body = f"Ask the release team first.\n\n{issue.body}"
    world.upstream("numpy==3.0\n")


@scene(plan=PLAN, apply=call("apply --checkout work"))
def comments(world, stage):
    """The release writes all three comments. Then the config stops naming the pins, and upstream moves."""
    for name in ("numpy", "dated", "waiting", "fixed", "img"):
        stage.publish(name, "1.0", tags=binary(11, 12) if name == "img" else binary(11, 12, 13))
        stage.publish(name, "2.0")
    lines = "numpy=={0}\n\ndated=={0}\n\nwaiting=={0}\n\nfixed=={0}\n\nimg=={0}\n"
    world.target(lines.format("1.0"))
    start = world.upstream(lines.format("2.0"), **{"code.py": "broken = True\n"})
    for branch in ("slow", "fix"):
        world.host.commit(f"up/lib@{branch}", {"code.py": f"broken = '{branch}'\n"}, parents=[start])
        fix = world.github.open_pull("up/lib", branch, "nightly", "Fix it", "", "maintainer")
    world.configure(
        'pins.numpy.policy = "follow"\npins.img.policy = "repair"\ninstall_check = {}\n'
        'pins.dated = { policy = "follow", until.date = 2999-01-01 }\n'
        'pins.waiting = { policy = "follow", until.pr = "up/lib#1" }\n'
        'pins.fixed = { policy = "follow", until.pr = "up/lib#2" }'
    )
    world.do("run")
    world.github.merge(world.pulls[0], "maintainer")
    world.github.merge(fix, "maintainer")
    world.configure("")
    world.upstream(lines.format("2.0").replace("numpy==2.0", "numpy==1.5").replace("img==2.0", "img==3.0"))


def open_trial(world, stage):
    for version in ("1.0", "2.0"):
        stage.publish("numpy", version)
    world.target("six\n# Until: CI passes\nnumpy>=1,<2\n")
    world.configure('trial.checks = ["test*"]', tracked=())
    world.do("run")
    return world.pulls[0]


@scene()
def trial_waiting(world, stage):
    world.github.check(APP, open_trial(world, stage).head_sha, "test", None)


@scene()
def trial_green(world, stage):
    """Its check has passed, and no run has seen that yet."""
    world.github.check(APP, open_trial(world, stage).head_sha, "test", "success")


@scene()
def trial_passed(world, stage):
    trial_green(world, stage)
    world.do("run")


@scene()
def trial_failed(world, stage):
    world.github.check(APP, open_trial(world, stage).head_sha, "test", "failure")


@scene()
def trial_refused(world, stage):
    world.github.close(open_trial(world, stage), "maintainer")


@scene()
def per_package(world, stage):
    """Of three pull requests, one stays open, one is refused and one is no longer wanted."""
    world.host.commit(MAIN, dict.fromkeys(("req.txt", "docs.txt"), "attrs==1.0\nnumpy==1.0\nsix==1.0\n"))
    world.upstream("attrs==2.0\nnumpy==2.0\nsix==2.0\n")
    world.configure(f'{FOLLOW}\npull_request.per = "package"', file=None, files=["req.txt", "docs.txt"])
    world.do("run")
    world.github.close(world.pulls[1], "maintainer")
    world.upstream("attrs==2.0\nnumpy==2.0\nsix==1.0\n")


@scene(plan=PLAN, apply=call("apply --checkout work"))
def mirror(world, stage):
    """The release writes the `Mirror:` comment. Then upstream adds, moves and removes a package."""
    world.target("numpy==1.0\nsix==1.0\n")
    world.upstream("numpy==2.0\nsix==1.0\n")
    world.configure('pins."*".policy = "mirror"')
    world.do("run")
    world.github.merge(world.pulls[0], "maintainer")
    world.upstream("attrs==1.0\nnumpy==3.0\n")


CONFIG_CALLS = {"validate": call("validate"), "plan": PLAN}


@scene(**CONFIG_CALLS)
def config_from_init(world, stage):
    world.drifted()
    world.do("run")
    world.github.merge(world.pulls[0], "maintainer")
    world.upstream("numpy==3.0\n")
    work = world.clone()
    subprocess.run(
        ["git", "remote", "set-url", "origin", f"{world.host.url}/{APP}.git"], cwd=work, check=True
    )
    world.do("init", "--file", "req.txt", "--python", "3.12", cwd=work)
    shutil.copy(work / "driftbot.toml", world.folder)


def ship(world, stage, name):
    therock.populate(world.host)
    therock.publish(stage)
    shutil.copy(world.checkout / "config" / name, world.folder / "driftbot.toml")


@scene(**CONFIG_CALLS)
def config_therock(world, stage):
    ship(world, stage, "therock.toml")


@scene(**CONFIG_CALLS)
def config_rocm_pytorch(world, stage):
    ship(world, stage, "rocm-pytorch.toml")


@scene(validate=call("validate"), run=RUN)
def config_with_every_key(world, stage):
    for name in ("numpy", "gone", "bare", "kept"):
        stage.publish(name, "1.0")
        stage.publish(name, "2.0")
    files = {
        "pyproject.toml": '[dependency-groups]\ntest = ["numpy==2.0", "gone<2", "bare>=1,<2", "kept==1.0"]\n',
        "matrix.py": 'REFS = ["release/1"]\nPYTHONS = ["3.9", "3.12"]\n',
        "tools.txt": "kept==1.0\ngone<2\nbare<2\nnumpy\n",
        "versions.cfg": "kept: 2.0\nlib: 1.0\n",
        "ci.yml": "python: 3.12\npython: 3.13\n",
    }
    world.host.commit(MAIN, files)
    theirs = '[project]\nname = "lib"\n[project.optional-dependencies]\nci = ["numpy==1.0"]\n'
    world.host.commit(NIGHTLY, {"pyproject.toml": theirs, "code.py": "fixed\n"})
    world.upstream("numpy==2.0\n")
    world.host.tag("up/lib@v1.0", "nightly")
    world.upstream("numpy==2.0\nkept==2.0\n", RELEASE)
    text = Path(__file__).with_name("every-key.toml").read_text()
    write(world.folder / "driftbot.toml", stage.local(text))


def record_scene(name, folder):
    build, calls = SCENES[name]
    with new_stage() as stage:
        build(stage.world, stage)
        stage.save(folder / name)
    answers = {}
    for key, asked in calls.items():
        with new_stage() as stage:
            stage.restore(folder / name)
            answers[key] = asked | {"seen": stage.observe(asked, stage.world.answer)}
    write(folder / name / "calls.json", as_json(answers))


def record_queue(folder):
    """The watch `docs` has failed and is to be tried again; a job for `tests` waits for a worker."""
    with new_stage() as stage:
        world = stage.world
        world.drifted(top=NO_SWEEPS, more=watch_text(FOLLOW, [RELEASE], name="docs", repo="acme/docs"))
        world.target("numpy==1.0\n", "acme/docs@main")
        world.upstream("numpy==1.0\n")
        service = Service(world, "serve", DRIFTBOT_RETRY_DELAY="20")
        try:
            (path,) = (world.folder / "cache").glob("queue-*.sqlite")
            with contextlib.closing(sqlite3.connect(path)) as queue:
                eventually(lambda: queue.execute("select * from schedule").fetchall())
                service.settle()
                # Holding the lock keeps the worker from being stopped inside a transaction.
                worker = service.events("waiting for jobs")[0]["pid"]
                queue.execute("begin exclusive")
                os.kill(worker, signal.SIGSTOP)
                queue.rollback()
                try:
                    world.upstream("numpy==2.0\n")
                    assert service.deliver("push", push(NIGHTLY)) == 202
                    dump = "\n".join(queue.iterdump()) + "\n"
                    write(folder / "served.json", as_json(served(service)))
                finally:
                    os.kill(worker, signal.SIGKILL)
        finally:
            service.kill()
        world.upstream("numpy==2.0\n", RELEASE)
        stage.save(folder / "queue")
        write(folder / "queue/queue.sql", dump)


def record_help(folder):
    with new_stage() as stage:
        top = stage.world.do("--help")
        commands = re.findall(r"(?m)^  (\w+)", top.partition("Commands:")[2])
        helps = {"": top} | {command: stage.world.do(command, "--help") for command in commands}
        write(folder / "help.json", as_json(helps))


def main(checkout, *parts):
    Release.checkout = Path(checkout).resolve()
    commit = subprocess.check_output(["git", "-C", checkout, "rev-parse", "HEAD"], text=True)
    folder = Path(__file__).parent / commit[:7]
    others = {"queue": record_queue, "help": record_help}
    for part in parts or [*SCENES, *others]:
        if part in others:
            others[part](folder)
        else:
            record_scene(part, folder)
        print("recorded", part, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
