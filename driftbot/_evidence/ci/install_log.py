"""What a log shows: the versions that were installed, the commands that were run, and the error. No I/O."""

import re
from collections import deque
from collections.abc import Iterable

from msgspec import Struct

from driftbot._evidence.ci.installers import InstalledVersions
from driftbot._evidence.ci.log_lines import WORKSPACE, lines_of, undecorated
from driftbot._evidence.ci.machine import RunnerFacts
from driftbot._util import limits
from driftbot._util.safe_text import shorten

_MOST_COMMANDS = 2_000
_MOST_CLUES = 100
_MOST_ERROR_LINES = 100
_LAST_LINES = 8
_LONGEST = 500
_STEP = "##[group]Run "
_STEP_FAILED = "##[error]"
_EXIT = re.compile(r"Process completed with exit code \d+|The process .* failed with exit code")
# tox and nox print each command that they run, and so does a shell under `set -x`.
_ECHOED = re.compile(r"(?:[\w.-]+: [\w\[\]-]+> |nox > |\++ |\[command\])(.*\b(?:install|sync|run)\b.*)")
_ECHOED_BY_MAKE = re.compile(r"((?:cd \S+ && )?(?:\S*python\S* -m |uv )?pip3? install .*)")
_FROM_A_LIST = re.compile(r"[(>](?:from )?(-[rc] \S+) \(line \d+\)")
_FROM_A_FOLDER = re.compile(rf"file:/+\S*?{WORKSPACE}([\w./-]+)")
_ERROR = re.compile(
    r"(?:E {2,}|\u00d7|╰─[>▶]|(?:FAILED|ERROR|(?:fatal )?error|Error)\b)"
    r"|[\w.]*(?:Error|Exception)(?::|$)"
    r"|\S+:\d+:(?:\d+:)? error\b|[= ]*\d+ (?:failed|errors?)\b|Fatal Python error|Segmentation fault"
)
_FRAME = re.compile(r'File ".*", line \d+|\S+\.pyx?:\d+:(?: in \S+| \w+)?$')
_HARMLESS = "ERROR: pip's dependency resolver does not currently take into account"
_OUTAGE = re.compile(
    r"(?i)runner has received a shutdown signal|lost communication with the server|no space left on device"
    r"|the operation was cancell?ed|could not resolve host|temporary failure in name resolution"
    r"|connection (?:reset by peer|timed out)|read timed out|network is unreachable|CondaHTTPError"
    r"|\b50[234]\b.{0,20}(?:bad gateway|service unavailable|gateway time-?out|server error)"
    r"|rate limit exceeded|failed to (?:fetch|download action)|error sending request"
)


class InstallLog(Struct, frozen=True):
    """All that driftbot keeps of one log. Its text is other people's, and is never trusted."""

    versions: dict[str, str] = {}
    """The last version that it shows of each package, by the package's normal name."""
    from_git: frozenset[str] = frozenset()
    """The packages that came from a repository or an address, and not from an index."""
    local: frozenset[str] = frozenset()
    """The packages that came from a folder, as the project itself does."""
    commands: tuple[str, ...] = ()
    """The lines of its steps' scripts, its actions' inputs, and what tox and nox ran."""
    error: tuple[str, ...] = ()
    """The lines that say what went wrong, with the innermost frame of each traceback."""
    python: str | None = None
    platform: str | None = None
    is_from_an_installer: bool = False
    """Whether an installer or a runner speaks in it. If not, it is at most a list of packages."""
    clues: tuple[str, ...] = ()
    """What installers tell of the files that they read, worded as commands: `cd FOLDER` and `-r FILE`."""

    @property
    def shows_packages(self) -> bool:
        """A job that installs uv with pip and then calls `uv run` shows nothing of the project's."""
        return bool(self.versions.keys() - {"pip", "uv"})

    @property
    def is_outage(self) -> bool:
        """Whether the runner or the network failed, which says nothing about any package."""
        return any(_OUTAGE.search(line) for line in self.error)


def read_install_log(lines: Iterable[str]) -> InstallLog:
    """Takes a job's log from GitHub Actions, or any installer's plain output."""
    reader = _LogReader()
    for line in lines:
        reader.read(undecorated(line[: limits.LINE_CHARACTERS]))
    return reader.finish()


