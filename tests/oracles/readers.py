"""What each file's own tool makes of it. Each reader takes a file, and yields what the tool would ask for."""

import configparser
import json
import os
import re
import runpy
import subprocess
import sys
import tomllib
from collections.abc import Callable
from functools import cache
from typing import NamedTuple
from unittest import mock

import rattler
import uv
import yaml
from packaging.markers import Marker
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name
from poetry.core.constraints.version import Version as PoetryVersion
from poetry.core.factory import Factory
from pre_commit.clientlib import load_config

from driftbot._demo.samples import wheel

SYSTEMS = {
    "linux-64": ("linux", "Linux", "x86_64", "posix"),
    "linux-aarch64": ("linux", "Linux", "aarch64", "posix"),
    "osx-64": ("darwin", "Darwin", "x86_64", "posix"),
    "osx-arm64": ("darwin", "Darwin", "arm64", "posix"),
    "win-64": ("win32", "Windows", "AMD64", "nt"),
}
CELLS = frozenset(
    (python, system) for python in ("3.9.0", "3.10.0", "3.10.7", "3.12.7") for system in SYSTEMS
)
NAMES = ("foo", "bar", "baz", "qux", "one-two")
VERSIONS = ("0.1", "0.2.3", "0.3", "1", "1.2", "1.2.5", "1.3", "1.10", "2", "2.5", "3", "4")


class Asked(NamedTuple):
    package: str
    allows: Callable[[str], bool]
    cells: frozenset = CELLS
    has_own_index: bool = False


def environment(cell):
    python, system = cell
    return dict(
        zip(("sys_platform", "platform_system", "platform_machine", "os_name"), SYSTEMS[system], strict=True),
        python_full_version=python,
        python_version=python.rpartition(".")[0],
        extra="",
    )


@cache
def cells_of(marker):
    return frozenset(cell for cell in CELLS if not marker or Marker(marker).evaluate(environment(cell)))


def asked(text, has_own_index=False):
    """For a tool that has handed over a PEP 508 string."""
    found = Requirement(text)
    return Asked(
        canonicalize_name(found.name),
        lambda version: found.specifier.contains(version, prereleases=True),
        cells_of(str(found.marker or "")),
        has_own_index,
    )


def among(words, has_own_index=False):
    for word in words:
        try:
            yield asked(word, has_own_index)
        except InvalidRequirement:
            continue


