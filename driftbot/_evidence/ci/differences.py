"""Which packages differ between two sets of versions, the likeliest cause of a failure first. No I/O."""

import re
from collections.abc import Iterable, Mapping
from itertools import zip_longest
from typing import NamedTuple

from driftbot._pins.values import version_or_none

# Errors name modules. These well-known packages have modules of quite another name.
_MODULES = {
    "attrs": "attr",
    "beautifulsoup4": "bs4",
    "gitpython": "git",
    "grpcio": "grpc",
    "opencv-python": "cv2",
    "opencv-python-headless": "cv2",
    "pillow": "PIL",
    "pyjwt": "jwt",
    "pyopenssl": "OpenSSL",
    "pytest": "_pytest",
    "python-dateutil": "dateutil",
    "pyyaml": "yaml",
    "pyzmq": "zmq",
    "scikit-image": "skimage",
    "scikit-learn": "sklearn",
    "setuptools": "pkg_resources",
}
# Every path to an installed file leads through these folders, whose names blame nobody.
_WAY_TO_PACKAGES = re.compile(r"""[^\s'"(]*[/\\](?:site|dist)-packages[/\\]([\w-]+)[^\s'")]*""")
_OTHER_PATH = re.compile(r"""[^\s'"(]*[/\\][^\s'")]*""")


class VersionChange(NamedTuple):
    """One package that was installed differently. A version is None where the package was absent."""

    package: str
    before: str | None
    after: str | None
    named: bool
    """Whether the error names it."""


def version_changes(
    before: Mapping[str, str], after: Mapping[str, str], error: Iterable[str] = ()
) -> list[VersionChange]:
    """First those that the error names, then the largest steps, and last the packages that came or went."""
    words = _words_of(error)
    changes = []
    for package in sorted(before.keys() | after.keys()):
        old, new = before.get(package), after.get(package)
        if not _is_same(old, new):
            changes.append(VersionChange(package, old, new, named=_is_among(package, words)))
    return sorted(changes, key=lambda change: (not change.named, *_step(change)))


def is_named(package: str, error: Iterable[str]) -> bool:
    """Whether the error names the package, or its module."""
    return _is_among(package, _words_of(error))


def _words_of(error: Iterable[str]) -> set[str]:
    words: set[str] = set()
    for line in error:
        line = _OTHER_PATH.sub(" ", _WAY_TO_PACKAGES.sub(r" \1 ", line))
        for word in re.findall(r"\w[\w.-]*", line):
            # `zope.event.subscribers` names zope-event, and `numpy-2.0.0` names numpy.
            parts = re.split(r"\.|-(?=\d)", word)
            words.update(_normal(part) for part in parts[:2])
            words.add(_normal("-".join(parts[:2])))
    return words


def _is_among(package: str, words: set[str]) -> bool:
    return package in words or _normal(_MODULES.get(package, package)) in words


def _normal(name: str) -> str:
    return name.lower().replace("_", "-")


def _is_same(old: str | None, new: str | None) -> bool:
    version = version_or_none(old)
    return old == new or (version is not None and version == version_or_none(new))


def _step(change: VersionChange) -> tuple[int, int]:
    """Sorts by the first number that differs, and then by how much it does."""
    old, new = version_or_none(change.before), version_or_none(change.after)
    if old is None or new is None:
        return 100, 0
    for place, (first, second) in enumerate(zip_longest(old.release, new.release, fillvalue=0)):
        if first != second:
            # A year that turns is no major release.
            is_calendar = place == 0 and first >= 2000
            return place + is_calendar, -abs(second - first)
    return 99, 0
