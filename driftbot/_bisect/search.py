"""The search for the releases that broke a command. It does no I/O of its own.

Each round halves the time until only one moment is left, asks which of the packages that moved then must be
held back, and finds the first bad release of each. Rounds go on until the command passes at the bad end.
"""

from collections.abc import Mapping
from datetime import datetime
from functools import partial

from packaging.version import Version

from driftbot._bisect.attempts import Attempts, InstalledRelease, Past, Runner, Setup
from driftbot._bisect.ends import NobodyToBlame, check_bad_end, check_good_end, look_back
from driftbot._bisect.halving import narrow, narrow_list
from driftbot._bisect.timeline import extra_weights, moments_between, series_of, usable_releases
from driftbot._evidence.ci.differences import VersionChange, version_changes
from driftbot._policy.blame import Blame, Culprit, Flaky, NoCapMends, RunOutcome, Unproven

_MOST_ROUNDS = 10


def find_culprits(past: Past, runner: Runner, good: datetime | None, bad: datetime) -> Blame:
    attempts = Attempts(past, runner)
    error = attempts.run(Setup(bad)).error
    try:
        culprits = _Search(past, attempts, Setup(bad)).run(good)
    except NobodyToBlame as end:
        return Blame((), end.why, attempts.count, error)
    return Blame(culprits, None, attempts.count, error)


