"""Where a lock tool runs: in a scratch copy, with a time limit, and with none of the bot's secrets."""

import contextlib
import dataclasses
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote, urlsplit

import msgspec
from msgspec import Struct

import driftbot
from driftbot._local.programs import run_to_end
from driftbot._locks.confinement import Confinement
from driftbot._locks.errors import CannotRenew, NeedsBuild, NoSolution
from driftbot._locks.scripts.order import NEEDS_BUILD, NO_SOLUTION, Order
from driftbot._policy.locks import BuildNeeded, NotRenewed, ToolFailed
from driftbot._util import limits, log
from driftbot._util.safe_text import explain, shorten

_HANDED_ON = (
    "PATH",
    "LD_LIBRARY_PATH",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "GIT_SSL_CAINFO",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
)
# A script sees driftbot's own package and the tool's libraries, and nothing else that is installed here.
_START_SCRIPT = (
    "import sys, runpy; _, home, script, libraries = sys.argv[:4]; del sys.argv[1:4]; "
    "sys.path.append(home); import driftbot; sys.path[-1] = libraries; "
    "runpy.run_module(f'driftbot._locks.scripts.{script}', run_name='__main__')"
)


class Machine(Struct, frozen=True):
    """What the tools get of the machine that driftbot runs on."""

    cache: Path
    index_urls: Sequence[str]
    """The package indexes of the config or the user's settings, with their logins. The main one is first."""
    whole_repository: Callable[[], Mapping[str, bytes]] | None = None
    """Set where builds are allowed, since those need more than the manifests."""
    confinement: Confinement | None = None
    """Set where the machine's owner has not vouched for the repository."""
    common_cache: Path | None = None
    """Where the tools themselves are kept, if `cache` is one repository's alone."""

    @property
    def may_build(self) -> bool:
        return self.whole_repository is not None

    def cache_of(self, tool: str) -> Path:
        """What a build may have touched is kept apart."""
        return self.cache / "lock-caches" / (f"{tool}-with-builds" if self.may_build else tool)

    @contextlib.contextmanager
    def scratch(self, tool: str, files: Mapping[str, bytes]) -> Iterator["Scratch"]:
        """A folder that holds these files of the repository. `tool` is what errors call the program."""
        with tempfile.TemporaryDirectory(prefix="driftbot-lock-", ignore_cleanup_errors=True) as folder:
            scratch = Scratch(tool, Path(folder).resolve(), self.index_urls, self.confinement)
            if self.whole_repository:
                scratch.write(self.whole_repository())
            scratch.write(files)
            yield scratch


class Scratch:
    """A copy of some of the repository's files, and an empty home."""

    def __init__(
        self, tool: str, folder: Path, index_urls: Sequence[str], confinement: Confinement | None
    ) -> None:
        self.root = folder / "repository"
        self.home = folder / "home"
        self._tool = tool
        self._folder = folder
        self._confinement = confinement
        self._files: dict[str, bytes] = {}
        self.root.mkdir()
        # uv reads the machine's settings unless it finds this file.
        _write(self.home / "uv/uv.toml", b"")
        _write(self.home / ".netrc", _logins(index_urls).encode())

    def write(self, files: Mapping[str, bytes]) -> None:
        self._files |= files
        for path, data in files.items():
            _write(self.root / path, data)

    def text(self, path: str) -> str:
        """A lock, as the tool has left it."""
        text = (self.root / path).read_text(encoding="utf-8", errors="surrogateescape")
        self.refuse_own_paths(text)
        return text

    def refuse_own_paths(self, text: str) -> None:
        if self._folder.name in text:
            raise CannotRenew(NotRenewed.WOULD_RECORD_MACHINE)

    def script(self, name: str, order: Order, libraries: Path | None = None) -> list[str]:
        """The command that runs one of the modules in `scripts`."""
        if self._confinement:
            order = dataclasses.replace(order, confined_to=str(self.root))
        order_file = self.home / "order.json"
        order_file.write_bytes(msgspec.json.encode(order))
        installed_in = str(Path(driftbot.__file__).parent.parent)
        python = [sys.executable, "-I", "-S", "-X", "utf8", "-c", _START_SCRIPT]
        return [*python, installed_in, name, str(libraries or self.home), str(order_file)]

    def run(self, command: Sequence[str], folder: str, variables: Mapping[str, str]) -> None:
        """Run the tool in a folder of the repository. Raises `CannotRenew` with the tool's own words."""
        if self._confinement:
            self.write(self._confinement.checked(self._files, folder))
        (self.root / folder).mkdir(parents=True, exist_ok=True)
        log.debug("running a lock tool", tool=self._tool, folder=folder)
        said = self.home / "output"
        environment = self._environment() | dict(variables)
        status = run_to_end(command, self.root / folder, environment, said, limits.LOCK_SECONDS)
        if status is None:
            raise CannotRenew(ToolFailed(self._tool, f"no answer in {limits.LOCK_SECONDS} s"))
        if status:
            raise self._failure(said.read_text(errors="replace"), status)

    def _environment(self) -> dict[str, str]:
        environment = {name: value for name, value in os.environ.items() if name.upper() in _HANDED_ON}
        return environment | {
            "HOME": str(self.home),
            "TMPDIR": str(self.home),
            "XDG_CONFIG_DIRS": str(self.home),
            "PIP_CONFIG_FILE": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_TERMINAL_PROMPT": "0",
            # ssh would find the user's keys without HOME.
            "GIT_ALLOW_PROTOCOL": "" if self._confinement else "https:http:file",
            "PYTHON_KEYRING_BACKEND": "keyring.backends.null.Keyring",
            "NO_COLOR": "1",
            "COLUMNS": "1000",
        }

    def _failure(self, said: str, status: int) -> CannotRenew:
        log.debug("a lock tool failed", tool=self._tool, output=said[-4000:])
        said = said.replace(f"{self.root}/", "").replace(str(self.root), ".").replace(str(self._folder), "")
        if needs_build := re.search(rf"{NEEDS_BUILD} (.*)", said):
            return NeedsBuild(BuildNeeded(shorten(explain(needs_build[1]), 100)))
        _, has_no_solution, reasons = said.partition(NO_SOLUTION)
        if has_no_solution:
            reasons = re.split(r"\n\s*hint:", reasons.partition("\n")[2])[0]
            return NoSolution(self._words(re.sub(r"^\W*(cause:)?", "", reasons)))
        if "Traceback (most recent call last):" in said:
            # Its frames name this machine's folders, and tell the project's maintainer nothing.
            last_frame = said.rpartition('\n  File "')[2]
            said = re.sub(r"\A.*\n(?: .*\n)*", "", last_frame)
        error = re.search(r"(?ms)^(?:error:|\s*\N{MULTIPLICATION SIGN})(.*)", said)
        return CannotRenew(self._words(error[1] if error else said[-600:] or f"exit status {status}"))

    def _words(self, error: str) -> ToolFailed:
        return ToolFailed(self._tool, shorten(explain(error), 600))


def _write(file: Path, data: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(data)


def _logins(index_urls: Sequence[str]) -> str:
    """A netrc file. It gives each login to its own host only, and keeps it out of the lock."""
    lines = []
    for url in map(urlsplit, index_urls):
        if url.username:
            user, password = unquote(url.username), unquote(url.password or "")
            lines.append(f"machine {url.hostname} login {_quoted(user)} password {_quoted(password)}\n")
    return "".join(lines)


def _quoted(word: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", word) + '"'
