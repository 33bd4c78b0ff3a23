"""The line of a pull request that names the commits which it rests on."""

from driftbot._pins.comments import Label, read_comment
from driftbot._policy.decisions import Reason
from driftbot._policy.plan import Plan
from driftbot._policy.tracked import TrackedFile
from driftbot._report.markup import code, file_url, link, prose
from driftbot._report.sentences import describe
from driftbot._util.names import SHORT_COMMIT
from driftbot._util.words import some_of

_MOST_SOURCES = 3


def provenance(plan: Plan) -> str:
    """The sources of the copied values; failing those, the branches that were asked, or else the base."""
    copies = [d for d in plan.edited if d.reason not in (Reason.CONDITION_MET, Reason.ON_TRIAL)]
    if sources := list(dict.fromkeys(source for decision in copies for source in decision.sources)):
        sentences = [_source(plan, source) for source in sources[:_MOST_SOURCES]]
        if len(sources) > _MOST_SOURCES:
            sentences.append("The other sources are listed below.")
        return " ".join(sentences)
    asked = [_revision(file) for file in plan.sources or [plan.edited[0].target]]
    return f"Based on {some_of(asked, _MOST_SOURCES)}."


def _revision(file: TrackedFile) -> str:
    if not file.commit:
        return code(file.where)
    return f"{code(file.name)} at {link(code(file.commit[:SHORT_COMMIT]), file_url(file))}"


def _source(plan: Plan, source: TrackedFile) -> str:
    if source.is_release:
        return f"Source: what {code(source.name)} requires, followed because {_why_followed(plan, source)}."
    file = link(code(source.file), file_url(source))
    commit = f", at commit {code(source.commit)}" if source.commit else ""
    if source.same_repo:
        return f"Source: {file} in this repository{commit}."
    name = source.repo.name if source.branch == source.commit else source.where
    sentence = f"Source: {file} of {code(name)}{commit}"
    old = _old_commit(plan, source)
    if url := source.changes_since(old):
        has_moved = old and not source.commit.startswith(old)
        sentence += f" ({link('what changed upstream' if has_moved else 'see it upstream', url)})"
    if because := _why_followed(plan, source):
        sentence += f", followed because {prose(because)}"
    return f"{sentence}."


def _why_followed(plan: Plan, source: TrackedFile) -> str | None:
    """A branch needs no explanation, but a tag or commit does."""
    is_named = any(u.repo == source.repo and u.ref == source.branch for u in plan.snapshot.watch.upstream)
    if source.chosen_because:
        return describe(source.chosen_because)
    return "the config names it" if is_named else None


def _old_commit(plan: Plan, source: TrackedFile) -> str | None:
    """The commit that the target's `Source:` or `Mirror:` comment names so far."""
    for decision in plan.edited:
        if source not in decision.sources:
            continue
        origins = [plan.snapshot.rules[decision.pin].copied_from]
        if decision.edit and decision.edit.is_mirrored:
            comments = map(read_comment, decision.target.listing.document.lines)
            origins = [comment.origin for comment in comments if comment and comment.label is Label.MIRROR]
        for origin in origins:
            if origin and source.is_named_by(origin):
                return origin.commit
    return None