def run(file, *command, **variables):
    done = subprocess.run(
        command, cwd=file.parent, env=os.environ | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, f"{done.stdout}{done.stderr}\n{file.read_text()}"
    return done.stdout


def by_pip(file):
    """Includes are not followed."""
    # Only here, since importing pip changes how setuptools loads.
    from pip._internal.req import req_file
    from pip._internal.req.constructors import parse_req_from_line

    for _, line in req_file.preprocess(req_file.get_file_content(str(file), None)[1]):
        text, _ = req_file.get_line_parser(None)(line)
        parts = parse_req_from_line(text, None) if text else None
        if parts and parts.requirement and not parts.link and not parts.requirement.url:
            yield asked(f"{parts.requirement}; {parts.markers}" if parts.markers else str(parts.requirement))


def by_uv(file):
    """The lock's record of what the project asks for. Every package has a release for every range."""
    wheels = file.parent / "wheels"
    if not wheels.exists():
        wheels.mkdir()
        for name, version in ((name.replace("-", "_"), version) for name in NAMES for version in VERSIONS):
            (wheels / f"{name}-{version}-py3-none-any.whl").write_bytes(wheel(name, version, (), ()))
    file.with_name("uv.lock").unlink(missing_ok=True)
    options = ("--offline", "--no-index", "--no-cache", "-f", "wheels", "--python", sys.executable)
    run(file, uv.find_uv_bin(), "lock", *options, UV_NO_CONFIG="0")
    lock = tomllib.loads(file.with_name("uv.lock").read_text())
    (metadata,) = (package["metadata"] for package in lock["package"] if package["name"] == "app")
    lists = [metadata.get("requires-dist", []), *metadata.get("requires-dev", {}).values()]
    lists += [lock.get("manifest", {}).get(key, []) for key in ("constraints", "overrides")]
    for item in (item for items in lists for item in items if "name" in item):
        marker = re.sub(r"extra == '\w+'", "extra == ''", item.get("marker", "extra == ''"))
        yield asked(f"{item['name']}{item.get('specifier', '')}; {marker}")


def by_poetry(file):
    poetry = tomllib.loads(file.read_text())["tool"]["poetry"]
    tables = [poetry.get("dependencies", {}), poetry.get("dev-dependencies", {})]
    tables += [group.get("dependencies", {}) for group in poetry.get("group", {}).values()]
    for name, value in (item for table in tables for item in table.items() if item[0] != "python"):
        for choice in value if isinstance(value, list) else [value]:
            if isinstance(choice, str) or "version" in choice:
                found = Factory.create_dependency(name, choice)
                yield Asked(
                    found.name,
                    lambda version, found=found: found.constraint.allows(PoetryVersion.parse(version)),
                    frozenset(cell for cell in CELLS if found.marker.validate(environment(cell))),
                    (found.source_name or "pypi").lower() != "pypi",
                )


def by_tox(file):
    """An environment that names no Python may run on any."""
    command = (sys.executable, "-m", "tox", "config", "-c", file.name, "--no-provision", "-e", "ALL")
    shown = configparser.ConfigParser(interpolation=None)
    shown.read_string(run(file, *command, "-k", "deps", "base_python", "set_env"))
    for name in shown.sections():
        settings = shown[name]
        python = re.fullmatch(r"(?:py)?3\.?(\d+)", settings.get("base_python", "").strip())
        cells = {cell for cell in CELLS if not python or cell[0].startswith(f"3.{python[1]}.")}
        deps = settings.get("deps", "")
        has_own_index = bool(
            re.search(r"(?m)^(-i|--(extra-)?index-url)|PIP_\w*INDEX_URL=", deps + settings.get("set_env", ""))
        )
        for found in among(deps.splitlines(), has_own_index):
            yield found._replace(cells=found.cells & cells)


def by_rattler(spec, name=None):
    found = rattler.NamelessMatchSpec(spec) if name else rattler.MatchSpec(spec)
    versions = rattler.VersionSpec(found.version or "*")
    package = canonicalize_name(name or found.name.normalized)
    return Asked(package, lambda version: versions.matches(rattler.Version(version)), CELLS, True)


def by_conda(file):
    for item in yaml.safe_load(file.read_text())["dependencies"]:
        if isinstance(item, dict):
            has_own_index = any(re.match(r"-[if]|--\S*(index|links)", line) for line in item.get("pip") or ())
            yield from among(item.get("pip") or (), has_own_index)
        elif not re.match(r"python\b(?!-)", item):
            yield by_rattler(item)


def by_pixi(file):
    """The release that Pixi picks on each platform, from a channel that has them all."""
    for folder in (*SYSTEMS, "noarch"):
        records = {
            f"{name}-{version}-0.tar.bz2": {
                "name": name,
                "version": version,
                "build": "0",
                "build_number": 0,
                "subdir": folder,
            }
            for name in (NAMES if folder != "noarch" else ())
            for version in VERSIONS
        }
        (file.parent / "channel" / folder).mkdir(parents=True, exist_ok=True)
        (file.parent / "channel" / folder / "repodata.json").write_text(json.dumps({"packages": records}))
    file.with_name("pixi.lock").unlink(missing_ok=True)
    run(
        file,
        "pixi",
        "lock",
        "--no-install",
        PIXI_HOME=str(file.parent),
        PIXI_CACHE_DIR=str(file.parent / "cache"),
    )
    for own in yaml.safe_load(file.with_name("pixi.lock").read_text())["environments"].values():
        for system, packages in own["packages"].items():
            for package in packages:
                name, picked, _ = package["conda"].rpartition("/")[2].rsplit("-", 2)
                yield Asked(name, picked.__eq__, frozenset(cell for cell in CELLS if cell[1] == system), True)


def by_pre_commit(file):
    for repository in load_config(str(file))["repos"]:
        for hook in repository["hooks"]:
            yield from among(hook.get("additional_dependencies", ()))


def by_python(file):
    """Only for a setup.py that a test has written, since it is run."""
    with mock.patch.dict(sys.modules, setuptools=mock.Mock()) as modules:
        runpy.run_path(str(file))
        given = modules["setuptools"].setup.call_args.kwargs
    for texts in (given["install_requires"], *given["extras_require"].values()):
        yield from map(asked, texts)


def by_setuptools(file):
    script = (
        "import json, setuptools.config.setupcfg as c; print(json.dumps(c.read_configuration('setup.cfg')))"
    )
    options = json.loads(run(file, sys.executable, "-c", script))["options"]
    for texts in (options["install_requires"], *options["extras_require"].values()):
        # setuptools drops the comments in a later step.
        yield from (asked(text.partition(" #")[0]) for text in texts)


def by_a_shell(file, *commands):
    """Only for code that a test has written. Its `pip` records its arguments and its index."""
    pip, record = file.parent / "bin/pip", file.parent / "record"
    pip.parent.mkdir(exist_ok=True)
    pip.write_text(f'#!/bin/sh\n(IFS="|"; echo "${{PIP_INDEX_URL:+-i}}|$*") >> {record}\n')
    pip.chmod(0o755)
    record.write_text("")
    before = set(file.parent.iterdir())
    for command in commands:
        run(file, *command, PATH=f"{pip.parent}:{os.environ['PATH']}", PIP_INDEX_URL="")
    assert set(file.parent.iterdir()) == before, "a bound was taken for a redirection"
    for line in record.read_text().splitlines():
        words = line.split("|")
        yield from among(words[2:], "-i" in words)


def by_bash(file):
    return by_a_shell(file, ("bash", "-e", file.name))


def by_make(file):
    return by_a_shell(file, ("make", "-s"))


def by_a_runner(file):
    """Each step by itself, as GitHub's runner does it."""
    (job,) = yaml.safe_load(file.read_text())["jobs"].values()
    commands = []
    for step in job["steps"]:
        variables = [f"{name}={value}" for name, value in step.get("env", {}).items()]
        commands.append(("env", *variables, "bash", "-ec", step["run"]))
    return by_a_shell(file, *commands)


def by_docker(file):
    """One stage, by the rules of Docker's reference: comments go first, and then lines are joined."""
    text = re.sub(r"(?m)^\s*#.*\n", "", file.read_text()).replace("\\\n", "")
    commands, variables = [], []
    for keyword, _, rest in (line.partition(" ") for line in text.splitlines()):
        if keyword == "ENV":
            variables.append(rest)
        elif keyword == "RUN":
            commands.append(
                ("env", *variables, *(json.loads(rest) if rest[0] == "[" else ("sh", "-ec", rest)))
            )
    return by_a_shell(file, *commands)
