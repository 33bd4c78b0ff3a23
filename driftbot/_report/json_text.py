"""The text of every JSON report."""

import json
import re
from typing import Any

import msgspec

from driftbot._util.safe_text import json_without_commands

Object = dict[str, Any]


def to_json(document: Object) -> str:
    """Indented, and in ASCII only, so that nothing acts on a terminal or an Actions runner."""
    text = json.dumps(document, ensure_ascii=False)
    text = re.sub("[\ud800-\udfff]", "\ufffd", text)  # JSON cannot hold a byte that was not UTF-8.
    text = re.sub("[^ -~]", lambda found: json.dumps(found[0]).strip('"'), text)
    text = msgspec.json.format(text)  # This is far faster than json's own indent.
    return json_without_commands(text) + "\n"
