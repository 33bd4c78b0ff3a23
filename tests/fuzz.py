"""Coverage-guided fuzzing with atheris: `make fuzz`, or `python -m tests.fuzz TARGET [libFuzzer flags]`.

Without a target, it lists those in fuzz_targets.py. Finds are kept in test_fuzz_finds.py.
"""

import sys
import tempfile
from importlib import import_module
from pathlib import Path

import atheris


def main():
    with atheris.instrument_imports(include=["driftbot", "packaging", "requirements"]):
        targets = import_module("tests.fuzz_targets").TARGETS
    if len(sys.argv) == 1:
        print(*targets)
        return
    name, *flags = sys.argv[1:]
    check, *seeds = targets[name]
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(seeds):
            # A first run loads the slow libraries, which would count against the time limit.
            check(seed)
            Path(corpus, str(number)).write_bytes(seed)
        options = ["-max_len=400", "-timeout=5", f"-artifact_prefix={tempfile.gettempdir()}/driftbot-{name}-"]
        atheris.Setup([name, corpus, *options, *flags], check)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
