"""The moments at which the versions may have changed, and how likely each is to be the break. No I/O."""

from bisect import bisect_left
from collections.abc import Collection, Iterator
from datetime import datetime

from packaging.version import Version

from driftbot._bisect.attempts import InstalledRelease, Past, Setup

_MOST_PRIME_SUSPECTS = 6


def moments_between(past: Past, early: Setup, late: Setup) -> list[Setup]:
    times = {release.time for _, release in _uploads(past, early, late) if release.time < late.time}
    return [early.at(time) for time in sorted(times)]


def extra_weights(past: Past, early: Setup, late: Setup, named: Collection[str]) -> dict[datetime, float]:
    """More weight for major releases, for the packages that the error names, and most for what is both.

    Each kind of lead weighs about as much as all uploads together, so a false one costs about one run.
    """
    uploads = list(_uploads(past, early, late))
    majors = {package: _major_releases(past, package) for package in dict(uploads)}
    moments = [*moments_between(past, early, late), late]
    prime_suspects = [
        (package, version) for package in named for version in _majors_passed(past, package, early, late)
    ]
    leads = (
        (1, {release.time for package, release in uploads if package in named}),
        (1, {release.time for package, release in uploads if release.version in majors[package]}),
        (3, {_arrival(past, *suspect, moments) for suspect in prime_suspects[:_MOST_PRIME_SUSPECTS]}),
    )
    weights: dict[datetime, float] = {}
    for share, times in leads:
        for time in times:
            weights[time] = weights.get(time, 0) + share * len(uploads) / len(times)
    return weights


def usable_releases(past: Past, package: str, *installed: Version | None) -> list[InstalledRelease]:
    """Pre-releases count only for a package of which one gets installed."""
    takes_prereleases = any(version and version.is_prerelease for version in installed)
    releases = [release for release in past.releases(package) if not release.is_yanked]
    return [release for release in releases if takes_prereleases or not release.version.is_prerelease]


def series_of(version: Version) -> tuple[int, ...]:
    """Before 1.0, the second number is the one that announces a break."""
    return version.release[: 1 if version.major else 2]


def _uploads(past: Past, early: Setup, late: Setup) -> Iterator[tuple[str, InstalledRelease]]:
    """The releases that came between two times, and that may have been installed then."""
    before, after = past.resolve(early).versions, past.resolve(late).versions
    for package in sorted(before.keys() | after.keys()):
        old, new = before.get(package), after.get(package)
        if old == new:
            continue
        for release in usable_releases(past, package, old, new):
            is_on_the_way = old is None or new is None or old < release.version <= new
            if is_on_the_way and early.time < release.time <= late.time:
                yield package, release


def _major_releases(past: Past, package: str) -> set[Version]:
    """The first of each series, such as 2.0.0 and 0.28.0."""
    firsts: dict[tuple[int, ...], Version] = {}
    for release in usable_releases(past, package):
        firsts.setdefault(series_of(release.version), release.version)
    return set(firsts.values())


def _majors_passed(past: Past, package: str, early: Setup, late: Setup) -> list[Version]:
    """There are none for a package that makes so many that they mean nothing."""
    old, new = past.resolve(early).versions.get(package), past.resolve(late).versions.get(package)
    passed = [version for version in _major_releases(past, package) if old and new and old < version <= new]
    return sorted(passed) if len(passed) <= _MOST_PRIME_SUSPECTS else []


def _arrival(past: Past, package: str, version: Version, moments: list[Setup]) -> datetime:
    """When the release, or a later one, is first installed. A cap of another package can delay that."""

    def is_installed(setup: Setup) -> bool:
        installed = past.resolve(setup).versions.get(package)
        return installed is not None and installed >= version

    uploaded = next(release.time for release in past.releases(package) if release.version == version)
    later = [setup for setup in moments if setup.time >= uploaded] or moments[-1:]
    if is_installed(later[0]):
        return later[0].time
    return later[bisect_left(later, True, hi=len(later) - 1, key=is_installed)].time
