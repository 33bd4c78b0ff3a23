"""How one real server answers bad, slow and unused requests."""

import contextlib
import json
import socket
from urllib.parse import urlencode

import pytest

from tests.service import NO_SWEEPS, Service, push, signature
from tests.standin import GitHub
from tests.tools import NODE_MODULES, needs_node
from tests.world import NIGHTLY, World, isolate

HEAD = b"POST /webhook HTTP/1.1\r\nHost: x\r\n"
HEALTH = b"GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n"


@pytest.fixture(scope="module")
def serve(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    started = []

    def serve(**env):
        with pytest.MonkeyPatch.context() as monkeypatch:
            isolate(monkeypatch, folder)
            world.drifted(top=NO_SWEEPS)
            cache = str(folder / f"cache{len(started)}")
            started.append(Service(world, "serve", DRIFTBOT_CACHE_DIR=cache, **env))
        return started[-1]

    with GitHub(folder / "host") as github:
        world = World(github, folder)
        yield serve
        for service in started:
            service.kill()


@pytest.fixture(scope="module")
def server(serve):
    return serve()


@pytest.fixture(scope="module")
def impatient(serve):
    return serve(DRIFTBOT_REQUEST_TIMEOUT="0.3")


def connect(server):
    return socket.create_connection(("127.0.0.1", server.port), timeout=30)


@pytest.mark.parametrize(
    "claimed",
    [None, "sha256=" + "0" * 64, signature(b"{not json").removeprefix("sha256="), "sha256=\xe9"],
    ids=["missing", "wrong", "no prefix", "not ASCII"],
)
def test_a_bad_signature_is_refused_before_the_payload_is_read(server, claimed):
    assert server.deliver("push", b"{not json", X_Hub_Signature_256=claimed) == 401


@pytest.mark.parametrize("event", ["push", "ping"])
@pytest.mark.parametrize(
    "body",
    [b"{not json", b"", b"[]", b'{"a": "\xff', b'{"ref": 1, oops'],
    ids=["not JSON", "empty", "a list", "not UTF-8", "broken after a wrong type"],
)
def test_a_malformed_payload_is_refused(server, event, body):
    assert server.deliver(event, body) == 400


def test_refused_and_unused_deliveries_start_no_run(server):
    runs = server.settle()
    assert server.deliver("push", push(NIGHTLY), X_Hub_Signature_256=signature(b"{}")) == 401
    assert server.deliver("ping", {"zen": "hi"}) == 200
    assert server.deliver("star", {}) == 200
    assert server.settle() == runs


def test_a_payload_may_come_as_a_form(server):
    form = urlencode({"payload": json.dumps(push(NIGHTLY))}).encode()
    assert server.deliver("push", form, Content_Type="application/x-www-form-urlencoded") == 202


@pytest.mark.parametrize(
    ("header", "chunks"),
    [(b"Content-Length: 30000000", 0), (b"Transfer-Encoding: chunked", 26)],
    ids=["announced", "chunked"],
)
def test_a_body_over_25_mb_is_refused_before_it_has_all_come(server, header, chunks):
    chunk = b"100000\r\n" + b" " * 2**20 + b"\r\n"
    with connect(server) as connection:
        connection.sendall(HEAD + header + b"\r\n\r\n" + chunk * chunks)
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


@needs_node
def test_githubs_own_example_payloads(server):
    events = json.loads((NODE_MODULES / "@octokit/webhooks-examples/api.github.com/index.json").read_text())
    statuses = []
    for event in events:
        statuses += [server.deliver(event["name"], example) for example in event["examples"]]
    assert len(statuses) > 300
    assert set(statuses) <= {200, 202}


@pytest.mark.parametrize(
    "sent",
    [b"", HEAD, HEAD + b"Content-Length: 9\r\n\r\n{", HEALTH + HEAD],
    ids=["nothing", "half the headers", "half the body", "half of a second request"],
)
def test_a_request_that_stalls_is_dropped(impatient, sent):
    with connect(impatient) as connection:
        connection.sendall(sent)
        received = connection.makefile("rb").read()
    assert b"HTTP/1.1 202" not in received
    assert "Traceback" not in impatient.log.read_text()


def test_a_request_that_trickles_is_dropped(impatient):
    with connect(impatient) as connection, pytest.raises(ConnectionError):
        connection.sendall(HEAD + b"Content-Length: 1000\r\n\r\n")
        connection.settimeout(0.05)
        for _ in range(600):
            connection.sendall(b" ")
            with contextlib.suppress(TimeoutError):
                connection.recv(100)
