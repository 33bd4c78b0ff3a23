"""Makes throwaway environments with uv, and builds what has no metadata until it is built."""

import json
import os
import re
import shutil
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from importlib.metadata import distributions
from pathlib import Path
from typing import NamedTuple

from packaging.utils import canonicalize_name

from driftbot._index.settings import index_settings
from driftbot._local.programs import run_to_end, shipped_uv
from driftbot._util.errors import ReadError, UsageError
from driftbot._util.safe_text import shorten

_CREDENTIALS = re.compile(r"(GH|GITHUB)_(ENTERPRISE_)?TOKEN|DRIFTBOT_.*")
_OTHER_ENVIRONMENTS = re.compile(r"PYTHONHOME|VIRTUAL_ENV|CONDA_PREFIX|UV_(SYSTEM_)?PYTHON")
_OTHER_CHOICES = re.compile(r"UV_((EXTRA_)?INDEX(_URL)?|CONSTRAINT|OVERRIDE|EXCLUDE(_NEWER)?|REQUIRE_HASHES)")
_PYTHON_VERSION = (
    "import json, sys;print(json.dumps([sys.version_info[:2], 't' in sys.abiflags, sys._base_executable]))"
)
_WHEELS_FOLLOW = timedelta(days=1)
"""A release's files come one by one, and nobody wants a build because its wheel came a minute later."""


class BuildFailed(ReadError):
    """A source distribution or a project does not build."""


class Built(NamedTuple):
    """What a build says of its package."""

    package: str
    requirements: tuple[str, ...]


def variables_for_children(environ: Mapping[str, str]) -> dict[str, str]:
    """The user's variables without GitHub's credentials, and without those that name another environment."""
    return {
        name: value
        for name, value in environ.items()
        if not (_CREDENTIALS.fullmatch(name) or _OTHER_ENVIRONMENTS.fullmatch(name))
    }


class Installer:
    """Keeps all that it makes in `scratch`, apart from uv's own cache."""

    def __init__(self, scratch: Path, folder: Path, python: str | None) -> None:
        """Without `python`, uv chooses one for `folder`, as it would for any new environment there."""
        self._scratch = scratch
        self._uv = shipped_uv()
        self.environment = scratch / "env"
        self.python = self.environment / "bin/python"
        choice = [f"--python={python}"] if python else []
        if fault := self._run_uv(["venv", str(self.environment), *choice], folder=folder):
            wanted = f" for Python {python}" if python else ""
            raise UsageError(f"cannot make an environment{wanted}: {fault}")
        run_to_end(
            [str(self.python), "-Ic", _PYTHON_VERSION], scratch, self._variables(), scratch / "python.log"
        )
        (major, minor), is_free_threaded, self._base_python = json.loads((scratch / "python.log").read_text())
        self.python_version = f"{major}.{minor}{'t' if is_free_threaded else ''}"

    def start_afresh(self) -> None:
        """Nothing that one run has left in the environment may reach the next."""
        shutil.rmtree(self.environment, ignore_errors=True)
        self._check(self._run_uv(["venv", "--clear", str(self.environment), f"--python={self._base_python}"]))

    def install(self, requirements: Sequence[str], indexes: Sequence[str], time: datetime | None) -> None:
        """Exactly these, and nothing that they require. `time` is for the tools that a build needs."""
        if requirements:
            self._install(requirements, indexes, time)

    def build(self, requirement: str, indexes: Sequence[str], time: datetime | None = None) -> Built:
        """uv keeps the wheel, so installing it later costs no second build."""
        target = self._scratch / "built"
        shutil.rmtree(target, ignore_errors=True)
        self._install([requirement], indexes, time, f"--target={target}")
        built = next(iter(distributions(path=[str(target)])))
        return Built(canonicalize_name(built.name), tuple(built.requires or ()))

    def _install(
        self, requirements: Sequence[str], indexes: Sequence[str], time: datetime | None, *options: str
    ) -> None:
        arguments = ["pip", "install", "--no-deps", f"--python={self.python}", *options]
        if time:
            arguments.append(f"--exclude-newer={(time + _WHEELS_FOLLOW).isoformat(timespec='seconds')}")
        # An address may hold a password, so it stays off the command line.
        variables = {"UV_DEFAULT_INDEX": indexes[0], "UV_INDEX_STRATEGY": "unsafe-best-match"}
        if indexes[1:]:
            variables["UV_INDEX"] = " ".join(indexes[1:])
        self._check(self._run_uv([*arguments, "--", *requirements], variables))

    def _run_uv(
        self, arguments: Sequence[str], variables: Mapping[str, str] = {}, folder: Path | None = None
    ) -> str | None:
        """What uv said, if it failed."""
        log = self._scratch / "uv.log"
        command = [self._uv, "--quiet", "--color=never", *arguments]
        status = run_to_end(command, folder or self._scratch, {**self._variables(), **variables}, log)
        if status == 0:
            return None
        said = " ".join(log.read_text(errors="replace").replace("error: ", "", 1).split())
        return said or f"uv ended with status {status}"

    def _variables(self) -> dict[str, str]:
        inherited = variables_for_children(os.environ)
        variables = {name: value for name, value in inherited.items() if not _OTHER_CHOICES.fullmatch(name)}
        for authority in index_settings(os.environ).authorities[:1]:
            variables.setdefault("SSL_CERT_DIR" if Path(authority).is_dir() else "SSL_CERT_FILE", authority)
        return variables | {"TMPDIR": str(self._scratch), "UV_NO_WRAP": "1"}

    @staticmethod
    def _check(fault: str | None) -> None:
        """Only a failed build is a package's doing. A failed download must never be blamed on one."""
        if fault and re.search(r"The build backend returned an error|Failed to build `", fault):
            raise BuildFailed(shorten(fault, 600))
        if fault:
            raise ReadError(f"uv cannot install: {shorten(fault, 600)}")