def read_log_stream(chunks: Iterable[bytes]) -> InstallLog:
    return read_install_log(lines_of(chunks))


class _LogReader:
    """Tells a step's script from its output, and keeps the errors of the steps that failed."""

    def __init__(self) -> None:
        self._installed = InstalledVersions()
        self._machine = RunnerFacts()
        self._commands: list[str] = []
        self._has_steps = False
        self._clues: dict[str, None] = {}
        self._in_script = False
        self._frame: str | None = None
        self._last_lines: deque[str] = deque(maxlen=_LAST_LINES)
        self._step_errors: deque[str] = deque(maxlen=_MOST_ERROR_LINES)
        self._errors: deque[str] = deque(maxlen=_MOST_ERROR_LINES)

    def read(self, line: str) -> None:
        self._note_clues(line)
        self._machine.read(line.strip())
        if line.startswith(_STEP):
            self._start_step(line.removeprefix(_STEP))
        elif line.startswith(_STEP_FAILED):
            self._fail_step(line.removeprefix(_STEP_FAILED))
        elif self._in_script:
            self._read_script(line)
        elif not self._installed.read(line):
            self._read_output(line.strip())

    def finish(self) -> InstallLog:
        installed = self._installed
        return InstallLog(
            installed.versions,
            frozenset(installed.from_git),
            frozenset(installed.local),
            tuple(dict.fromkeys(self._commands)),
            tuple(dict.fromkeys(self._errors or self._step_errors)),
            self._machine.python,
            self._machine.platform,
            installed.has_heard_an_installer or self._has_steps,
            tuple(self._clues),
        )

    def _note_clues(self, line: str) -> None:
        if len(self._clues) >= _MOST_CLUES or len(line) > _LONGEST:
            return
        if "(line " in line and (found := _FROM_A_LIST.search(line)):
            self._clues[found[1]] = None
        elif "file:/" in line and (found := _FROM_A_FOLDER.search(line)):
            self._clues[f"cd {found[2]}"] = None

    def _start_step(self, title: str) -> None:
        self._in_script = self._has_steps = True
        self._installed.start_step()
        self._last_lines.clear()
        self._step_errors.clear()
        self._add_command(title)
        self._installed.expect(title)

    def _read_script(self, line: str) -> None:
        """The runner repeats the script, and then lists the step's shell and variables."""
        if line.startswith("##[endgroup]"):
            self._in_script = False
        elif not re.match(r"shell: |env:$|  [A-Za-z0-9_]*[A-Z_][A-Za-z0-9_]*: ", line):
            self._add_command(line.strip())
            self._installed.expect(line)

    def _add_command(self, text: str) -> None:
        if self._commands and self._commands[-1].endswith("\\"):
            start = self._commands.pop().removesuffix("\\")
            # A step's title is its script's first line, which then comes again.
            text = text if text == f"{start}\\" else start + text
        if text and len(self._commands) < _MOST_COMMANDS:
            self._commands.append(text[: limits.REQUIREMENT_CHARACTERS])

    def _read_output(self, text: str) -> None:
        if not text or text.startswith(("##[", _HARMLESS)):
            return
        text = shorten(text, _LONGEST)
        self._last_lines.append(text)
        if _FRAME.match(text):
            self._frame = text
            # pytest names the place once more after the error.
            if re.search(r": \w*(?:Error|Exception|Warning)$", text):
                self._step_errors.append(text)
                self._frame = None
        elif _ERROR.match(text):
            if self._frame:
                self._step_errors.append(self._frame)
                self._frame = None
            self._step_errors.append(text)
        elif echoed := _ECHOED.match(text) or _ECHOED_BY_MAKE.match(text):
            self._add_command(echoed[1])

    def _fail_step(self, message: str) -> None:
        self._in_script = False
        self._errors += self._step_errors or self._last_lines
        if not (self._errors and _EXIT.match(message)):
            self._errors.append(shorten(message, _LONGEST))
        self._step_errors.clear()
        self._last_lines.clear()
