import json

import pytest

from driftbot._config.load import parse_config
from driftbot._server.events import concerned
from driftbot._watcher.config_source import parse_address
from tests.service import push
from tests.world import APP, BRANCH, MAIN, NIGHTLY, watch_text

LISTED = (
    '[[watch.upstream]]\nrepo = "fork/lib"\nfile = "ci.txt"\nbranches = { file = "m.py", variable = "R" }'
)
TEXT = "version = 1\n" + watch_text() + watch_text(LISTED, ["up/lib@release/*"], name="all", branches=["*"])


def pull(action, head=BRANCH, repo=APP, **more):
    sides = {"head": {"ref": head, "repo": {"full_name": repo}}, "base": {"ref": "main"}}
    return {"action": action, "pull_request": sides, "repository": {"full_name": APP}, **more}


@pytest.mark.parametrize(
    ("event", "payload", "watches"),
    [
        ("push", push(MAIN), ["tests", "all"]),
        ("push", push("ACME/App@topic"), ["all"]),
        ("push", push(NIGHTLY, forced=True), ["tests"]),
        ("push", push("up/lib@release/9", created=True), ["all"]),
        ("push", push("up/lib@main"), []),
        ("push", push("fork/lib@r1"), ["all"]),
        ("push", push("fork/lib@topic"), []),
        ("push", push(f"{APP}@{BRANCH}"), []),
        ("push", push(MAIN) | {"ref": "refs/tags/main"}, []),
        ("push", push("acme/ops@main"), ["*"]),
        ("push", {"ref": 5}, []),
        ("pull_request", pull("closed"), ["tests"]),
        ("pull_request", pull("reopened"), ["tests"]),
        ("pull_request", pull("labeled", label={"name": "driftbot-retry"}), ["tests"]),
        ("pull_request", pull("labeled", label={"name": "deps"}), []),
        ("pull_request", pull("opened"), []),
        ("pull_request", pull("closed", head="topic"), []),
        ("pull_request", pull("closed", repo="mallory/app"), []),
        ("installation", {"installation": {"account": {"login": "fork"}}}, ["all"]),
        ("installation_repositories", {"installation": {"account": {"login": "acme"}}}, ["tests", "all"]),
        ("installation", {"installation": {"account": {"login": "other"}}}, []),
    ],
)
def test_which_watches_an_event_concerns(event, payload, watches):
    config = parse_config(TEXT.encode(), "config", "https://github.com", None)
    home = parse_address("acme/ops@main:bot.toml", "https://github.com")
    assert concerned(event, json.dumps(payload).encode(), config, home, lambda _: ["fork/lib@r1"]) == watches
