"""Renovate, which some benchmarks compare with. It is installed into `.tools` when it is first needed."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from bench.measuring import Cost, Unavailable, measure
from tests.world import ROOT

_TOOLS = ROOT / ".tools"
_RENOVATE = _TOOLS / "renovate/node_modules/.bin/renovate"
_PATH = f"{_TOOLS / 'node/bin'}:{os.environ['PATH']}"
_OFFLINE = {
    "RENOVATE_X_IGNORE_RE2": "true",
    "RENOVATE_FETCH_CHANGE_LOGS": "off",
    "RENOVATE_OSV_VULNERABILITY_ALERTS": "false",
    "RENOVATE_ONBOARDING": "false",
}


def renovate(folder: Path, *arguments: str, env: Mapping[str, str]) -> Cost:
    """One run on a folder. Renovate keeps its own files beside that folder."""
    _install()
    own = {"PATH": _PATH, "RENOVATE_BASE_DIR": str(folder.parent / "renovate")}
    return measure([_RENOVATE, "--platform=local", *arguments], {**own, **_OFFLINE, **env}, cwd=folder)


def _install() -> None:
    if _RENOVATE.exists():
        return
    if not shutil.which("micromamba"):
        raise Unavailable("Renovate needs Node 24, which this installs with micromamba")
    node = ["micromamba", "create", "-qy", "-p", str(_TOOLS / "node"), "-c", "conda-forge", "nodejs=24"]
    package = [
        "npm",
        "install",
        "--silent",
        "--ignore-scripts",
        "--prefix",
        str(_TOOLS / "renovate"),
        "renovate@44.121.2",
    ]
    for command in (node, package):
        subprocess.run(command, env=os.environ | {"PATH": _PATH}, check=True, stdout=subprocess.DEVNULL)
