"""The config's shape. It validates the file. `make schema` turns it into JSON and docs/config.md."""

import datetime
from collections.abc import Sequence
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, field

from driftbot._config.finding_kinds import FindingKind
from driftbot._config.repos import Repo
from driftbot._pins.cells import PlatformName
from driftbot._util.errors import UsageError
from driftbot._util.names import is_among

Policy = Literal["follow", "keep", "report", "repair", "mirror", "align"]
Drop = Literal["uncap", "unpin", "remove"]
Text = Annotated[str, Meta(min_length=1)]
_Names = Annotated[list[Text], Meta(min_length=1)]
_Level = Annotated[str, Meta(pattern=r"^[0-9]{1,2}\.[0-9]{1,2}$")]
_Days = Annotated[int, Meta(ge=0, le=3650)]
_Repo = Annotated[Repo, Meta(description="`owner/repo`, a git URL, or a path relative to the config.")]
_File = Annotated[Text, Meta(description="A file that holds pins, from the repository's root.")]
_Variable = Annotated[Text | None, Meta(description="A top-level Python literal. The file is never run.")]
_Pattern = Annotated[Text | None, Meta(description="A regular expression; its first group is taken.")]
_Section = Annotated[
    Text | None,
    Meta(
        description="The list in a pyproject.toml, such as `dependency-groups.test`. "
        "Default: `project.dependencies`."
    ),
]
RENAMED_BRANCH = "driftbot-{watch}-{base}"
"""What `auto` puts after a prefix that the rules allow, where they refuse the usual name."""
_NO_REPO = Repo("", "")
DEFAULT_BRANCH = "HEAD"
"""In `branches`, it stands for the repository's default branch, whatever that is called."""
REQUIRED_WITHOUT_AUTO = ("repo", "python")


class _Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A table of the config, in which an unknown key is an error."""


class FromTarget(_Table, frozen=True):
    """A list that is read from a file in the target's repository, at the base branch."""

    file: Text
    variable: _Variable = None
    pattern: _Pattern = None
    exclude: Annotated[list[Text], Meta(description="Globs of items to leave out.")] = []


class Ref(_Table, frozen=True):
    """Where to learn which tag or commit to follow. It takes one of file, submodule and latest."""

    file: Annotated[Text | None, Meta(description="A file of the target's that names it.")] = None
    variable: _Variable = None
    pattern: _Pattern = None
    format: Annotated[Text, Meta(description="The ref, with {} for the text in the file.")] = "{}"
    submodule: Annotated[Text | None, Meta(description="The path of a submodule in the target.")] = None
    latest: Annotated[Text | None, Meta(description="A glob; the tag with the highest final version.")] = None


class Upstream(_Table, frozen=True):
    """What the target is compared with: a file of this or another repository, or a package."""

    file: _File = ""
    repo: _Repo = field(default_factory=lambda: _NO_REPO)
    branches: Annotated[_Names | FromTarget, Meta(description="Names or globs, or where to read them.")] = []
    ref: Annotated[
        Text | Ref | None,
        Meta(description="In place of `branches`: a tag or full commit, or where to learn it."),
    ] = None
    section: _Section = None
    package: Annotated[
        Text | None, Meta(description="A published package, such as `vllm[audio]`, with no other key.")
    ] = None

    @property
    def is_same_repo(self) -> bool:
        """Whether it names no repository, and so is a file of the target's own."""
        return self.repo is _NO_REPO and not self.package


class Pattern(_Table, frozen=True):
    """A version in a file that no format reads."""

    file: Annotated[Text, Meta(description="A path or a glob.")]
    package: Annotated[Text, Meta(description="The package that the version belongs to.")]
    pattern: Annotated[Text, Meta(description="A regular expression whose one group is an exact version.")]


class Probe(_Table, frozen=True):
    """A test on a file's text that tells whether a branch has the fix."""

    file: Text
    contains: Annotated[Text | None, Meta(description="Text that only the fixed file has.")] = None
    lacks: Annotated[Text | None, Meta(description="Text that only the unfixed file has.")] = None


class Supports(_Table, frozen=True):
    """The release of one package that would be installed must admit some versions of another."""

    by: Annotated[Text, Meta(description="The package that stands in the way, such as numba.")]
    what: Annotated[Text, Meta(description="What it must admit, such as numpy>=2.3.")]


