"""Reads which versions were installed from what pip, uv, Poetry, PDM, tox and conda print. No I/O."""

import re
from collections.abc import Callable

from packaging.utils import canonicalize_name

from driftbot._evidence.ci.log_lines import CONDA_BUILD, VERSION
from driftbot._pins.line import NAME

_MOST_PACKAGES = 5_000
_FROZEN = rf"{NAME}(?:=={VERSION}| @ [^\s,]+)"
_TABLE_HEAD = re.compile(r"(?:# )?(?:Package|Name) +Version(?: +(?:Build|Editable|Location).*)?")
_TABLE_ROW = re.compile(rf"({NAME}) +({VERSION})(?: +(.*))?")
_TABLE_RULE = re.compile(r"[-─ ]*")
_BUILD_STARTS = re.compile(r"Running command .*(?:build|backend) dependencies|╰─> \[\d+ lines of output\]")
_BUILD_ENDS = re.compile(r"\[end of output\]|Installing \w+ dependencies.*(?:finished|done|error)")
_POETRY_STEP = (
    rf"[-•] (?:Installing|Updating|Downgrading) ({NAME}) \((?:[^()]* -> )?({VERSION})(?: ([^\s()]+))?\)"
)
_CONDA_CHANGE = rf"(?:\S+::\S+?-|\S+::)?({VERSION}?)-{CONDA_BUILD}"


class InstalledVersions:
    """Takes a log line by line, and passes over the lines that it does not know. The last version counts."""

    def __init__(self) -> None:
        self.versions: dict[str, str] = {}
        self.from_git: set[str] = set()
        """The packages that came from a repository or an address, and not from an index."""
        self.local: set[str] = set()
        """The packages that came from a folder, as the project itself does."""
        self._collected: set[str] = set()
        self._unnamed: set[str] | None = None
        """Where a package belongs that pip installs without having collected it by name."""
        self._in_build = False
        self._in_table = False
        self._in_dry_run = False
        self._is_uninstalling = False

    def read(self, line: str) -> bool:
        """Tells whether the line was an installer's account of versions."""
        text = line.strip()
        if self._is_for_a_build(line, text):
            return False
        if self._read_table(text):
            return True
        for pattern, note in _LINES:
            if found := pattern.fullmatch(text):
                note(self, found)
                return True
        self._in_dry_run = False
        # With an indent, it would be a line of some file or of a traceback.
        if re.fullmatch(_FROZEN, line):
            self._add_frozen(line)
            return True
        return False

    def _is_for_a_build(self, line: str, text: str) -> bool:
        """pip indents what it installs in a throwaway environment in order to build a package."""
        if _BUILD_STARTS.match(text):
            self._in_build = True
        elif self._in_build and (_BUILD_ENDS.match(text) or (text and line == text)):
            self._in_build = False
        return self._in_build

    def _read_table(self, text: str) -> bool:
        """The output of `pip list` and `conda list`."""
        if _TABLE_HEAD.fullmatch(text):
            self._in_table = True
        elif self._in_table and (row := _TABLE_ROW.fullmatch(text)):
            self._add(row[1], row[2])
            if re.match(r"[/~.]|[A-Za-z]:\\", row[3] or ""):
                self.local.add(canonicalize_name(row[1]))
        elif not (_TABLE_RULE.fullmatch(text) or text.startswith("_")):
            self._in_table = False
        return self._in_table

    def _add(self, name: str, version: str, origin: str | None = None) -> None:
        package = canonicalize_name(name)
        if len(self.versions) >= _MOST_PACKAGES and package not in self.versions:
            return
        self.versions[package] = version
        if origin:
            self._add_origin(package, origin)

    def _add_origin(self, package: str, origin: str) -> None:
        if len(self.local) + len(self.from_git) >= _MOST_PACKAGES:
            return
        if re.match(r"file:|[/.]|[A-Za-z]:[/\\]", origin):
            self.local.add(package)
        else:
            self.from_git.add(package)

    def _add_frozen(self, text: str) -> None:
        name, _, version = text.partition("==")
        if " @ " not in name:
            self._add(name, version)
            return
        name, _, url = text.partition(" @ ")
        # conda's packages are frozen with the folder in which they were built.
        if not url.startswith("file:"):
            self._add_origin(canonicalize_name(name), url)

    def _name_and_version(self, found: re.Match[str]) -> None:
        self._add(found[1], found[2])

    def _with_origin(self, found: re.Match[str]) -> None:
        if not self._in_dry_run:
            self._add(found[1], found[2], found[3])

    def _removed(self, found: re.Match[str]) -> None:
        package = canonicalize_name(found[1])
        if self.versions.get(package) == found[2]:
            del self.versions[package]

    def _pip_collects(self, found: re.Match[str]) -> None:
        package = canonicalize_name(found[1])
        if len(self._collected) < _MOST_PACKAGES:
            self._collected.add(package)
        if found[2]:
            self._add_origin(package, found[2])

    def _pip_collects_an_address(self, found: re.Match[str]) -> None:
        self._unnamed = self.from_git
        # Beside a folder, only the repository's name can tell which package it is.
        if name := re.search(rf"#egg=({NAME})|/({NAME}?)(?:\.git)?(?:@[^@]*)?$", found[1]):
            self._add_origin(canonicalize_name(name[1] or name[2]), found[1])

    def _pip_collects_a_folder(self, _: re.Match[str]) -> None:
        self._unnamed = self.local

    def _pip_installed(self, found: re.Match[str]) -> None:
        for word in found[1].split():
            name, _, version = word.rpartition("-")
            if not (re.fullmatch(NAME, name) and re.fullmatch(VERSION, version)):
                continue
            self._add(name, version)
            package = canonicalize_name(name)
            is_explained = package in self._collected or package in self.from_git
            if self._unnamed is not None and not is_explained and package in self.versions:
                self._unnamed.add(package)
        self._unnamed = None

    def _uv_summary(self, found: re.Match[str]) -> None:
        self._in_dry_run = found[1].startswith("Would")
        if found[1] != "Installed":
            self._is_uninstalling = found[1] == "Uninstalled"

    def _uv_removed(self, found: re.Match[str]) -> None:
        if self._is_uninstalling:
            self._removed(found)

    def _tox_froze(self, found: re.Match[str]) -> None:
        for item in found[1].split(","):
            if re.fullmatch(_FROZEN, item):
                self._add_frozen(item)


