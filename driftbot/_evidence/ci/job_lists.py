"""Which of a repository's lists and locks a job installs, as far as its commands tell. No I/O."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from msgspec import Struct, field
from packaging.utils import canonicalize_name

from driftbot._evidence.ci.log_lines import WORKSPACE
from driftbot._evidence.ci.results import Check
from driftbot._evidence.ci.workflow_files import WorkflowFile, WorkflowJob, read_workflow
from driftbot._formats.interface import File
from driftbot._formats.listing import Listing, Read, load_listing
from driftbot._formats.lists import may_hold_pins
from driftbot._formats.projects import PROJECT_FILES, toml_in
from driftbot._formats.registry import format_for
from driftbot._pins.entry import UV_CONSTRAINTS
from driftbot._policy.capping import InstalledList
from driftbot._util.errors import BadFile
from driftbot._util.names import inside_path
from driftbot._util.paths import folders_up
from driftbot._util.toml import value_at

_INSTALLS = re.compile(
    r"\b(?:install|sync|create|update|build)\b|--with-requirements|^environment-file:|^-[rc] ?\S|\.sh\b"
)
_PIP = re.compile(r"\bpip3? install\b")
_NAMED_FOLDER = re.compile(r"""(?<![\w.-])[\w.-]+(\[[^\]]*\]|) ?@ ?(\.[\w./-]*)""")
# What may stand before a path: the way to the checkout, a variable such as `{toxinidir}`, or an option.
_BEFORE_A_PATH = re.compile(rf"^.*{WORKSPACE}|^.*[$}}][^/]*/|^-[rce](?=\S)")
_FOLDER = re.compile(r"""(?:\bcd|--directory|--project|working-directory:)[ =]+["']?([\w./-]+)""")
_LOCK_TOOL = re.compile(
    r"\b(uv|poetry|pdm|pipenv) (?:\S+ ){0,4}?(?<!pip )(?<!tool )(?:sync|run|install|update)\b"
)
_RELOCKS = re.compile(r"\buv (?:lock|sync|run)\b.* (?:--upgrade|-U)(?: |$)|\b(?:poetry|pdm|pipenv) update\b")
_LOCKS = {"uv": "uv.lock", "poetry": "poetry.lock", "pdm": "pdm.lock", "pipenv": "Pipfile.lock"}
_RUNNERS = {
    "tox": ("tox.ini", "tox.toml"),
    "nox": ("noxfile.py",),
    "make": ("Makefile",),
    "just": ("justfile", "Justfile"),
}
_RUNNER = re.compile(rf"(?:^|[;&] *|-m |\brun (?:-\S+ )*|\buvx )({'|'.join(_RUNNERS)})(?: |$)")
_NAMING_OPTION = re.compile(r"""(?:--(?:extras?|(?:only-)?group|with|only)|-[EG])[ =]["']?([\w,.-]+)""")
_LEAVING_OPTION = re.compile(r"""--(?:no-extra|no-group|without)[ =]["']?([\w,.-]+)""")
_MAIN_SECTIONS = ("project.dependencies", "tool.poetry.dependencies")


class JobInstalls(Struct):
    """What one job installs. The lists come in the order of its commands."""

    lists: dict[InstalledList, Listing] = field(default_factory=dict)
    locks: set[str] = field(default_factory=set)

    @property
    def paths(self) -> set[str]:
        """Every file that has a say in what it gets."""
        return {path for listing in self.lists.values() for path in listing.documents} | self.locks

    @property
    def packages(self) -> set[str]:
        """Those that its lists ask for by name."""
        pins = [pin for listing in self.lists.values() for pin in listing.pins.values()]
        return {pin.package for pin in pins if not pin.constraint}


class CommitFiles(Struct, frozen=True):
    """The files of one commit, in which a job's commands are looked up."""

    read: Read
    paths: Collection[str]
    workflows: dict[str, WorkflowFile]

    def installed_by(self, job: Check) -> JobInstalls:
        """The log's commands count, since it has their variables filled in. The workflow stands in for it."""
        workflow = self.workflows.get(job.workflow)
        written = workflow.job_called(job.name) if workflow else None
        if workflow and written and not (job.log and job.log.commands):
            return self.written_in(workflow, written)
        commands = (*job.log.clues, *job.log.commands) if job.log else ()
        return _Search(self, written.folders if written else ()).run(commands, workflow)

    def written_in(self, workflow: WorkflowFile, job: WorkflowJob) -> JobInstalls:
        """With what the repository's own workflows and actions do, where the job uses them."""
        parts = [job]
        seen: set[str] = set()
        for part in parts:
            for used in sorted(set(part.uses) - seen):
                seen.add(used)
                parts += self._jobs_in(used)
        folders = [folder for part in parts for folder in part.folders]
        return _Search(self, folders).run([command for part in parts for command in part.commands], workflow)

    def _jobs_in(self, used: str) -> Sequence[WorkflowJob]:
        found = self.workflows.get(posixpath.basename(used))
        for path in (posixpath.join(used, "action.yml"), posixpath.join(used, "action.yaml")):
            if path in self.paths:
                found = read_workflow(path, self.read)
        return found.jobs if found else ()


