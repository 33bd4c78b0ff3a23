"""driftbot's server and workers, and Redis, as real processes."""

import hashlib
import hmac
import http.client
import json
import re
import socket
import subprocess
import time
import uuid

import redis

SECRET = "a secret for tests"
# Tests count runs, so the hourly sweep must not fall inside one.
NO_SWEEPS = 'sweep = "0 0 29 2 *"'


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
    return result


def signature(body):
    return "sha256=" + hmac.new(SECRET.encode(), body, hashlib.sha256).hexdigest()


def push(where, **more):
    repo, branch = where.split("@")
    return {"ref": f"refs/heads/{branch}", "repository": {"full_name": repo}, "commits": [], **more}


def tag_push(where):
    return push(where, ref=f"refs/tags/{where.split('@')[1]}", created=True)


def check_suite(where, running=False):
    repo, branch = where.split("@")
    return {
        "action": "requested" if running else "completed",
        "check_suite": {"head_branch": branch, "pull_requests": []},
        "repository": {"full_name": repo},
    }


def check_run(where, running=False):
    payload = check_suite(where)
    run = {"check_suite": payload.pop("check_suite")}
    return payload | {"action": "created" if running else "completed", "check_run": run}


def status(where, running=False):
    repo, branch = where.split("@")
    return {
        "state": "pending" if running else "success",
        "branches": [{"name": branch}],
        "repository": {"full_name": repo},
    }


def work(jobs):
    """Run the queued jobs in this process."""
    while task := jobs.huey.dequeue():
        jobs.huey.execute(task)


class Service:
    def __init__(self, world, command, *args, **env):
        self.log = world.folder / f"{uuid.uuid4()}.log"
        env = {"DRIFTBOT_WEBHOOK_SECRET": SECRET, "DRIFTBOT_LOG_FORMAT": "json"} | env
        with self.log.open("w") as log:
            port = ("--port", "0") if command == "serve" else ()
            self.process = world.spawn(command, *port, *args, env=env, stdout=log, stderr=log)
        eventually(lambda: self.events("listening" if port else "waiting for jobs") or self.process.poll())
        assert self.process.poll() is None, self.log.read_text()
        self.port = self.events("listening")[0]["port"] if port else None

    def events(self, name):
        lines = (json.loads(line) for line in re.findall(r"(?m)^\{.*\}$", self.log.read_text()))
        return [line for line in lines if line["event"].startswith(name)]

    def request(self, method, path, body=None, headers=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)
        try:
            connection.request(method, path, body, headers or {})
            reply = connection.getresponse()
            return reply.status, reply.read().decode()
        finally:
            connection.close()

    def deliver(self, event, payload, **headers):
        body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        sent = {
            "X-GitHub-Event": event,
            "X-GitHub-Delivery": str(uuid.uuid4()),
            "X-Hub-Signature-256": signature(body),
        }
        sent |= {name.replace("_", "-"): value for name, value in headers.items()}
        given = {name: value for name, value in sent.items() if value}
        return self.request("POST", "/webhook", body, given)[0]

    def metric(self, name):
        found = re.search(rf"(?m)^driftbot_{name}(?:\{{.*\}})? (\S+)$", self.request("GET", "/metrics")[1])
        return float(found[1])

    def settle(self):
        """Wait until a run has ended and none is due; gives the number of runs."""
        eventually(lambda: self.metric("runs_total") and not self.metric("watches_due"))
        return self.metric("runs_total")

    def kill(self):
        self.process.kill()
        self.process.wait()


class Redis:
    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.folder = folder
        self.start()

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)

        def listens():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", self.port)) == 0

        eventually(listens)

    def end_leases(self):
        """Let the workers' claims lapse now. Gives the seconds that each had left."""
        with redis.Redis.from_url(self.url, decode_responses=True) as client:
            left = {key: client.ttl(key) for key in client.keys("driftbot.claim.*")}
            client.delete(*left)
        return left

    def stop(self):
        self.process.kill()
        self.process.wait()
