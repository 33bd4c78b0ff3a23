"""An `Until:` comment that names no package under it is reported once."""

import pytest

from tests.pure import planned_for_files

COMMAND = "pip install foo==1 bar==1 baz\n"
ROWS = {
    "a typo": ("ci.sh", f"# Until (fooo): 2999-01-01\n{COMMAND}", ["stuck"]),
    "two names": ("ci.sh", f"# Until (foo, bar): 2999-01-01\n{COMMAND}", ["stuck"]),
    "one of the command's pins": ("ci.sh", f"# Until (Bar): 2999-01-01\n{COMMAND}", []),
    "a name that a drop left bare": ("ci.sh", f"# Until (baz): 2020-01-01\n{COMMAND}", []),
    "a pin further down": ("reqs.txt", "# Until (bar): 2999-01-01\nfoo<2\nbar<2\n", ["stuck"]),
    "at a line's end": ("reqs.txt", "foo<2  # Until (fooo): 2999-01-01\n", ["stuck"]),
}


@pytest.mark.parametrize(("path", "text", "kinds"), ROWS.values(), ids=ROWS)
def test_a_comment_that_names_a_package(path, text, kinds):
    assert [finding.kind for finding in planned_for_files({path: text}, "").findings] == kinds
