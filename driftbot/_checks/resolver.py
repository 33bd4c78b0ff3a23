"""Resolves one cell with uv."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from packaging.version import Version

from driftbot._checks.index_view import IndexViews
from driftbot._pins.releases import System
from driftbot._remote.index import Index
from driftbot._util.errors import ReadError
from driftbot._util.safe_text import shorten

_SECONDS = 600
_TRIPLES = {
    "linux-x86_64": "x86_64-unknown-linux-gnu",
    "linux-aarch64": "aarch64-unknown-linux-gnu",
    "windows-amd64": "x86_64-pc-windows-msvc",
    "macos-arm64": "aarch64-apple-darwin",
}


@dataclass(frozen=True)
class Resolution:
    asked: frozenset[str]
    """The packages whose pages it rests on."""
    conflict: str | None = None
    versions: dict[str, Version] = field(default_factory=dict)
    required_by: dict[str, list[str]] = field(default_factory=dict)
    pinned_yanks: frozenset[str] = frozenset()
    """In a conflict, each `name==version` that is yanked, and that a dependency pins exactly."""


class Resolver:
    def __init__(self, index: Index) -> None:
        from uv import find_uv_bin

        try:
            # Once, and by one thread: it rests on sysconfig, which is not thread-safe.
            self._uv = find_uv_bin()
        except FileNotFoundError:
            raise ReadError("the uv package is installed without its program; install it again") from None
        self._views = IndexViews(index)
        self._home = tempfile.TemporaryDirectory(prefix="driftbot-uv-")

    def close(self) -> None:
        self._views.close()
        self._home.cleanup()

    def resolve(
        self,
        system: System,
        requirements: Sequence[str],
        constraints: Sequence[str],
        left_out: Collection[str],
        lenient: Collection[str] = (),
    ) -> Resolution:
        try:
            with (
                self._views.view(system, lenient) as view,
                tempfile.TemporaryDirectory(dir=self._home.name) as folder,
            ):
                for name, lines in (
                    ("in", requirements),
                    ("constraints", constraints),
                    ("excludes", left_out),
                ):
                    Path(folder, f"{name}.txt").write_text("".join(f"{line}\n" for line in lines))
                done = subprocess.run(
                    [
                        *(
                            self._uv,
                            "pip",
                            "compile",
                            "in.txt",
                            "--no-config",
                            "--no-build",
                            "--no-header",
                        ),
                        *(
                            "--constraints=constraints.txt",
                            "--excludes=excludes.txt",
                            "--annotation-style=line",
                        ),
                        *("--color=never", "--no-python-downloads", f"--python={sys.executable}"),
                        f"--python-version={system.full_version}",
                        f"--python-platform={_TRIPLES[system.cell.platform]}",
                        f"--default-index={view.url}",
                        f"--cache-dir={self._home.name}/cache",
                    ],
                    cwd=folder,
                    # Nothing else is handed on: no token, no index setting, no proxy.
                    env={"HOME": folder, "UV_HTTP_TIMEOUT": str(_SECONDS), "UV_NO_WRAP": "1"}
                    | {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ},
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    text=True,
                    timeout=_SECONDS,
                    check=False,
                )
        except (OSError, subprocess.TimeoutExpired) as error:
            cause = error.strerror if isinstance(error, OSError) else f"no answer in {_SECONDS} s"
            raise ReadError(f"cannot run uv for {system.cell}: {cause}") from None
        if view.error:
            raise view.error
        asked = frozenset(view.asked)
        if done.returncode:
            conflict = _conflict(done.stderr, system)
            yanked = re.findall(r"([a-z0-9-]+)==(\S+) was yanked", conflict)
            exact = frozenset(
                f"{name}=={text}" for name, text in yanked if (name, Version(text)) in view.exact
            )
            return Resolution(asked, conflict, pinned_yanks=exact)
        rows = re.findall(r"(?m)^([a-z0-9-]+)==(\S+)(?: +# via (.*))?$", done.stdout)
        parents = {
            name: [p for p in via.split(", ") if re.fullmatch("[a-z0-9][a-z0-9-]*", p)]
            for name, _, via in rows
        }
        return Resolution(asked, None, {name: Version(version) for name, version, _ in rows}, parents)


def _conflict(errors: str, system: System) -> str:
    """uv's explanation on one line. Any failure that is not a conflict is an error."""
    _, found, rest = errors.partition("No solution found when resolving dependencies")
    if not found:
        cause = " ".join(errors.partition("error:")[2].split())
        raise ReadError(f"uv failed for {system.cell}: {shorten(cause, 400)}")
    text = " ".join(re.split(r"\n\s*hint:", rest)[0].split())
    return re.sub(r"^\W*(cause:)?\W*", "", text)
