"""Merges two edits of one file."""

import tempfile
from pathlib import Path

from driftbot._git.command import GitFailed, run_git


def merged(ours: bytes, base: bytes, theirs: bytes, timeout: float) -> bytes | None:
    """git's three-way merge of one file, or None if it conflicts."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("ours", "base", "theirs")]
        for path, data in zip(paths, (ours, base, theirs), strict=True):
            path.write_bytes(data)
        try:
            return run_git("merge-file", "--stdout", *map(str, paths), timeout=timeout)
        except GitFailed:
            return None
