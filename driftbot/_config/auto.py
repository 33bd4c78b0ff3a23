"""What `auto = true` fills in. Pythons, platforms and the default branch are worked out on each run."""

from collections.abc import Callable, Mapping
from typing import Any

from driftbot._config.repos import Repo
from driftbot._config.schema import DEFAULT_BRANCH, BreakageConfig, InstallCheck, Watch
from driftbot._util.records import replace

AUTO_CONFIG = """\
version = 1

[[watch]]
name = "pins"
auto = true
"""
"""It stands in where a checkout has no config."""
TITLE_OF_THE_HOUSE = ""
"""In place of a title, it asks for one that is worded as the base's commits are."""


def with_auto_defaults(watch: Watch, written: Mapping[str, Any], own_repo: Callable[[], Repo]) -> Watch:
    """`written` is the watch's table, whose keys all win. `own_repo` gives the one that holds the config."""
    if not watch.auto:
        return watch
    defaults: dict[str, Any] = {
        "branches": [DEFAULT_BRANCH],
        "platforms": [],
        "install_check": InstallCheck(),
        "max_open": 3,
        "breakage": BreakageConfig(),
    }
    if "repo" not in written:
        defaults["repo"] = own_repo()
    if "file" not in written:
        defaults["files"] = ["**"]
    watch = replace(watch, **{key: value for key, value in defaults.items() if key not in written})

    pull_request = written.get("pull_request", {})
    if "title" not in pull_request:
        watch = replace(watch, pull_request=replace(watch.pull_request, title=TITLE_OF_THE_HOUSE))
    # A branch's name without {package} has room for only one pull request.
    if "per" not in pull_request and "{package}" in pull_request.get("branch", "{package}"):
        watch = replace(watch, pull_request=replace(watch.pull_request, per="package"))
    return watch
