"""What every kind of lock is read into."""

import re
from typing import NamedTuple, TypeVar

import msgspec

from driftbot._formats.interface import File
from driftbot._util.encoding import decode
from driftbot._util.errors import BadFile
from driftbot._util.toml import parse_toml

T = TypeVar("T")

_LISTED_FILE = re.compile(r"(?m)^[ \t]+\{ ?(?:url|file) = .*\},(?=\r?$)")


class LockedPackage(NamedTuple):
    """One release in a lock. A package can have several, with different markers."""

    name: str
    version: str
    """It is empty where the lock has none, as for a project with a dynamic version."""
    marker: str = ""
    index_url: str = ""
    """The address of the index that it comes from, if the lock names one."""
    url: str = ""
    """Set if it comes from git or from an archive's address."""
    path: str = ""
    """Set if it is a folder or file of the repository's own. It starts at the lock's folder."""


def read_toml(file: File, shape: type[T]) -> T:
    """The lock, less the lines that list its wheels: they are most of its text, and no reader needs them."""
    text = _LISTED_FILE.sub("", decode(file.data, file.where)[0])
    return shaped(file, parse_toml(text, file.where), shape)


def shaped(file: File, data: object, shape: type[T]) -> T:
    try:
        return msgspec.convert(data, shape)
    except (ValueError, msgspec.ValidationError) as error:
        raise BadFile(f"{file.where}: not a lock of this kind: {error}") from None
