"""What `scan` asks of the history, the package index and GitHub."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import date
from functools import cached_property

from packaging.version import Version

from driftbot._config.repos import Repo, locate
from driftbot._config.schema import InstallCheck, Watch
from driftbot._discover import findings
from driftbot._discover.hints import Hint, hint_from_address
from driftbot._discover.inventory import Inventory, PinKind, ScannedPin
from driftbot._discover.pythons import Pythons
from driftbot._evidence.conditions import registry
from driftbot._evidence.conditions.date import DayHasCome
from driftbot._evidence.conditions.interface import PinContext, Services
from driftbot._evidence.conditions.python import PythonsAre
from driftbot._evidence.conditions.statuses import status_of
from driftbot._evidence.fixes.tickets import Fixes
from driftbot._evidence.history.reader import History
from driftbot._formats.listing import Listing
from driftbot._formats.lists import read_lists
from driftbot._git.checkout import Checkout
from driftbot._git.clone import NoSuchCommit
from driftbot._pins.cells import EVERYWHERE, Matrix
from driftbot._pins.releases import Project, System
from driftbot._pins.values import value_of
from driftbot._policy.findings import Finding
from driftbot._policy.rule import Rule
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import TrackedFile
from driftbot._policy.until import Answer, WrittenUntil
from driftbot._session import Session, side_by_side
from driftbot._util.errors import BadFile, ReadError
from driftbot._util.names import is_slug
from driftbot._util.safe_text import explain
from driftbot._util.words import counted
from driftbot._watcher.named import find_named


class Lookups:
    """A read that fails costs only its own answer, and is noted in `errors`."""

    def __init__(
        self, session: Session, checkout: Checkout, inventory: Inventory, matrix: Matrix, today: date
    ) -> None:
        self.errors: list[str] = []
        self._session = session
        self._checkout = checkout
        self._inventory = inventory
        self._matrix = matrix
        self._services = Services(
            session, today, lambda _, path: checkout.read(path), Fixes(session), checkout
        )
        self._remote_lists: dict[Hint, list[Listing] | ReadError] = {}

    def find_ages(self) -> None:
        history = History.of_checkout(self._checkout, self._session.store)
        pins = self._inventory.of_kind(PinKind.TEMPORARY)
        self._session.progress("reading the history")
        for pin in pins:
            history.expect([pin.entry])
        for pin in pins:
            pin.since = history.since([pin.entry])

    def find_blocked_releases(self, pins: Sequence[ScannedPin]) -> None:
        holding_back = [pin for pin in pins if _may_shut_out_the_newest(pin)]
        packages = sorted({pin.package for pin in holding_back})
        if not packages:
            return
        self._session.progress(f"asking the index about {counted(len(packages), 'package')}")
        with self._noting_errors():
            index = self._session.index(None)
            # The first is asked alone, so that an index that is down is waited for only once.
            index.project(packages[0])
            projects = dict(zip(packages, side_by_side(index.project, packages), strict=True))
            for pin in holding_back:
                pin.blocks = _newest_shut_out(pin, projects[pin.package], self._matrix)
            index.check_alive(packages)

    def liftable(self, pythons: Pythons, *, offline: bool) -> Iterator[Finding]:
        for pin, terms in self._terms.items():
            if not all(_can_be_asked(text, pythons, offline) for text in terms.comments):
                continue
            self._session.progress(f"checking what {pin.requirement} waits for")
            snapshot, target = self._snapshot, self._targets[pin.listing]
            with self._noting_errors():
                rule = snapshot.rules[pin.pin]
                status = status_of(PinContext(self._services, snapshot, target, rule, terms, pin.package))
                if status.answer is Answer.YES:
                    yield findings.liftable(pin, status)

    def drifted_from_other_repositories(self) -> Iterator[Finding]:
        dead_links = set()
        for pin in self._inventory.pins:
            hint = self._hint_of(pin)
            if hint is None or pin.source is None:
                continue
            lists = self._lists_at(hint)
            if not isinstance(lists, ReadError):
                if finding := findings.drifted_copy(pin, pin.source, lists, self._matrix):
                    yield finding
            elif pin.origin and not isinstance(lists, NoSuchCommit | BadFile):
                self._note(lists)
            elif hint not in dead_links:
                # Links in prose go stale, or lead to private repositories, and that fails no scan.
                dead_links.add(hint)
                yield findings.unreadable_source(pin, explain(lists))

    @cached_property
    def _terms(self) -> dict[ScannedPin, WrittenUntil]:
        waiting = (pin for pin in self._inventory.pins if pin.conditions)
        return {pin: WrittenUntil((pin.entry,), comments=pin.conditions) for pin in waiting}

    @cached_property
    def _own_repo(self) -> Repo:
        server_url = self._session.settings.server_url
        name = self._checkout.remote_name(server_url)
        return locate(name if name and is_slug(name) else ".", server_url, self._checkout.root)

    @cached_property
    def _targets(self) -> dict[Listing, TrackedFile]:
        branch, commit = self._checkout.branch() or "HEAD", self._checkout.commit() or ""
        return {
            listing: TrackedFile(self._own_repo, branch, commit, path, listing)
            for path, lists in self._inventory.lists.items()
            for listing in lists
        }

    @cached_property
    def _snapshot(self) -> Snapshot:
        """The checkout as a watch over all its files would see it, had the suggested lines been written."""
        rules = {pin.pin: Rule("keep") for pin in self._terms}
        for pin, terms in self._terms.items():
            rules[pin.pin] = replace(rules[pin.pin], until=(*rules[pin.pin].until, terms))
        targets = tuple(self._targets.values())
        pythons = list(dict.fromkeys(cell.python for cell in self._matrix))
        watch = Watch("scan", self._own_repo, pythons, files=["**"])
        return Snapshot(
            watch, targets[0].branch, targets[0].commit, targets, matrix=self._matrix, rules=rules
        )

    def _hint_of(self, pin: ScannedPin) -> Hint | None:
        if origin := pin.origin:
            return (
                Hint(origin.repo, origin.branch or origin.commit, origin.file)
                if is_slug(origin.repo)
                else None
            )
        return hint_from_address(pin.source or "", self._session.settings.server_url)

    def _lists_at(self, hint: Hint) -> list[Listing] | ReadError:
        if hint not in self._remote_lists:
            self._session.progress(f"reading {hint.likeliest_path} of {hint.repo}")
            try:
                self._remote_lists[hint] = self._read(hint)
            except ReadError as error:
                self._remote_lists[hint] = error
        return self._remote_lists[hint]

    def _read(self, hint: Hint) -> list[Listing]:
        repo = locate(hint.repo, self._session.settings.server_url, None)
        for name, path in hint.readings():
            with suppress(NoSuchCommit):
                revision = find_named(self._session, repo, name)
                return [listing.whole for listing in read_lists(revision.read, path, revision.label)]
        raise NoSuchCommit(f"{hint.repo} has no such branch, tag or commit")

    @contextmanager
    def _noting_errors(self) -> Iterator[None]:
        try:
            yield
        except ReadError as error:
            self._note(error)

    def _note(self, error: ReadError) -> None:
        if explain(error) not in self.errors:
            self.errors.append(explain(error))


def _can_be_asked(text: str, pythons: Pythons, offline: bool) -> bool:
    condition = registry.from_comment(text)
    if isinstance(condition, PythonsAre):
        # That the Python which happens to run driftbot is new enough says nothing of the project's.
        return not pythons.is_a_guess
    return not offline or isinstance(condition, DayHasCome)


def _may_shut_out_the_newest(pin: ScannedPin) -> bool:
    value = pin.entry.line.value
    return pin.entry.on_index and (value.ceiling is not None or "!=" in value.text)


def _newest_shut_out(pin: ScannedPin, project: Project, matrix: Matrix) -> Version | None:
    """The newest release that would be installed without the pin, if the pin holds a cell back from it."""
    line, usual = pin.entry.line, InstallCheck()
    value = value_of(pin.public_specifier)
    cells = line.cells(matrix) or line.cells(EVERYWHERE)
    newest = {project.choose(value_of(), System(cell, usual.glibc, usual.macos)) for cell in cells}
    above_the_floor = [v for v in newest if v and (value.floor is None or v > value.floor)]
    return max(
        (v for v in above_the_floor if not value.specifiers.contains(v, prereleases=True)), default=None
    )
