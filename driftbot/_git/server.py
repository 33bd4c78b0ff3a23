"""Talks to a repository's server with git: signs in, and tries again after a fault that may pass."""

import base64
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial

from driftbot._config.repos import Repo
from driftbot._config.settings import Settings
from driftbot._git.bare import BareRepository
from driftbot._git.command import GitFailed
from driftbot._git.guards import LOCAL_UPLOAD_PACK, Setting
from driftbot._util import log
from driftbot._util.errors import NoAccess, ReadError
from driftbot._util.retrying import retry
from driftbot._util.safe_text import keep_secret

Renew = Callable[[str | None], str | None]
"""Gives an App's token, if there is an App. It is given the token that the server turned down, if any."""
Admit = Callable[[Repo], None]
"""Is called before git is, and raises `NoAccess` for a repository that may not be read."""

_NO_ENTRY = re.compile("could not read (Username|Password)|Authentication failed|unable to get password")
_NOT_FOUND = re.compile("repository '.*' not found")
_FORBIDDEN = re.compile("(returned error:|HTTP) 403")
# GitHub answers 400 to a second Authorization header, which the user's own git config may send.
_NO_HEADER = re.compile(r"(returned error:|HTTP) (30\d|400)")
_PASSING = re.compile(r"(returned error:|HTTP) (5\d\d|429)|Connection reset|Empty reply from server")
_UNREACHABLE = re.compile("unable to access|Could not read from remote repository")

_HELPER = (
    '!f() { test "$1" != get || printf "username=x-access-token\\npassword=%s\\n" "$DRIFTBOT_GIT_TOKEN"; }; f'
)
_TIME_LIMITS_FOR_A_WHOLE_HISTORY = 10
"""A fetch that is cut off keeps nothing, so under the usual limit a large repository would never be read."""
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--recurse-submodules=no")


class _PassingFault(ReadError):
    """The server is in trouble. Like the faults below it is no `GitFailed`: a new cache would not help."""


class _Forbidden(ReadError):
    """The server knows the token, and will not serve this repository to it."""


class _HeaderUnwanted(ReadError):
    """The token cannot be sent unasked, as to a repository that has moved."""