class Until(_Table, frozen=True):
    """When the pin is dropped. Every condition that is given must be met."""

    pr: Annotated[Text | None, Meta(description="owner/repo#N. Beside a probe it only names the fix.")] = None
    probe: Probe | None = None
    date: Annotated[datetime.date | None, Meta(description="Met on this day, UTC.")] = None
    released: Annotated[Text | None, Meta(description="A requirement that the index must satisfy.")] = None
    branches: Annotated[_Names | None, Meta(description="The tracked branches to ask. Default: all.")] = None
    issue: Annotated[Text | None, Meta(description="owner/repo#N, whose fix must have arrived.")] = None
    package: Annotated[Text | None, Meta(description="The package whose release must hold the fix.")] = None
    supports: Supports | None = None
    python: Annotated[Text | None, Meta(description="A range that every tested Python must be in.")] = None
    trial: Annotated[bool, Meta(description="The project's CI must pass without the pin.")] = False


class PinConfig(_Table, frozen=True):
    """How one package, or all that match a glob, is looked after."""

    policy: Annotated[
        Policy,
        Meta(
            description="`report` only reports. `keep` leaves it until its condition is met. "
            "`follow` takes the source's versions, and `mirror` its whole list. "
            "`align` raises each place to the highest. `repair` changes it only if it cannot be installed."
        ),
    ]
    source: Annotated[
        Text | None,
        Meta(description="`owner/repo@branch[:file]`, or a package. Default: all sources, which must agree."),
    ] = None
    allow_downgrade: Annotated[bool, Meta(description="Follow even below a version chosen here.")] = False
    drop: Annotated[
        Drop, Meta(description="Lift the ceiling, leave the bare name (`unpin`), or no line (`remove`).")
    ] = "uncap"
    reason: Annotated[Text | None, Meta(description="Why; shown in reports and pull requests.")] = None
    until: Annotated[
        Until | None, Meta(description="When the pin ends. It takes the place of `Until:` comments.")
    ] = None
    files: Annotated[list[Text], Meta(description="Globs of the files that it is for. Default: all.")] = []


class Exclusion(_Table, frozen=True):
    """Cells that the project does not test. A key that is left out matches everything."""

    python: Text | None = None
    platform: PlatformName | None = None
    branch: Annotated[Text | None, Meta(description="owner/repo@branch, or a glob.")] = None


class InstallCheck(_Table, frozen=True):
    """Checks that the target and every tracked branch can be installed in every cell."""

    accept_source: Annotated[
        list[Text], Meta(description="Packages that are known to build from source.")
    ] = []
    transitive: Annotated[bool, Meta(description="Check dependencies too.")] = False
    exclude: Annotated[
        list[Exclusion], Meta(description="Untested cells, as tables of `python`, `platform` and `branch`.")
    ] = []
    glibc: Annotated[_Level, Meta(description="The glibc version of the Linux cells.")] = "2.28"
    macos: Annotated[_Level, Meta(description="The macOS version of the macOS cells.")] = "14.0"
    index_url: Annotated[Text | None, Meta(description="Default: the one in pip's or uv's settings.")] = None
    extra_index_urls: Annotated[list[Text], Meta(description="More indexes that driftbot may ask.")] = []
    installed_with: Annotated[
        list[Text],
        Meta(description="Files, and requirements with versions, that go into the same environment."),
    ] = []

    @property
    def files_installed_with(self) -> list[str]:
        return [item for item in self.installed_with if not _is_requirement(item)]

    @property
    def requirements_installed_with(self) -> list[str]:
        return [item for item in self.installed_with if _is_requirement(item)]


def _is_requirement(item: str) -> bool:
    """A bare name could be a file's too, so a requirement is told by its version."""
    return any(sign in item for sign in "<>=")


class Trial(_Table, frozen=True):
    """How a drop is tried on a draft pull request."""

    checks: Annotated[_Names, Meta(description="Globs of the checks that decide where no log does.")]


class BreakageConfig(_Table, frozen=True):
    """Names the release that broke a job on the base, and offers its cap. It needs Actions: read."""

    workflows: Annotated[
        list[Text], Meta(description="Globs of workflows' file names; `[]` turns it off.")
    ] = field(default_factory=lambda: ["*"])


