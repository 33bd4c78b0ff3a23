"""The words for what a decision rests on."""

from collections.abc import Iterable

from driftbot._pins.deliberate import Oldest, Varies
from driftbot._policy import grounds
from driftbot._policy.grounds import Ground, Obstacle
from driftbot._policy.hashes import NoHashes, UnlistedRequirements
from driftbot._policy.highest import Highest
from driftbot._policy.refusals import RETRY_LABEL
from driftbot._policy.tags import NoTag
from driftbot._policy.until import Answer, UntilStatus
from driftbot._report.sentences.dispatch import describe, fixed_sentences
from driftbot._report.sentences.statuses import progress
from driftbot._util.safe_text import shorten
from driftbot._util.words import listed

fixed_sentences(
    {
        Ground.NOT_HANDED_OVER: "no policy or comment puts it in driftbot's care",
        Ground.IGNORED: "its comment says `driftbot: ignore`",
        Ground.SOURCE_COMMENT_IS_PROSE: (
            "its Source comment is read as prose; write `# Source: owner/repo path @ commit`, "
            'or give it `policy = "follow"` in the config'
        ),
        Ground.READ_FAILED: "a read failed, so nothing is changed",
        Ground.KEPT_BY_CONFIG: "the config keeps it",
        Ground.AWAITS_ITS_CONDITION: "kept until its condition is met",
        Ground.AWAITS_OTHER_CONDITIONS: "kept until its other conditions are met",
        Ground.INSTALLABLE: "it can be installed in every cell",
        Ground.NO_SOURCE_LISTS_IT: "no source lists it for these cells",
        Ground.NO_SOURCE_TO_MIRROR: "it has no source to mirror",
        Ground.COVERED_UPSTREAM: "CI installs upstream's file afterwards, and every branch pins it there",
        Ground.NOTHING_IS_HIGHER: "it has no exact pin or floor below a version that another place names",
        Ground.PUBLISHED_FLOOR: "a floor in published metadata is not raised",
    }
)
fixed_sentences(
    {
        Obstacle.SCATTERED: "its versions stand in more than one file or group",
        Obstacle.NO_HARMLESS_MARKER: "no marker was found that leaves the untested environments as they are",
        Obstacle.OTHER_LINES: "the package's other lines stand in the way",
        Obstacle.NEEDS_MORE_THAN_A_VERSION: (
            "only its version can be changed here, and this needs other lines or markers"
        ),
        Obstacle.USED_AGAIN: "its variable is used for more than installing this package",
        Obstacle.CANNOT_ADD_LINES: "no line can be added to a file of this kind",
        Obstacle.IN_AN_INCLUDED_FILE: "its lines stand in a file that this one includes",
        Obstacle.RULED_OUT_BY_AN_INCLUDE: "a file that this one includes rules that out",
        Obstacle.CHOSEN_HERE: "this pin's versions were chosen here; allow_downgrade would follow it",
    }
)
fixed_sentences(
    {
        Varies.IN_A_MATRIX: "it is one value of a test matrix",
        Varies.BETWEEN_BRANCHES: "the package has different values in the branches of a condition",
    }
)


@describe.register
def _oldest(fact: Oldest) -> str:
    source = f"the name `{shorten(fact.name, 80)}`" if fact.name else "a comment"
    return f"{source} says that it is there to test an oldest version"


@describe.register
def _blocked(fact: grounds.Blocked) -> str:
    return f"{describe(fact.wanted)}, but {describe(fact.obstacle)}"


@describe.register
def _installed_with(fact: grounds.InstalledWith) -> str:
    return f"it is installed with {listed(list(map(str, fact.places)))}, which would rule that out"


@describe.register
def _refusal(fact: grounds.RefusedIn) -> str:
    if fact.merged:
        what, how = "made this change, and it was undone", "label it"
    else:
        what, how = "offered this change, and was closed", "reopen it or label it"
    return f"pull request {fact.number} {what}; {how} {RETRY_LABEL} to have it offered again"


@describe.register
def _configured_reason(fact: grounds.ConfiguredReason) -> str:
    return fact.text


@describe.register
def _untracked_source(fact: grounds.UntrackedSource) -> str:
    named = f"{fact.origin.repo} {fact.origin.file}".strip()
    return f"its Source comment names {named}, which is not tracked"


@describe.register
def _in_generated_file(fact: grounds.InGeneratedFile) -> str:
    inputs = listed(fact.inputs) or "what it is made from"
    return f"{fact.path} is a generated file; edit {inputs} and make it again"


@describe.register
def _lines_carry(fact: grounds.LinesCarry) -> str:
    lines = f"its lines on {fact.source.name}" if fact.source else "its lines"
    return "; ".join([f"{lines} carry {fact.what}", *map(describe, fact.wanted)])


