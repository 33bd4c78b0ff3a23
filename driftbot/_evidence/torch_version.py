"""What a torch version string says. Before the `+` it is torch's; after it, ROCm's."""

import re
from enum import StrEnum
from typing import NamedTuple

_ROCM = re.compile(
    r"(?:^|\.)(?P<dev>dev)?rocm(?P<release>\d+(?:\.\d+){1,3})(?P<stage>(?:a|b|rc|\.dev)\d+)?(?:[-._](?P<rest>.+))?$"
)
_SDK_DAY = re.compile(r"(?:^|\.)rocmsdk(20\d{6})$")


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


def explain_torch(version: str | None, built_with: str | None = None) -> Torch:
    """`built_with` is the ROCm version that `collect_env` gives, for a build whose label names none."""
    if version is None:
        return Torch()
    own, _, local = version.lower().partition("+")
    rocm, channel = _rocm(local)
    days = re.findall(r"(?:a|rc|dev|rocmsdk|bkc[-._])(20\d\d)(\d\d)(\d\d)(?!\d)", version)
    built = "-".join(days[-1]) if days else None
    return Torch(version, rocm or built_with, channel, _branch(own), built)


def _branch(version: str) -> str | None:
    found = re.match(r"(?P<series>\d+\.\d+)(?:\.\d+)*(?P<unreleased>a|\.dev)?", version)
    if found is None:
        return None
    return "nightly" if found["unreleased"] else f"release/{found['series']}"


def _rocm(local: str) -> tuple[str | None, Channel | None]:
    if _SDK_DAY.search(local):
        return None, Channel.NIGHTLY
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
    # Early nightlies were numbered as release candidates, with the day for the number.
    if stage.startswith("a") or re.fullmatch(r"rc20\d{6}", stage):
        return version, Channel.NIGHTLY
    return version, Channel.PRERELEASE if stage else Channel.STABLE
