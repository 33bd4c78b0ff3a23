"""Where the App is installed: on every owner that has a repository which is not `uninstalled`."""

from .forge import Refused
from .routes import PAGED, granted, route
from .shapes import Shapes


def installed(gh):
    return sorted(set(gh.host.names()) - gh.uninstalled)


@route("GET /app/installations", "jwt", query=PAGED)
def list_installations(c):
    one_of_each_owner = {repo.split("/")[0]: repo for repo in installed(c.gh)}
    return [Shapes(c.gh, repo).installation(granted(c.gh)) for repo in c.page([*one_of_each_owner.values()])]


@route("GET /installation/repositories", "metadata", query=PAGED)
def list_repositories(c):
    if not (c.token and c.token.owner):
        raise Refused(403, "You must authenticate with an installation access token")
    repos = [repo for repo in installed(c.gh) if repo.startswith(f"{c.token.owner}/")]
    page = [Shapes(c.gh, repo).repository() for repo in c.page(repos)]
    return {"total_count": len(repos), "repositories": page}
