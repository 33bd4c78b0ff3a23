"""What a config of the right shape can still get wrong."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from math import prod

from packaging.utils import canonicalize_name

from driftbot._config.pull_request_checks import pull_request_faults
from driftbot._config.repos import Repo
from driftbot._config.schema import (
    Config,
    FromTarget,
    InstallCheck,
    PinConfig,
    Ref,
    Until,
    Upstream,
    Watch,
)
from driftbot._formats.registry import format_for
from driftbot._pins.cells import PYTHON
from driftbot._pins.line import NAME, parse_line
from driftbot._util.names import SLUG, branch_part, inside_path, is_among, is_branch, is_glob
from driftbot._util.records import replace
from driftbot._util.words import listed

_REFERENCE = re.compile(
    rf"(?:({SLUG})?#|<?https?://[^/\s]+/{SLUG}/(pull|issues)/)[0-9]{{1,9}}(?!\w)[!-~]*", re.ASCII
)


def faults(config: Config) -> Iterator[str]:
    names: set[str] = set()
    for watch in config.watch:
        if watch.name in names:
            yield f"two watches are named {watch.name!r}"
        names.add(watch.name)
        yield from _within(f"watch {watch.name!r}: ", _watch(watch))
    yield from _shared_branches(config.watch)
    if config.sweep != "0 * * * *":
        import cronsim

        try:
            next(cronsim.CronSim(config.sweep, datetime.now(UTC)))
        except (cronsim.CronSimError, StopIteration) as error:
            yield f"sweep is {config.sweep!r}, which is no cron expression that ever fires: {error}"


def _file(prefix: str, path: str, section: str | None = None) -> Iterator[str]:
    if inside_path(path) != path:
        yield f"{prefix}file is {path!r}; it must be a plain path from the repository's root, such as a/b.txt"
    if section and (fault := format_for(path).section_fault(path, section)):
        yield f"{prefix}section {fault}"


def _pythons(key: str, versions: list[str]) -> Iterator[str]:
    for version in versions:
        if not PYTHON.fullmatch(version):
            yield f'{key} holds {version!r}; write a version such as "3.12", or "3.14t"'


def _shared_branches(watches: list[Watch]) -> Iterator[str]:
    """Two watches with one branch would overwrite each other's pull request."""
    owners: dict[object, str] = {}
    unnamed: dict[object, list[tuple[str, str]]] = {}
    for watch in watches:
        for branch in dict.fromkeys(watch.branch_for(base, "*") for base in watch.branches):
            others = [owners.setdefault((watch.repo, branch), watch.name)]
            if "{watch}" not in watch.pull_request.branch_template:
                earlier = unnamed.setdefault(watch.repo, [])
                others += [name for b, name in earlier if fnmatchcase(b, branch) or fnmatchcase(branch, b)]
                earlier.append((branch, watch.name))
            if other := next((name for name in others if name != watch.name), None):
                yield f"watches {other!r} and {watch.name!r} share the branch {branch}; add {{watch}}"


def _within(key: str, found: Iterable[str]) -> Iterator[str]:
    """Faults that start with a key, with the key of their table in front."""
    return (f"{key}{fault}" for fault in found)


def _watch(watch: Watch) -> Iterator[str]:
    yield from _targets(watch)
    yield from _branches("branches", watch.branches)
    if isinstance(watch.python, FromTarget):
        yield from _within("python", _from_target(watch.python))
    else:
        yield from _pythons("python", watch.python)
    for index, upstream in enumerate(watch.upstream):
        yield from _within(f"upstream[{index}]", _upstream(upstream))
    packages = [watch.repo_of(upstream) for upstream in watch.upstream if upstream.package]
    if len(set(packages)) < len(packages):
        yield "upstream names a package twice; name it once, with all its extras"
    seen: dict[str, str] = {}
    for key, pin in watch.pins.items():
        if not is_glob(key) and not re.fullmatch(NAME, key):
            yield f"pins.{key} is neither a package name nor a glob"
        other = seen.setdefault(canonicalize_name(key), key)
        if other != key:
            yield f"pins.{other} and pins.{key} name the same package"
        yield from _within(f"pins.{key}.", _pin(pin, watch))
        yield from _globs(f"pins.{key}.files", pin.files)
    if watch.install_check:
        yield from _within("install_check.", _install_check(watch.install_check))
    yield from _within("pull_request.", pull_request_faults(watch.pull_request, watch))


