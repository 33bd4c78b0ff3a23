"""Finds uv, and runs child processes that never outlive their turn, however it ends."""

import os
import signal
import subprocess
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import uv

from driftbot._util.errors import ReadError

_SECONDS_TO_END = 2
_finding_uv = threading.Lock()


def shipped_uv() -> str:
    """The path of the uv that is installed with driftbot."""
    try:
        # The search rests on sysconfig, which is not thread-safe.
        with _finding_uv:
            return uv.find_uv_bin()
    except FileNotFoundError:
        raise ReadError("the uv package is installed without its program; install it again") from None


def run_to_end(
    command: Sequence[str],
    folder: Path,
    variables: Mapping[str, str],
    output: Path,
    seconds: float | None = None,
) -> int | None:
    """The exit status, or None if time ran out. Whatever the command has started is ended with it."""
    with output.open("wb") as file:
        # Output goes to a file, since a pipe stays open for as long as any child of the command lives.
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=file,
            start_new_session=True,
        )
        try:
            return process.wait(seconds)
        except subprocess.TimeoutExpired:
            return None
        finally:
            _end_group(process)


def _end_group(process: subprocess.Popen[bytes]) -> None:
    try:
        with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGTERM)
            process.wait(_SECONDS_TO_END)
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
