"""`until.probe`: the pin goes when a file's text shows the fix on every tracked branch."""

from collections.abc import Iterator
from functools import partial
from typing import ClassVar, Self

from msgspec import Struct

from driftbot._config.schema import Probe, Until
from driftbot._evidence.conditions.interface import CommentForm, PinContext, Services, Words
from driftbot._git.clone import NotAFile
from driftbot._policy.findings import Unreadable
from driftbot._policy.tracked import TrackedFile
from driftbot._policy.until import Answer, Evidence
from driftbot._util.encoding import decode
from driftbot._util.errors import BadFile
from driftbot._util.fact import Fact
from driftbot._util.safe_text import explain


class ProbedFileMissing(Fact, frozen=True):
    """The branch has no file at the probe's path."""

    path: str


class ProbedText(Fact, frozen=True):
    """Each of the probe's texts, and whether the file has it."""

    path: str
    found: tuple[tuple[str, bool], ...]
    tests_disagree: bool


class ProbePasses(Struct, frozen=True):
    """It is met on a branch whose file holds the probe's `contains` and not its `lacks`."""

    form: ClassVar[CommentForm | None] = None

    probe: Probe

    @classmethod
    def from_config(cls, until: Until) -> Self | None:
        return cls(until.probe) if until.probe else None

    @classmethod
    def from_comment(cls, text: str) -> None:
        """Only the config can state it."""

    def words(self) -> Words:
        return Words()

    def evidence(self, context: PinContext) -> Iterator[Evidence]:
        # Another project's fix does not reach a file of the target's own repository.
        others = [upstream for upstream in context.snapshot.upstreams if upstream.is_on_a_server]
        among = others if others and not context.named_branches else None
        return context.on_branches(partial(self._on_branch, context.services), among)

    def _on_branch(self, services: Services, branch: TrackedFile) -> Evidence:
        key = self, branch
        if key not in services.known:
            try:
                data = services.read(branch, self.probe.file)
                text = None if data is None else decode(data, self.probe.file)[0]
                services.known[key] = _judged(self.probe, text, branch.where)
            except (NotAFile, BadFile) as error:
                services.known[key] = Evidence(Answer.UNKNOWN, Unreadable(explain(error)), branch.where)
        return services.known[key]


def _judged(probe: Probe, text: str | None, branch: str) -> Evidence:
    """`text` is None when the branch has no such file."""
    if text is None:
        return Evidence(Answer.UNKNOWN, ProbedFileMissing(probe.file), branch)
    text = text.replace("\r\n", "\n")
    answers, found = set(), []
    for needle, is_wanted in ((probe.contains, True), (probe.lacks, False)):
        if needle:
            is_there = needle.replace("\r\n", "\n") in text
            answers.add(Answer.YES if is_there == is_wanted else Answer.NO)
            found.append((needle, is_there))
    why = ProbedText(probe.file, tuple(found), tests_disagree=len(answers) > 1)
    return Evidence(Answer.UNKNOWN if why.tests_disagree else answers.pop(), why, branch)
