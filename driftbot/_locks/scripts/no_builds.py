"""Stands in for a build: what a source tree says of itself in files that can simply be read."""

import os
import re
import sys
import tomllib
from email.parser import HeaderParser
from importlib.metadata import PathDistribution
from pathlib import Path
from typing import Any

from driftbot._locks.scripts.order import NEEDS_BUILD, UNKNOWN_VERSION, Order, give_up

_Fields = list[tuple[str, str]]
_ASKED_ABOUT_THE_MACHINE = ("git", "uname", "file", "lsb_release", "rustc")


def write_metadata(source: Path, folder: Path, order: Order) -> Path | None:
    """Write the `.dist-info` that a backend would. None means that a build is needed, and allowed."""
    try:
        fields = _of_source_distribution(source) or _of_project(source, order)
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        fields = None
    if fields is None:
        if order.may_build:
            return None
        give_up(f"{NEEDS_BUILD} {_name_of(source)}")
    own = dict(fields)
    stem = "-".join(re.sub(r"[^\w.!+]+", "_", own[key]) for key in ("Name", "Version"))
    dist_info = folder / f"{stem}.dist-info"
    dist_info.mkdir(parents=True, exist_ok=True)
    lines = [f"{key}: {' '.join(value.split())}\n" for key, value in fields if value]
    (dist_info / "METADATA").write_text("".join(["Metadata-Version: 2.1\n", *lines]))
    return dist_info


def forbid_processes(order: Order, probes: tuple[str, ...] = ()) -> None:
    """Every build starts a process, so this stops those that no script has foreseen.

    `probes` say how the tool's own scripts begin that only ask Python about itself: a path, or the text.
    """

    def guard(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "subprocess.Popen":
            words = [os.fsdecode(word) for word in arguments[1]]
            script = next((word for word in words[1:] if not word.startswith("-")), "")
            if Path(words[0]).name not in _ASKED_ABOUT_THE_MACHINE and not script.startswith(probes):
                # Whole paths would name this machine's folders in a pull request.
                names = " ".join(Path(word).name for word in words)
                give_up(f"error: it would run {names[:200]}")
        elif event in ("os.system", "os.exec", "os.spawn"):
            give_up(f"error: it would run {arguments[0]}")

    if not order.may_build:
        sys.addaudithook(guard)


def _name_of(source: Path) -> str:
    for name, pattern in (("PKG-INFO", r"^Name: *(\S+)"), ("pyproject.toml", r"^name *= *[\"']([\w.-]+)")):
        if (source / name).is_file() and (found := re.search(pattern, _text(source, name), re.MULTILINE)):
            return found[1]
    return "the project" if source.name == "repository" else source.name


def _text(source: Path, name: str) -> str:
    file = (source / name).resolve()
    if not file.is_relative_to(source.resolve()):
        raise ValueError("it leads outside")
    return file.read_text(encoding="utf-8-sig", errors="replace")


def _of_source_distribution(source: Path) -> _Fields | None:
    """What the build that made the archive has recorded in it."""
    if not (source / "PKG-INFO").is_file():
        return None
    recorded = HeaderParser().parsestr(_text(source, "PKG-INFO"))
    requirements = recorded.get_all("Requires-Dist", [])
    egg_info = [*source.glob("*.egg-info"), *source.glob("*/*.egg-info")]
    if not requirements and len(egg_info) == 1:
        requirements = PathDistribution(egg_info[0]).requires or []
    elif not requirements and _may_require_more(source):
        return None
    fields = [(key, recorded[key] or "") for key in ("Name", "Version", "Summary", "Requires-Python")]
    extras = dict.fromkeys(re.findall(r"""extra *== *["']([^"']+)""", " ".join(requirements)))
    fields += [
        ("Provides-Extra", extra) for extra in extras | dict.fromkeys(recorded.get_all("Provides-Extra", []))
    ]
    return fields + [("Requires-Dist", requirement) for requirement in requirements]


def _may_require_more(source: Path) -> bool:
    """Without an egg-info, an empty list counts only if the build's own files name no requirements."""
    names = [name for name in ("setup.py", "setup.cfg", "pyproject.toml") if (source / name).is_file()]
    return any(re.search("_require|dependencies", _text(source, name)) for name in names)


def _of_project(source: Path, order: Order) -> _Fields | None:
    """From a pyproject.toml that leaves nothing to its backend but the version, or the reading of a list."""
    pyproject = tomllib.loads(_text(source, "pyproject.toml"))
    project = pyproject["project"]
    dynamic = project.get("dynamic", [])
    if "requires-python" in dynamic:
        return None
    requirements, extras = project.get("dependencies", []), project.get("optional-dependencies", {})
    if "dependencies" in dynamic:
        requirements = _listed_in(source, pyproject["tool"]["setuptools"]["dynamic"]["dependencies"])
    if "optional-dependencies" in dynamic:
        tables = pyproject["tool"]["setuptools"]["dynamic"]["optional-dependencies"]
        extras = {extra: _listed_in(source, table) for extra, table in tables.items()}
    name = re.sub(r"[-_.]+", "-", project["name"]).lower()
    fields = [
        ("Name", project["name"]),
        ("Version", project.get("version") or order.versions.get(name, UNKNOWN_VERSION)),
        ("Summary", project.get("description", "")),
        ("Requires-Python", project.get("requires-python", "")),
    ]
    fields += [("Requires-Dist", requirement) for requirement in requirements]
    for extra, own in extras.items():
        fields.append(("Provides-Extra", extra))
        fields += [("Requires-Dist", _for_extra(requirement, extra)) for requirement in own]
    return fields


def _listed_in(source: Path, table: dict[str, Any]) -> list[str]:
    names = [table["file"]] if isinstance(table["file"], str) else table["file"]
    lines = [line.partition(" #")[0].strip() for name in names for line in _text(source, name).splitlines()]
    return [line for line in lines if line and not line.startswith("#")]


def _for_extra(requirement: str, extra: str) -> str:
    plain, _, marker = requirement.partition(";")
    if marker.strip():
        return f'{plain} ; ({marker.strip()}) and extra == "{extra}"'
    return f'{plain} ; extra == "{extra}"'
