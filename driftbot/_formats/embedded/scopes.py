"""The jobs, matrices and conditions of a file, which tell the requirements that are there to differ."""

from bisect import bisect_left

from msgspec import Struct

from driftbot._formats.text import Span
from driftbot._pins.deliberate import Deliberate, Oldest, Varies, names_oldest
from driftbot._pins.line import Line


class _Mention(Struct, frozen=True):
    """A requirement, or a bare name, and the offset at which it starts."""

    start: int
    line: Line


class Scopes:
    """A format notes the stretches of its file here, in any order."""

    def __init__(self) -> None:
        self._mentions: dict[int, _Mention] = {}
        self._jobs: list[Span] = []
        self._branches: list[Span] = []
        self._marked: list[tuple[Span, Deliberate]] = []

    def mention(self, span: Span, line: Line) -> None:
        self._mentions.setdefault(span.start, _Mention(span.start, line))

    def job(self, span: Span, *names: str) -> None:
        """What runs by itself: a CI job, a Docker stage, a make target, a nox session."""
        self._jobs.append(span)
        self.named(span, *names)

    def named(self, span: Span, *names: str) -> None:
        """Any stretch with a name that could be `oldest`, such as a shell function."""
        for name in filter(names_oldest, names):
            self.mark(span, Oldest(name))

    def branch(self, span: Span, condition: str = "") -> None:
        """What runs only under a condition, such as `[ "$DEPS" = oldest ]`."""
        self._branches.append(span)
        if not any(negation in condition for negation in ("!", "-z ", "-ne ", "false")):
            self.named(span, " ".join(condition.split()))

    def mark(self, span: Span, why: Deliberate) -> None:
        """All that stands here is there to differ, as the values of a matrix are."""
        self._marked.append((span, why))

    def deliberate(self) -> dict[int, Deliberate]:
        """Why each such requirement is there to differ, by the offset at which it starts."""
        starts = sorted(self._mentions)

        def within(span: Span) -> list[int]:
            return starts[bisect_left(starts, span.start) : bisect_left(starts, span.stop)]

        found: dict[int, Deliberate] = {}
        for span, why in self._marked:
            found |= dict.fromkeys(within(span), why)
        job_at = {start: job for job in self._jobs for start in within(job)}
        branch_at: dict[int, Span] = {}
        for branch in sorted(self._branches, key=lambda span: (span.start, -span.stop)):
            branch_at |= dict.fromkeys(within(branch), branch)
        return found | dict.fromkeys(self._varying(job_at, branch_at), Varies.BETWEEN_BRANCHES)

    def _varying(self, job_at: dict[int, Span], branch_at: dict[int, Span]) -> list[int]:
        """The requirements in a branch whose package has another value elsewhere in their job."""
        groups: dict[tuple[Span | None, str], list[_Mention]] = {}
        for mention in self._mentions.values():
            job, branch = job_at.get(mention.start), branch_at.get(mention.start)
            if job and branch and branch.start < job.start:
                job = None  # The condition stands around whole jobs, as make's can.
            groups.setdefault((job, mention.line.package), []).append(mention)
        varying = []
        for mentions in groups.values():
            values = {mention.line.value.text for mention in mentions}
            branches = {branch_at.get(mention.start) for mention in mentions}
            if len(values) > 1 and len(branches) > 1:
                varying += [mention.start for mention in mentions if mention.start in branch_at]
        return varying
