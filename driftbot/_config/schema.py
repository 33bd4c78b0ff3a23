"""The config's shape. It validates the file, and the JSON Schema is made from it."""

import datetime
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, field

from driftbot._config.repos import Repo
from driftbot._util.errors import UsageError

Policy = Literal["follow", "keep", "report", "repair"]
PlatformName = Literal["linux-x86_64", "linux-aarch64", "windows-amd64", "macos-arm64"]
Text = Annotated[str, Meta(min_length=1)]
_Names = Annotated[list[Text], Meta(min_length=1)]
_Level = Annotated[str, Meta(pattern=r"^[0-9]{1,2}\.[0-9]{1,2}$")]
_Repo = Annotated[Repo, Meta(description="owner/repo, a git URL, or a path relative to this file.")]
_File = Annotated[
    Text, Meta(description="A requirements file or a pyproject.toml, from the repository's root.")
]
_Section = Annotated[
    Text | None,
    Meta(
        description="In a pyproject.toml: project.dependencies (the default), build-system.requires, "
        "project.optional-dependencies.NAME or dependency-groups.NAME."
    ),
]


class _Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class FromTarget(_Table, frozen=True):
    """A list that is read from a file in the target's repository, at the base branch."""

    file: Text
    variable: Annotated[
        Text | None, Meta(description="A top-level Python literal. The file is never run.")
    ] = None
    pattern: Annotated[Text | None, Meta(description="A regular expression; its first group is taken.")] = (
        None
    )


class Upstream(_Table, frozen=True):
    """A file that the target is compared with, on one or more branches."""

    repo: _Repo
    branches: Annotated[_Names | FromTarget, Meta(description="Names or globs, or where to read them.")]
    file: _File
    section: _Section = None


class Probe(_Table, frozen=True):
    """A test on a file's text that tells whether a branch has the fix."""

    file: Text
    contains: Annotated[Text | None, Meta(description="Text that only the fixed file has.")] = None
    lacks: Annotated[Text | None, Meta(description="Text that only the unfixed file has.")] = None


class Until(_Table, frozen=True):
    """When the pin is dropped. Every condition that is given must be met."""

    pr: Annotated[Text | None, Meta(description="owner/repo#N. Beside a probe it only names the fix.")] = None
    probe: Probe | None = None
    date: Annotated[datetime.date | None, Meta(description="Met on this day, UTC.")] = None
    released: Annotated[Text | None, Meta(description="A requirement that the index must satisfy.")] = None
    branches: Annotated[_Names | None, Meta(description="The tracked branches to ask. Default: all.")] = None


class PinConfig(_Table, frozen=True):
    """How one package, or all that match a glob, is looked after."""

    policy: Policy
    source: Annotated[Text | None, Meta(description="owner/repo@branch. Default: all, which must agree.")] = (
        None
    )
    allow_downgrade: Annotated[bool, Meta(description="Follow even below a version chosen here.")] = False
    drop: Annotated[Literal["unpin", "remove"], Meta(description="Leave the bare name, or no line.")] = (
        "unpin"
    )
    reason: Annotated[Text | None, Meta(description="Why; shown in reports and pull requests.")] = None
    until: Until | None = None


class Exclusion(_Table, frozen=True):
    """Cells that the project does not test. A key that is left out matches everything."""

    python: Text | None = None
    platform: PlatformName | None = None
    branch: Annotated[Text | None, Meta(description="owner/repo@branch, or a glob.")] = None


class InstallCheck(_Table, frozen=True):
    """Checks that the target and every tracked branch can be installed in every cell."""

    accept_source: Annotated[list[Text], Meta(description="Packages that are known to build.")] = []
    transitive: Annotated[bool, Meta(description="Resolve dependencies too, with uv.")] = False
    exclude: list[Exclusion] = []
    glibc: Annotated[_Level, Meta(description="The glibc version of the Linux cells.")] = "2.28"
    macos: Annotated[_Level, Meta(description="The macOS version of the macOS cells.")] = "14.0"
    index_url: Annotated[Text | None, Meta(description="Default: the one in pip's or uv's settings.")] = None
    extra_index_urls: list[Text] = []


class Headings(_Table, frozen=True):
    """The body's headings, to match a pull-request template."""

    why: Text = "Why"
    details: Text = "What changes"
    method: Text = "How this was checked"
    result: Text = "What that shows"


class PullRequest(_Table, frozen=True):
    """How the watch's pull requests look."""

    branch: Annotated[Text, Meta(description="May hold {watch} and {base}.")] = "driftbot/{watch}/{base}"
    title: Annotated[Text, Meta(description="May hold {summary}, {watch} and {base}.")] = "deps: {summary}"
    issue: Annotated[Text | None, Meta(description="Mentioned in the body, never closed by it.")] = None
    labels: list[Text] = []
    reviewers: Annotated[list[Text], Meta(description="Logins, or org/team.")] = []
    draft: bool = False
    headings: Headings = field(default_factory=Headings)


class Watch(_Table, frozen=True):
    """One target file, and the upstream files that it is compared with."""

    name: Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$")]
    repo: _Repo
    file: _File
    python: Annotated[_Names | FromTarget, Meta(description='Such as "3.12", or "3.14t" for free-threaded.')]
    upstream: Annotated[list[Upstream], Meta(min_length=1)]
    branches: Annotated[_Names, Meta(description="The base branches: names or globs.")] = field(
        default_factory=lambda: ["main"]
    )
    platforms: Annotated[list[PlatformName], Meta(min_length=1)] = field(
        default_factory=lambda: ["linux-x86_64"]
    )
    section: _Section = None
    installed_before_upstream: Annotated[
        bool, Meta(description="CI installs this file first and upstream's second.")
    ] = False
    pins: Annotated[dict[str, PinConfig], Meta(description="By package name or glob.")] = {}
    install_check: InstallCheck | None = None
    pull_request: PullRequest = field(default_factory=PullRequest)
    dashboard: Annotated[bool | None, Meta(description="Overrides the top-level key.")] = None

    def branch_for(self, base: str) -> str:
        return self.pull_request.branch.format(watch=self.name, base=base)


class Config(_Table, frozen=True):
    """driftbot's config."""

    version: Literal[1]
    watch: Annotated[list[Watch], Meta(min_length=1)]
    sweep: Annotated[Text, Meta(description="When `serve` looks at every watch: cron, in UTC.")] = "0 * * * *"
    max_new_pull_requests: Annotated[int, Meta(ge=0, description="How many one run may open.")] = 5
    dashboard: Annotated[bool, Meta(description="Keep one issue in each target repository.")] = False

    def watches_named(self, names: Sequence[str]) -> list[Watch]:
        """The watches with these names, or all of them if no name is given."""
        known = [watch.name for watch in self.watch]
        for name in names:
            if name not in known:
                raise UsageError(f"there is no watch named {name!r}; the config has: {', '.join(known[:20])}")
        return [watch for watch in self.watch if not names or watch.name in names]

    def is_own_branch(self, repo: Repo, branch: str) -> bool:
        """Whether driftbot's pull requests come from this branch."""
        return any(
            fnmatchcase(branch, watch.branch_for(base))
            for watch in self.watch
            if watch.repo == repo
            for base in watch.branches
        )

    def has_dashboard(self, watch: Watch) -> bool:
        return self.dashboard if watch.dashboard is None else watch.dashboard


def json_schema() -> dict[str, Any]:
    schema = msgspec.json.schema(Config, schema_hook=lambda _: {"type": "string", "minLength": 1})
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
