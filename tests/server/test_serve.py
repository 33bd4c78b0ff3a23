import json
import os
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

from tests.service import NO_SWEEPS, SECRET, eventually, push, signature
from tests.tools import NODE_MODULES, needs, needs_node
from tests.world import APP, BRANCH, FOLLOW, NIGHTLY, watch_text


def offers(world, version):
    return [pull.state for pull in world.pulls] == ["open"] and f"`=={version}`" in world.pulls[0].body


def hold(world, match):
    """Stops the next matching request. Gives an event that says it came, and one that lets it go."""
    came, go = threading.Event(), threading.Event()
    world.github.before(match, lambda: (came.set(), go.wait(90)))
    return came, go


def test_it_will_not_start_without_a_secret(world):
    world.drifted()
    assert "DRIFTBOT_WEBHOOK_SECRET" in world.cli("serve", status=2).stderr


def test_a_signed_push_ends_in_a_pull_request(world, start):
    world.upstream("numpy==1.0\n")
    server = start()
    server.settle()
    assert world.pulls == []
    world.upstream("numpy==2.0\n")
    assert server.deliver("push", push(NIGHTLY), X_GitHub_Delivery="d-1") == 202
    eventually(lambda: offers(world, "2.0"))
    server.settle()
    assert {"delivery": "d-1", "watch": "tests", "outcome": "opened"}.items() <= server.events("planned")[
        -1
    ].items()
    assert server.metric("last_success_timestamp_seconds") > 0
    assert server.request("GET", "/healthz")[0] == 200
    assert SECRET not in server.log.read_text()


def test_the_answers_to_bad_and_unused_deliveries(start):
    server = start()
    runs = server.settle()
    for wrong in (None, "sha256=" + "0" * 64, signature(b"{}").removeprefix("sha256="), "sha256=\xe9"):
        assert server.deliver("push", push(NIGHTLY), X_Hub_Signature_256=wrong) == 401
    assert server.deliver("push", b"{not json", X_Hub_Signature_256=None) == 401
    for malformed in (b"{not json", b"", b"[]", b'{"a": "\xff', b'{"ref": 1, oops'):
        assert (server.deliver("push", malformed), server.deliver("ping", malformed)) == (400, 400)
    assert (server.deliver("ping", {"zen": "hi"}), server.deliver("star", {})) == (200, 200)
    assert server.settle() == runs
    form = urlencode({"payload": json.dumps(push(NIGHTLY))}).encode()
    assert server.deliver("push", form, Content_Type="application/x-www-form-urlencoded") == 202


def test_a_body_over_25_mb_is_refused_before_it_has_all_come(start):
    server = start()
    chunk = b"100000\r\n" + b" " * 2**20 + b"\r\n"
    for header, body in (("Content-Length: 30000000", b""), ("Transfer-Encoding: chunked", chunk * 26)):
        with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
            connection.sendall(f"POST /webhook HTTP/1.1\r\nHost: x\r\n{header}\r\n\r\n".encode() + body)
            assert connection.recv(100).startswith(b"HTTP/1.1 413")


@needs_node
def test_githubs_own_example_payloads(start):
    server = start()
    events = json.loads((NODE_MODULES / "@octokit/webhooks-examples/api.github.com/index.json").read_text())
    statuses = [server.deliver(event["name"], example) for event in events for example in event["examples"]]
    assert {"push", "pull_request", "ping", "installation"} <= {event["name"] for event in events}
    assert len(statuses) > 300
    assert set(statuses) <= {200, 202}


def test_a_thousand_deliveries_during_a_run_cause_one_more(world, start):
    came, go = hold(world, "POST .*/pulls$")
    server = start()
    assert came.wait(60)
    world.upstream("numpy==3.0\n")
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: server.deliver("push", push(NIGHTLY)), range(1000))) == {202}
    go.set()
    eventually(lambda: offers(world, "3.0"))
    assert server.settle() == 2


def test_a_kill_mid_job_and_a_restart_end_in_the_right_pull_request(world, start):
    came, go = hold(world, "POST .*/git/refs$")
    server = start()
    assert came.wait(60)
    server.kill()
    go.set()
    world.upstream("numpy==3.0\n")
    start().settle()
    assert offers(world, "3.0")
    assert world.offered().endswith("numpy==3.0\n")


def test_a_killed_worker_is_replaced_and_its_job_done(world, start):
    came, go = hold(world, "POST .*/git/refs$")
    server = start()
    assert came.wait(60)
    os.kill(server.events("waiting for jobs")[0]["pid"], signal.SIGKILL)
    go.set()
    assert eventually(lambda: offers(world, "2.0"))


def test_sigterm_lets_the_job_in_hand_end(world, start):
    came, go = hold(world, "POST .*/git/refs$")
    server = start()
    assert came.wait(60)
    server.process.send_signal(signal.SIGTERM)
    threading.Timer(1, go.set).start()
    assert server.process.wait(60) == 0
    assert offers(world, "2.0")


