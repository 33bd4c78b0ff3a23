"""The words of the pull request that adds a config, and of the issue about a broken one."""

from collections.abc import Sequence

from driftbot._config.auto import AUTO_CONFIG
from driftbot._report import sentences
from driftbot._report.markup import block, code, log_block, prose, table
from driftbot._report.proposal.evidence import auto_evidence
from driftbot._report.result import Proposal, Result
from driftbot._util.words import capitalised, counted, some_of

BRANCH = "driftbot/onboarding"
CONFIG_PATH = "driftbot.toml"
ISSUE_TITLE = "driftbot cannot use this repository's config"
MENDED = "driftbot has no fault to find with the config any more."
NOT_NEEDED = "The default branch has a config by now, so driftbot has closed this."
_SUMMARY = "let driftbot look after the Python pins"
_WHAT_IT_DOES = (
    "driftbot tries old version caps in CI and lifts those that can go, keeps copies of a pin in step, "
    "and proposes a cap when a new release breaks CI. It does not chase new versions."
)
_MOST_ROWS = 15
_MOST_FILES = 3


def onboarding_proposal(results: Sequence[Result]) -> Proposal:
    """`results` are those of the auto config."""
    snapshot = results[0].plan.snapshot
    title = snapshot.watch.pull_request.title.format(summary=_SUMMARY, Summary=capitalised(_SUMMARY))
    paragraphs = [
        *_what_follows(results, snapshot.watch.max_open),
        _WHAT_IT_DOES,
        f"This only adds {code(CONFIG_PATH)}, which you can edit on this branch:",
        block(AUTO_CONFIG, "toml"),
        "Nothing else happens until this is merged. Close it, and driftbot will not ask again.",
    ]
    return Proposal(BRANCH, title, "\n\n".join(paragraphs), f"{title}\n")


def _what_follows(results: Sequence[Result], max_open: int | None) -> list[str]:
    rows = []
    for result in results:
        if result.proposal:
            files = some_of([code(change.path) for change in result.plan.changes], _MOST_FILES)
            rows.append([result.noun, code(result.proposal.title), files, _evidence(result)])
    if not rows:
        return ["Nothing would follow from this at the moment."]
    paragraphs = [
        "Merge this, and driftbot will open these:",
        table(["Kind", "Title", "Files", "Evidence"], rows[:_MOST_ROWS]),
    ]
    if len(rows) > _MOST_ROWS:
        paragraphs.append(f"And {counted(len(rows) - _MOST_ROWS, 'other')}.")
    if max_open is not None and len(rows) > max_open:
        paragraphs.append(f"They come in this order, and at most {max_open} are open at a time.")
    if any(result.plan.is_trial for result in results):
        paragraphs.append("A trial is a draft that lifts a cap. If CI fails on it, it closes itself.")
    return paragraphs


def _evidence(result: Result) -> str:
    decision = result.plan.edited[0]
    found = next(auto_evidence(result.plan.snapshot, decision), None)
    return found or prose(sentences.describe(decision.detail))


def broken_config(faults: Sequence[str]) -> str:
    return "\n\n".join(
        [
            "driftbot cannot do its work here, because of its config on the default branch:",
            log_block(faults[:_MOST_ROWS]),
            "This issue closes itself once that is mended. To try a change first, run `driftbot plan`.",
        ]
    )
