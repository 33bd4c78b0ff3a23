"""stdout and stderr, made fit for any text, for a reader that leaves early, and for a full disk."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO, cast

from driftbot._cli.status import ExitStatus


class _Output(io.FileIO):
    """A file that drops what cannot be written, and notes the cause unless its reader has merely gone."""

    def __init__(self, descriptor: int, faults: list[OSError]) -> None:
        super().__init__(descriptor, "w", closefd=False)
        self._faults = faults

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if not isinstance(error, BrokenPipeError) and not self._faults:
                self._faults.append(error)
            return memoryview(data).nbytes


@contextmanager
def guarded_streams() -> Iterator[None]:
    """Let `driftbot plan | head` end with the status that `driftbot plan` has, and lost output with 3.

    click and rich would each answer the closed pipe with status 1, which means "the plan has edits" here.
    """
    faults: list[OSError] = []
    if sys.stdout:
        sys.stdout = _prepared(sys.stdout, faults)
    if sys.stderr:
        sys.stderr = _prepared(sys.stderr, faults)
    try:
        yield
    finally:
        if sys.stdout:
            sys.stdout.flush()
        if faults:
            print(f"error: cannot write the output: {faults[0].strerror}", file=sys.stderr)
            sys.exit(int(ExitStatus.FAILED))


def _prepared(stream: TextIO, faults: list[OSError]) -> TextIO:
    if stream.isatty():
        cast(io.TextIOWrapper, stream).reconfigure(errors="replace")
        return stream
    file = io.BufferedWriter(_Output(stream.fileno(), faults))
    return io.TextIOWrapper(file, stream.encoding, errors="replace", line_buffering=True)
