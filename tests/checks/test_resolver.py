"""The resolver by itself."""

import os
from datetime import UTC, datetime

import pytest

from driftbot._config.settings import read_settings
from driftbot._pins.cells import Cell
from driftbot._pins.environment import Environment
from driftbot._pins.line import parse_line
from driftbot._resolve.catalog import NoUploadTimes
from driftbot._resolve.resolver import resolver_for
from driftbot._session import Session

FLASK = Environment.of_lines([parse_line("flask")], Cell("3.12", "linux-x86_64"))


def versions(environment):
    with Session(read_settings(os.environ)) as session:
        return resolver_for(session).resolve(environment).versions


@pytest.mark.parametrize(("hour", "werkzeug"), [(11, "2"), (12, "3")])
def test_as_of_a_past_time(index, hour, werkzeug):
    index.publish("flask", "2", requires=["werkzeug"], uploaded="2022-01-01T00:00:00Z")
    index.publish("flask", "3", requires=["werkzeug"], uploaded="2024-01-01T00:00:00Z")
    index.publish("werkzeug", "2", uploaded="2022-01-01T00:00:00Z")
    index.publish("werkzeug", "3", uploaded="2023-09-30T12:00:00Z")
    assert versions(FLASK) == {"flask": "3", "werkzeug": "3"}
    assert versions(FLASK.as_of(datetime(2023, 9, 30, hour, tzinfo=UTC))) == {
        "flask": "2",
        "werkzeug": werkzeug,
    }


def test_an_index_without_upload_times_has_no_past(index):
    index.publish("flask", "2")
    with pytest.raises(NoUploadTimes, match="does not say when flask was uploaded"):
        versions(FLASK.as_of(datetime(2023, 1, 1, tzinfo=UTC)))
