"""The only Python that uv is given. It answers two of uv's questions, and runs nothing else.

Asked what it is, it names the version that the lock is for. Asked to call a build backend for a package's
metadata, it writes what can be read without one. If uv ever asks in other words, the lock stays stale.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

from driftbot._locks.scripts.no_builds import write_metadata
from driftbot._locks.scripts.order import NEEDS_BUILD, Order, give_up, read_order

_PATH = r'(?:__import__\("os"\)\.fsdecode\(b)?"([^"\n]+)"\)?'
_WHAT_ARE_YOU = (
    rf"import sys; sys\.path = \[{_PATH}\] \+ sys\.path; "
    r"from python\.get_interpreter_info import main; main\(\)"
)
_METADATA_FOLDER = rf"(?m)^ +dirname = prepare_metadata_for_build\({_PATH}"
_ANSWER_FILE = rf'(?m)^with open\({_PATH}, "w"'


def main() -> None:
    order, arguments = read_order(), sys.argv[2:]
    program = arguments[-1]
    if re.fullmatch(_WHAT_ARE_YOU, program):
        _describe(order, arguments)
        return
    folders, answers = re.findall(_METADATA_FOLDER, program), re.findall(_ANSWER_FILE, program)
    # The name of the package's backend is part of the program, and could hold a second such line.
    if len(folders) != 1 or len(answers) != 1:
        give_up(f"{NEEDS_BUILD} {Path.cwd().name}")
    dist_info = write_metadata(Path.cwd(), Path(folders[0]), order)
    assert dist_info, "where builds are allowed, uv gets a real Python"
    Path(answers[0]).write_text(dist_info.name)


def _describe(order: Order, arguments: list[str]) -> None:
    said = subprocess.run([sys.executable, *arguments], stdout=subprocess.PIPE, check=True).stdout
    answer = json.loads(said)
    # These are what uv would start for a build, so neither may go on naming the real Python.
    for key in ("sys_executable", "sys_base_executable"):
        if key not in answer:
            give_up(f"error: this uv's description of Python has no {key}")
        answer[key] = order.executable
    answer["markers"] |= {
        "python_version": order.python.rpartition(".")[0],
        "python_full_version": order.python,
        "implementation_version": order.python,
    }
    print(json.dumps(answer))


if __name__ == "__main__":
    main()
