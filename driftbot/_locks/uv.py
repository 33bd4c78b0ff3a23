"""How uv is run on a scratch copy, so that it neither builds nor needs the project's Python."""

import dataclasses
import re
import shlex
from collections.abc import Mapping, Sequence

import tomlkit

from driftbot._locks.interface import LockJob
from driftbot._locks.projects import toml_at
from driftbot._locks.scratch import Scratch
from driftbot._locks.scripts.order import Order
from driftbot._util.toml import value_at

_BUILD_VARIABLES = "extra-build-variables"


def upgrade_options(job: LockJob) -> list[str]:
    options = [f"--upgrade-package={package}" for package in job.upgrades]
    for package, versions in job.hidden.items():
        options.append(f"--upgrade-package={package}!={',!='.join(versions)}")
    return options


def shown_upgrades(upgrades: Sequence[str]) -> str:
    return "".join(f" -P {package}" for package in upgrades)


def run_uv(job: LockJob, scratch: Scratch, command: Sequence[str], folder: str, order: Order) -> None:
    """uv's own `--no-build` still runs the project's backend, and passes over releases without a wheel.

    So uv is given scripts/python_for_uv.py as its only Python, and no build can start.
    """
    if job.machine.confinement:
        job.machine.confinement.check_words(command[1:], job.lock.path, folder)
    variables = {
        "UV_CACHE_DIR": str(job.machine.cache_of("uv")),
        "UV_KEYRING_PROVIDER": "disabled",
        "UV_PYTHON_DOWNLOADS": "never",
        "UV_NO_WRAP": "1",
    }
    if not order.may_build:
        python = scratch.home / "python"
        script = scratch.script("python_for_uv", dataclasses.replace(order, executable=str(python)))
        python.write_text(f'#!/bin/sh\nexec {shlex.join(script)} "$@"\n')
        python.chmod(0o700)
        command = [*command, f"--python={python}", "--no-build-isolation"]
    scratch.run(command, folder, variables)


def without_build_variables(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """A variable such as LD_PRELOAD would run code in the process that stands in for Python."""
    safe = dict(files)
    for path in files:
        if not re.search(r"(^|/)(pyproject|uv)\.toml$", path):
            continue
        document = toml_at(files.get, path)
        tables = [document, *(value_at(document, key) for key in ("pip", "tool.uv", "tool.uv.pip"))]
        for table in tables:
            if isinstance(table, dict) and table.pop(_BUILD_VARIABLES, None) is not None:
                safe[path] = tomlkit.dumps(document).encode()
    return safe
