"""The JSON report. Its keys are a promise: add, never rename."""

from collections.abc import Sequence
from datetime import date

from driftbot._policy.decisions import Decision
from driftbot._policy.severity import Rated
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import TrackedFile
from driftbot._policy.until import Evidence, UntilStatus
from driftbot._report import sentences
from driftbot._report.json_text import Object, to_json
from driftbot._report.next_steps import Advisor
from driftbot._report.overview import rated_findings
from driftbot._report.result import Proposal, Result
from driftbot._report.view import View


def render(results: Sequence[Result], view: View) -> str:
    """It lists everything, whatever the view."""
    entries = list(map(_entry, results, rated_findings(results)))
    return to_json({"format": 1, "watches": entries})


def _entry(result: Result, findings: Sequence[Rated]) -> Object:
    snapshot = result.plan.snapshot
    advisor = Advisor(snapshot, result.plan.decisions)
    return {
        "name": snapshot.watch.name,
        "package": result.plan.package,
        "trial": result.plan.is_trial,
        "target": _target(snapshot),
        "upstreams": [_upstream(upstream) for upstream in snapshot.upstreams],
        "decisions": [decision_object(decision, snapshot) for decision in result.plan.decisions],
        "findings": [finding_object(rated, advisor) for rated in findings],
        "diff": result.plan.diff,
        "pull_request": pull_request_object(result.proposal) if result.proposal else None,
        "outcome": result.outcome,
        "url": result.url,
        "held": result.held,
        "errors": result.errors,
    }


def _target(snapshot: Snapshot) -> Object:
    watch = snapshot.watch
    is_unread = bool(snapshot.errors) and not snapshot.targets
    commit = None if is_unread else snapshot.commit
    return {
        "repo": watch.repo.name,
        "branch": snapshot.base,
        "commit": commit or None,
        "file": watch.file or None,
    }


def _upstream(file: TrackedFile) -> Object:
    return {"repo": file.repo.name, "branch": file.branch, "commit": file.commit or None, "file": file.file}


def decision_object(decision: Decision, snapshot: Snapshot) -> Object:
    status = snapshot.status(decision.pin)
    return {
        "package": decision.package,
        "file": decision.file,
        "line": decision.line,
        "action": decision.action,
        "reason": decision.reason,
        "detail": sentences.describe(decision.detail),
        "before": decision.before,
        "after": decision.after,
        "until": _until(status) if status else None,
    }


def _until(status: UntilStatus) -> Object:
    evidence = [_evidence(item) for item in status.evidence if item.counts]
    return {"answer": status.answer, "evidence": evidence, "since": _day(status.since)}


def _evidence(item: Evidence) -> Object:
    releases = [
        {
            "package": release.package,
            "version": release.version,
            "date": _day(release.day),
            "allows": release.allows,
        }
        for release in item.releases
    ]
    return {
        "where": item.branch,
        "answer": item.answer,
        "detail": sentences.describe(item.why),
        "releases": releases,
    }


def _day(day: date | None) -> str | None:
    return day.isoformat() if day else None


def finding_object(rated: Rated, advisor: Advisor) -> Object:
    finding = rated.finding
    return {
        "kind": finding.kind,
        "severity": rated.severity,
        "accepted": rated.accepted,
        "package": finding.package,
        "where": finding.where,
        "cells": [str(cell) for cell in finding.cells],
        "detail": sentences.describe(finding.fact),
        "next": advisor.next_step(finding),
        "file": finding.file,
        "line": finding.line,
    }


def pull_request_object(proposal: Proposal) -> Object:
    return {"branch": proposal.branch, "title": proposal.title, "body": proposal.body}
