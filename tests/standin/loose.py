"""Reads and writes git's loose objects. Starting git for each one would be much of a test's time."""

import hashlib
import zlib


def path_of(repository, sha):
    return repository / "objects" / sha[:2] / sha[2:]


def read(repository, sha):
    """The object's kind and content, or None if it is packed or missing."""
    try:
        stored = zlib.decompress(path_of(repository, sha).read_bytes())
    except FileNotFoundError:
        return None
    header, _, content = stored.partition(b"\0")
    return header.split()[0].decode(), content


def write(repository, kind, content):
    """Gives the object's id."""
    stored = b"%s %d\0%s" % (kind.encode(), len(content), content)
    sha = hashlib.sha1(stored).hexdigest()
    replace(repository, path_of(repository, sha), zlib.compress(stored))
    return sha


def replace(repository, path, data):
    """A fetch at the same moment never sees half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    (repository / "incoming").write_bytes(data)
    (repository / "incoming").replace(path)
