"""Finds a name for driftbot's branches that a repository's rulesets allow."""

import re
from collections.abc import Iterator

from msgspec import Struct, field

from driftbot._config.schema import RENAMED_BRANCH, Watch
from driftbot._github.api import Api, Rejected
from driftbot._util.names import is_branch
from driftbot._util.patterns import first_groups
from driftbot._util.records import replace

_USUAL_PREFIXES = ("bump-", "bump/", "deps/", "chore/", "build/", "ci/", "bot/", "users/bot/", "feature/")
# A branch in one of these may be released, deployed, or taken for another bot's.
_TAKEN = r"(?i)dependabot|renovate|copilot|pre-commit|gh-|revert|release|hotfix|stable|main|master|prod|v\b"
_MOST_TRIES = 20


class _Parameters(Struct):
    operator: str = ""
    pattern: str = ""
    negate: bool = False


class BranchRule(Struct):
    """One active rule for a branch's name. The branch need not exist."""

    type: str
    ruleset_id: int = 0
    ruleset_source: str = ""
    parameters: _Parameters = field(default_factory=_Parameters)

    def __str__(self) -> str:
        return f"the rule `{self.type}` of ruleset {self.ruleset_id} in {self.ruleset_source}"


class _Names(Struct):
    exclude: list[str] = []


class _Conditions(Struct):
    ref_name: _Names = field(default_factory=_Names)


class _Ruleset(Struct):
    conditions: _Conditions | None = None


def refusing_rules(api: Api, branch: str) -> list[BranchRule]:
    """The rules that forbid making this branch."""
    try:
        rules = api.pages(f"/rules/branches/{branch}", list[BranchRule])
    except Rejected as error:
        # So an older server answers, and a private repository whose plan has no rulesets.
        if error.status in (403, 404):
            return []
        raise
    return [rule for rule in rules if _refuses(rule, branch)]


def with_allowed_branch(api: Api, watch: Watch, base: str) -> Watch:
    """The watch with another name for its branches, if the rules refuse the usual one and allow that."""
    rules = refusing_rules(api, watch.branch_for(base, "package"))
    if not rules:
        return watch
    for prefix in list(dict.fromkeys(_prefixes(api, rules)))[:_MOST_TRIES]:
        suffix = "--{package}" if watch.pull_request.per == "package" else ""
        pull_request = replace(watch.pull_request, branch=prefix + RENAMED_BRANCH + suffix)
        renamed = replace(watch, pull_request=pull_request)
        name = renamed.branch_for(base, "package")
        if is_branch(name) and not refusing_rules(api, name):
            return renamed
    return watch


def _prefixes(api: Api, rules: list[BranchRule]) -> Iterator[str]:
    """What the rules themselves suggest, the most usual first, and then all that are usual."""
    suggested = set()
    for rule in rules:
        if rule.parameters.operator == "starts_with" and not rule.parameters.negate:
            suggested.add(rule.parameters.pattern)
        ruleset = api.find(f"/rulesets/{rule.ruleset_id}", _Ruleset)
        for glob in ruleset.conditions.ref_name.exclude if ruleset and ruleset.conditions else []:
            if "*" in glob:
                suggested.add(glob.removeprefix("refs/heads/").partition("*")[0])
    yield from (prefix for prefix in _USUAL_PREFIXES if prefix in suggested)
    for prefix in sorted(suggested):
        if re.fullmatch(r"[\w./-]+", prefix) and not re.match(_TAKEN, prefix):
            yield prefix
    yield from _USUAL_PREFIXES


def _refuses(rule: BranchRule, branch: str) -> bool:
    if rule.type != "branch_name_pattern":
        return rule.type == "creation"
    pattern = rule.parameters.pattern
    match rule.parameters.operator:
        case "starts_with":
            fits = branch.startswith(pattern)
        case "ends_with":
            fits = branch.endswith(pattern)
        case "contains":
            fits = pattern in branch
        case _:
            fits = bool(first_groups(f"(?=.*?(?:{pattern}))(.+)", branch, f"ruleset {rule.ruleset_id}"))
    return fits == rule.parameters.negate
