"""The one function that runs git: with the guards, and within a time limit."""

import contextlib
import os
import re
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from driftbot._git.guards import Setting, guarded_variables
from driftbot._util import log
from driftbot._util.errors import ReadError

Process = subprocess.Popen[bytes]
"""Each has a process group of its own, so that the time limit ends git's helpers too."""

_IN_ENGLISH = {"LANGUAGE": "C", "LC_ALL": "C"}
_NO_GIT = "git cannot be run; install git 2.31 or newer and put it on PATH"
_running: set[int] = set()


class GitFailed(ReadError):
    """git ran, and said no. The message is its cause, and `output` is all that it said."""

    def __init__(self, cause: str, output: str = "") -> None:
        super().__init__(cause)
        self.output = output

    @property
    def server_lines(self) -> list[str]:
        """The first things that the server gave as its reason."""
        return re.findall(r"^remote: *(\S.*)", self.output, re.MULTILINE)[:2]


def run_git(
    *arguments: str,
    timeout: float,
    checkout: Path | None = None,
    stdin: bytes = b"",
    config: Sequence[Setting] = (),
    environment: Mapping[str, str] | None = None,
) -> bytes:
    """git's output. `config` travels in the environment, where other users cannot list it.

    Only this package calls it. Other code asks a `Checkout` or a `Clone`.
    """
    guards = guarded_variables(arguments[0], config, in_checkout=checkout is not None)
    log.debug("git", arguments=" ".join(arguments[:12]))
    variables = {**(environment or {}), **guards}
    start = (
        _started_in_checkout(checkout, arguments, variables) if checkout else _started(arguments, variables)
    )
    with start as process:
        return _output_of(process, arguments[0], stdin, timeout)


def _output_of(process: Process, command: str, stdin: bytes, timeout: float) -> bytes:
    _running.add(process.pid)
    try:
        output, errors = process.communicate(stdin, timeout)
    except BaseException as error:
        _kill(process.pid)
        # A helper that has left the group, as ssh's shared connection does, may keep the pipes open.
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.communicate(timeout=1)
        if isinstance(error, subprocess.TimeoutExpired):
            raise ReadError(f"git did not finish in {timeout:g} s (DRIFTBOT_GIT_TIMEOUT)") from None
        raise
    finally:
        _running.discard(process.pid)
    if process.returncode < 0:
        raise ReadError(f"git {command} was ended by signal {-process.returncode}")
    if process.returncode:
        said = errors.decode(errors="replace")
        raise GitFailed(_cause(said) or f"git exited with {process.returncode}", said)
    return output


def stop_all() -> None:
    """End the git processes of all threads; a Ctrl-C does not reach their groups."""
    for pid in tuple(_running):
        _kill(pid)


def _cause(said: str) -> str:
    """The first two faults that git names, or else its last line."""
    lines = said.splitlines()
    faults = [line.partition(": ")[2] for line in lines if line.startswith(("fatal: ", "error: "))]
    return "; ".join(faults[:2] or lines[-1:])


def _kill(pid: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)


@contextlib.contextmanager
def _started(arguments: Sequence[str], variables: dict[str, str]) -> Iterator[Process]:
    """GitPython runs git for the clones in the cache, and for merges."""
    try:
        import git
    except ImportError:  # GitPython looks for git as it is imported.
        raise ReadError(_NO_GIT) from None
    options: dict[str, Any] = {"as_process": True, "istream": subprocess.PIPE, "start_new_session": True}
    try:
        handle = git.Git().execute(["git", *arguments], env=variables, **options)
    except git.GitCommandNotFound:
        raise ReadError(_NO_GIT) from None
    # The process is ended as soon as its handle is let go.
    yield handle.proc


@contextlib.contextmanager
def _started_in_checkout(
    checkout: Path, arguments: Sequence[str], variables: dict[str, str]
) -> Iterator[Process]:
    """Loading GitPython would be a tenth of the time of a command that reads only a checkout."""
    try:
        process = subprocess.Popen(
            ["git", "-C", checkout, *arguments],
            env=os.environ | _IN_ENGLISH | variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
    except (FileNotFoundError, PermissionError):
        raise ReadError(_NO_GIT) from None
    yield process
