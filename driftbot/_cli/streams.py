"""stdout and stderr, made fit for any text and for a reader that leaves early."""

import io
import sys
from typing import Any, TextIO, cast


class _MayGoUnread(io.FileIO):
    """A file that drops what is written to it once its reader has gone."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return memoryview(data).nbytes


def prepare_streams() -> None:
    """Let `driftbot plan | head` end with the status that `driftbot plan` has.

    click and rich would each answer the closed pipe with status 1, which means "the plan has edits" here.
    """
    if sys.stdout:
        sys.stdout = _prepared(sys.stdout)
    if sys.stderr:
        sys.stderr = _prepared(sys.stderr)


def _prepared(stream: TextIO) -> TextIO:
    if stream.isatty():
        cast(io.TextIOWrapper, stream).reconfigure(errors="replace")
        return stream
    file = io.BufferedWriter(_MayGoUnread(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(file, stream.encoding, errors="replace", line_buffering=True)
