"""How long a repository tells Dependabot or Renovate to wait after a Python package's release."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from driftbot._formats.listing import Read
from driftbot._util.encoding import decode
from driftbot._util.errors import BadFile
from driftbot._util.toml import as_list

_DEPENDABOT_FILES = (".github/dependabot.yml", ".github/dependabot.yaml")
_RENOVATE_FILES = (
    "renovate.json",
    "renovate.json5",
    ".github/renovate.json",
    ".github/renovate.json5",
    ".renovaterc",
    ".renovaterc.json",
    ".renovaterc.json5",
)
_MOST_BYTES = 100_000
_MOST_DAYS = 3650

_ECOSYSTEMS = ("pip", "uv", "conda")
_PYTHON_IN_RULES = {
    "matchCategories": {"python"},
    "matchDatasources": {"pypi"},
    "matchManagers": {
        "pep621",
        "pip-compile",
        "pip_requirements",
        "pip_setup",
        "pipenv",
        "poetry",
        "setup-cfg",
    },
}
_DAYS_IN = {"mo": 30, "y": 365, "w": 7, "d": 1, "h": 1 / 24, "m": 1 / 1440, "s": 1 / 86400}
_SPAN = re.compile(r"(\d{1,9}(?:\.\d+)?) *(mo|[ywdhms])")


def cooldown_days(read: Read) -> int | None:
    """The longer of the two bots' waits, if either has one. A file that its bot would refuse sets none."""
    days = [*_dependabot(read), *_renovate(read)]
    return min(max(days), _MOST_DAYS) if days else None


def _dependabot(read: Read) -> Iterator[int]:
    config = None
    if "cooldown" in (text := _first_text(read, _DEPENDABOT_FILES)):
        import yaml

        with suppress(yaml.YAMLError, ValueError, RecursionError):
            config = yaml.safe_load(text)
    for update in _tables_in(config, "updates"):
        cooldown = update.get("cooldown")
        if update.get("package-ecosystem") in _ECOSYSTEMS and isinstance(cooldown, dict):
            # Without a default, the wait for a major release counts, as that is what a cap mostly shuts out.
            days = str(cooldown.get("default-days", cooldown.get("semver-major-days")))
            if re.fullmatch(r"[0-9]{1,9}", days):
                yield int(days)


def _renovate(read: Read) -> Iterator[int]:
    config = None
    if "minimumReleaseAge" in (text := _first_text(read, _RENOVATE_FILES)):
        import json5

        with suppress(ValueError, RecursionError):
            config = json5.loads(text)
    if not isinstance(config, dict):
        return
    age = config.get("minimumReleaseAge")
    # A later rule overrides an earlier one.
    for rule in filter(_is_for_all_of_python, _tables_in(config, "packageRules")):
        age = rule.get("minimumReleaseAge", age)
    if spans := _SPAN.findall(str(age).lower()):
        yield math.ceil(sum(float(count) * _DAYS_IN[unit] for count, unit in spans))


def _is_for_all_of_python(rule: dict[str, Any]) -> bool:
    for key, values in rule.items():
        if not key.startswith("match"):
            continue
        written = set(map(str, as_list(values)))
        if written.isdisjoint(_PYTHON_IN_RULES.get(key, {"*", "**"})):
            return False
    return True


def _first_text(read: Read, paths: tuple[str, ...]) -> str:
    with suppress(BadFile):
        for path in paths:
            if (data := read(path)) is not None:
                return decode(data, path)[0] if len(data) <= _MOST_BYTES else ""
    return ""


def _tables_in(config: object, key: str) -> list[dict[str, Any]]:
    items = config.get(key) if isinstance(config, dict) else None
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
