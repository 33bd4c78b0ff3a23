"""Runs git through GitPython: never a prompt, never without a time limit."""

import contextlib
import os
import signal
import subprocess
import tempfile
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from driftbot._util import log
from driftbot._util.errors import ReadError

_PLACES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_QUARANTINE_PATH",
)
_running: set[int] = set()
_starting = threading.Lock()


class GitFailed(ReadError):
    """git ran, and said no."""


def run_git(
    *arguments: str,
    timeout: float,
    stdin: bytes = b"",
    config: Sequence[tuple[str, str]] = (),
    environment: Mapping[str, str] | None = None,
) -> bytes:
    """git's output. `config` travels in the environment, where other users cannot list it."""
    variables = {"GIT_TERMINAL_PROMPT": "0", "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh"}
    variables |= {"GIT_LITERAL_PATHSPECS": "1", **(environment or {})}
    inherited = os.environ.get("GIT_CONFIG_COUNT", "")
    for index, (key, value) in enumerate(config, int(inherited) if inherited.isdigit() else 0):
        variables |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
        variables["GIT_CONFIG_COUNT"] = str(index + 1)
    log.debug("git", arguments=" ".join(arguments[:12]))
    handle = _start(arguments, variables)
    process = handle.proc
    _running.add(process.pid)
    try:
        output, errors = process.communicate(stdin, timeout)
    except BaseException as error:
        _kill(process.pid)
        process.communicate()
        if isinstance(error, subprocess.TimeoutExpired):
            raise ReadError(f"git gave no answer in {timeout:g} s (DRIFTBOT_GIT_TIMEOUT)") from None
        raise
    finally:
        _running.discard(process.pid)
    if process.returncode < 0:
        raise ReadError(f"git was ended by signal {-process.returncode}")
    if process.returncode:
        lines = errors.decode(errors="replace").splitlines()
        causes = [line.partition(": ")[2] for line in lines if line.startswith(("fatal: ", "error: "))]
        raise GitFailed("; ".join(causes[:2] or lines[-1:]) or f"git exited with {process.returncode}")
    return bytes(output)


def stop_all() -> None:
    """End the git processes of all threads; a Ctrl-C does not reach their groups."""
    for pid in tuple(_running):
        _kill(pid)


def merged(ours: bytes, base: bytes, theirs: bytes, timeout: float) -> bytes | None:
    """git's three-way merge of one file, or None if it conflicts."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("ours", "base", "theirs")]
        for path, data in zip(paths, (ours, base, theirs), strict=True):
            path.write_bytes(data)
        try:
            return run_git("merge-file", "--stdout", *map(str, paths), timeout=timeout)
        except GitFailed:
            return None


def _kill(pid: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)


def _start(arguments: Sequence[str], variables: dict[str, str]) -> Any:
    missing = ReadError("git cannot be run; install git 2.31 or newer and put it on PATH")
    with _starting:
        # Inside a git hook these point at the user's repository, and GitPython hands on all there are.
        for name in _PLACES:
            os.environ.pop(name, None)
        try:
            from git import Git, GitCommandNotFound
        except ImportError:
            raise missing from None
    try:
        # A process group of its own lets the time limit end git's helpers too.
        options: dict[str, Any] = {"as_process": True, "istream": subprocess.PIPE, "start_new_session": True}
        return Git().execute(["git", *arguments], env=variables, **options)
    except GitCommandNotFound:
        raise missing from None
