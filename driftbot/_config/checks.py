"""What a config of the right shape can still get wrong."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from string import Formatter

from packaging.utils import canonicalize_name

from driftbot._config.schema import Config, FromTarget, InstallCheck, PinConfig, PullRequest, Until, Watch
from driftbot._formats.registry import format_for
from driftbot._pins.cells import PYTHON
from driftbot._pins.line import NAME, parse_line
from driftbot._util import slow_imports
from driftbot._util.names import SLUG, branch_part, inside_path, is_among, is_branch, is_glob, pull_ref


def faults(config: Config) -> Iterator[str]:
    names: set[str] = set()
    for watch in config.watch:
        if watch.name in names:
            yield f"two watches are named {watch.name!r}"
        names.add(watch.name)
        yield from (f"watch {watch.name!r}: {fault}" for fault in _watch(watch))
    yield from _shared_branches(config.watch)
    if config.sweep != "0 * * * *":
        try:
            next(slow_imports.cronsim.CronSim(config.sweep, datetime.now(UTC)))
        except (slow_imports.cronsim.CronSimError, StopIteration) as error:
            yield f"sweep is {config.sweep!r}, which is no cron expression that ever fires: {error}"


def _shared_branches(watches: list[Watch]) -> Iterator[str]:
    owners: dict[object, str] = {}
    unnamed: dict[object, list[tuple[str, str]]] = {}
    for watch in watches:
        for branch in dict.fromkeys(map(watch.branch_for, watch.branches)):
            others = [owners.setdefault((watch.repo, branch), watch.name)]
            if "{watch}" not in watch.pull_request.branch:
                earlier = unnamed.setdefault(watch.repo, [])
                others += [name for b, name in earlier if fnmatchcase(b, branch) or fnmatchcase(branch, b)]
                earlier.append((branch, watch.name))
            if other := next((name for name in others if name != watch.name), None):
                yield f"watches {other!r} and {watch.name!r} share the branch {branch}; add {{watch}}"


def _watch(watch: Watch) -> Iterator[str]:
    yield from _file("", watch.file, watch.section)
    yield from _branches("branches", watch.branches)
    if isinstance(watch.python, FromTarget):
        yield from _from_target("python", watch.python)
    else:
        yield from _pythons("python", watch.python)
    for index, upstream in enumerate(watch.upstream):
        yield from _file(f"upstream[{index}].", upstream.file, upstream.section)
        yield from _branches(f"upstream[{index}].branches", upstream.branches)
    seen: dict[str, str] = {}
    for key, pin in watch.pins.items():
        if not is_glob(key) and not re.fullmatch(NAME, key):
            yield f"pins.{key} is neither a package name nor a glob"
        if (other := seen.setdefault(canonicalize_name(key), key)) != key:
            yield f"pins.{other} and pins.{key} name the same package"
        yield from (f"pins.{key}.{fault}" for fault in _pin(pin, watch))
    if watch.install_check:
        yield from (f"install_check.{fault}" for fault in _install_check(watch.install_check))
    yield from (f"pull_request.{fault}" for fault in _pull_request(watch.pull_request, watch))


def _file(prefix: str, path: str, section: str | None = None) -> Iterator[str]:
    if inside_path(path) != path:
        yield f"{prefix}file is {path!r}; it must be a plain path from the repository's root, such as a/b.txt"
    if section and (fault := format_for(path).section_fault(path, section)):
        yield f"{prefix}section {fault}"


def _pythons(key: str, versions: list[str]) -> Iterator[str]:
    for version in versions:
        if not PYTHON.fullmatch(version):
            yield f'{key} holds {version!r}; write a version such as "3.12", or "3.14t"'


def _branches(key: str, branches: list[str] | FromTarget) -> Iterator[str]:
    if isinstance(branches, FromTarget):
        yield from _from_target(key, branches)
    else:
        yield from (
            f"{key} holds {b!r}, which is no branch name" for b in branches if not is_branch(b, glob=True)
        )


def _from_target(key: str, wanted: FromTarget) -> Iterator[str]:
    yield from _file(f"{key}.", wanted.file)
    if bool(wanted.variable) == bool(wanted.pattern):
        yield f"{key} needs either variable or pattern"
    if wanted.pattern:
        try:
            if not re.compile(wanted.pattern).groups:
                yield f"{key}.pattern needs a group in brackets: its text is what is taken"
        except (re.error, RecursionError, OverflowError) as error:
            yield f"{key}.pattern is no regular expression: {error}"
        # The engine unrolls counted repeats before any time limit applies.
        repeats = 1
        for count in re.findall(r"\{(\d{1,12})", wanted.pattern):
            repeats *= max(int(count), 1)
        if repeats > 100_000:
            yield f"{key}.pattern repeats too much: its counts may multiply to 100,000 at most"


def _pin(pin: PinConfig, watch: Watch) -> Iterator[str]:
    if pin.source and not _may_be_tracked(pin.source, watch):
        yield f"source is {pin.source!r}, which no [[watch.upstream]] tracks; write owner/repo@branch"
    if pin.policy == "repair" and not watch.install_check:
        yield "policy is 'repair', which needs a [watch.install_check] table"
    if pin.until:
        yield from (f"until{fault}" for fault in _until(pin.until, watch))


def _until(until: Until, watch: Watch) -> Iterator[str]:
    if not (until.pr or until.probe or until.date or until.released):
        yield " needs one of pr, probe, date and released"
    if until.pr and not (pull_ref(until.pr) and re.fullmatch(r"[!-~]+", until.pr)):
        yield f".pr is {until.pr!r}; write owner/repo#123"
    if until.probe:
        yield from _file(".probe.", until.probe.file)
        if not (until.probe.contains or until.probe.lacks):
            yield ".probe needs contains, lacks or both"
    if until.released:
        try:
            if (line := parse_line(until.released)).opaque or line.marker:
                yield ".released takes a name and versions, with no URL or marker"
        except ValueError as error:
            yield f".released is {until.released!r}: {error}"
    for branch in until.branches or ():
        if not _may_be_tracked(branch, watch):
            yield f".branches holds {branch!r}, which no [[watch.upstream]] tracks; write owner/repo@branch"


def _may_be_tracked(where: str, watch: Watch) -> bool:
    """Lists that come from the target, and globs, are checked again once they have been read."""
    for upstream in watch.upstream:
        branch, named = branch_part(where, upstream.repo.name, upstream.file)
        if named or "@" not in where:
            if isinstance(upstream.branches, FromTarget) or is_glob(branch):
                return True
            if is_among(branch, upstream.branches):
                return True
    return False


def _install_check(check: InstallCheck) -> Iterator[str]:
    for exclusion in check.exclude:
        yield from _pythons("exclude", [exclusion.python] if exclusion.python else [])
        if not (exclusion.python or exclusion.platform or exclusion.branch):
            yield "exclude holds an empty table, which would exclude everything"
    for url in filter(None, (check.index_url, *check.extra_index_urls)):
        if not re.fullmatch(r"(https?://[^/\s]|file:///)\S*", url):
            yield f"index_url or extra_index_urls holds {url!r}, which is no http, https or file URL"
    if not check.glibc.startswith("2."):
        yield f'glibc is {check.glibc!r}; write a version such as "2.28"'


def _pull_request(request: PullRequest, watch: Watch) -> Iterator[str]:
    yield from _template("title", request.title, ("summary", "watch", "base"))
    yield from _template("branch", request.branch, ("watch", "base"))
    if not is_branch(watch.branch_for("base")):
        yield f"branch is {request.branch!r}, which makes no branch name"
    if "{base}" not in request.branch and (len(set(watch.branches)) > 1 or any(map(is_glob, watch.branches))):
        yield "branch needs {base}, since the watch has several base branches"
    if any(watch.branch_for(base) == base for base in watch.branches):
        yield "branch must not be the base branch itself"
    if request.issue and not re.fullmatch(rf"({SLUG})?#\d+|https?://\S+/issues/\d+", request.issue):
        yield f"issue is {request.issue!r}; write #123, owner/repo#123 or the issue's address"


def _template(key: str, template: str, names: tuple[str, ...]) -> Iterator[str]:
    try:
        good = all(
            name is None or (name in names and not spec and not conversion)
            for _, name, spec, conversion in Formatter().parse(template)
        )
    except ValueError:
        good = False
    if not good:
        yield f"{key} is {template!r}; in braces it may hold only {', '.join(names)}"
