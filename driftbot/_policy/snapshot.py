"""Everything that was read for one watch on one base branch."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from msgspec import Struct, field

from driftbot._config.schema import Watch
from driftbot._formats.idle_comments import IdleComment
from driftbot._formats.listing import Listing, Read
from driftbot._pins.cells import Matrix
from driftbot._pins.comments import Origin
from driftbot._pins.hashes import HashedRelease, WantedHashes
from driftbot._pins.pin import Pin
from driftbot._pins.tags import Tag, WantedTag
from driftbot._policy.auto_evidence import AutoEvidence
from driftbot._policy.rule import Rule
from driftbot._policy.tracked import TrackedFile
from driftbot._policy.until import Answer, UntilStatus, WrittenUntil


class Snapshot(Struct, frozen=True, dict=True):
    """All that the policy needs to decide one watch on one base branch."""

    watch: Watch
    base: str
    commit: str | None = None
    """The base's commit. It is None if the base could not be read, and empty for a folder outside git."""
    targets: tuple[TrackedFile, ...] = ()
    """The lists of requirements that the watch looks after. Each is decided by itself."""
    upstreams: tuple[TrackedFile, ...] = ()
    matrix: Matrix = ()
    rules: Mapping[Pin, Rule] = field(default_factory=dict)
    statuses: Mapping[WrittenUntil, UntilStatus] = field(default_factory=dict)
    baselines: Mapping[Origin, Listing | None] = field(default_factory=dict)
    """Sources as they were at the commits in `Source:` lines; None where there is no such commit."""
    tags: Mapping[WantedTag, Tag | None] = field(default_factory=dict)
    """The tags that hooks would move to; None where there is no such tag."""
    hashes: Mapping[WantedHashes, HashedRelease] = field(default_factory=dict)
    """The releases that lines with `--hash` options would move to."""
    unreadable: Mapping[str, str] = field(default_factory=dict)
    """The files under `files` that cannot be parsed: the cause, by path."""
    companions: tuple[TrackedFile, ...] = ()
    """The lists in the files that `install_check.installed_with` names."""
    paths: tuple[str, ...] = ()
    """Under `files`, all the base's files that could hold a pin, whether it matches them or not."""
    idle_comments: tuple[IdleComment, ...] = ()
    auto: AutoEvidence = field(default_factory=AutoEvidence)
    errors: tuple[str, ...] = ()
    read: Read = field(default=lambda _: None)
    """Gives any other file of the base, such as the pyproject.toml above a target."""
    worked_out: dict[type, Any] = field(default_factory=dict)
    """What is slow to work out from the lists, by its class. A changed copy of the snapshot shares it."""

    @property
    def min_age(self) -> int:
        """The days that a release must have been out before it counts."""
        return self.watch.min_age or 0

    def pins_of(self, package: str) -> list[Pin]:
        """The package's pin in each target that has one."""
        return self._pins_by_package.get(package, [])

    @cached_property
    def _pins_by_package(self) -> dict[str, list[Pin]]:
        pins: dict[str, list[Pin]] = {}
        for pin in self.rules:
            pins.setdefault(pin.package, []).append(pin)
        return pins

    @property
    def where(self) -> str:
        return f"{self.watch.repo}@{self.base}"

    def shares_branch(self, file: TrackedFile) -> bool:
        """Whether another file on its branch is tracked."""
        return any(other.file != file.file and other.where == file.where for other in self.upstreams)

    def short_label(self, file: TrackedFile) -> str:
        """Its branch, and its path too where the branch alone does not tell it apart."""
        return f"{file.revision_name}:{file.file}" if self.shares_branch(file) else file.revision_name

    def label(self, file: TrackedFile) -> str:
        """What a table calls it. A source in the same repository goes by its path."""
        return file.file if file.same_repo else f"{file.repo}@{self.short_label(file)}"

    @property
    def files(self) -> tuple[TrackedFile, ...]:
        return (*self.targets, *self.upstreams)

    def status(self, pin: Pin) -> UntilStatus | None:
        """How the pin's `until` stands. Of several, it is the one that is nearest to causing an edit."""
        if pin not in self.rules:
            return None  # It comes with a new cap.
        statuses = [self.statuses[terms] for terms in self.rules[pin].until if terms in self.statuses]
        met = [status for status in statuses if status.answer is Answer.YES or status.trial]
        unknown = [status for status in statuses if status.answer is Answer.UNKNOWN]
        return next(iter(met or unknown or statuses), None)
