"""How a file was compiled: from which files, in which folder, and with which options."""

import posixpath
import re
from contextlib import suppress
from typing import NamedTuple

from driftbot._formats.interface import File
from driftbot._formats.listing import Read
from driftbot._formats.requirements import Requirements
from driftbot._locks import projects
from driftbot._locks.compiled import header
from driftbot._locks.compiled.header import HeaderCommand, flags, with_values
from driftbot._locks.interface import WHOLE_FILE, LockFile
from driftbot._pins.entry import UV_CONSTRAINTS, UV_OVERRIDES
from driftbot._util import limits
from driftbot._util.errors import BadFile

FILE_OPTIONS = ("--constraint", "--override", "--excludes")
INDEX_OPTIONS = with_values("index-url default-index index extra-index-url")
HANDED_ON = {
    **INDEX_OPTIONS,
    **with_values("constraint override excludes extra group find-links index-strategy torch-backend"),
    **with_values("resolution prerelease fork-strategy exclude-newer exclude-newer-package"),
    **with_values("python-version python-platform no-emit-package unsafe-package only-binary no-binary"),
    **flags("all-extras universal no-deps no-index no-sources no-config pre no-build"),
    **flags("no-strip-extras no-strip-markers emit-index-annotation"),
}
KNOWN = {
    **HANDED_ON,
    **header.OF_NO_EFFECT,
    **with_values("python annotation-style format resolver config max-rounds newline build-constraint"),
    **with_values("trusted-host"),
    **flags("generate-hashes reuse-hashes no-reuse-hashes annotate no-annotate strip-extras rebuild"),
    **flags("allow-unsafe no-allow-unsafe build-isolation no-build-isolation emit-build-options"),
    **flags("emit-index-url emit-find-links emit-trusted-host emit-options"),
    **flags("no-emit-index-url no-emit-find-links no-emit-trusted-host no-emit-options"),
}
"""Those that are not handed on concern the layout, which is taken from the old file."""

_PIP_COMPILE = r"(?:\S*/)?pip-compile|python[\d.]* -m piptools compile"
_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
_NAMED_IN_VIA = re.compile(
    r"(?<=[ ,])(?:(-[rc]) ([\w./-]+)|[\w.-]+ \(([\w./-]*(?:pyproject\.toml|setup\.\w+))\))"
)
_LOCAL_PATH = re.compile(
    r"(?m)^(?:(?:-e|--editable)[ =]*|[\w.-]+ *@ *)?(?:file:)?((?:\.|/|[\w-]+/)[^\s\[#;]*)"
)


class Recipe(NamedTuple):
    """All that is known of how a file was compiled."""

    folder: str
    command: HeaderCommand
    is_by_uv: bool
    is_guessed: bool
    """The header names no command that can be read, so the files come from the `# via` comments."""

    @property
    def files(self) -> list[str]:
        """As the command names them."""
        command = self.command
        groups = [group.rpartition(":")[0] or "pyproject.toml" for group in command.values("--group")]
        return [*command.files, *command.values(*FILE_OPTIONS), *groups]


class Sources(NamedTuple):
    """What a recipe reads of the repository."""

    lists: dict[str, tuple[str, ...]]
    """As `Inputs`."""
    projects: list[str]
    outside: list[str]


def recipe_of(lock: LockFile, read: Read) -> Recipe:
    written = header.written_command(lock)
    is_by_uv = "by pip-compile" not in header.header_of(lock)
    arguments = header.arguments_of(written, f"uv pip compile|{_PIP_COMPILE}")
    command = header.read_command(arguments or [], KNOWN)
    if arguments is None:
        command = _from_comments(lock)
    folders = header.working_folders(lock, command)
    if not command.files and not command.values("--group"):
        names = [lock.name.removesuffix(".txt") + ".in", "requirements.in", *_MANIFESTS]
        there = [name for name in names if read(posixpath.join(folders[0], name)) is not None]
        command.files.extend(there[:1])
    recipes = [Recipe(folder, command, is_by_uv, arguments is None) for folder in folders]
    return next((recipe for recipe in recipes if _finds_its_files(recipe, read)), recipes[0])


def _from_comments(lock: LockFile) -> HeaderCommand:
    command = HeaderCommand([], [])
    for option, named, manifest in dict.fromkeys(_NAMED_IN_VIA.findall(lock.text)):
        if option == "-c":
            command.options.append(("--constraint", named))
        else:
            command.files.append(named or manifest)
    return command


def _finds_its_files(recipe: Recipe, read: Read) -> bool:
    paths = [projects.joined(recipe.folder, file) for file in recipe.files]
    return all(path and read(path) is not None for path in paths)


def sources_of(recipe: Recipe, read: Read) -> Sources:
    sources = Sources({}, [], [])
    waiting = [(recipe.folder, file) for file in recipe.files]
    for folder, name in waiting:
        path = projects.joined(folder, name)
        if path is None:
            sources.outside.append(name)
        elif posixpath.basename(path) in _MANIFESTS:
            _add_project(sources, read, posixpath.dirname(path), _sections(recipe.command))
        elif path not in sources.lists and len(sources.lists) <= limits.INCLUDE_COUNT:
            sources.lists[path] = WHOLE_FILE
            data = read(path) or b""
            waiting += [(posixpath.dirname(path), included) for included in _includes(path, data)]
            for local in _LOCAL_PATH.findall(data.decode(errors="replace")):
                if (project := projects.joined(recipe.folder, local)) is None:
                    sources.outside.append(local)
                else:
                    _add_project(sources, read, project, ("project.",))
    return sources


def _add_project(sources: Sources, read: Read, folder: str, sections: tuple[str, ...]) -> None:
    sources.projects.append(folder)
    for path, own in projects.project_inputs(read, [folder], sections).items():
        sources.lists[path] = (*sources.lists.get(path, ()), *own)


def _sections(command: HeaderCommand) -> tuple[str, ...]:
    sections = [UV_CONSTRAINTS, UV_OVERRIDES]
    if command.files:
        sections += ["project.dependencies", "tool.poetry.dependencies"]
    if command.values("--extra", "--all-extras"):
        sections.append("project.optional-dependencies.")
    if command.values("--group"):
        sections.append("dependency-groups.")
    return tuple(sections)


def _includes(path: str, data: bytes) -> list[str]:
    with suppress(BadFile):
        return [include.path for include in Requirements().parse(File(path, data, ""), None).includes]
    return []