class Lock(_Table, frozen=True):
    """How locks are renewed when an edit changes their input."""

    renew: Annotated[bool, Meta(description="If false, a lock is left stale, and that is reported.")] = True
    build: Annotated[bool, Meta(description="Let lock tools run setup.py and build backends.")] = False


class Accept(_Table, frozen=True):
    """A finding that is known. It is counted but not listed, and fails nothing."""

    kind: Annotated[FindingKind, Meta(description="The kind of finding.")]
    reason: Annotated[Text, Meta(description="Why it is accepted.")]
    package: Annotated[str, Meta(description="A name or glob. Some findings are about no package.")] = ""


class Headings(_Table, frozen=True):
    """The body's headings, to match a pull-request template."""

    why: Text = "Why"
    details: Text = "What changes"
    method: Text = "How this was checked"
    result: Text = "What that shows"


class PullRequest(_Table, frozen=True):
    """How the watch's pull requests look."""

    per: Annotated[
        Literal["watch", "package"],
        Meta(description="With `package`, each package gets its own pull request."),
    ] = "watch"
    branch: Annotated[
        Text | None,
        Meta(description="Default: `driftbot/{watch}/{base}`, and `--{package}` if each has its own."),
    ] = None
    title: Annotated[Text, Meta(description="May hold `{summary}`, `{Summary}`, `{watch}` and `{base}`.")] = (
        "deps: {summary}"
    )
    issue: Annotated[Text | None, Meta(description="An issue to mention. It is never closed.")] = None
    labels: Annotated[list[Text], Meta(description="They are set once, so your changes stay.")] = []
    reviewers: Annotated[list[Text], Meta(description="Logins, or `org/team`.")] = []
    draft: Annotated[bool, Meta(description="Open pull requests as drafts.")] = False
    headings: Annotated[
        Headings, Meta(description="Other headings for `why`, `details`, `method` and `result`.")
    ] = field(default_factory=Headings)
    signoff: Annotated[
        Text | bool | None,
        Meta(description="For Signed-off-by: `Name <address>`, or `true` for the commit's author."),
    ] = None

    @property
    def branch_template(self) -> str:
        if self.branch:
            return self.branch
        return "driftbot/{watch}/{base}--{package}" if self.per == "package" else "driftbot/{watch}/{base}"


