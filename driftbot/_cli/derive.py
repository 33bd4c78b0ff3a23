"""`derive`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import click
from packaging.utils import canonicalize_name

from driftbot._cli.common import config_option, log_options, open_session, watch_option
from driftbot._config.repos import Repo
from driftbot._config.settings import Settings
from driftbot._discover.guessing import remote_name
from driftbot._env.upstreams import named_files
from driftbot._formats.listing import load_listing
from driftbot._local.checkout import Checkout
from driftbot._pins.cells import EVERYWHERE
from driftbot._pins.entry import Entry
from driftbot._pins.line import Line
from driftbot._pins.markers import confined
from driftbot._pins.pin import Pin
from driftbot._policy.tracked import Tracked
from driftbot._util.errors import UsageError
from driftbot._util.safe_text import printable
from driftbot._watcher.config_source import parse_address


@click.command()
@click.argument("words", nargs=-1, metavar="BRANCH [PACKAGE]...")
@config_option
@watch_option
@click.option(
    "--file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Read this file in a checkout. Needs no config, and BRANCH may be left out.",
)
@click.option("--constraints", is_flag=True, help="Leave extras out, since `pip install -c` refuses them.")
@log_options()
def derive(
    words: Sequence[str], config_name: str | None, names: Sequence[str], file: Path | None, constraints: bool
) -> None:
    """Print a branch's lines, for `pip install -r` or `-c`.

    BRANCH is owner/repo@branch, or owner/repo@branch:path where there is no config.
    """
    has_branch = bool(words) and (file is None or "@" in words[0])
    with open_session() as session:
        if file:
            files = [_local(file, words[0] if has_branch else None, session.settings)]
        elif has_branch:
            files = named_files(session, words[0], config_name, names)
        else:
            raise UsageError("give a branch: driftbot derive owner/repo@branch [PACKAGE]...")
    packages: list[str] = list(dict.fromkeys(map(canonicalize_name, words[has_branch:])))
    if missing := [package for package in packages if all(package not in f.listing.pins for f in files)]:
        raise UsageError(
            f"{files[0].where} {' and '.join(f.file for f in files)} does not list {', '.join(missing)}"
        )
    _check_agreement(files, packages)
    for source in files:
        everything = [
            package for package, pin in source.listing.pins.items() if constraints or not pin.constraint
        ]
        for package in packages or everything:
            for line in _lines(source, package, constraints):
                click.echo(printable(line))


def _lines(source: Tracked, package: str, constraints: bool) -> Iterator[str]:
    if pin := source.listing.pins.get(package):
        yield (
            f"# Source: {source.origin}" if source.commit else f"# Source: {source.file}, at no known commit"
        )
        yield from dict.fromkeys(str(_line(entry, pin, constraints)) for entry in pin.entries)


def _line(entry: Entry, pin: Pin, constraints: bool) -> Line:
    line = entry.line
    if constraints:
        return replace(line, head=pin.package) if line.extras else line
    if not entry.constraint or line.opaque:
        return line
    # As a requirement, a constraint's line would install the package where nothing asks for it.
    asked = [other.line.marker for other in pin.entries if not other.constraint]
    return line.with_marker(confined(line.marker, asked))


def _check_agreement(files: Sequence[Tracked], packages: Sequence[str]) -> None:
    for one, other in combinations(files, 2):
        for package in packages or one.listing.pins:
            ours, theirs = (file.listing.values(package, EVERYWHERE) for file in (one, other))
            if any(a.excludes(b) for a, b in {(v, theirs[c]) for c, v in ours.items() if c in theirs}):
                raise UsageError(
                    f"{one.file} and {other.file} rule each other out for {package}; "
                    f"name one, as in {one.where}:{one.file}"
                )


def _local(file: Path, where: str | None, settings: Settings) -> Tracked:
    file = file.resolve()
    top = Checkout(file.parent, settings.git_timeout).ask("rev-parse", "--show-toplevel")
    checkout = Checkout(Path(top) if top else file.parent, settings.git_timeout)
    path = file.relative_to(checkout.root).as_posix()
    if where and (address := parse_address(where, settings.server_url)):
        repo, branch = address.repo, address.branch
    elif where:
        raise UsageError(f"{where!r} is not owner/repo@branch")
    else:
        repo, branch = Repo(remote_name(checkout, settings.server_url) or ".", ""), checkout.branch() or ""
    listing = load_listing(checkout.read, path, "the checkout's")
    # The commit is named only if it really holds these lines.
    changed = checkout.ask("status", "--porcelain", "--ignored", "--", *listing.documents)
    return Tracked(repo, branch, "" if changed else checkout.commit() or "", path, listing)