def _globs(key: str, globs: list[str]) -> Iterator[str]:
    for glob in globs:
        if inside_path(glob) != glob.removesuffix("/"):
            yield f"{key} holds {glob!r}; write a glob from the repository's root, such as docs/**"
        yield from _glob(key, glob)


def _targets(watch: Watch) -> Iterator[str]:
    if bool(watch.file) == bool(watch.files):
        yield 'it needs either file or files; files = ["**"] is the whole repository'
    if watch.file:
        yield from _file("", watch.file, watch.section)
    if watch.files and watch.section:
        yield "section goes with file; under files, every section is read"
    if watch.exclude and not watch.files:
        yield "exclude goes with files"
    for key, globs in (("files", watch.files), ("exclude", watch.exclude)):
        yield from _globs(key, globs)
    for index, pattern in enumerate(watch.pattern):
        yield from _file(f"pattern[{index}].", pattern.file)
        yield from _glob(f"pattern[{index}].file", pattern.file)
        if not re.fullmatch(NAME, pattern.package):
            yield f"pattern[{index}].package is {pattern.package!r}, which is no package name"
        yield from _within(f"pattern[{index}]", _pattern(pattern.pattern))
        if re.compile(pattern.pattern).groups > 1:
            yield f"pattern[{index}].pattern may have only one group; write the others as (?:…)"


def _glob(key: str, glob: str) -> Iterator[str]:
    """These forms of other tools would match nothing, and so leave in what they were meant to leave out."""
    if glob.startswith("!"):
        yield f"{key} holds {glob!r}, but a glob cannot be negated; list what to leave out in exclude"
    if re.search(r"\{[^{}]*,[^{}]*\}", glob):
        yield f"{key} holds {glob!r}, but braces are not expanded; write one glob for each choice"


def _upstream(upstream: Upstream) -> Iterator[str]:
    if upstream.package:
        if upstream != Upstream(package=upstream.package):
            yield " takes no other key beside package"
        if not re.fullmatch(rf"{NAME}(\[{NAME}(, *{NAME})*\])?", upstream.package):
            yield f".package is {upstream.package!r}; write a name and no version, such as vllm[audio]"
        return
    if not upstream.file:
        yield " needs either file or package"
        return
    yield from _file(".", upstream.file, upstream.section)
    if upstream.branches and upstream.ref:
        yield " takes either branches or ref, not both"
    if not (upstream.branches or upstream.ref or upstream.is_same_repo):
        yield " needs either branches or ref"
    yield from _branches(".branches", upstream.branches)
    if isinstance(upstream.ref, Ref):
        yield from _within(".ref", _ref(upstream.ref))
        if upstream.ref.submodule and upstream.is_same_repo:
            yield " follows a submodule, so it needs that submodule's repo"
    elif upstream.ref and not is_branch(upstream.ref):
        yield f".ref is {upstream.ref!r}, which is no tag or commit; for a glob, write {{ latest = … }}"


def _ref(ref: Ref) -> Iterator[str]:
    if len([way for way in (ref.file, ref.submodule, ref.latest) if way]) != 1:
        yield " needs one of file, submodule and latest"
    if ref.file:
        yield from _from_target(FromTarget(ref.file, ref.variable, ref.pattern))
    elif ref.variable or ref.pattern or ref.format != "{}":
        yield " takes variable, pattern and format only beside file"
    if ref.format.count("{}") != 1 or re.search("[{}]", ref.format.replace("{}", "")):
        yield f'.format is {ref.format!r}; it must hold {{}} once, as in "v{{}}"'
    if ref.submodule and inside_path(ref.submodule) != ref.submodule:
        yield f".submodule is {ref.submodule!r}; it must be a plain path from the repository's root"
    if ref.latest and not is_branch(ref.latest, glob=True):
        yield f'.latest is {ref.latest!r}; write a glob of tags, such as "v*"'


def _branches(key: str, branches: list[str] | FromTarget) -> Iterator[str]:
    if isinstance(branches, FromTarget):
        yield from _within(key, _from_target(branches))
        return
    for branch in branches:
        if not is_branch(branch, glob=True):
            yield f"{key} holds {branch!r}, which is no branch name"


