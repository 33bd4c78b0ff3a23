"""Talks to a repository's server with git: signs in, and tries again after a fault that may pass."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from driftbot._config.repos import Repo
from driftbot._config.settings import Settings
from driftbot._local.bare import BareRepository
from driftbot._local.git import GitFailed, Setting
from driftbot._util.errors import ReadError
from driftbot._util.retrying import retry

Renew = Callable[[str | None], str | None]
"""Is given the token that the server turned down, and may have another."""

_NO_ENTRY = re.compile("could not read (Username|Password)|Authentication failed|unable to get password")
_PASSING = re.compile(r"(returned error:|HTTP) (5\d\d|429)|Connection reset|Empty reply from server")
_HELPER = (
    '!f() { test "$1" != get || printf "username=x-access-token\\npassword=%s\\n" "$DRIFTBOT_GIT_TOKEN"; }; f'
)
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--recurse-submodules=no")


class _PassingFault(ReadError):
    """The server is in trouble. It is no `GitFailed`, since a new cache folder would not help."""


class GitServer:
    """The far end of one repository. What it sends goes into the `BareRepository` that is given."""

    def __init__(self, repo: Repo, settings: Settings, renew: Renew) -> None:
        self._repo = repo
        self._server_url = settings.server_url
        self._renew = renew
        self._token = settings.token

    def branches(self, bare: BareRepository) -> list[str]:
        listing = self._ask(bare, ["ls-remote", "--heads", "origin"])
        return re.findall(r"\trefs/heads/(.+)", listing)

    def default_branch(self, bare: BareRepository) -> str | None:
        listing = self._ask(bare, ["ls-remote", "--symref", "origin", "HEAD"])
        found = re.match(r"ref: refs/heads/(\S+)", listing)
        return found[1] if found else None

    def fetch_commits(self, bare: BareRepository, refspecs: Iterable[str]) -> None:
        """Fetch commits with their folders, but with no history and no file's content."""
        self._ask(bare, [*_FETCH, "--filter=blob:none", "--depth=1", "--stdin", "origin"], refspecs)

    def fetch_blobs(self, bare: BareRepository, shas: Iterable[str]) -> None:
        # A server that is told which commits are here takes their files to be here too.
        config = [("fetch.negotiationAlgorithm", "noop")]
        self._ask(bare, [*_FETCH, "--filter=blob:none", "--stdin", "origin"], shas, config)

    def _ask(
        self,
        bare: BareRepository,
        arguments: Sequence[str],
        lines: Iterable[str] = (),
        config: Sequence[Setting] = (),
    ) -> str:
        # Only these calls know the remote, so no other can go to the network for a missing object.
        config = [
            *config,
            ("protocol.version", "2"),
            ("remote.origin.url", self._repo.url),
            ("remote.origin.promisor", "true"),
            ("remote.origin.partialCloneFilter", "blob:none"),
        ]
        call = partial(self._signed_in, bare, arguments, "\n".join(lines).encode(), config)
        return retry(call, on=_PassingFault).decode(errors="replace")

    def _signed_in(
        self, bare: BareRepository, arguments: Sequence[str], stdin: bytes, config: Sequence[Setting]
    ) -> bytes:
        # git asks this helper only for our server, also after a redirect. The empty value turns off the
        # user's own helpers there, which would store the token.
        helper = f"credential.{self._server_url}.helper"
        for last in (False, True):
            token = self._token if self._repo.slug and self._repo.url.startswith("http") else None
            try:
                return bare.git(
                    *arguments,
                    stdin=stdin,
                    config=[*config, (helper, ""), (helper, _HELPER)] if token else config,
                    environment={"DRIFTBOT_GIT_TOKEN": token or ""},
                )
            except GitFailed as error:
                if _PASSING.search(str(error)):
                    raise _PassingFault(str(error)) from None
                if not _NO_ENTRY.search(str(error)):
                    raise
                if last or not (renewed := self._renew(self._token)):
                    break
                self._token = renewed
        raise ReadError(
            "the repository does not exist, or it is private and no token that is set can read it"
        )
