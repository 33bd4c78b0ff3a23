"""Running git."""

import contextlib
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.scan.checkouts import commit
from tests.world import verdicts


class Trickle(BaseHTTPRequestHandler):
    """Never silent for long, and never done."""

    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "application/x-git-upload-pack-advertisement")
        self.end_headers()
        with contextlib.suppress(OSError):
            while True:
                self.wfile.write(b"0")
                time.sleep(0.05)


def test_the_time_limit_is_for_the_whole_answer(ready):
    with ThreadingHTTPServer(("127.0.0.1", 0), Trickle) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        entry = ready.plan(status=3, DRIFTBOT_GIT_TIMEOUT="1", GITHUB_SERVER_URL=url)
        server.shutdown()
    assert "git did not finish in 1 s" in entry["errors"][0]


def test_a_git_that_hangs_is_ended_and_costs_one_run(ready):
    ready.env |= ready.github.env(http_git=True)
    ready.github.latency = 3
    assert "DRIFTBOT_GIT_TIMEOUT" in ready.plan(status=3, DRIFTBOT_GIT_TIMEOUT="0.3")["errors"][0]
    ready.github.latency = 0
    assert verdicts(ready.plan()) == {"numpy": "resync drifted"}


def test_no_git_is_said_plainly(ready):
    process = ready.spawn("plan", env={"PATH": str(ready.folder)})
    assert "install git" in process.communicate()[0]
    assert process.returncode == 3


def test_inside_a_git_hook_the_users_repository_is_left_alone(ready):
    work = ready.clone()
    before = sorted(work.rglob("*"))
    ready.plan(GIT_DIR=str(work / ".git"), GIT_WORK_TREE=str(work), GIT_INDEX_FILE=str(work / ".git/index"))
    assert sorted(work.rglob("*")) == before


def test_no_git_is_said_plainly_in_a_checkout(world):
    work = commit(world.folder / "work", {"requirements.txt": "six<2\n"})
    process = world.spawn("scan", work, "--offline", env={"PATH": str(world.folder)})
    assert "install git" in "".join(process.communicate())
    assert process.returncode == 3


def test_inside_a_git_hook_the_checkout_that_is_named_is_read(world):
    work = commit(world.folder / "work", {"requirements.txt": "six<2\n"})
    other = commit(world.folder / "other", {"README": ""})
    hook = {"GIT_DIR": str(other / ".git"), "GIT_INDEX_FILE": str(other / ".git/index")}
    assert "six<2" in world.spawn("scan", work, "--offline", "--all", env=hook).communicate()[0]
