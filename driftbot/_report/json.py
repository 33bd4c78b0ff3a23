"""The JSON report. Its keys are a promise: add, never rename."""

import json
import re
from collections.abc import Sequence
from typing import Any

import msgspec

from driftbot._policy.decisions import Decision
from driftbot._policy.findings import Finding
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import Tracked
from driftbot._policy.until import Status
from driftbot._report.result import Proposal, Result

Object = dict[str, Any]


def render(results: Sequence[Result], *, done: bool) -> str:
    return to_json({"format": 1, "watches": [_entry(result) for result in results]})


def to_json(document: Object) -> str:
    """Indented, and in ASCII only, so that nothing acts on a terminal."""
    text = json.dumps(document, ensure_ascii=False)
    text = re.sub("[\ud800-\udfff]", "\ufffd", text)  # JSON cannot hold a byte that was not UTF-8.
    text = re.sub("[^ -~]", lambda found: json.dumps(found[0]).strip('"'), text)
    return msgspec.json.format(text) + "\n"  # This is far faster than json's own indent.


def _entry(result: Result) -> Object:
    snapshot = result.plan.snapshot
    return {
        "name": snapshot.watch.name,
        "target": _target(snapshot),
        "upstreams": [_upstream(upstream) for upstream in snapshot.upstreams],
        "decisions": [_decision(decision, snapshot) for decision in result.plan.decisions],
        "findings": [_finding(finding) for finding in result.findings],
        "diff": result.plan.diff,
        "pull_request": _pull_request(result.proposal) if result.proposal else None,
        "outcome": result.outcome,
        "url": result.url,
        "held": result.held,
        "errors": result.errors,
    }


def _target(snapshot: Snapshot) -> Object:
    watch = snapshot.watch
    commit = snapshot.commit if snapshot.targets else None
    return {"repo": watch.repo.name, "branch": snapshot.base, "commit": commit or None, "file": watch.file}


def _upstream(file: Tracked) -> Object:
    return {"repo": file.repo.name, "branch": file.branch, "commit": file.commit or None, "file": file.file}


def _decision(decision: Decision, snapshot: Snapshot) -> Object:
    status = snapshot.status(decision.pin)
    return {
        "package": decision.package,
        "action": decision.action,
        "reason": decision.reason,
        "detail": decision.detail,
        "before": decision.before,
        "after": decision.after,
        "until": _until(status) if status else None,
    }


def _until(status: Status) -> Object:
    evidence = [
        {"where": item.branch, "answer": item.answer, "detail": item.why}
        for item in status.evidence
        if item.counts
    ]
    return {"answer": status.answer, "evidence": evidence}


def _finding(finding: Finding) -> Object:
    return {
        "kind": finding.kind,
        "package": finding.package,
        "where": finding.where,
        "cells": [str(cell) for cell in finding.cells],
        "detail": finding.detail,
        "file": finding.file,
        "line": finding.line,
    }


def _pull_request(proposal: Proposal) -> Object:
    return {"branch": proposal.branch, "title": proposal.title, "body": proposal.body}


def render_json(results: Sequence[Result]) -> str:
    return render(results, done=False)
