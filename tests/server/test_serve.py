"""The server and its workers as real processes, from a delivery to a pull request."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

from tests.service import SECRET, eventually, push
from tests.tools import needs
from tests.world import FOLLOW, NIGHTLY, watch_text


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
    logged = server.events("planned")[-1]
    assert logged.items() >= {"delivery": "d-1", "watch": "tests", "outcome": "opened"}.items()
    assert server.metric("last_success_timestamp_seconds") > 0
    assert server.request("GET", "/healthz")[0] == 200
    assert SECRET not in server.log.read_text()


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


def test_a_killed_worker_is_replaced_and_its_job_done_under_the_last_good_config(world, start):
    came, go = hold(world, "POST .*/git/refs$")
    server = start()
    assert came.wait(60)
    (world.folder / "driftbot.toml").write_text("oops")
    os.kill(server.events("waiting for jobs")[0]["pid"], signal.SIGKILL)
    go.set()
    assert eventually(lambda: offers(world, "2.0"))


def test_sigterm_lets_the_job_in_hand_end(world, start):
    came, go = hold(world, "POST .*/git/refs$")
    server = start()
    assert came.wait(60)
    server.process.send_signal(signal.SIGTERM)
    threading.Timer(0.5, go.set).start()
    assert server.process.wait(60) == 0
    assert offers(world, "2.0")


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


def test_a_failed_job_is_tried_again(world, start):
    world.github.denied.add("contents")
    server = start(DRIFTBOT_RETRY_DELAY="0.25")
    eventually(lambda: server.events("the watch will be tried again"))
    world.github.denied.clear()
    assert eventually(lambda: offers(world, "2.0"))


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
    leases = redis.end_leases()
    assert leases["driftbot.claim.tests"] in range(1, 16)
    go.set()
    eventually(lambda: offers(world, "2.0"))
    world.upstream("numpy==3.0\n")
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: server.deliver("push", push(NIGHTLY)), range(200))) == {202}
    eventually(lambda: offers(world, "3.0"))
    runs = server.settle()
    assert runs == sum(len(worker.events("planned")) for worker in workers)
    assert runs < 30
    assert {write.status for write in world.github.writes} <= {200, 201}


@needs("redis-server")
def test_a_queue_that_is_down_is_a_503_until_it_is_back(world, start, redis):
    server = start(DRIFTBOT_QUEUE_URL=redis.url)
    worker = start("worker", DRIFTBOT_QUEUE_URL=redis.url)
    server.settle()
    redis.stop()
    assert server.deliver("push", push(NIGHTLY)) == 503
    assert server.request("GET", "/healthz")[0] == 503
    redis.start()
    world.upstream("numpy==3.0\n")
    assert server.deliver("push", push(NIGHTLY)) == 202
    eventually(lambda: offers(world, "3.0"))
    worker.process.terminate()
    assert worker.process.wait(60) == 0
