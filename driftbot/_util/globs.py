"""Globs of paths in a repository: `*` stays within one folder, and `**` stands for any number of them."""

from collections.abc import Callable, Sequence
from importlib import import_module


def path_matcher(globs: Sequence[str], exclude: Sequence[str] = ()) -> Callable[[str], bool]:
    """Tells whether a path matches one of `globs`. To exclude a folder is to exclude all that it holds."""
    glob = import_module("wcmatch.glob")  # It is slow to import, and a watch on one file never needs it.
    flags = glob.GLOBSTAR | glob.DOTGLOB | glob.FORCEUNIX
    inside = [f"{folder.rstrip('/')}/**" for folder in exclude]
    matcher = glob.compile(globs, flags=flags, exclude=[*exclude, *inside], limit=0)
    return lambda path: bool(matcher.match(path))
