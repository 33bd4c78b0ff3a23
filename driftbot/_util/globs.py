"""Globs of paths in a repository: `*` stays within one folder, and `**` stands for any number of them."""

from collections.abc import Callable, Sequence

from driftbot._util.names import is_glob


def path_matcher(globs: Sequence[str], exclude: Sequence[str] = ()) -> Callable[[str], bool]:
    """Tells whether a path matches one of `globs`. To exclude a folder is to exclude all that it holds."""
    if not globs:
        return lambda _: False
    if "**" in globs and not exclude:
        return lambda _: True
    from wcmatch import glob

    flags = glob.GLOBSTAR | glob.DOTGLOB | glob.FORCEUNIX
    inside = [f"{folder.rstrip('/')}/**" for folder in exclude]
    matcher = glob.compile(globs, flags=flags, exclude=[*exclude, *inside], limit=0)
    return lambda path: bool(matcher.match(path))


def files_matcher(files: Sequence[str], exclude: Sequence[str] = ()) -> Callable[[str], bool]:
    """The same for a watch's `files`, where a name without wildcards may be a folder."""
    folders = [f"{name.rstrip('/')}/**" for name in files if not is_glob(name)]
    return path_matcher([*files, *folders], exclude)