class _Search:
    """Goes through one job's commands."""

    def __init__(self, repository: CommitFiles, folders: Sequence[str]) -> None:
        self._read = repository.read
        self._paths = repository.paths
        self._folders = [*folders, ""]
        self._found = JobInstalls()
        self._scripts: list[str] = []

    def run(self, commands: Sequence[str], workflow: WorkflowFile | None) -> JobInstalls:
        for command in commands:
            self._read_command(command)
        # A script or a runner's file may serve many jobs, so it is opened only if nothing else tells.
        scripts = list(dict.fromkeys(self._scripts))
        if not (self._found.lists or self._found.locks):
            for script in scripts:
                for line in (self._read(script) or b"").decode(errors="replace").splitlines():
                    self._read_command(line.strip().removeprefix("deps").lstrip("=@ "))
        for script in scripts:
            self._add(script)
        if any(map(_RELOCKS.search, commands)):
            self._found.locks.clear()  # It gets the newest releases, whatever is locked.
        if workflow and any(map(_PIP.search, commands)):
            self._add(workflow.path)
        return self._found

    def _read_command(self, command: str) -> None:
        if command.startswith("#"):
            return
        self._folders[:0] = _FOLDER.findall(command)
        if runner := _RUNNER.search(command):
            self._scripts += filter(None, map(self._find, _RUNNERS[runner[1]]))
        tool = _LOCK_TOOL.search(command)
        if tool and "--no-project" not in command:
            self._add_locked_project(tool[1], command)
        if _INSTALLS.search(command):
            # `app[test] @ .` says the same as `.[test]`.
            for word in re.findall(r"""[^\s"'=;]+""", _NAMED_FOLDER.sub(r" \2\1", command)):
                self._read_word(word, command)

    def _read_word(self, word: str, command: str) -> None:
        written, _, extras = _BEFORE_A_PATH.sub("", word).rstrip("]").partition("[")
        path = self._find(written)
        if path and path.endswith(".sh"):
            self._scripts.append(path)
        elif path and posixpath.basename(path) in PROJECT_FILES:
            self._add_project(posixpath.dirname(path), command, extras)
        elif path and (path.endswith((".txt", ".in")) or (may_hold_pins(path) and not path.endswith(".py"))):
            self._add(path)
        elif _PIP.search(command) and word.startswith("--group"):
            self._add_folder(".", command, extras)
        elif _PIP.search(command) and (written.startswith(".") or "/" in written):
            self._add_folder(written, command, extras)

    def _add_folder(self, folder: str, command: str, extras: str) -> None:
        for name in PROJECT_FILES:
            if path := self._find(posixpath.join(folder, name)):
                self._add_project(posixpath.dirname(path), command, extras)
                return

    def _add_locked_project(self, tool: str, command: str) -> None:
        path = self._find("Pipfile" if tool == "pipenv" else "pyproject.toml")
        if path is None:
            return
        if tool == "pipenv":
            self._add(path)
        else:
            self._add_project(posixpath.dirname(path), command, tool=tool)
        # A member of a workspace has its lock further up.
        for folder in folders_up(posixpath.dirname(path)):
            if (lock := posixpath.join(folder, _LOCKS[tool])) in self._paths:
                self._found.locks.add(lock)
                return

    def _add_project(self, folder: str, command: str, extras: str = "", tool: str = "pip") -> None:
        pyproject, *others = (posixpath.join(folder, name) for name in PROJECT_FILES)
        if pyproject in self._paths:
            with suppress(BadFile):
                for section in self._sections(pyproject, command, extras, tool):
                    self._add(pyproject, section)
            if tool == "uv":
                self._add(pyproject, UV_CONSTRAINTS)
        for path in others:
            if path in self._paths:
                self._add(path)

    def _sections(self, pyproject: str, command: str, extras: str, tool: str) -> Iterator[str]:
        """The lists of a pyproject.toml that the command asks for, and those that its tool adds unasked."""
        named = _names([extras, *_NAMING_OPTION.findall(command)])
        left_out = _names(_LEAVING_OPTION.findall(command))
        is_only = "--only" in command
        if tool != "pip" and not (is_only or re.search(r"--no-dev|--no-default-groups|--prod", command)):
            named |= self._default_groups(pyproject, tool)
        for section in format_for(pyproject).sections(File(pyproject, self._read(pyproject) or b"", "")):
            name = canonicalize_name(section.removesuffix(".dependencies").rpartition(".")[2])
            if section in _MAIN_SECTIONS:
                is_wanted = not is_only or "main" in named
            elif section.startswith("project.optional-dependencies."):
                is_wanted = name in named or "--all-extras" in command
            elif section.endswith("dev-dependencies"):
                is_wanted = not named.isdisjoint(("dev", "*"))
            else:
                is_group = section.startswith(("dependency-groups.", "tool.poetry.group.", "tool.pdm."))
                is_wanted = is_group and (name in named or "*" in named or "--all-groups" in command)
            if is_wanted and name not in left_out:
                yield section

    def _default_groups(self, pyproject: str, tool: str) -> set[str]:
        """`*` stands for all."""
        if tool != "uv":
            return {"*"}
        settings = toml_in(self._read, "", pyproject, "")
        match value_at(settings, "tool.uv.default-groups"):
            case "all":
                return {"*"}
            case list(groups):
                return _names([str(group) for group in groups])
        return {"dev"}

    def _find(self, written: str) -> str | None:
        for folder in self._folders:
            path = inside_path(posixpath.join(folder, written))
            if path and path in self._paths:
                return path
        return None

    def _add(self, path: str, section: str | None = None) -> None:
        wanted = InstalledList(path, section)
        if wanted not in self._found.lists:
            with suppress(BadFile):
                listing = load_listing(self._read, path, "", section, is_target=True, with_bare_names=True)
                self._found.lists[wanted] = listing
                self._found.locks.update(listing.generators)


def _names(texts: Sequence[str]) -> set[str]:
    return {canonicalize_name(name.strip()) for text in texts for name in text.split(",") if name}
