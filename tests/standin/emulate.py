"""Runs `emulate`, a GitHub emulator that others wrote, as a second opinion on the stand-in.

It has no git transport, so repositories are filled and read through its API.
"""

import contextlib
import json
import os
import select
import socket
import subprocess
from typing import NamedTuple

from . import auth
from .openapi import NODE_MODULES

# The package's command line does not start on Node 20; its library does. The server ends with its stdin.
SCRIPT = """
const { createEmulator } = await import("emulate");
await createEmulator(JSON.parse(process.env.OPTIONS));
process.stdin.on("end", () => process.exit()).resume();
console.log("ready");
"""


class Emulator(NamedTuple):
    api_url: str
    repo: str
    token: str
    app_id: str
    private_key: str


@contextlib.contextmanager
def emulate(repo="acme/widgets", login="maintainer"):
    """One repository with a README on main, its administrator's token, and an App installed on it."""
    assert NODE_MODULES, "set DRIFTBOT_TEST_NODE to tests/node/node_modules"
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    emulator = Emulator(
        f"http://127.0.0.1:{port}", repo, "ghp_emulated", str(auth.APP_ID), auth.private_key()
    )
    owner, name = repo.split("/")
    app = {
        "app_id": auth.APP_ID,
        "slug": auth.APP_SLUG,
        "name": auth.APP_SLUG,
        "private_key": emulator.private_key,
        "permissions": auth.APP_PERMISSIONS,
        "installations": [{"installation_id": 1, "account": owner, "repository_selection": "all"}],
    }
    seed = {
        "tokens": {emulator.token: {"login": login, "scopes": ["repo", "user"]}},
        "github": {
            "users": [{"login": login}],
            "orgs": [{"login": owner, "members": [{"login": login, "role": "admin"}]}],
            "repos": [{"owner": owner, "name": name, "default_branch": "main", "auto_init": True}],
            "apps": [app],
        },
    }
    options = {
        "service": "github",
        "hostname": "127.0.0.1",
        "port": port,
        "baseUrl": emulator.api_url,
        "seed": seed,
    }
    with subprocess.Popen(
        ["node", "--input-type=module", "--eval", SCRIPT],
        cwd=NODE_MODULES.parent,
        env=os.environ | {"OPTIONS": json.dumps(options)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as process:
        try:
            if not select.select([process.stdout], [], [], 60)[0] or process.stdout.readline() != b"ready\n":
                raise RuntimeError("emulate did not start; see its stderr")
            yield emulator
        finally:
            process.kill()