class Watch(_Table, frozen=True):
    """One or more target files, and the upstream files that they are compared with."""

    name: Annotated[
        str,
        Meta(
            pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$",
            description="No other watch of the repository may have it, in any config.",
        ),
    ]
    auto: Annotated[
        bool, Meta(description="Work out the keys that are left out, and act on comments and history.")
    ] = False
    repo: _Repo = field(default_factory=lambda: _NO_REPO)
    python: Annotated[
        _Names | FromTarget, Meta(description='The tested versions, such as `"3.12"` or `"3.14t"`.')
    ] = []
    file: _File = ""
    files: Annotated[
        list[Text], Meta(description='Globs or folders, in place of `file`; `["**"]` is everything.')
    ] = []
    exclude: Annotated[list[Text], Meta(description="Globs of files to leave out.")] = []
    pattern: list[Pattern] = []
    upstream: list[Upstream] = []
    branches: Annotated[
        _Names, Meta(description="The base branches, as names or globs; `HEAD` is the default branch.")
    ] = field(default_factory=lambda: ["main"])
    platforms: Annotated[
        list[PlatformName],
        Meta(min_length=1, description="Also `linux-aarch64`, `windows-amd64` and `macos-arm64`."),
    ] = field(default_factory=lambda: ["linux-x86_64"])
    section: _Section = None
    installed_before_upstream: Annotated[
        bool, Meta(description="CI installs this file first and upstream's second.")
    ] = False
    pins: Annotated[dict[str, PinConfig], Meta(description="Policies, by package name or glob.")] = {}
    install_check: InstallCheck | None = None
    pull_request: PullRequest = field(default_factory=PullRequest)
    dashboard: Annotated[bool | None, Meta(description="Overrides the top-level key.")] = None
    trial: Trial | None = None
    breakage: BreakageConfig | None = None
    max_open: Annotated[
        Annotated[int, Meta(ge=0)] | None,
        Meta(description="How many pull requests it may have open, a breakage aside. With `auto`: 3."),
    ] = None
    accept: list[Accept] = []
    lock: Lock = field(default_factory=Lock)
    min_age: Annotated[
        _Days | None, Meta(description="Days that a release must have been out before it counts.")
    ] = None

    @property
    def base_globs(self) -> list[str]:
        """Globs that match its base branches. The default branch may have any name."""
        return ["*" if branch == DEFAULT_BRANCH else branch for branch in self.branches]

    def has_base(self, branch: str) -> bool:
        return is_among(branch, self.base_globs)

    def repo_of(self, upstream: Upstream) -> Repo:
        """An upstream that names no repository is in the target's."""
        if upstream.package:
            return Repo.of_package(upstream.package)
        return self.repo if upstream.is_same_repo else upstream.repo

    def tracks(self, repo: str, file: str) -> bool:
        """Whether one of its upstreams is that file of the repository of that name."""
        return any(self.repo_of(each).is_named(repo) and each.file == file for each in self.upstream)

    def branch_for(self, base: str, package: str | None = None) -> str:
        """The branch of the pull request. It needs the package only where each has its own."""
        return self.pull_request.branch_template.format(watch=self.name, base=base, package=package or "")

    def trial_branch_for(self, base: str, package: str) -> str:
        return f"{self._branch_of_package(base, package)}--trial"

    def hold_branch_for(self, base: str, package: str) -> str:
        return f"{self._branch_of_package(base, package)}--hold"

    def draft_globs(self, base: str) -> list[str]:
        """The branches of the drafts that CI decides."""
        stems = [self._branch_of_package(base, "*")]
        if self.auto and not self.pull_request.branch:
            stems.append(f"*{RENAMED_BRANCH.format(watch=self.name, base=base)}--*")
        return [f"{stem}--{kind}" for stem in stems for kind in ("trial", "hold")]

    def _branch_of_package(self, base: str, package: str) -> str:
        """It begins as the watch's other branches do, so a ruleset that allows those allows it."""
        if self.pull_request.per == "package":
            return self.branch_for(base, package)
        return f"{self.branch_for(base)}--{package}"

    def branch_globs(self, base: str) -> list[str]:
        """Every branch that its pull requests for this base can come from."""
        if self.pull_request.branch:
            return [self.branch_for(base, "*"), *self.draft_globs(base)]
        # After a change of `per`, branches of the other kind are still there.
        names = [f"driftbot/{self.name}/{base}"]
        if self.auto:
            names.append("*" + RENAMED_BRANCH.format(watch=self.name, base=base))
        return [*names, *(f"{name}--*" for name in names)]


class Config(_Table, frozen=True):
    """driftbot's config."""

    version: Annotated[Literal[1], Meta(description="Always 1.")]
    watch: Annotated[
        list[Watch], Meta(min_length=1, description="The watches. Required, unless `installations` is set.")
    ] = []
    installations: Annotated[
        bool, Meta(description="In a server's config: also look after every repository that has the App.")
    ] = False
    sweep: Annotated[Text, Meta(description="When `serve` looks at every watch: cron, in UTC.")] = "0 * * * *"
    max_new_pull_requests: Annotated[
        int, Meta(ge=0, description="How many pull requests one run may open.")
    ] = 5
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
            is_among(branch, watch.branch_globs(base))
            for watch in self.watch
            if watch.repo == repo
            for base in watch.base_globs
        )

    def has_dashboard(self, watch: Watch) -> bool:
        return self.dashboard if watch.dashboard is None else watch.dashboard


def json_schema() -> dict[str, Any]:
    schema = msgspec.json.schema(Config, schema_hook=lambda _: {"type": "string", "minLength": 1})
    schema["$defs"]["Watch"] |= {
        "if": {"properties": {"auto": {"const": True}}, "required": ["auto"]},
        "else": {"required": list(REQUIRED_WITHOUT_AUTO)},
    }
    schema["$defs"]["Config"] |= {
        "if": {"properties": {"installations": {"const": True}}, "required": ["installations"]},
        "else": {"required": ["watch"]},
    }
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
