"""Runs the user's command in a throwaway environment."""

import os
import shlex
import shutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from packaging.version import Version

from driftbot._bisect.attempts import CommandRun, Setup
from driftbot._bisect.installer import BuildFailed, Installer, variables_for_children
from driftbot._bisect.past import IndexThroughTime
from driftbot._evidence.ci.install_log import read_install_log
from driftbot._local.programs import run_to_end
from driftbot._policy.blame import RunOutcome
from driftbot._report.bisect import attempt_line, why_stopped
from driftbot._util.errors import UsageError

_CANNOT_TELL = 125
_OUTPUT_BYTES = 200_000
_LAST_LINES = 5


class UserCommand(NamedTuple):
    """What the user wants run."""

    words: Sequence[str]
    seconds: float | None
    """A run that takes longer has failed."""


class CommandRunner:
    """Runs it in the working folder, as `git bisect run` does."""

    def __init__(
        self,
        command: UserCommand,
        installer: Installer,
        past: IndexThroughTime,
        locations: Mapping[str, str],
        scratch: Path,
        show: Callable[[str], None],
    ) -> None:
        self._command = command
        self._installer = installer
        self._past = past
        self._locations = locations
        self._scratch = scratch
        self._show = show
        self._is_first = True
        self._build_is_the_failure = False

    def run(self, setup: Setup, versions: Mapping[str, Version], *, is_repeat: bool) -> CommandRun:
        try:
            self._install(setup, versions)
            run = self._run_command()
        except BuildFailed as error:
            # An old release that no longer builds says nothing, unless a failed build is what is looked for.
            self._build_is_the_failure |= self._is_first
            outcome = RunOutcome.FAILS if self._build_is_the_failure else RunOutcome.CANNOT_TELL
            run = CommandRun(outcome, (str(error),), has_started=False)
        self._is_first = False
        self._show(
            attempt_line(
                setup.time, setup.bounds, run.outcome, was_built=run.has_started, is_repeat=is_repeat
            )
        )
        return run

    def _install(self, setup: Setup, versions: Mapping[str, Version]) -> None:
        self._installer.start_afresh()
        by_index: dict[tuple[str, ...], list[str]] = {}
        for package, version in versions.items():
            by_index.setdefault(self._past.indexes(package), []).append(f"{package}=={version}")
        for indexes, releases in by_index.items():
            self._installer.install(releases, indexes, setup.time)
        for package, location in self._locations.items():
            self._installer.install([location], self._past.indexes(package), None)

    def _run_command(self) -> CommandRun:
        temporary, log = self._scratch / "tmp", self._scratch / "command.log"
        shutil.rmtree(temporary, ignore_errors=True)
        temporary.mkdir(exist_ok=True)
        variables = self._variables(temporary)
        self._check_program(variables["PATH"])
        try:
            status = run_to_end(self._command.words, Path.cwd(), variables, log, self._command.seconds)
        except OSError as error:
            raise UsageError(f"cannot run {self._command.words[0]}: {error.strerror}") from None
        if status == 0:
            return CommandRun(RunOutcome.PASSES)
        if status is None:
            return CommandRun(RunOutcome.FAILS, (why_stopped(self._command.seconds),))
        if status == _CANNOT_TELL:
            return CommandRun(RunOutcome.CANNOT_TELL, (why_stopped(None),))
        return CommandRun(RunOutcome.FAILS, _error_in(log))

    def _variables(self, temporary: Path) -> dict[str, str]:
        """Variables that keep pip and uv out of the user's environment, and caches out of the checkout."""
        environment = self._installer.environment
        variables = variables_for_children(os.environ)
        pytest_cache = shlex.quote(f"cache_dir={temporary}/pytest")
        return variables | {
            "PATH": os.pathsep.join([str(environment / "bin"), variables.get("PATH", os.defpath)]),
            "VIRTUAL_ENV": str(environment),
            "PIP_PYTHON": str(self._installer.python),
            "UV_PROJECT_ENVIRONMENT": str(environment),
            "UV_NO_SYNC": "1",
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTEST_ADDOPTS": f"{variables.get('PYTEST_ADDOPTS', '')} -o {pytest_cache}".strip(),
            "TMPDIR": str(temporary),
        }

    def _check_program(self, search_path: str) -> None:
        """Refuse a tool from the user's own environment, which would end the same way every time."""
        name = self._command.words[0]
        found = shutil.which(name, path=search_path)
        if not self._is_first or (found and Path(found).is_relative_to(self._installer.environment)):
            return
        if found is None and "/" not in name:
            hint = "give its words one by one, or use `sh -c`" if " " in name else f"add --with {name}"
            raise UsageError(f"{name} is not among what was installed, nor on the PATH; {hint}")
        if found and _belongs_to_a_python(Path(found)) and not name.startswith("pip"):
            raise UsageError(
                f"{found} would run in another Python than the one being tried; "
                "start it with `python`, or install it with --with"
            )


def _belongs_to_a_python(program: Path) -> bool:
    with program.open("rb") as file:
        first_line = file.readline(500)
    if first_line.startswith(b"#!"):
        return b"python" in first_line and b"/env " not in first_line
    return program.name.startswith("python")


def _error_in(log: Path) -> tuple[str, ...]:
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - _OUTPUT_BYTES))
        lines = [line for line in file.read().decode(errors="replace").splitlines() if line.strip()]
    return read_install_log(lines).error or tuple(lines[-_LAST_LINES:])
