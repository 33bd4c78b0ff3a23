"""What `scan` does: it plans a folder with `auto`, beside the watches of the folder's own config."""

import os
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct

from driftbot._config.checks import faults
from driftbot._config.schema import Config, Policy, Watch
from driftbot._git.checkout import Checkout
from driftbot._pipeline.run import Run
from driftbot._policy.decisions import Reason
from driftbot._policy.plan import Plan
from driftbot._policy.scan_findings import failed_reads, scan_findings
from driftbot._policy.scanned_pins import PinKind, ScannedPin, scanned_pins, with_until_lines, writable
from driftbot._policy.snapshot import Snapshot
from driftbot._report.scan.result import Scan
from driftbot._session import Session
from driftbot._util.errors import ReadError, UsageError
from driftbot._util.records import replace
from driftbot._util.safe_text import explain
from driftbot._watcher.config_source import ConfigSource, auto_config, usual_config
from driftbot._watcher.watcher import WorkingTree

_NAME = "the scan"
"""No watch of a config can have this name."""


class ScanOptions(Struct, frozen=True):
    """What the user's flags settle."""

    pythons: Sequence[str] = ()
    exclude: Sequence[str] = ()
    write: bool = False
    lists_every_pin: bool = False
    """Otherwise the index is asked only what the temporary pins shut out, since no others are shown."""


def scan(session: Session, folder: Path, options: ScanOptions) -> Scan:
    checkout = Checkout(folder, session.settings.git_timeout)
    path = usual_config([folder])
    written_config = ConfigSource(str(path)).load(session) if path else None
    base = os.environ.get("GITHUB_BASE_REF") or checkout.branch() or checkout.default_branch() or "main"
    config = _config_of_scan(session, checkout, written_config, base, options)
    tree = WorkingTree(checkout, {watch.name: base for watch in config.watch}, is_scan=True)

    plans, errors = _plans(session, config, tree)
    written = None
    if options.write:
        written = writable(scanned_pins(plans[-1].snapshot))
        checkout.write(with_until_lines(written))
        # The new lines have moved the pins below them, and have conditions of their own.
        plans, errors = _plans(session, config, tree)

    snapshot = plans[-1].snapshot
    pins = _with_trials(scanned_pins(snapshot), plans)
    if not session.is_offline and not errors:
        try:
            pins = _with_blocks(session, snapshot, pins, options)
        except ReadError as error:
            errors.append(explain(error))
    return Scan(
        snapshot=snapshot,
        pins=pins,
        findings=scan_findings(plans, pins),
        errors=list(dict.fromkeys((*errors, *failed_reads(plans)))),
        today=datetime.now(UTC).date(),
        is_offline=session.is_offline,
        has_config=written_config is not None,
        written=written,
    )


def _plans(session: Session, config: Config, tree: WorkingTree) -> tuple[list[Plan], list[str]]:
    """A plan for each watch, and the errors. Where a read fails, what needs no read is still planned."""
    run = Run(session, config, write=False, tree=tree)
    plans = []
    errors: list[str] = []
    for watch in config.watch:
        plan = run.over([watch])[0].plan.whole
        if plan.snapshot.errors:
            errors += plan.snapshot.errors
            plan = run.over([_needing_no_network(watch)])[0].plan.whole
        plans.append(plan)
    return plans, errors


def _with_trials(pins: list[ScannedPin], plans: list[Plan]) -> list[ScannedPin]:
    lifted = set()
    for plan in plans:
        for decision in plan.decisions:
            if decision.reason is Reason.ON_TRIAL and (edit := decision.edit):
                lifted |= {entry.spot for entry in edit.pin.entries if edit.changes(entry)}
    return [replace(pin, is_due=pin.entry.spot in lifted) for pin in pins]


def _with_blocks(
    session: Session, snapshot: Snapshot, pins: list[ScannedPin], options: ScanOptions
) -> list[ScannedPin]:
    from driftbot._evidence.shut_out import ShutOutReleases

    temporary = [pin.entry for pin in pins if pin.kind is PinKind.TEMPORARY]
    shown = [pin.entry for pin in pins] if options.lists_every_pin else temporary
    blocks = ShutOutReleases(session, snapshot).newest(shown, temporary)
    return [replace(pin, blocks=blocks.get(pin.entry)) for pin in pins]


def _config_of_scan(
    session: Session, checkout: Checkout, written: Config | None, base: str, options: ScanOptions
) -> Config:
    """The config's watches for this folder, and last an `auto` watch for all of it."""
    inferred = auto_config(checkout.root, session.settings)
    whole = inferred.watch[0]
    watches = list(_watches_here(written, whole, checkout, base)) if written else []
    exclude = [glob for watch in watches for glob in watch.exclude]
    accept = [entry for watch in watches for entry in watch.accept]
    own = next((watch for watch in watches if watch.auto and watch.files == whole.files), None)
    if own:
        watches.remove(own)
        whole, exclude = own, own.exclude
    elif watches:
        # Pins are judged for the Pythons and platforms that the config says are tested.
        first = watches[0]
        whole = replace(whole, repo=first.repo, python=first.python, platforms=first.platforms)
    whole = replace(whole, exclude=[*exclude, *options.exclude], accept=accept)
    if fault := next(faults(replace(inferred, watch=[whole])), None):
        raise UsageError(f"--{fault.partition(': ')[2]}")

    scanned = []
    for watch in (*watches, replace(whole, name=_NAME)):
        watch = replace(watch, branches=[base], python=list(dict.fromkeys(options.pythons)) or watch.python)
        scanned.append(_needing_no_network(watch) if session.is_offline else watch)
    return replace(inferred, watch=scanned)


def _watches_here(config: Config, inferred: Watch, checkout: Checkout, base: str) -> Iterator[Watch]:
    """A config may also look after other repositories and other branches."""
    watches = config.watch
    if len({watch.repo for watch in watches}) > 1:
        watches = [watch for watch in watches if watch.repo == inferred.repo]
    for branch in (base, checkout.default_branch() or "main"):
        if covering := [watch for watch in watches if watch.has_base(branch)]:
            watches = covering
            break
    for watch in watches:
        if not watch.file or os.path.lexists(checkout.root / watch.file):
            yield watch


def _needing_no_network(watch: Watch) -> Watch:
    upstream = [each for each in watch.upstream if each.is_same_repo and not (each.branches or each.ref)]
    pins = dict(watch.pins)
    if len(upstream) < len(watch.upstream):
        for key, entry in watch.pins.items():
            until = None if entry.until and entry.until.branches else entry.until
            policy: Policy = "report" if entry.policy == "report" else "keep"
            pins[key] = replace(entry, policy=policy, source=None, until=until)
    return replace(watch, upstream=upstream, pins=pins, install_check=None)
