"""Input that is too large gets an error, in a real process with little memory and time."""

import resource
import sys

import pytest

from tests.world import MAIN


@pytest.mark.parametrize(
    ("files", "extra", "cause"),
    [
        ({"req.txt": "#" * 40_000_000}, "", "16,777,216 bytes"),
        ({"req.txt": "#\n" * 1_500_000}, "", "2,097,152 bytes"),
        ({"req.txt": "a\\\n" * 500_000}, "", "100,000 characters"),
        ({"req.txt": "a;" + "(" * 50_000}, "", "2,000 characters"),
        ({"req.txt": "a" * 90_000 + "\n" + "a[" * 40_000}, "", "2,000 characters"),
        (
            {"m.py": "x" * 5000},
            'python = { file = "m.py", pattern = "((x|xx)+)+\\\\1y" }',
            "ran for over 2 s",
        ),
        ({"m.py": "P = " + "[" * 5000}, 'python = { file = "m.py", variable = "P" }', "m.py"),
    ],
    ids=["huge blob", "long file", "continuations", "deep marker", "long line", "slow pattern", "deep list"],
)
@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce the caps")
def test_input_past_a_limit_is_refused_under_a_cap_on_memory_and_time(ready, files, extra, cause):
    def caps():
        resource.setrlimit(resource.RLIMIT_DATA, (400 * 2**20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    ready.host.commit(MAIN, files)
    ready.configure(extra, **({"python": None} if extra else {}))
    process = ready.spawn("plan", preexec_fn=caps)
    output, errors = process.communicate()
    assert process.returncode == 3
    assert errors == ""
    assert cause in output