def test_a_failed_job_is_retried_with_back_off(world, start):
    world.github.denied.add("contents")
    server = start(DRIFTBOT_RETRY_DELAY="0.25")
    eventually(lambda: len(server.events("the watch will be tried again")) >= 2)
    world.github.denied.clear()
    eventually(lambda: offers(world, "2.0"))
    assert [line["seconds"] for line in server.events("the watch will be")[:2]] == [0.25, 0.5]


def test_the_config_is_read_for_each_job_and_a_broken_one_is_not_used(world, start):
    good = "version = 1\n" + watch_text(FOLLOW)
    world.host.commit("acme/ops@main", {"bot.toml": good})
    server = start("serve", "--config", "acme/ops@main:bot.toml")
    server.settle()
    world.host.commit("acme/ops@main", {"bot.toml": "version = oops"})
    world.upstream("numpy==3.0\n")
    server.deliver("push", push(NIGHTLY))
    eventually(lambda: offers(world, "3.0"))
    assert server.events("the config is broken")[0]["level"] == "error"
    server.deliver("push", push("acme/ops@main"))
    eventually(lambda: server.metric("config_ok") == 0)
    world.host.commit("acme/ops@main", {"bot.toml": good + watch_text(FOLLOW, name="second")})
    server.deliver("push", push("acme/ops@main"))
    eventually(lambda: len(world.pulls) == 2)


def test_sweeps_follow_the_configs_cron_expression(world, start):
    world.configure(top='sweep = "* * * * * *"')
    start().settle()
    world.upstream("numpy==3.0\n")
    assert eventually(lambda: offers(world, "3.0"))


@needs("redis-server")
def test_two_workers_on_redis_make_no_duplicate_and_outlive_a_kill(world, start, redis):
    def on_its_own_machine(command, name):
        return start(command, DRIFTBOT_QUEUE_URL=redis.url, DRIFTBOT_CACHE_DIR=str(world.folder / name))

    came, go = hold(world, "POST .*/git/refs$")
    server, doomed = on_its_own_machine("serve", "s"), on_its_own_machine("worker", "w0")
    assert came.wait(60)
    workers = [on_its_own_machine("worker", name) for name in ("w1", "w2")]
    doomed.kill()
    go.set()
    eventually(lambda: offers(world, "2.0"))
    world.upstream("numpy==3.0\n")
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: server.deliver("push", push(NIGHTLY)), range(200))) == {202}
    eventually(lambda: offers(world, "3.0"))
    assert server.settle() == sum(len(worker.events("planned")) for worker in workers) < 30
    assert {write.status for write in world.github.writes} <= {200, 201}


@needs("redis-server")
def test_a_queue_that_is_down_is_a_503_until_it_is_back(world, start, redis):
    server = start(DRIFTBOT_QUEUE_URL=redis.url)
    worker = start("worker", DRIFTBOT_QUEUE_URL=redis.url)
    server.settle()
    redis.stop()
    assert (server.deliver("push", push(NIGHTLY)), server.request("GET", "/healthz")[0]) == (503, 503)
    redis.start()
    world.upstream("numpy==3.0\n")
    assert server.deliver("push", push(NIGHTLY)) == 202
    eventually(lambda: offers(world, "3.0"))
    worker.process.terminate()
    assert worker.process.wait(60) == 0


def test_a_worker_that_restarts_under_a_broken_config_keeps_the_last_good_one(world, start):
    server = start()
    server.settle()
    (world.folder / "driftbot.toml").write_text("oops")
    os.kill(server.events("waiting for jobs")[0]["pid"], signal.SIGKILL)
    world.upstream("numpy==3.0\n")
    server.deliver("push", push(NIGHTLY))
    assert eventually(lambda: offers(world, "3.0"))


def test_two_servers_with_different_configs_may_share_a_cache(world, start):
    (world.folder / "other.toml").write_text(f"version = 1\n{NO_SWEEPS}\n" + watch_text(FOLLOW, name="other"))
    assert [server.settle() for server in (start(), start("serve", "--config", "other.toml"))] == [1, 1]
    assert len(world.pulls) == 2


def test_the_log_says_why_a_watch_is_blocked(world, start):
    world.host.commit(f"{APP}@{BRANCH}", {"notes.txt": "mine"})
    server = start()
    server.settle()
    (line,) = server.events("stuck")
    assert (line["level"], line["watch"], "a person's commit" in line["cause"]) == ("warning", "tests", True)


def test_later_jobs_and_the_retry_wait_for_a_rate_limit(world, start):
    world.github.retry_after = 3000
    world.github.fail("403-secondary", match="/pulls", times=None)
    server = start()
    server.settle()
    sent = sum("/pulls" in request.path for request in world.github.requests)
    server.deliver("push", push(NIGHTLY))
    eventually(lambda: len(server.events("the watch will be tried again")) == 2)
    assert sum("/pulls" in request.path for request in world.github.requests) == sent == 1
    assert server.events("the watch will be tried again")[0]["seconds"] > 2900