def _from_target(wanted: FromTarget) -> Iterator[str]:
    yield from _file(".", wanted.file)
    if bool(wanted.variable) == bool(wanted.pattern):
        yield " needs either variable or pattern"
    if wanted.pattern:
        yield from _pattern(wanted.pattern)


def _pattern(pattern: str) -> Iterator[str]:
    try:
        if not re.compile(pattern).groups:
            yield ".pattern needs a group in brackets: its text is what is taken"
    except (re.error, RecursionError, OverflowError) as error:
        yield f".pattern is no regular expression: {error}"
    # The engine unrolls counted repeats before any time limit applies.
    if prod(max(int(count), 1) for count in re.findall(r"\{(\d{1,12})", pattern)) > 100_000:
        yield ".pattern repeats too much: its counts may multiply to 100,000 at most"


def _pin(pin: PinConfig, watch: Watch) -> Iterator[str]:
    if pin.source and not _may_be_tracked(pin.source, watch):
        yield f"source is {pin.source!r}, which no [[watch.upstream]] tracks; write owner/repo@branch"
    if pin.policy in ("follow", "mirror") and not watch.upstream:
        yield f"policy is {pin.policy!r}, which needs a [[watch.upstream]]"
    if pin.policy == "repair" and not watch.install_check:
        yield "policy is 'repair', which needs a [watch.install_check] table"
    if pin.policy == "mirror" and not watch.file:
        yield "policy is 'mirror', which needs file, not files"
    if pin.policy == "mirror" and len(watch.upstream) > 1 and not pin.source:
        yield "policy is 'mirror', which needs one source; set source to one of the upstreams"
    if pin.until:
        yield from _within("until", _until(pin.until, watch))


def _until(until: Until, watch: Watch) -> Iterator[str]:
    if replace(until, branches=None, package=None) == Until():
        kinds = [key for key in until.__struct_fields__ if key not in ("branches", "package")]
        yield f" needs one of {listed(kinds)}"
    for key, reference in (("pr", until.pr), ("issue", until.issue)):
        if reference and not _REFERENCE.fullmatch(reference):
            yield f".{key} is {reference!r}; write owner/repo#123, #123 or its address"
    if until.probe:
        yield from _file(".probe.", until.probe.file)
        if not (until.probe.contains or until.probe.lacks):
            yield ".probe needs contains, lacks or both"
    if until.released:
        yield from _requirement(".released", until.released, needs_version=False)
    if until.supports:
        yield from _name(".supports.by", until.supports.by)
        yield from _requirement(".supports.what", until.supports.what, needs_version=True)
    if until.python:
        yield from _requirement(".python", f"python{until.python}", needs_version=True)
    if until.package:
        yield from _name(".package", until.package)
        if not (until.pr or until.issue):
            yield ".package goes with pr or issue"
    for branch in until.branches or ():
        if not _may_be_tracked(branch, watch):
            yield f".branches holds {branch!r}, which no [[watch.upstream]] tracks; write owner/repo@branch"


def _name(key: str, text: str) -> Iterator[str]:
    if not re.fullmatch(NAME, text):
        yield f"{key} is {text!r}, which is no package name"


def _requirement(key: str, text: str, *, needs_version: bool) -> Iterator[str]:
    try:
        line = parse_line(text)
    except ValueError as error:
        yield f"{key} is {text!r}: {error}"
        return
    if line.opaque or line.marker:
        yield f"{key} takes a name and versions, with no URL or marker"
    elif needs_version and line.value.bare:
        yield f"{key} needs an operator and a version, such as >=3.11"


def _may_be_tracked(where: str, watch: Watch) -> bool:
    """What is read from the target, and globs, are checked again once they have been read."""
    for upstream in watch.upstream:
        repo = watch.repo_of(upstream)
        if repo.is_package and Repo.of_package(where) == repo:
            return True
        branch, is_named = branch_part(where, repo.name, upstream.file)
        if not is_named and "@" in where:
            continue
        if isinstance(upstream.branches, FromTarget) or isinstance(upstream.ref, Ref) or is_glob(branch):
            return True
        names = upstream.branches or (watch.branches if upstream.is_same_repo else [])
        if branch == upstream.ref or is_among(branch, names):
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
    for path in check.files_installed_with:
        yield from _file("installed_with: a ", path)
    for text in check.requirements_installed_with:
        try:
            parse_line(text)
        except ValueError as error:
            yield f"installed_with holds {text!r}: {error}"
