"""What a torch version string says. Before the `+` it is torch's; after it, ROCm's."""

import re
from collections.abc import Mapping
from typing import NamedTuple

_ROCM = re.compile(
    r"(?:^|\.)(?P<dev>dev)?rocm(?P<release>\d+(?:\.\d+){1,3})(?P<stage>(?:a|b|rc|\.dev)\d+)?(?:[-._](?P<rest>.+))?$"
)
_FAMILY = ("torch", "torchvision", "torchaudio")


class Torch(NamedTuple):
    version: str | None = None
    rocm: str | None = None
    channel: str | None = None
    branch: str | None = None
    built: str | None = None


def explain_torch(version: str | None) -> Torch:
    if version is None:
        return Torch()
    own, _, local = version.lower().partition("+")
    release = re.match(r"(\d+\.\d+)(?:\.\d+)*(a|\.dev)?", own)
    branch = None if release is None else "nightly" if release[2] else f"release/{release[1]}"
    days = re.findall(r"(?:a|dev|bkc[-._])(20\d\d)(\d\d)(\d\d)(?!\d)", version)
    return Torch(version, *_rocm(local), branch, "-".join(days[-1]) if days else None)


def _rocm(local: str) -> tuple[str | None, str | None]:
    found = _ROCM.search(local)
    if found is None:
        return None, None
    stage, rest = found["stage"] or "", found["rest"] or ""
    version = found["release"] + stage
    if found["dev"] or stage.startswith(".dev"):
        return version + (f"+{rest}" if rest else ""), "dev"
    if rest.startswith("bkc"):
        return f"{version}+{rest}", "nightly-bkc"
    return version, "nightly" if stage.startswith("a") else "prerelease" if stage else "stable"


def mixed_builds(packages: Mapping[str, str]) -> str | None:
    """A warning, if torch and its companions were not all built for the same ROCm."""
    builds = {name: explain_torch(packages[name]).rocm for name in _FAMILY if name in packages}
    if len(set(builds.values())) < 2:
        return None
    said = ", ".join(
        f"{name} {f'is for ROCm {rocm}' if rocm else 'names no ROCm'}" for name, rocm in builds.items()
    )
    return f"these come from different ROCm builds: {said}"
