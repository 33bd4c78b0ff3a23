"""The JSON report. Its keys are a promise: add, never rename."""

import json
import re
from collections.abc import Sequence
from typing import Any

import msgspec

from driftbot._policy.decisions import Decision
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import Tracked
from driftbot._report.result import Result


def render_json(results: Sequence[Result]) -> str:
    compact = json.dumps({"format": 1, "watches": list(map(_entry, results))}, ensure_ascii=False)
    return msgspec.json.format(re.sub("[^ -~]", _escaped, compact))  # far faster than json's own indent


def _escaped(found: re.Match[str]) -> str:
    """ASCII only, so that nothing acts on a terminal. JSON cannot hold a byte that was not UTF-8."""
    return json.dumps("\ufffd" if "\ud800" <= found[0] <= "\udfff" else found[0])[1:-1]


def _entry(result: Result) -> dict[str, Any]:
    snapshot, proposal = result.plan.snapshot, result.proposal
    unread = {
        "repo": snapshot.watch.repo.name,
        "branch": snapshot.base,
        "commit": None,
        "file": snapshot.watch.file,
    }
    return {
        "name": snapshot.watch.name,
        "target": _file(snapshot.target) if snapshot.target else unread,
        "upstreams": list(map(_file, snapshot.upstreams)),
        "decisions": [_decision(decision, snapshot) for decision in result.plan.decisions],
        "findings": [
            {
                "kind": finding.kind,
                "package": finding.package,
                "where": finding.where,
                "cells": list(map(str, finding.cells)),
                "detail": finding.detail,
                "file": finding.file,
                "line": finding.line,
            }
            for finding in result.findings
        ],
        "diff": result.plan.diff,
        "pull_request": proposal
        and {"branch": proposal.branch, "title": proposal.title, "body": proposal.body},
        "outcome": result.outcome,
        "url": result.url,
        "held": result.held,
        "errors": result.errors,
    }


def _file(file: Tracked) -> dict[str, Any]:
    return {"repo": file.repo.name, "branch": file.branch, "commit": file.commit or None, "file": file.file}


def _decision(decision: Decision, snapshot: Snapshot) -> dict[str, Any]:
    condition = snapshot.status(decision.pin)
    return {
        "package": decision.package,
        "action": decision.action,
        "reason": decision.reason,
        "detail": decision.detail,
        "before": decision.before,
        "after": decision.after,
        "until": condition
        and {
            "answer": condition.answer,
            "evidence": [
                {"where": e.branch, "answer": e.answer, "detail": e.why}
                for e in condition.evidence
                if e.counts
            ],
        },
    }
