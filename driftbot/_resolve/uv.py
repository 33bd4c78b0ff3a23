"""Runs uv for one cell, and reads what uv says."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct, field
from packaging.version import Version

from driftbot._local.programs import shipped_uv
from driftbot._pins.releases import System
from driftbot._resolve.catalog import Catalog
from driftbot._util import log
from driftbot._util.errors import ReadError
from driftbot._util.safe_text import shorten

if TYPE_CHECKING:
    from driftbot._resolve.index_view import IndexView

_SECONDS = 600
_NAME = r"[a-z0-9][a-z0-9-]*"
_PLAIN_REQUIREMENT = re.compile(rf"{_NAME}(\[[\w.,-]*\])?([=<>~!][\w.*+=<>~!,-]*)?")
"""Any other line could be an option, an address, a path or a variable to uv."""
_TRIPLES = {
    "linux-x86_64": "x86_64-unknown-linux-gnu",
    "linux-aarch64": "aarch64-unknown-linux-gnu",
    "windows-amd64": "x86_64-pc-windows-msvc",
    "macos-arm64": "aarch64-apple-darwin",
}


class NoFit(NamedTuple):
    """Why no set of versions fits."""

    explanation: str
    requirements: frozenset[str]
    """The words that name what was asked for; the packages of the pins in conflict are among them."""
    unavailable: frozenset[str]
    """The packages that lack a usable release which something needs."""
    missing: frozenset[str]
    """Those of them for which the index has nothing that is admitted."""
    pinned_yanks: frozenset[str]
    """Each `name==version` that is yanked, and that a dependency pins exactly."""


class UvInput(Struct):
    """What one run of uv is given."""

    requirements: list[str] = field(default_factory=list)
    constraints: list[str] = field(default_factory=list)
    overrides: list[str] = field(default_factory=list)
    excluded: set[str] = field(default_factory=set)
    """The packages that are not resolved, whoever requires them."""
    shown_whole: set[str] = field(default_factory=set)
    versions_only: set[str] = field(default_factory=set)
    """`IndexView` explains these two."""
    takes_prereleases: bool = False


class UvAnswer(NamedTuple):
    """The versions that uv chose, or its failure."""

    asked: frozenset[str]
    """The packages whose pages it rests on."""
    failure: NoFit | None
    versions: Mapping[str, Version]
    required_by: dict[str, list[str]]


class Uv:
    """Runs uv against a view of the index. Several threads may resolve at once."""

    def __init__(self) -> None:
        self._uv = shipped_uv()
        # The views are served by http.server, which is slow to import.
        from driftbot._resolve.index_view import IndexViews

        self._views = IndexViews()
        self._home = tempfile.TemporaryDirectory(prefix="driftbot-uv-")

    def close(self) -> None:
        self._views.close()
        self._home.cleanup()

    def resolve(self, catalog: Catalog, system: System, given: UvInput) -> UvAnswer:
        if not given.requirements:
            return UvAnswer(frozenset(), None, {}, {})
        inputs: dict[str, Iterable[str]] = {
            "in.txt": given.requirements,
            "constraints.txt": given.constraints,
            "overrides.txt": given.overrides,
            "excludes.txt": [package for package in given.excluded if re.fullmatch(_NAME, package)],
        }
        for line in (*given.requirements, *given.constraints, *given.overrides):
            if not _PLAIN_REQUIREMENT.fullmatch(line):
                raise ReadError(f"cannot resolve {shorten(line, 80)!r}: it is no name with versions")
        log.debug("resolving", cell=system.cell, requirements=len(given.requirements))
        with self._views.view(catalog, system, given.shown_whole, given.versions_only) as view:
            try:
                done = self._run(view, inputs, ["--prerelease=allow"] if given.takes_prereleases else [])
            except OSError as error:
                raise ReadError(f"cannot run uv for {system.cell}: {error.strerror}") from None
            except subprocess.TimeoutExpired:
                raise ReadError(f"cannot run uv for {system.cell}: no answer in {_SECONDS} s") from None
        if view.error:
            raise view.error
        if done.returncode:
            return UvAnswer(frozenset(view.asked), _failure(done.stderr, view), {}, {})
        versions, required_by = {}, {}
        for package, version, via in re.findall(rf"(?m)^({_NAME})==(\S+)(?: +# via (.*))?$", done.stdout):
            versions[package] = Version(version)
            required_by[package] = [parent for parent in via.split(", ") if re.fullmatch(_NAME, parent)]
        return UvAnswer(frozenset(view.asked), None, versions, required_by)

    def _run(
        self, view: "IndexView", inputs: Mapping[str, Iterable[str]], options: list[str]
    ) -> subprocess.CompletedProcess[str]:
        command = [
            self._uv,
            "pip",
            "compile",
            "in.txt",
            "--constraints=constraints.txt",
            "--overrides=overrides.txt",
            "--excludes=excludes.txt",
            "--no-config",
            "--no-build",
            "--no-header",
            "--no-python-downloads",
            "--annotation-style=line",
            "--color=never",
            f"--python={sys.executable}",
            f"--python-version={view.system.full_version}",
            f"--python-platform={_TRIPLES[view.system.cell.platform]}",
            f"--default-index={view.url}",
            f"--cache-dir={self._home.name}/cache",
            *options,
        ]
        with tempfile.TemporaryDirectory(dir=self._home.name) as folder:
            for name, lines in inputs.items():
                Path(folder, name).write_text("".join(f"{line}\n" for line in lines))
            # Nothing else is handed on: no token, no index setting, no proxy.
            environment = {"HOME": folder, "UV_HTTP_TIMEOUT": str(_SECONDS), "UV_NO_WRAP": "1"}
            for name in os.environ.keys() & {"PATH", "LD_LIBRARY_PATH"}:
                environment[name] = os.environ[name]
            return subprocess.run(
                command,
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=_SECONDS,
                check=False,
            )


def _failure(errors: str, view: "IndexView") -> NoFit:
    """uv gives its reasons only in prose. Any failure that is not a conflict is an error."""
    _, is_conflict, reasons = errors.partition("No solution found when resolving dependencies")
    if not is_conflict:
        cause = " ".join(errors.partition("error:")[2].split())
        raise ReadError(f"uv failed for {view.system.cell}: {shorten(cause, 400)}")
    without_hints = re.split(r"\n\s*hint:", reasons)[0]
    text = re.sub(r"^\W*(cause:)?\W*", "", " ".join(without_hints.split()))
    required = _names_in(r"you require (.*?)(?:, we can|\. |$)", text)
    unavailable = _names_in(r"(?:only|no versions? of) (?:the following versions of )?(\S+)", text)
    unavailable |= view.refused.intersection(re.findall(_NAME, text))
    missing = _names_in(r"no versions? of (\S+)", text)
    pinned_yanks = set()
    for package, version in re.findall(rf"({_NAME})==(\S+) was yanked", text):
        if (package, Version(version)) in view.exact:
            pinned_yanks.add(f"{package}=={version}")
    return NoFit(
        _shortened(text), required, unavailable & view.asked, missing & view.asked, frozenset(pinned_yanks)
    )


def _names_in(clause: str, text: str) -> frozenset[str]:
    return frozenset(re.findall(_NAME, " ".join(re.findall(clause, text))))


def _shortened(text: str) -> str:
    conclusion = r",? we can conclude that your requirements (and .*? )?are unsatisfiable\.?"
    text = re.sub(conclusion, ", no set of versions fits", text)
    text = text.replace("we can conclude that ", "")
    text = re.sub(r"\{[^{}]*\}", "", text)  # uv puts a dependency's marker after its name.
    return shorten(text[:1].lower() + text[1:], 600)