_Note = Callable[[InstalledVersions, re.Match[str]], None]
_FORMS: list[tuple[str, _Note]] = [
    # pip
    (r"Successfully installed (.+)", InstalledVersions._pip_installed),
    (rf"Successfully uninstalled (\S+)-({VERSION})", InstalledVersions._removed),
    (
        rf"Requirement already (?:satisfied|up-to-date): ({NAME}).* \(({VERSION})\)",
        InstalledVersions._name_and_version,
    ),
    (r"(?:Collecting|Obtaining) ((?:git\+|https?:)\S+).*", InstalledVersions._pip_collects_an_address),
    (rf"Processing \S*[/\\](\w+)-{VERSION}\.(?:whl|tar\.gz)().*", InstalledVersions._pip_collects),
    (r"(?:Processing|Obtaining) (?:file:|[/.]|\w:\\).*", InstalledVersions._pip_collects_a_folder),
    (
        rf"(?:Collecting|Obtaining) ({NAME})(?:\[[^\]]*\])?(?: ?@ ?| from )?((?:git\+|https?:|file:)\S+)?.*",
        InstalledVersions._pip_collects,
    ),
    # uv
    (r"(Resolved|Installed|Uninstalled|Would \w+) \d+ packages?.*", InstalledVersions._uv_summary),
    (rf"[+~] ({NAME})==({VERSION})(?: \(from (\S+)\))?", InstalledVersions._with_origin),
    (rf"- ({NAME})==({VERSION})(?: \(from \S+\))?", InstalledVersions._uv_removed),
    # Poetry
    (
        rf"{_POETRY_STEP}(?:: Skipped .*Already installed|: Installing\.*)?",
        InstalledVersions._with_origin,
    ),
    (rf"[-•] Removing ({NAME}) \(({VERSION})\)", InstalledVersions._removed),
    # PDM
    (
        rf"(?:\S )?(?:Install|Update) ({NAME})(?:\[[^\]]*\])? (?:\S+ -> )?({VERSION}) successful",
        InstalledVersions._name_and_version,
    ),
    (rf"(?:\S )?Remove ({NAME}) ({VERSION}) successful", InstalledVersions._removed),
    # tox 4 and 3
    (rf"[\w.-]+(?: installed)?: ((?:{_FROZEN}|-e |# Editable)\S*(?:.*,.*)?)", InstalledVersions._tox_froze),
    # mamba and micromamba
    (rf"\+ ({NAME}) +({VERSION}) +{CONDA_BUILD} +\S+.*", InstalledVersions._name_and_version),
    (rf"Linking (\S+)-([0-9][\w.!+]*)-{CONDA_BUILD}", InstalledVersions._name_and_version),
    # conda
    (rf"({NAME}):? +\S+ +--> {_CONDA_CHANGE}.*", InstalledVersions._name_and_version),
    (rf"({NAME}) +\S+::\1-([0-9][\w.!+]*)-\S+(?: \S+)?", InstalledVersions._name_and_version),
]
_LINES = [(re.compile(pattern), note) for pattern, note in _FORMS]
