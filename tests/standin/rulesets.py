"""The one ruleset that `allowed_branches` stands for, and a rule on names."""

from .routes import PAGED, not_found, route

RULESET = 42


@route("GET rules/branches/{branch}", "metadata", query=PAGED)
def list_rules(c, branch):
    source = {"ruleset_source_type": "Repository", "ruleset_source": c.repo, "ruleset_id": RULESET}
    rules = [] if c.gh.allows_branch(branch) else [{"type": "creation"} | source]
    if c.gh.branch_name_rule:
        rules.append({"type": "branch_name_pattern", "parameters": c.gh.branch_name_rule} | source)
    return c.page(rules)


@route("GET rulesets/{ruleset_id}", "metadata")
def get_ruleset(c, number):
    if int(number) != RULESET:
        raise not_found()
    names = {"include": ["~ALL"], "exclude": [f"refs/heads/{glob}" for glob in c.gh.allowed_branches or ()]}
    return {
        "id": RULESET,
        "name": "Branch names",
        "source": c.repo,
        "enforcement": "active",
        "conditions": {"ref_name": names},
    }