class _Search:
    def __init__(self, past: Past, attempts: Attempts, bad: Setup) -> None:
        self._past = past
        self._attempts = attempts
        self._bad = bad
        self._errors: dict[str, tuple[str, ...]] = {}
        """What the command said with each culprit's first bad release."""

    def run(self, good: datetime | None) -> tuple[Culprit, ...]:
        check_bad_end(self._attempts, self._past, self._bad)
        if good is None:
            passed, failed = look_back(self._attempts, self._bad)
        else:
            check_good_end(self._attempts, self._past, Setup(good), self._bad)
            passed, failed = good, self._bad.time
        culprits: dict[str, Culprit] = {}
        for _ in range(_MOST_ROUNDS):
            capped = self._with_caps(culprits)
            passing, failing = self._moment(capped.at(passed), capped.at(failed))
            for culprit in self._culprits_between(passing, failing):
                culprits[culprit.package] = culprit
            proof = self._attempts.outcome(self._with_caps(culprits))
            if proof is RunOutcome.PASSES:
                culprits = self._needed(culprits)
                for package in culprits:
                    culprits[package] = self._with_the_latest_break(package, culprits)
                return tuple(culprits.values())
            passed, failed = failing.time, self._bad.time
            next_start = self._with_caps(culprits).at(passed)
            if proof is RunOutcome.CANNOT_TELL or not self._attempts.passes(next_start):
                break
        raise NobodyToBlame(Unproven(tuple(name + culprit.bound for name, culprit in culprits.items())))

    def _with_caps(self, culprits: Mapping[str, Culprit]) -> Setup:
        return self._bad.holding({package: culprit.bound for package, culprit in culprits.items()})

    def _needed(self, culprits: dict[str, Culprit]) -> dict[str, Culprit]:
        """A round may have found a break that a later release mended, which needs no cap."""
        for package in culprits:
            others = {name: culprit for name, culprit in culprits.items() if name != package}
            if self._attempts.passes(self._with_caps(others)):
                return self._needed(others)
        return culprits

    def _with_the_latest_break(self, package: str, culprits: Mapping[str, Culprit]) -> Culprit:
        """If the bad end fails in another way, 2.0 may have been mended by 2.1, and 3.0 be what is wrong."""
        culprit = culprits[package]
        free = self._with_caps({name: other for name, other in culprits.items() if name != package})
        installed = self._versions(free).get(package)
        if installed is None or self._attempts.run(free).error == self._errors[package]:
            return culprit
        releases = [release.version for release in usable_releases(self._past, package)]
        earlier = [version for version in releases if series_of(version) < series_of(installed)]
        if not earlier or earlier[-1] <= culprit.bad:
            return culprit
        if not self._attempts.passes(free.holding({package: _up_to(earlier[-1])})):
            return culprit
        return self._first_bad_release(package, earlier[-1], free)

    def _moment(self, passing: Setup, failing: Setup) -> tuple[Setup, Setup]:
        """The last time at which the command passes, and the first at which it fails."""
        named = [change.package for change in self._changes(passing, failing) if change.named]
        weights = extra_weights(self._past, passing, failing, named)
        between = partial(moments_between, self._past)
        return narrow(
            passing, failing, between, self._attempts.outcome, lambda at: 1 + weights.get(at.time, 0)
        )

    def _culprits_between(self, passing: Setup, failing: Setup) -> list[Culprit]:
        before = self._versions(passing)
        held = {package: _up_to(before[package]) for package in self._fewest_to_hold(passing, failing)}
        culprits = []
        for package in held:
            others = {name: bound for name, bound in held.items() if name != package}
            culprit = self._first_bad_release(package, before[package], failing.holding(others))
            held[package] = culprit.bound
            culprits.append(culprit)
        return culprits

    def _fewest_to_hold(self, passing: Setup, failing: Setup) -> list[str]:
        """Packages that mend the command if they stay as they were, and of which none can be spared."""
        before = self._versions(passing)
        moved = tuple(change.package for change in self._changes(passing, failing))
        no_cap_mends = NobodyToBlame(NoCapMends(passing.time, failing.time, moved))

        def holding(packages: list[str]) -> RunOutcome:
            return self._attempts.outcome(failing.holding({name: _up_to(before[name]) for name in packages}))

        suspects = self._suspects(passing, failing)
        if holding(suspects) is not RunOutcome.PASSES:
            raise no_cap_mends
        held: list[str] = []
        while suspects and holding(held) is not RunOutcome.PASSES:
            # The shortest start of the list that mends it ends with a culprit.
            choices = [[*held, *suspects[:count]] for count in range(len(suspects), -1, -1)]
            shortest, _ = narrow_list(choices, holding)
            *suspects, culprit = choices[shortest][len(held) :]
            held.append(culprit)
        for package in list(held):
            others = [name for name in held if name != package]
            match holding(others):
                case RunOutcome.PASSES:
                    held = others
                case RunOutcome.CANNOT_TELL:
                    raise no_cap_mends
        return held

    def _suspects(self, passing: Setup, failing: Setup) -> list[str]:
        """The packages that went up. First come those whose holding back moves the fewest others."""
        before, after = self._versions(passing), self._versions(failing)
        ranks = {}
        for change in self._changes(passing, failing):
            package = change.package
            if package in before and package in after and before[package] < after[package]:
                held = self._versions(failing.holding({package: _up_to(before[package])}))
                moved = [name for name in held.keys() | after.keys() if held.get(name) != after.get(name)]
                release = self._release(package, after[package])
                is_older = release is None or release.time <= passing.time
                # Of two that move in step, the one whose release set both off is the one that people know.
                ranks[package] = len(moved), not change.named, is_older
        return sorted(ranks, key=ranks.__getitem__)

    def _first_bad_release(self, package: str, good: Version, failing: Setup) -> Culprit:
        """Halve the package's releases too, since it can have jumped over several."""
        resolved = self._past.resolve(failing)
        bad = resolved.versions.get(package)
        if bad is None or bad <= good:
            raise NobodyToBlame(Flaky(failing.time))
        setups = {good: failing.holding({package: _up_to(good)})}
        for release in usable_releases(self._past, package, good, bad):
            if good < release.version < bad and release.time <= failing.time:
                setups[release.version] = failing.holding({package: _up_to(release.version)})
        setups[bad] = failing
        last, first = narrow_list(list(setups.values()), self._attempts.outcome)
        versions = list(setups)
        mended, broken = setups[versions[last]], setups[versions[first]]
        self._check_repeatable(mended, broken)
        self._errors[package] = self._attempts.run(broken).error
        good, bad = self._versions(mended).get(package, good), self._versions(broken).get(package, bad)
        first_bad = self._release(package, bad)
        return Culprit(
            package,
            good,
            bad,
            first_bad.day if first_bad else None,
            tuple(sorted(resolved.required_by.get(package, ()))),
            tuple(version for version in versions[last + 1 : first] if version < bad),
        )

    def _check_repeatable(self, mended: Setup, broken: Setup) -> None:
        if not self._attempts.passes(mended) or self._attempts.outcome(broken) is not RunOutcome.FAILS:
            raise NobodyToBlame(Flaky(broken.time))
        # The latest outcome is asked for first, which catches a command that fails every other time.
        sides = (mended, broken) if self._attempts.latest is RunOutcome.PASSES else (broken, mended)
        if not all(map(self._attempts.is_repeatable, sides)):
            raise NobodyToBlame(Flaky(broken.time))

    def _release(self, package: str, version: Version) -> InstalledRelease | None:
        return next((release for release in self._past.releases(package) if release.version == version), None)

    def _versions(self, setup: Setup) -> Mapping[str, Version]:
        return self._past.resolve(setup).versions

    def _changes(self, passing: Setup, failing: Setup) -> list[VersionChange]:
        before = {package: str(version) for package, version in self._versions(passing).items()}
        after = {package: str(version) for package, version in self._versions(failing).items()}
        return version_changes(before, after, self._attempts.run(failing).error)


def _up_to(version: Version) -> str:
    return f"<={version.public}"
