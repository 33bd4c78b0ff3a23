"""The pull request's words: title, body and commit message."""

from collections.abc import Iterator, Sequence

from driftbot._pins.cells import EVERYWHERE, Matrix, describe, grouped, python_order
from driftbot._pins.pin import values_of
from driftbot._pins.values import Value
from driftbot._policy.decisions import Decision
from driftbot._policy.plan import Plan
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import branch_list
from driftbot._policy.until import Answer, Status
from driftbot._report.grouping import causes, columns
from driftbot._report.markup import code, file_url, link, plain, prose, pull_link, table
from driftbot._report.result import Proposal
from driftbot._util.names import is_glob
from driftbot._util.safe_text import shorten
from driftbot._util.words import counted, listed

BODY_CHARACTERS = 45_000
"""GitHub takes 65,536; the rest is for the marker and for the note that closes a pull request."""
_TITLE = 256
_GOOD_TITLE = 80
_ITEMS = 20
_VERBS = {"drifted": "re-sync", "repaired": "repair", "condition-met": "unpin", "upstream-unpinned": "unpin"}


def propose(plan: Plan, server_url: str) -> Proposal | None:
    if not plan.changes:
        return None
    title = _title(plan)
    branch = plan.snapshot.watch.branch_for(plan.snapshot.base)
    return Proposal(branch, title, _body(plan, server_url), _message(plan, title))


def _verb(decision: Decision) -> str:
    assert decision.edit
    if not decision.edit.lines:
        return "remove"
    was_bare = all(line.value.bare for line in decision.pin.lines)
    if was_bare and decision.action == "drop":
        return "stop tracking"
    return "pin" if was_bare and decision.reason == "drifted" else _VERBS[decision.reason]


def _title(plan: Plan) -> str:
    watch, base = plan.snapshot.watch, plan.snapshot.base
    by_verb: dict[str, list[str]] = {}
    for decision in plan.edited:
        by_verb.setdefault(_verb(decision), []).append(decision.package)
    named = ", ".join(f"{verb} {listed(packages)}" for verb, packages in by_verb.items())
    summaries = [named, ", ".join(f"{verb} {counted(len(p), 'package')}" for verb, p in by_verb.items())]
    if len(plan.sources) == 1 and all(decision.action == "resync" for decision in plan.edited):
        summaries.insert(0, f"{named} from {plan.sources[0].where}")
    several = len(watch.branches) > 1 or is_glob(watch.branches[0])
    on = f" on {base}" if several and "{base}" not in watch.pull_request.title else ""
    titles = [
        " ".join(
            watch.pull_request.title.format(summary=plain(s + on), watch=watch.name, base=plain(base)).split()
        )
        for s in summaries
    ]
    return shorten(
        next((title for title in titles if len(title) <= _GOOD_TITLE), min(titles, key=len)), _TITLE
    )


def _message(plan: Plan, title: str) -> str:
    reasons = _some([f"- {plain(f'{d.package}: {d.detail}')}" for d in plan.edited])
    trailers = [f"Upstream-Commit: {plain(str(source.origin))}" for source in plan.sources]
    return "\n".join((title, "", *reasons, "", *trailers, f"Driftbot-Watch: {plan.snapshot.watch.name}"))


