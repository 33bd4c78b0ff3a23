import json

import pytest

from driftbot._util import log
from driftbot._util.safe_text import json_without_commands, printable


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        pytest.param("see ##[error]no", "see ## [error]no", id="within a line"),
        pytest.param("###[group]", "### [group]", id="after another hash"),
        pytest.param("#\u200b#\u200b[error]", "#\u200b#\u200b [error]", id="with invisible characters"),
        pytest.param("::error::no", ": :error::no", id="first"),
        pytest.param("a\n \t\xa0::add-mask::a", "a\n \t\xa0: :add-mask::a", id="indented on a later line"),
        pytest.param(":::error::no", ": ::error::no", id="three colons"),
        pytest.param("test.py::test_one ## [x] #[y]", "test.py::test_one ## [x] #[y]", id="harmless"),
    ],
)
def test_actions_commands_are_disarmed(text, shown):
    assert printable(text) == shown
    assert printable(shown) == shown


@pytest.mark.parametrize("only_ascii", [True, False])
def test_json_keeps_its_values(only_ascii):
    value = {"comment": "\\##[error] ###[x]\n::error::é"}
    document = json_without_commands(json.dumps(value, indent=2, ensure_ascii=only_ascii))
    assert "##[" not in document
    assert json.loads(document) == value


@pytest.mark.parametrize("form", ["text", "json"])
def test_a_log_line_holds_no_command(capsys, form):
    log.configure(level="warning", format=form)
    with log.context(watch="##[group]"):
        log.error("first\n::error::second", cause=ValueError("##[error]third"))
    logged = capsys.readouterr().err
    assert "third" in logged
    assert "##[" not in logged
    assert "\n::" not in logged
