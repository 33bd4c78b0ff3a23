"""How a token reaches git."""

import base64
import os
import shutil

import pytest

from tests.standin import GitHub
from tests.world import APP, NIGHTLY, decision, verdicts


@pytest.fixture
def served(ready):
    """git is served over HTTP, as on GitHub."""
    ready.env |= ready.github.env(http_git=True)
    return ready


def requests_to(world, repo):
    return [request for request in world.github.git_requests if request.path.startswith(f"/{repo}.git/")]


def test_a_public_repository_is_sent_the_token_at_once(served):
    served.sign_in()
    served.plan()
    assert {request.login for request in served.github.git_requests} == {"robot[bot]"}


def test_an_app_signs_in_where_it_is_not_installed(served):
    served.env |= served.github.app()
    served.github.uninstalled.add("up/lib")
    served.github.anonymous_git = False
    assert verdicts(served.plan()) == {"numpy": "resync drifted"}


def test_a_token_that_an_allow_list_refuses_is_left_out_from_then_on(served):
    served.sign_in()
    served.github.ip_allow_lists.add("up")
    assert verdicts(served.plan()) == {"numpy": "resync drifted"}
    assert len([request for request in requests_to(served, "up/lib") if request.authorization]) == 1


def test_an_allow_list_is_named_where_a_token_is_needed(served):
    served.sign_in()
    served.github.ip_allow_lists.add("up")
    served.github.private.add("up/lib")
    assert "IP allow list" in served.plan(status=3)["errors"][0]


def test_a_dead_token_does_not_stop_a_public_read(served):
    done = served.cli("derive", f"{NIGHTLY}:ci.txt", GH_TOKEN="ghp_" + "0" * 36)
    assert "numpy==2.0" in done.stdout


def test_a_private_repository_that_the_token_cannot_see_is_said_plainly(served):
    served.sign_in()
    served.configure(tracked=["up/hidden@nightly"])
    assert "does not exist, or it is private" in served.plan(status=3)["errors"][0]


def test_a_redirect_to_another_host_does_not_carry_the_token(served, tmp_path, monkeypatch):
    serve_here = served.github.serve_git
    with GitHub(tmp_path / "elsewhere") as other:
        other.host.commit(NIGHTLY, {"ci.txt": "numpy==7.0\n"})

        def redirect(request, query, *rest):
            if request.path.startswith("/up/"):
                return 301, {"Location": f"{other.server_url}{request.path}?{query}"}, b""
            return serve_here(request, query, *rest)

        monkeypatch.setattr(served.github, "serve_git", redirect)
        served.sign_in()
        assert decision(served.plan(), "numpy")["after"] == ["numpy==7.0"]
        assert {request.authorization for request in other.git_requests} == {None}


def test_a_token_reaches_only_its_own_host_and_is_left_nowhere(ready, tmp_path):
    ready.env |= ready.github.env(http_git=True)
    ready.github.private.add(APP)
    assert "it is private" in ready.plan(status=3)["errors"][0]
    ready.sign_in()
    token = ready.env["GH_TOKEN"]
    spy = tmp_path / "bin/git"
    spy.parent.mkdir()
    spy.write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/arguments\nexec {shutil.which("git")} "$@"\n')
    spy.chmod(0o755)
    (tmp_path / "gitconfig").write_text(f"[credential]\nhelper = store --file {tmp_path}/stored\n")
    with GitHub(tmp_path / "elsewhere") as other:
        other.host.commit(NIGHTLY, {"ci.txt": "numpy==2.0\n"})
        other.private.add("up/lib")
        ready.configure(tracked=[f"{other.server_url}/up/lib.git@nightly"])
        settings = {
            "PATH": f"{spy.parent}:{os.environ['PATH']}",
            "GIT_CONFIG_GLOBAL": str(tmp_path / "gitconfig"),
        }
        done = ready.cli("plan", "--log-level", "debug", status=3, **settings)
        assert {request.authorization for request in other.git_requests} == {None}
    basic = base64.b64encode(f"x-access-token:{token}".encode()).decode()
    assert f"Basic {basic}" in {request.authorization for request in ready.github.git_requests}
    assert "fetch" in (tmp_path / "arguments").read_text()
    left = done.output.encode() + b"".join(
        path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()
    )
    assert token.encode() not in left
    assert basic.encode() not in left


def test_an_app_reads_a_private_repository(ready):
    ready.env |= ready.github.env(http_git=True) | ready.github.app()
    ready.github.private.add(APP)
    assert ready.plan()["outcome"] == "opened"