def _body(plan: Plan, server_url: str) -> str:
    settings = plan.snapshot.watch.pull_request
    headings = settings.headings
    opening = [
        f"## {headings.why}",
        "\n".join(_some([f"- {_why(plan, d, server_url)}" for d in plan.edited])),
    ]
    opening += [f"Related: {settings.issue}"] if settings.issue else []
    closing = [f"## {headings.method}", *_method(plan), f"## {headings.result}", *_result(plan)]
    parts = [
        f"## {headings.details}",
        *(_details(plan, d, server_url) for d in plan.edited[:200]),
        *_context(plan),
    ]
    opening = _fitted(opening, BODY_CHARACTERS // 4)
    closing = _fitted(closing, BODY_CHARACTERS // 2)
    parts = _fitted(parts, BODY_CHARACTERS - sum(len(part) + 2 for part in (*opening, *closing)))
    return "\n\n".join((*opening, *parts, *closing))


def _fitted(parts: list[str], room: int) -> list[str]:
    """Parts go whole or from a line's end, so that no table cell or code span is left open."""
    note = "More is left out for length; the diff has every change."
    room -= len(note) + 4
    for index, part in enumerate(parts):
        if len(part) + 2 > room:
            start = "" if part.startswith("<details>") else part[: max(room, 0)].rpartition("\n")[0]
            return [*parts[:index], *filter(None, [start]), note]
        room -= len(part) + 2
    return parts


def _some(items: Sequence[str]) -> list[str]:
    return [*items[:_ITEMS], *([f"- and {len(items) - _ITEMS} more"] if len(items) > _ITEMS else [])]


def _why(plan: Plan, decision: Decision, server_url: str) -> str:
    name, rule = code(decision.package), plan.snapshot.rules[decision.pin]
    sources = listed([code(source.where) for source in decision.sources])
    if decision.reason == "condition-met":
        condition = plan.snapshot.status(decision.pin)
        assert condition
        facts = (
            [f"{_fix(condition, server_url)} is now on {_asked(condition)}"] if condition.by_branch() else []
        )
        facts += [prose(item.why) for item in condition.evidence if not item.branch]
        why = f"{name} no longer needs its pin: {listed(facts)}."
    elif decision.reason == "upstream-unpinned":
        why = f"{name} follows {sources}, which no longer pins it."
    elif decision.reason == "repaired":
        why = f"{name}: {prose(decision.detail)}."
    elif _verb(decision) == "pin":
        why = f"{name} is unpinned here, so any new release can break the tests. {sources} pins it."
    else:
        before, after = decision.pin.values(plan.snapshot.matrix), decision.values_after(plan.snapshot.matrix)
        cells = describe(
            [cell for cell in before if not before[cell].same(after[cell])], plan.snapshot.matrix
        )
        why = f"{name} follows {sources}, and the two now differ for Python {cells}."
    lead = "It was pinned for this reason" if decision.action == "drop" else "Reason for the pin"
    return why + (f" {lead}: {prose(rule.reason.rstrip('.'))}." if rule.reason else "")


def _fix(condition: Status, server_url: str) -> str:
    pulls = listed([pull_link(pull, server_url) for pull in condition.fixes])
    return f"the fix ({pulls})" if pulls else "the fix"


def _asked(condition: Status) -> str:
    return (
        listed([code(where) for where in condition.by_branch()])
        if not condition.asks_every_branch
        else "every tracked branch"
    )


def _details(plan: Plan, decision: Decision, server_url: str) -> str:
    snapshot, package = plan.snapshot, decision.package
    before, after = decision.pin.values(snapshot.matrix), decision.values_after(snapshot.matrix)
    rows = [
        (
            describe(cells, snapshot.matrix),
            _value(old),
            "unchanged" if new and old.same(new) else f"**{_value(new)}**",
        )
        for (old, new), cells in grouped(
            {cell: (value, after.get(cell)) for cell, value in before.items()}
        ).items()
    ]
    parts = [f"### {_verb(decision).capitalize()} {code(package)} in {code(decision.pin.parts[0][0].path)}"]
    parts.append(table(("Python", "Before", "After"), rows))
    lines = decision.edit.lines if decision.edit and decision.action == "resync" else ()
    if untested := [
        code(str(x)) for x in lines if not x.cells(snapshot.matrix) and x not in decision.pin.lines
    ]:
        parts.append(f"Copied along, for environments that are not tested here: {listed(untested[:_ITEMS])}.")
    if lost := _no_longer_listed(decision, snapshot.matrix):
        parts.append(f"Like upstream's, the new lines leave out what is not tested here: {lost}.")
    sources = () if decision.reason == "condition-met" else decision.sources
    for source in sources:
        file = link(code(source.listing.pins[package].parts[0][0].path), file_url(source, package))
        parts.append(f"Taken from {file} on {code(source.where)}, at commit {code(source.commit)}.")
    others = [
        f"- {code(branch_list(wheres))}: {prose(', '.join(said)) or 'not listed'}"
        for branches, (said,) in columns(snapshot, [package])
        if (wheres := [snapshot.label(branch) for branch in branches if branch not in sources])
    ]
    if others:
        intro = f"On the {'other ' if sources else ''}tracked branches"
        if snapshot.watch.installed_before_upstream:
            intro += " (CI installs their file after this one, so where they pin it, their pin wins)"
        parts.append("\n".join((f"{intro}:", "", *_some(others))))
    if condition := snapshot.status(decision.pin):
        parts += _condition(condition, server_url)
    return "\n\n".join(parts)


def _no_longer_listed(decision: Decision, matrix: Matrix) -> str:
    """The untested platforms, and neighbouring Pythons, where the package was installed and will not be."""
    lines = decision.edit.lines if decision.edit else []
    if not any(line.marker for line in lines):
        return ""
    lost = values_of(decision.pin.lines, EVERYWHERE).keys() - values_of(lines, EVERYWHERE).keys()
    versions, platforms = {cell.version for cell in matrix}, {cell.platform for cell in matrix}
    minors = [python_order(version)[1] for version in versions]
    nearby = {f"3.{min(minors) - 1}": "older", f"3.{max(minors) + 1}": "newer"}
    pythons = {f"{nearby[c.python]} Pythons" for c in lost if c.python in nearby and c.platform in platforms}
    return listed(sorted(pythons | {cell.platform for cell in lost if cell.version in versions}))


def _value(value: Value | None) -> str:
    return "removed" if value is None else code(value.text) or "unpinned"


def _condition(condition: Status, server_url: str) -> Iterator[str]:
    if condition.answer != Answer.YES:
        needs = [f"{_fix(condition, server_url)} is on {_asked(condition)}"] if condition.by_branch() else []
        needs += map(prose, condition.awaited)
        yield f"driftbot will propose to drop this pin once {listed(needs)}."
    yield from filter(None, [evidence_table(condition)])


def evidence_table(condition: Status) -> str | None:
    rows = [
        (code(branch_list(wheres)), str(answer), prose(why))
        for (answer, why), wheres in condition.by_evidence().items()
    ]
    return table(("Branch", "Has the fix", "Evidence"), rows) if rows else None


def _context(plan: Plan) -> Iterator[str]:
    kept = [decision for decision in plan.decisions if not decision.edit]
    routine = ("not-managed", "in-sync", "installable")
    lines = _some(
        [f"- {code(d.package)} ({d.reason}): {prose(d.detail)}" for d in kept if d.reason not in routine]
    )
    for reason, words in zip(
        routine, ("Not managed by driftbot", "In sync", "Installable as they are"), strict=True
    ):
        if names := [code(decision.package) for decision in kept if decision.reason == reason]:
            lines.append(
                f"- {words}: {', '.join(names) if len(names) <= _ITEMS else counted(len(names), 'package')}"
            )
    if lines:
        yield "\n".join(("### Left as they are", "", *lines))
    # What is wrong only in a tracked branch's own file is for the dashboard, not for this reviewer.
    edited = {decision.package for decision in plan.edited}
    own = [f for f in plan.findings if (f.file or f.where == plan.snapshot.where) and f.package not in edited]
    if found := causes(own, plan.snapshot):
        items = _some([f"- **{cause.kind}** {prose(str(cause))}" for cause in found])
        summary = f"<details><summary>{counted(len(found), 'finding')} that this does not address</summary>"
        yield "\n".join((summary, "", *items, "", "</details>"))


def _method(plan: Plan) -> Iterator[str]:
    snapshot = plan.snapshot
    yield f"driftbot compared the pins for {_matrix(snapshot)}, as they are at these commits:"
    # The sources come first, so that a cut for length never takes their commits.
    files = dict.fromkeys((*plan.sources, *snapshot.upstreams, *filter(None, [snapshot.target])))
    yield table(
        ("Branch", "Commit"),
        ((code(snapshot.label(f)), link(code(f.commit or "none"), file_url(f))) for f in files),
    )


def _matrix(snapshot: Snapshot) -> str:
    return f"Python {describe(snapshot.matrix, snapshot.matrix)} on {listed(snapshot.watch.platforms)}"


def _result(plan: Plan) -> Iterator[str]:
    checked = "The package index was not asked whether these versions can be installed."
    if check := plan.snapshot.watch.install_check:
        depth = "with their dependencies" if check.transitive else "but not their dependencies"
        checked = (
            f"The edited file's pins were checked against the package index, {depth}: "
            "no package that installs today loses its wheel or its release."
        )
    yield (
        f"{checked} **Nothing was installed and no test was run.** "
        "Green checks here say something about this change only if they install this file."
    )
    yield (
        "<sub>Close this pull request to refuse these changes: driftbot will not offer them again. "
        "Push a commit to it, and driftbot leaves it to you. Otherwise updates rewrite the title and this "
        "text, so put notes in a comment.</sub>"
    )
