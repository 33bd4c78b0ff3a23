import pytest
from rich.console import Console

from driftbot._report.result import Result
from driftbot._report.text import print_text
from tests.pure import planned


@pytest.mark.parametrize("width", [40, 60, 80, 160])
def test_a_narrow_terminal_splits_no_name_and_no_version(width):
    versions = [f"==1.11.1.4.post{number}" for number in range(3)]
    files = [f'pytest-rerunfailures{version}; python_version < "3.13"' for version in versions]
    console = Console(width=width)
    with console.capture() as shown:
        print_text(console, [Result(planned(*files, config=""), None)], done=False)
    _, *rows = shown.get().partition("Findings")[0].splitlines()
    assert {"pytest-rerunfailures", "(not-managed)", *versions} <= set(" ".join(rows).split())
    assert max(map(len, rows)) <= width
