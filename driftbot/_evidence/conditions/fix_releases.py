"""Whether the release that would be installed here holds another project's fix."""

from functools import partial

from packaging.utils import canonicalize_name
from packaging.version import Version

from driftbot._evidence.conditions.install import HeldBack, Install, NothingInstalled
from driftbot._evidence.conditions.installed import in_every_cell
from driftbot._evidence.conditions.interface import PinContext
from driftbot._evidence.fixes.landed import LandedFix
from driftbot._evidence.fixes.search import FixVerdict, SearchedRevision
from driftbot._evidence.fixes.servers import leads_into
from driftbot._evidence.fixes.tickets import Ticket
from driftbot._pins.environment import Environment
from driftbot._pins.values import value_of
from driftbot._policy.until import Answer, Evidence, Release
from driftbot._session import side_by_side
from driftbot._util.fact import Fact
from driftbot._util.names import PullRef

_NAMED_PREFIXES = ("{}-", "{}-v", "{}_", "{}_v", "{}/", "{}/v", "{}@", "{}@v", "{}==")
_PLAIN_PREFIXES = ("v", "", "V", "v.", "r", "release/", "release/v", "release-", "rel-", "version-")


class FixedPackageUnknown(Fact, frozen=True):
    """The fix has landed, but not exactly one package names its repository."""

    ref: PullRef
    packages: tuple[str, ...]


class FixInRelease(Fact, frozen=True):
    """What the tag of the release that would be installed shows of the fix."""

    ref: PullRef
    release: Release
    held: HeldBack
    tag: str | None = None
    """None if no tag can be matched to the release."""
    verdict: FixVerdict | None = None
    is_older_than_the_fix: bool = False


def released_fix(context: PinContext, ticket: Ticket, fix: LandedFix, package: str | None) -> Evidence:
    """`package` is the config's `until.package`, if it has one."""
    packages = [package] if package else _packages_of(context, ticket.ref.repo)
    if not packages and ticket.present_repo != ticket.ref.repo:
        packages = _packages_of(context, ticket.present_repo)
    if len(packages) == 1:
        return in_every_cell(context, packages[0], partial(_judge, ticket, fix))
    return Evidence(Answer.UNKNOWN, FixedPackageUnknown(ticket.ref, tuple(packages)))


def _packages_of(context: PinContext, repo: str) -> list[str]:
    """The listed packages that name the repository, or else the package of the repository's own name."""
    pins = context.environments.configured(context.target)
    index = context.resolver.catalog(Environment(context.snapshot.matrix[0], (), pins.settings))
    server_url = context.services.session.settings.server_url

    def names_it(package: str) -> bool:
        releases = index.project(package).admitted(value_of())
        addresses = index.metadata(package, releases[0]).urls if releases else ()
        return any(leads_into(address, repo, server_url) for address in addresses)

    lists = (pins, *context.environments.nearby(context.target))
    own = sorted({pin.package for other in lists for pin in other.pins.values() if not pin.opaque})
    found = [package for package, names in zip(own, side_by_side(names_it, own), strict=True) if names]
    namesake = canonicalize_name(repo.partition("/")[2])
    # A plugin's metadata may link to the project that it extends.
    if found != [namesake] and names_it(namesake) and (not found or context.package == namesake):
        return [namesake]
    return found


def _judge(ticket: Ticket, fix: LandedFix, install: Install) -> Evidence:
    package, version = install.package, install.version
    if version is None:
        return Evidence(Answer.NO, NothingInstalled(package, install.held_back))
    release = install.release(version)
    tag = ticket.first_tag(tag_spellings(package, ticket.ref.repo, version))
    if tag is None:
        return Evidence(Answer.UNKNOWN, FixInRelease(ticket.ref, release, install.held_back))
    found = ticket.verdict(fix, SearchedRevision(ticket.repo, tag.commit))
    # An old release from a side branch may have neither the fix's old text nor its new one.
    is_in_doubt = found.answer is Answer.UNKNOWN and not found.is_in_history and not found.may_be_undone
    is_older = is_in_doubt and bool(release.day and fix.date and str(release.day) < fix.date[:10])
    why = FixInRelease(ticket.ref, release, install.held_back, tag.name, found, is_older)
    if found.answer is Answer.YES:
        return Evidence(Answer.YES, why, releases=(release,))
    return Evidence(Answer.NO if is_older else found.answer, why)


def tag_spellings(package: str, repo: str, version: Version) -> list[str]:
    """The tags that may mark a release, the surest first.

    In a repository of several packages, a plain `v1.2` may be another one's. And `v1.2` may move on to
    1.2.1, so the version as the index spells it comes before its other spellings.
    """
    numbers = _number_spellings(version)
    names = dict.fromkeys((package, package.replace("-", "_")))
    if canonicalize_name(repo.partition("/")[2]) == package:
        names[repo.partition("/")[2]] = None
    named = [prefix.format(name) for name in names for prefix in _NAMED_PREFIXES]
    tags = [prefix + number for group in (named, _PLAIN_PREFIXES) for number in numbers for prefix in group]
    tags += [prefix + numbers[0].replace(".", "_") for prefix in ("rel_", "v", f"{package}_")]
    return list(dict.fromkeys(tags))


def _number_spellings(version: Version) -> list[str]:
    spellings = [version.public]
    if version.public != version.base_version:
        return spellings
    parts = version.release
    if len(parts) == 2:
        spellings.append(f"{version.public}.0")
    elif len(parts) == 3 and parts[2] == 0:
        spellings.append(f"{parts[0]}.{parts[1]}")
    if parts[0] >= 2000 and len(parts) > 1:  # The index drops a date's leading zeros.
        year, month, *rest = parts
        spellings.append(".".join([str(year), f"{month:02}", *map(str, rest)]))
        spellings.append(".".join(f"{part:02}" for part in parts))
    return spellings
