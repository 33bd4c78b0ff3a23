"""Which packages may have broken a job. No I/O."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import zip_longest

from packaging.utils import canonicalize_name
from packaging.version import Version

from driftbot._evidence.ci.differences import version_changes
from driftbot._evidence.ci.install_log import InstallLog
from driftbot._formats.interface import File
from driftbot._formats.locks.names import is_lock
from driftbot._formats.locks.readers import read_lock
from driftbot._pins.line import NAME
from driftbot._pins.values import version_or_none
from driftbot._policy.breakage import Suspect
from driftbot._util.errors import BadFile

# A local label with a date or a commit, as in `2.9.0+rocm7.10.0a20251124` and `1.0+g1a2b3c4`.
_NIGHTLY_LABEL = re.compile(r"20\d{6}|git|dev|\bg[0-9a-f]{6}")


def is_evidence(failed: InstallLog) -> bool:
    """A runner's log that ends before any error was cut off, and may lack a later install too."""
    is_cut_off = bool(failed.commands) and not failed.error
    return not (is_cut_off or failed.is_outage)


def is_same_error(one: InstallLog, other: InstallLog) -> bool:
    """Times, counts and addresses differ from run to run."""
    lines = [{re.sub(r"0x\w+|\d+", "", line) for line in log.error} for log in (one, other)]
    return lines[0] == lines[1]


def moved_up(before: Mapping[str, str], after: Mapping[str, str], failed: InstallLog) -> list[Suspect]:
    """The likeliest first. No cap holds back what came, went or fell, but its cause has moved up."""
    suspects = []
    for package, good, bad, named in version_changes(before, after, failed.error):
        old, new = version_or_none(good), version_or_none(bad)
        if not (good and bad and old and new) or package in failed.local | failed.from_git:
            continue
        if _is_unreleased(new):
            suspects.append(Suspect(package, good, bad, named=named))
        elif Version(new.public) > Version(old.public):
            suspects.append(Suspect(package, good, bad, new.public, named))
    if suspects or any(before.get(package) != after.get(package) for package in failed.from_git):
        # A branch moves under the same version number.
        suspects += [Suspect(p, before.get(p, "git"), after.get(p, "git")) for p in sorted(failed.from_git)]
    return suspects


def first_to_shut_out(suspect: Suspect, releases: Iterable[Version]) -> Version:
    """From 1.26.4 to 2.0.1 that is 2.0.0: no job has passed with it, and the fault likely came with it."""
    good, bad = Version(suspect.good), Version(suspect.cap)
    step = _step(good, bad)
    between = [each for each in releases if good < each < bad and not (each.is_prerelease or each.local)]
    return min((each for each in between if _step(good, each) <= step), default=bad)


def edited_in(path: str, old: bytes | None, new: bytes | None) -> set[str]:
    """The packages whose lines differ between two states of a file, of whatever kind."""
    if is_lock(path) and old and new:
        with suppress(BadFile):
            locked = [{(p.name, p.version) for p in read_lock(File(path, data, ""))} for data in (old, new)]
            return {name for name, _ in locked[0] ^ locked[1]}
    words = re.findall(NAME, "\n".join(_code_lines(old) ^ _code_lines(new)))
    # A variable such as NUMPY_VERSION holds a pin too.
    return {re.sub(r"-ver(sion)?$", "", canonicalize_name(word)) for word in words}


def _step(old: Version, new: Version) -> int:
    """The place of the first number that differs: 0 for a major release."""
    pairs = list(zip_longest(old.release, new.release, fillvalue=0))
    return next((place for place, (one, other) in enumerate(pairs) if one != other), len(pairs))


def _code_lines(data: bytes | None) -> set[str]:
    lines = (data or b"").decode(errors="replace").splitlines()
    return {re.sub(r"(^|\s)#.*", "", line).strip() for line in lines}


def _is_unreleased(version: Version) -> bool:
    return version.is_prerelease or bool(_NIGHTLY_LABEL.search(version.local or ""))
