"""The routes for what CI says of a commit: check runs and commit statuses."""

from .routes import PAGED, not_found, route


def newest(c, reports, ref, every=False):
    """The commit, and its reports, newest first. A later report under one name replaces the earlier."""
    if not (sha := c.host.resolve(c.repo, ref)):
        raise not_found()
    own = [report for report in reports if (report.repo, report.sha) == (c.repo, sha)]
    if not every:
        own = list({(report.name, report.suite): report for report in own}.values())
    return sha, own[::-1]


@route("GET commits/{ref}/check-runs", "checks", query=f"filter {PAGED}")
def list_check_runs(c, ref):
    _, runs = newest(c, c.gh.check_runs, ref, every=c.query.get("filter") == "all")
    return {"total_count": len(runs), "check_runs": [c.shape.check_run(run) for run in c.page(runs)]}


@route("GET commits/{ref}/status", "statuses", query=PAGED)
def get_combined_status(c, ref):
    sha, statuses = newest(c, c.gh.statuses, ref)
    states = {status.result for status in statuses}
    if states & {"error", "failure"}:
        state = "failure"
    elif states == {"success"}:
        state = "success"
    else:
        state = "pending"  # So is a commit with no status at all.
    return {
        "state": state,
        "sha": sha,
        "total_count": len(statuses),
        "statuses": [c.shape.status(status) for status in c.page(statuses)],
        "repository": c.shape.repository(),
        "commit_url": f"{c.shape.api}/commits/{sha}",
        "url": f"{c.shape.api}/commits/{sha}/status",
    }
