"""One `until` in the config cannot speak for caps that were set for different reasons."""

from collections.abc import Mapping

from packaging.version import Version

from driftbot._pins.pin import Pin
from driftbot._policy.rule import Rule
from driftbot._policy.until import DifferentCaps
from driftbot._util.records import replace

_Caps = frozenset[tuple[str, Version]]


def without_shared_until(rules: Mapping[Pin, Rule]) -> dict[Pin, Rule]:
    """New rules for the pins of such packages, under which the condition cannot be told."""
    by_package: dict[str, list[Pin]] = {}
    for pin, rule in rules.items():
        if any(terms.configured for terms in rule.until) and not rule.has_own_files and not pin.generated:
            by_package.setdefault(pin.package, []).append(pin)
    stuck = {}
    for package, pins in by_package.items():
        one_of_each = {_caps(pin): pin for pin in pins if _caps(pin)}
        if len(one_of_each) < 2:
            continue
        fault = DifferentCaps(
            package, tuple((_spelled(caps), pin.place) for caps, pin in one_of_each.items())
        )
        for pin in pins:
            until = tuple(replace(terms, fault=fault) for terms in rules[pin].until)
            stuck[pin] = replace(rules[pin], until=until)
    return stuck


def _caps(pin: Pin) -> _Caps:
    clauses = (clause for line in pin.lines for clause in line.value.specifiers)
    return frozenset((c.operator, Version(c.version)) for c in clauses if c.operator in ("<", "<="))


def _spelled(caps: _Caps) -> str:
    return ", ".join(f"{operator}{version}" for operator, version in sorted(caps))