@describe.register
def _cannot_write(fact: grounds.CannotWrite) -> str:
    return f"`{fact.line}` cannot be written here"


@describe.register
def _no_tag(fact: NoTag) -> str:
    repository, names = fact.wanted
    if fact.was_looked_up:
        return f"{repository} has no tag {names[0]}"
    return f"{repository} could not be asked for the tag {names[0]}"


@describe.register
def _no_hashes(fact: NoHashes) -> str:
    release = f"{fact.wanted.new.package}{fact.wanted.new.value}"
    if fact.was_looked_up:
        return f"its lines carry hashes, and no index that driftbot may ask gives any for {release}"
    return f"its lines carry hashes, and the index could not be asked for those of {release}"


@describe.register
def _unlisted_requirements(fact: UnlistedRequirements) -> str:
    return f"that release needs {listed(fact.packages)}, for which the file has no line with hashes"


@describe.register
def _in_the_source(fact: grounds.InTheSource) -> str:
    return f"its lines stand in the source itself, {fact.path}"


@describe.register
def _source_has(fact: grounds.SourceHas) -> str:
    what = listed(fact.versions) or shorten(listed([f"`{line}`" for line in fact.lines]), 300)
    sentence = f"{listed([source.name for source in fact.sources])} has {what}"
    if fact.result:
        return f"{sentence}, which makes {listed(fact.result)} with what was chosen here"
    return sentence


@describe.register
def _same_as_source(fact: grounds.SameAsSource) -> str:
    return f"the same as {fact.source.name}"


@describe.register
def _source_unpinned(fact: grounds.SourceUnpinned) -> str:
    return f"{fact.source.name} no longer pins it"


@describe.register
def _source_lacks(fact: grounds.SourceLacks) -> str:
    sentence = f"{fact.source.name} does not list it"
    return f"{sentence}, and nor does this file itself" if fact.is_only_included else sentence


@describe.register
def _source_contradicts(fact: grounds.SourceContradicts) -> str:
    return f"its lines on {fact.source.name} contradict each other"


@describe.register
def _sources_differ(fact: grounds.SourcesDiffer) -> str:
    return f"{listed(fact.labels)} differ for {fact.cells}; set `source` to follow one of them"


@describe.register
def _own_build(fact: grounds.OwnBuild) -> str:
    if fact.ours is None:
        return f"it names a build of its own, which {fact.source.name} does not name"
    return f"{fact.ours} names a build of its own, which {fact.source.name}'s {fact.theirs} does not name"


@describe.register
def _waiting_for_branch(fact: grounds.WaitingForBranch) -> str:
    moved = f"{fact.source.name} has the fix and moved to {shorten(listed(fact.versions), 200)}"
    pins = "pins nothing that high" if fact.unfixed_pins_it else "does not pin it"
    return f"{moved}; {fact.unfixed.name} lacks the fix and {pins}"


@describe.register
def _chosen_here(fact: grounds.ChosenHere) -> str:
    chosen = f"{listed(fact.chosen)} was chosen here"
    return f"{chosen}, and {describe(fact.offer)}; allow_downgrade would follow it"


@describe.register
def _highest(fact: Highest) -> str:
    return f"{fact.place} has {fact.version}"


@describe.register
def _raised_to_highest(fact: grounds.RaisedToHighest) -> str:
    places = listed([describe(place) for place in fact.places])
    return f"{places}, which makes {listed(fact.result)} here"


@describe.register
def _conditions_met(fact: grounds.ConditionsMet) -> str:
    sentence = f"its condition is met: {_progress_of_all(fact.statuses)}"
    if fact.has_only_a_floor:
        sentence += '; it has no ceiling to lift, and drop = "unpin" would take its other versions too'
    return sentence


@describe.register
def _conditions_need_a_trial(fact: grounds.ConditionsNeedATrial) -> str:
    return f"only the project's CI can tell: {_progress_of_all(fact.statuses)}"


def _progress_of_all(statuses: Iterable[UntilStatus]) -> str:
    return "; ".join(dict.fromkeys(map(progress, statuses)))


@describe.register
def _conditions_unknown(fact: grounds.ConditionsUnknown) -> str:
    branches_by_doubt: dict[str, list[str]] = {}
    for status in fact.statuses:
        for item in status.evidence:
            if item.counts and item.answer is Answer.UNKNOWN:
                branches = branches_by_doubt.setdefault(describe(item.why), [])
                if item.branch:
                    branches.append(item.branch)
    doubts = []
    for doubt, branches in branches_by_doubt.items():
        doubts.append(f"on {listed(branches)}, {doubt}" if branches else doubt)
    return f"its condition cannot be told: {'; '.join(doubts) or 'no tracked branch was asked'}"
