"""The writer's requests against `emulate`, a GitHub emulator that others wrote.

The cassette was recorded from emulate 0.12.2, not from GitHub. `make cassettes` records it again.
"""

import json
import os
import re
from datetime import UTC, datetime
from pathlib import Path

import vcr

from driftbot._config.repos import locate
from driftbot._config.settings import App, Settings
from driftbot._github import replies
from driftbot._report.proposal import propose
from driftbot._session import Session
from driftbot._util.records import replace
from driftbot._writer.inspector import Inspector
from driftbot._writer.steps import TrialEvidence, next_step
from driftbot._writer.writes import Writes
from tests.pure import planned
from tests.standin import auth
from tests.standin.emulate import emulate
from tests.tools import needs_node
from tests.world import APP, BRANCH, FOLLOW

CASSETTE = Path(__file__).parent / "cassettes/emulate-open-a-pull-request.yaml"
NOW = datetime(2027, 1, 1, tzinfo=UTC)
RECORD = bool(os.environ.get("DRIFTBOT_TEST_RECORD"))


def scrubbed(response):
    text = response["body"]["string"].decode()
    response["body"]["string"] = re.sub(r'"token":"[^"]*"', '"token":"scrubbed"', text).encode()
    response["headers"] = {
        name: value for name, value in response["headers"].items() if name.lower() == "content-type"
    }
    return response


def same_fields(one, other):
    """Ids and wording may change; which fields are sent may not."""
    assert json.loads(one.body or "{}").keys() == json.loads(other.body or "{}").keys()


RECORDER = vcr.VCR(
    filter_headers=["authorization"],
    before_record_response=scrubbed,
    decode_compressed_response=True,
    match_on=["method", "path", "query", "fields"],
)
RECORDER.register_matcher("fields", same_fields)


def open_a_pull_request(api_url, cache):
    """As an App: find the installation, get a token, commit, open, label, and find it all again."""
    app = App(str(auth.APP_ID), auth.private_key())
    plan = planned("numpy==1\n", "numpy==2\n", config=f'{FOLLOW}\npull_request.labels = ["deps"]')
    with Session(Settings("https://github.com", api_url, cache, app=app, write_interval=0)) as session:
        inspector = Inspector(session, locate(APP, "https://github.com", None))
        base = inspector.head("main")
        state = inspector.state(BRANCH, "main", base)
        assert next_step(plan, state, TrialEvidence(), NOW).outcome == "opened"
        writes = Writes(inspector, plan, state)
        ours = writes.offer(
            replace(propose(plan, "https://github.com"), body="Body"), base, {"req.txt": "100644"}
        )
        writes.finish(ours)
        state = inspector.state(BRANCH, "main", base)
        assert state.open.pull.has_label("deps")
        assert not state.open.marker.unfinished
        assert state.branch.foreign == ()
        assert list(state.branch.files) == ["req.txt"]
        assert next_step(plan, state, TrialEvidence(), NOW).outcome == "unchanged"
        assert inspector.api.find("/pulls/99", replies.Pull) is None


@needs_node
def test_against_emulate(tmp_path):
    with emulate(APP) as emulator:
        if not RECORD:
            open_a_pull_request(emulator.api_url, tmp_path)
            return
        CASSETTE.unlink(missing_ok=True)
        with RECORDER.use_cassette(CASSETTE, record_mode="all"):
            open_a_pull_request(emulator.api_url, tmp_path)


def test_against_the_recording(tmp_path):
    with RECORDER.use_cassette(CASSETTE, record_mode="none") as cassette:
        open_a_pull_request("http://127.0.0.1:1", tmp_path)
        assert cassette.all_played
    assert not re.search(r"gh[ps]_\w|eyJ|PRIVATE KEY|[Aa]uthorization:", CASSETTE.read_text())
