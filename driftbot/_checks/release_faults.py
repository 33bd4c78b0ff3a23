"""The check of one package by itself, from the index's list of its files."""

from packaging.utils import canonicalize_name
from packaging.version import Version

from driftbot._checks.faults import (
    AllYanked,
    BadLink,
    BadMetadata,
    Fault,
    NoFile,
    NoRelease,
    NoSuchExtra,
    SourceOnly,
    WrongPython,
    Yanked,
)
from driftbot._pins.environment import EXTRA_TEST, Requirement
from driftbot._pins.releases import Project, System, allows_python
from driftbot._pins.values import Value, value_of
from driftbot._resolve.catalog import Catalog
from driftbot._util.safe_text import shorten

_PIP_BECAME_STRICT = "2024-07"
"""pip 24.1, of June 2024, was the first to refuse a release with an invalid requirement."""


def fault_of_pin(project: Project, value: Value, system: System, *, accept_source: bool) -> Fault | None:
    """What is wrong with the release that pip would choose for a pin, or why it would find none."""
    if version := project.choose(value, system):
        return fault_of_release(project, version, system, accept_source=accept_source)
    admitted = project.admitted(value)
    if not admitted:
        return NoRelease(value.text, next(map(str, project.releases), None))
    if any(project.offer(version, system) for version in admitted):
        return AllYanked(value.text)
    return fault_of_release(project, admitted[0], system, accept_source=accept_source)


def fault_of_release(
    project: Project, version: Version, system: System, *, accept_source: bool
) -> Fault | None:
    files = project.releases[version]
    if not any(allows_python(file, system) for file in files):
        wanted = files[0].requires_python or ""
        oldest = value_of(wanted).floor
        return WrongPython(str(version), wanted, oldest is not None and oldest > Version(system.full_version))
    file = project.offer(version, system)
    if file is None:
        return NoFile(str(version))
    if not file.is_wheel and not accept_source:
        return SourceOnly(str(version))
    if file.is_yanked:
        reason = file.yanked if isinstance(file.yanked, str) else ""
        return Yanked(str(version), shorten(reason, 200))
    return None


def fault_of_metadata(
    catalog: Catalog, package: str, version: Version, system: System | None
) -> Fault | None:
    metadata = catalog.metadata(package, version, system)
    if metadata.unreadable:
        return BadLink(metadata.unreadable)
    invalid = metadata.invalid_requirement
    return BadMetadata(str(version), shorten(invalid, 200)) if invalid else None


def fault_of_extras(
    catalog: Catalog, requirement: Requirement, version: Version, system: System
) -> Fault | None:
    """Whether the release lacks an extra that is asked for. Without a wheel, that cannot be told."""
    package = requirement.package
    if not requirement.extras or not catalog.project(package).described_by(version, system).is_wheel:
        return None
    metadata = catalog.metadata(package, version, system)
    if metadata.unreadable:
        return None
    # Old wheels name their extras only in markers.
    in_markers = EXTRA_TEST.findall("\n".join(metadata.requirements))
    lacking = set(requirement.extras).difference(map(canonicalize_name, (*metadata.extras, *in_markers)))
    return NoSuchExtra(str(version), min(lacking)) if lacking else None


def fault_of_pinned_extras(catalog: Catalog, requirement: Requirement, system: System) -> Fault | None:
    """The same for the newest release that the requirement admits."""
    if not requirement.extras:
        return None
    version = catalog.project(requirement.package).choose(requirement.value, system)
    return fault_of_extras(catalog, requirement, version, system) if version else None


def fault_of_old_metadata(catalog: Catalog, package: str, value: Value, system: System) -> Fault | None:
    """Whether pip would refuse the metadata of every release that it could take for a pin.

    Each release's metadata costs a request, so only those from before pip became strict are looked at.
    """
    project = catalog.project(package)
    first = None
    while version := project.choose(value, system):
        uploaded = project.described_by(version, None).upload_time
        is_old = uploaded is not None and uploaded < _PIP_BECAME_STRICT
        fault = fault_of_metadata(catalog, package, version, None) if is_old else None
        if not isinstance(fault, BadMetadata):
            return fault
        first = first or fault
        value = value_of(value.text, f"!={version}")
    return first
