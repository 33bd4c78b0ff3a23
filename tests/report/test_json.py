"""The keys that programs read."""

import json

from driftbot._report.json_text import to_json
from tests.pure import planned, planned_for_files
from tests.report.showing import entries
from tests.world import FOLLOW

FILES = {"requirements.txt": "attrs\nsix==2\n", "Dockerfile": "FROM python\n\nRUN pip install six==1\n"}


def test_under_files_the_target_has_no_file_and_each_decision_has_its_place():
    (entry,) = entries(planned_for_files(FILES, 'pins.six.policy = "align"'))
    assert entry["target"]["file"] is None
    assert entry["upstreams"] == []
    assert [(d["package"], d["file"], d["line"]) for d in entry["decisions"]] == [
        ("attrs", "requirements.txt", 1),
        ("six", "requirements.txt", 2),
        ("six", "Dockerfile", 3),
    ]


def test_a_package_that_is_still_to_be_added_has_a_file_and_no_line():
    (entry,) = entries(planned("six==1\n", "six==1\nattrs==1\n", config='pins."*".policy = "mirror"'))
    added = entry["decisions"][-1]
    assert (added["package"], added["file"], added["line"]) == ("attrs", "req.txt", None)


def test_each_packages_pull_request_has_an_entry_and_the_rest_share_one():
    config = f'{FOLLOW}\npull_request.per = "package"'
    found = entries(planned("six==1\nattrs==1\nidna\n", "six==2\nattrs==2\n", config=config))
    assert [(entry["package"], bool(entry["pull_request"])) for entry in found] == [
        ("attrs", True),
        ("six", True),
        (None, False),
    ]
    assert "six==2" not in found[0]["diff"]


def test_any_text_survives_in_ascii_and_holds_no_command():
    text = "Zürich \U0001f600 \x7f\x1b ##[error]\n::warning::"
    written = to_json({"text": text})
    assert json.loads(written) == {"text": text}
    assert written.isascii()
    assert "##[" not in written
