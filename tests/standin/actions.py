"""The routes of GitHub Actions, and the other host that serves the logs."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .forge import Refused
from .routes import PAGED, not_found, route

FILTERS = f"branch event status head_sha {PAGED}"


def listed(c, runs):
    """As on GitHub, `branch` also matches a pull request from a fork's branch of that name."""
    wanted = c.query.get
    runs = [
        run
        for run in reversed(runs)
        if run.repo == c.repo
        and wanted("branch", run.branch) == run.branch
        and wanted("event", run.event) == run.event
        and wanted("head_sha", run.sha) == run.sha
        and wanted("status", run.status) in (run.status, run.conclusion)
    ]
    return {"total_count": len(runs), "workflow_runs": [c.shape.run(run) for run in c.page(runs[:1000])]}


def one_run(c, run_id):
    for run in c.gh.runs:
        if (run.repo, run.id) == (c.repo, int(run_id)):
            return run
    raise not_found()


def one_job(c, job_id):
    for run in c.gh.runs:
        for job in run.jobs:
            if (run.repo, job.id) == (c.repo, int(job_id)):
                return run, job
    raise not_found()


@route("GET actions/runs", "actions", query=FILTERS)
def list_runs(c):
    return listed(c, c.gh.runs)


@route("GET actions/workflows/{workflow_id}/runs", "actions", query=FILTERS)
def list_runs_of_workflow(c, workflow):
    runs = [run for run in c.gh.runs if run.workflow == workflow]
    if not runs:
        raise not_found()
    return listed(c, runs)


@route("GET actions/runs/{run_id}", "actions")
def get_run(c, run_id):
    return c.shape.run(one_run(c, run_id))


@route("GET actions/runs/{run_id}/jobs", "actions", query=f"filter {PAGED}")
def list_jobs(c, run_id):
    run = one_run(c, run_id)
    jobs = [job for job in run.jobs if c.query.get("filter") == "all" or job.attempt == run.attempt]
    return {"total_count": len(jobs), "jobs": [c.shape.job(run, job) for job in c.page(jobs)]}


@route("GET actions/jobs/{job_id}", "actions")
def get_job(c, job_id):
    return c.shape.job(*one_job(c, job_id))


@route("GET actions/jobs/{job_id}/logs", "actions", status=302)
def get_log(c, job_id):
    """Unlike the lists, a log wants the permission in a public repository too."""
    _, job = one_job(c, job_id)
    if not c.token or "actions" in c.gh.denied:
        raise Refused(403, "Must have admin rights to Repository.", general=True)
    if not job.conclusion or job.conclusion == "skipped":
        raise not_found()
    if job.log is None:
        raise Refused(410, "Gone", general=True)
    c.headers["Location"] = c.gh.log_host.offer(job)


class LogHost(ThreadingHTTPServer):
    """Another origin than the API's. Each address works once."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), LogHandler)
        self.offers = {}
        self.requests = []  # The headers of each.
        self.failures = 0  # How many requests still get a 503.
        self.trickle = 0  # Seconds between two bytes.
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def offer(self, job):
        path = f"/logs/{job.id}?sig=secret{time.monotonic_ns()}"
        self.offers[path] = job.log if isinstance(job.log, bytes) else job.log.encode()
        return f"http://127.0.0.1:{self.server_port}{path}"

    def stop(self):
        self.trickle = 0
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A client may hang up on a log that is too long."""


class LogHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        host = self.server
        host.requests.append(dict(self.headers))
        body = host.offers.pop(self.path, None)
        host.failures -= 1
        if body is None or host.failures >= 0:
            self.send_error(403 if body is None else 503)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        while host.trickle and body:
            self.wfile.write(body[:1])
            body = body[1:]
            time.sleep(host.trickle)
        self.wfile.write(body)

    def log_message(self, *_):
        pass
