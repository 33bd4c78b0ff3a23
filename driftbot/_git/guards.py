"""What keeps git from running a program that a repository names. Every call of git has these guards.

A checkout's config and attributes are as untrusted as its files. Some ways of running code can be turned
off by a setting. Filters and diff drivers cannot, so the commands that use them are never run.
"""

import os
from collections.abc import Sequence

Setting = tuple[str, str]
"""A key of git's config, and its value."""

_LOCAL_COMMANDS = frozenset(
    {
        "cat-file",
        "config",
        "diff-tree",
        "fast-import",
        "for-each-ref",
        "init",
        "ls-files",
        "ls-tree",
        "merge-file",
        "rev-list",
        "rev-parse",
        "symbolic-ref",
    }
)
"""None of these converts a file's content, starts an editor or checks a signature. `status` and `log` do."""

_NETWORK_COMMANDS = frozenset({"clone", "fetch", "ls-remote"})
"""These obey the programs that a config names for ssh and passwords, so they never run in a checkout."""

_SETTINGS = (
    ("core.fsmonitor", ""),
    ("core.hooksPath", os.devnull),
    ("fetch.writeCommitGraph", "false"),
    ("gc.auto", "0"),
    ("maintenance.auto", "false"),
)
_VARIABLES = {
    "DRIFTBOT_PRIVATE_KEY": "",
    "DRIFTBOT_PRIVATE_KEY_FILE": "",
    "DRIFTBOT_WEBHOOK_SECRET": "",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_TERMINAL_PROMPT": "0",
}
# Older releases of git do not know GIT_NO_LAZY_FETCH. With no protocol, their partial clones cannot fetch.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GH_TOKEN": "", "GITHUB_TOKEN": ""}
_ONLINE = {"GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh"}

_PLACES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_QUARANTINE_PATH",
)

LOCAL_UPLOAD_PACK = "GIT_NO_LAZY_FETCH=1 GIT_ALLOW_PROTOCOL= git-upload-pack"
"""What serves a fetch from a folder. It runs under that folder's config, so it must not fetch in turn."""


def forget_the_hooks_repository() -> None:
    """Inside a git hook, variables point at the user's repository. No process that we start may see them."""
    for name in _PLACES:
        os.environ.pop(name, None)


def guarded_variables(command: str, config: Sequence[Setting], *, in_checkout: bool) -> dict[str, str]:
    """The variables to run a git command with. Raises ValueError for a command that cannot be guarded."""
    variables = _VARIABLES | _config_variables([*config, *_SETTINGS])
    if command in _LOCAL_COMMANDS:
        return variables | _OFFLINE
    if command in _NETWORK_COMMANDS and not in_checkout:
        return variables | _ONLINE
    raise ValueError(f"`git {command}` could run a program that the repository names")


def _config_variables(config: Sequence[Setting]) -> dict[str, str]:
    """The variables that add these settings to any that the user's own variables make."""
    inherited = os.environ.get("GIT_CONFIG_COUNT", "")
    first = int(inherited) if inherited.isdigit() else 0
    variables = {"GIT_CONFIG_COUNT": str(first + len(config))}
    for index, (key, value) in enumerate(config, first):
        variables[f"GIT_CONFIG_KEY_{index}"] = key
        variables[f"GIT_CONFIG_VALUE_{index}"] = value
    return variables
