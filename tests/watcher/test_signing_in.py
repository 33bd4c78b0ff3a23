"""How a token reaches git."""

import base64
import os
import shutil

from tests.standin import GitHub
from tests.world import APP, NIGHTLY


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
