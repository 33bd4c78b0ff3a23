"""What a torch version string says. Before the `+` it is torch's; after it, ROCm's."""

import re
from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

_ROCM = re.compile(
    r"(?:^|\.)(?P<dev>dev)?rocm(?P<release>\d+(?:\.\d+){1,3})(?P<stage>(?:a|b|rc|\.dev)\d+)?(?:[-._](?P<rest>.+))?$"
)
_FAMILY = ("torch", "torchvision", "torchaudio")


class Channel(StrEnum):
    """The kind of ROCm build."""

    STABLE = "stable"
    PRERELEASE = "prerelease"
    NIGHTLY = "nightly"
    NIGHTLY_BKC = "nightly-bkc"
    DEV = "dev"


class Torch(NamedTuple):
    """A torch version and what it implies. The fields are the keys of the JSON."""

    version: str | None = None
    rocm: str | None = None
    channel: Channel | None = None
    branch: str | None = None
    built: str | None = None


def explain_torch(version: str | None) -> Torch:
    if version is None:
        return Torch()
    own, _, local = version.lower().partition("+")
    rocm, channel = _rocm(local)
    days = re.findall(r"(?:a|dev|bkc[-._])(20\d\d)(\d\d)(\d\d)(?!\d)", version)
    built = "-".join(days[-1]) if days else None
    return Torch(version, rocm, channel, _branch(own), built)


def _branch(version: str) -> str | None:
    found = re.match(r"(?P<series>\d+\.\d+)(?:\.\d+)*(?P<unreleased>a|\.dev)?", version)
    if found is None:
        return None
    return "nightly" if found["unreleased"] else f"release/{found['series']}"


def _rocm(local: str) -> tuple[str | None, Channel | None]:
    found = _ROCM.search(local)
    if found is None:
        return None, None
    stage = found["stage"] or ""
    rest = found["rest"] or ""
    version = found["release"] + stage
    if found["dev"] or stage.startswith(".dev"):
        return f"{version}+{rest}" if rest else version, Channel.DEV
    if rest.startswith("bkc"):
        return f"{version}+{rest}", Channel.NIGHTLY_BKC
    if stage.startswith("a"):
        return version, Channel.NIGHTLY
    return version, Channel.PRERELEASE if stage else Channel.STABLE


def mixed_builds(packages: Mapping[str, str]) -> str | None:
    """A warning, if torch and its companions were not all built for the same ROCm."""
    builds = {name: explain_torch(packages[name]).rocm for name in _FAMILY if name in packages}
    if len(set(builds.values())) < 2:
        return None
    clauses = []
    for name, rocm in builds.items():
        clauses.append(f"{name} is for ROCm {rocm}" if rocm else f"{name} names no ROCm")
    return f"these come from different ROCm builds: {', '.join(clauses)}"
