"""What the name of a list says about its use."""

import re

_DEPENDENCIES = r"(project|tool\.poetry)\.dependencies|(.*\.)?install[_-]requires( \d+)?"
_FOR_EVERY_TOX_RUN = r"testenv\.deps( \(!?(py)?[\d.{][\d.{},!py]*\))?"
_EXTRA = re.compile(r"(?:project\.optional-dependencies|(?:options\.)?extras[_-]require)\.(.+)")
_GROUP = re.compile(
    r"(?:dependency-groups|tool\.pdm\.dev-dependencies)\.(.+)|tool\.poetry\.group\.(.+)\.dependencies"
    r"|(?:tool\.\w+\.)?(dev)-(?:dependencies|packages)"
)


def is_always_installed(section: str, file: bytes) -> bool:
    """Whether it holds a project's dependencies, or those of all tox's environments.

    Any list of words in a setup.py looks like requirements, so only the one that is passed on counts.
    """
    variables = [name.decode() for name in re.findall(rb"install_requires *= *(\w+)", file)]
    return re.fullmatch("|".join([_DEPENDENCIES, _FOR_EVERY_TOX_RUN, *variables]), section) is not None


def extra_of(section: str) -> str | None:
    found = _EXTRA.fullmatch(section)
    return found[1] if found else None


def group_of(section: str) -> str | None:
    found = _GROUP.fullmatch(section)
    return next(filter(None, found.groups())) if found else None