class GitServer:
    """The far end of one repository. What it sends goes into the `BareRepository` that is given."""

    def __init__(self, repo: Repo, settings: Settings, renew: Renew, admit: Admit | None = None) -> None:
        self._admit = admit
        self._repo = repo
        self._server_url = settings.server_url
        self._renew = renew
        self._token = settings.token
        self._takes_token = bool(repo.slug) and repo.url.startswith("http")
        self._takes_header = True

    def branches(self, bare: BareRepository) -> list[str]:
        listing = self._ask(bare, ["ls-remote", "--heads", "origin"])
        return re.findall(r"\trefs/heads/(.+)", listing)

    def tags(self, prefixes: Sequence[str], bare: BareRepository) -> dict[str, str]:
        """The commit of each tag that starts with a prefix. `bare` must be used for nothing else.

        `git ls-remote` is sent every tag, whatever its pattern, and only a fetch asks by prefix. This one
        takes the tags and their commits, and none of their files.
        """
        refspecs = [f"+refs/tags/{prefix}*:refs/tags/{prefix}*" for prefix in prefixes]
        try:
            self._ask(
                bare, [*_FETCH, "--filter=tree:0", "--depth=1", "--prune", "--stdin", "origin"], refspecs
            )
        except GitFailed as error:
            # A shallow fetch that matches no ref fails without a word.
            if error.output.strip():
                raise
            return {}
        return {name: commit for name, commit in bare.tags().items() if name.startswith(tuple(prefixes))}

    def default_branch(self, bare: BareRepository) -> str | None:
        listing = self._ask(bare, ["ls-remote", "--symref", "origin", "HEAD"])
        found = re.match(r"ref: refs/heads/(\S+)", listing)
        return found[1] if found else None

    def fetch_commits(self, bare: BareRepository, refspecs: Iterable[str]) -> None:
        """Fetch commits with their folders, but with no history and no file's content."""
        self._ask(bare, [*_FETCH, "--filter=blob:none", "--depth=1", "--stdin", "origin"], refspecs)

    def fetch_history(self, bare: BareRepository, commit: str, depth: int | None) -> None:
        """Fetch a commit and those behind it, with no file's content. Without a depth, fetch all of them."""
        options = ["--filter=blob:none", *([f"--depth={depth}"] if depth else [])]
        # The ref tells the server next time what is here, so that it sends only new commits.
        refspec = f"+{commit}:refs/driftbot/history"
        time_limits = 1 if depth else _TIME_LIMITS_FOR_A_WHOLE_HISTORY
        self._ask(bare, [*_FETCH, *options, "--stdin", "origin"], [refspec], time_limits=time_limits)

    def fetch_blobs(self, bare: BareRepository, shas: Collection[str]) -> dict[str, int]:
        """Fetch in one go those that are not here yet, and give the sizes of all."""
        sizes = bare.sizes(shas)
        missing = [sha for sha in shas if sha not in sizes]
        if not missing:
            return sizes
        # A server that is told which commits are here takes their files to be here too.
        config = [("fetch.negotiationAlgorithm", "noop")]
        self._ask(bare, [*_FETCH, "--filter=blob:none", "--stdin", "origin"], missing, config)
        sizes = bare.sizes(shas)
        if len(sizes) < len(shas):
            raise GitFailed("the server did not send the file")
        return sizes

    def _ask(
        self,
        bare: BareRepository,
        arguments: Sequence[str],
        lines: Iterable[str] = (),
        config: Sequence[Setting] = (),
        time_limits: int = 1,
    ) -> str:
        if self._admit:
            self._admit(self._repo)
        # Only these calls know the remote, so no other can go to the network for a missing object.
        config = [
            *config,
            ("protocol.version", "2"),
            ("remote.origin.url", self._repo.url),
            ("remote.origin.promisor", "true"),
            ("remote.origin.partialCloneFilter", "blob:none"),
        ]
        if self._repo.url.startswith("file:"):
            config.append(("remote.origin.uploadpack", LOCAL_UPLOAD_PACK))
        stdin = "\n".join(lines).encode()

        def call(token: str | None) -> bytes:
            try:
                return bare.git(
                    *arguments,
                    stdin=stdin,
                    config=[*config, *self._credentials(token)],
                    environment={"DRIFTBOT_GIT_TOKEN": token or ""},
                    time_limits=time_limits,
                )
            except GitFailed as error:
                raise _server_fault(error) or error from None

        return retry(partial(self._signed_in, call), on=_PassingFault).decode(errors="surrogateescape")

    def _signed_in(self, call: Callable[[str | None], bytes]) -> bytes:
        """Call with the token. Where that is refused, a public repository can still be read without."""
        if self._takes_token and not self._token:
            self._token = self._renew(None)
        if not (self._takes_token and self._token):
            return call(None)
        try:
            return self._with_token(call)
        except (NoAccess, _Forbidden) as refusal:
            try:
                output = call(None)
            except NoAccess:
                raise refusal from None
            log.info("the token was refused, so the repository is read without it", repo=self._repo)
            self._takes_token = False
            return output

    def _with_token(self, call: Callable[[str | None], bytes]) -> bytes:
        try:
            return call(self._token)
        except _HeaderUnwanted:
            if not self._takes_header:
                raise
            self._takes_header = False
            return self._with_token(call)
        except NoAccess:
            renewed = self._renew(self._token)
            if not renewed:
                raise
            self._token = renewed
            return call(renewed)

    def _credentials(self, token: str | None) -> list[Setting]:
        """The settings that give the token to the GitHub server, and to no other."""
        if token is None:
            return []
        # The empty value turns off the user's own helpers, which would store the token or forget their own.
        helper = f"credential.{self._server_url}.helper"
        if not self._takes_header:
            return [(helper, ""), (helper, _HELPER)]
        # git asks a helper only after a 401, which a public repository never answers. A header is sent at
        # once, but git would send it on to wherever a redirect leads.
        basic = base64.b64encode(f"x-access-token:{token}".encode()).decode()
        keep_secret(basic)
        return [
            (helper, ""),
            (f"http.{self._server_url}/.extraHeader", f"Authorization: Basic {basic}"),
            (f"http.{self._repo.url}.followRedirects", "false"),
        ]


def _server_fault(error: GitFailed) -> ReadError | None:
    """What git's words say of the server; None if the fault may be in the request or in the cache."""
    cause = str(error)
    if _PASSING.search(cause):
        return _PassingFault(cause)
    if _NO_ENTRY.search(cause) or _NOT_FOUND.search(cause):
        return NoAccess(
            "the repository does not exist, or it is private and no token that is set can read it"
        )
    if "does not appear to be a git repository" in cause:
        return NoAccess(cause)
    if _FORBIDDEN.search(cause):
        return _Forbidden("; ".join([cause, *error.server_lines]))
    if _NO_HEADER.search(cause):
        return _HeaderUnwanted(cause)
    if _UNREACHABLE.search(cause):
        return ReadError(cause)
    return None
