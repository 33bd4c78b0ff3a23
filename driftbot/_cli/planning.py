"""`plan`, `apply` and `run`."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import click

from driftbot import _log
from driftbot._cli.checkouts import working_tree
from driftbot._cli.common import chosen_watches, config_option, log_options, open_session, watch_option
from driftbot._config.schema import Watch
from driftbot._config_source import find_config
from driftbot._errors import DriftbotError, UsageError
from driftbot._policy.results import FINDING_KINDS
from driftbot._report.result import Result
from driftbot._running import Run
from driftbot._text import explain
from driftbot._watcher.watcher import WorkingTree

_FORMATS = click.Choice(("text", "json", "markdown", "html"))
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_base_option = click.option("--base", metavar="BRANCH", help="The base branch that the checkout stands for.")


@click.command()
@config_option
@watch_option
@click.option("--format", "form", type=_FORMATS, default="text", show_default=True)
@click.option("--checkout", type=_FOLDER, help="Read the target from this working tree.")
@_base_option
@click.option("--check", is_flag=True, help="Exit with 1 if the plan has edits.")
@click.option(
    "--fail-on",
    type=click.Choice(FINDING_KINDS),
    metavar="KIND",
    multiple=True,
    help="Exit with 1 if there is such a finding; may be repeated.",
)
@log_options()
def plan(
    config_name: str | None,
    names: Sequence[str],
    form: str,
    checkout: Path | None,
    base: str | None,
    check: bool,
    fail_on: Sequence[str],
) -> None:
    """Show what a run would do. Writes nothing but its cache, and needs no token."""
    if base and not checkout:
        raise UsageError("--base goes with --checkout")
    with _prepared(config_name, names, checkout=checkout, base=base) as (runner, watches, _):
        results = runner.over(watches)
    _report(results, form, done=False, local=bool(checkout))
    has_edits = any(result.plan.changes for result in results)
    has_finding = any(finding.kind in fail_on for result in results for finding in result.findings)
    _exit(results, flagged=(check and has_edits) or has_finding)


@click.command()
@config_option
@watch_option
@click.option("--checkout", type=_FOLDER, default=".", show_default=True, help="The working tree to edit.")
@_base_option
@log_options()
def apply(config_name: str | None, names: Sequence[str], checkout: Path, base: str | None) -> None:
    """Write the plan's edits into a working tree."""
    results: list[Result] = []
    with _prepared(config_name, names, checkout=checkout, base=base) as (runner, watches, tree):
        assert tree
        # One after another, since two watches may edit the same file.
        for result in (result for watch in watches for result in runner.over([watch])):
            try:
                tree.checkout.write(result.plan.changes)
            except DriftbotError as error:
                result = replace(result, write_errors=[explain(error)])
            results.append(result)
    for result in results:
        name = result.plan.snapshot.watch.name
        for fault in result.errors:
            click.echo(f"{name}: error: {fault}", err=True)
        for decision in () if result.errors else result.plan.edited:
            path = decision.pin.parts[0][0].path
            click.echo(explain(f"{path}: {decision.action} {decision.package}: {decision.detail}"))
        if not (result.errors or result.plan.changes):
            click.echo(f"{name}: no edits")
    _exit(results)


@click.command()
@config_option
@watch_option
@click.option("--format", "form", type=_FORMATS, help="[default: text on a terminal, else only what changed]")
@log_options()
def run(config_name: str | None, names: Sequence[str], form: str | None) -> None:
    """Plan, then open, update or close pull requests. This is what cron calls."""
    with _prepared(config_name, names, write=True) as (runner, watches, _):
        results = runner.over(watches)
    _report(results, form or ("text" if sys.stdout.isatty() else "news"), done=True, local=False)
    _exit(results)


@contextmanager
def _prepared(
    config_name: str | None,
    names: Sequence[str],
    *,
    write: bool = False,
    checkout: Path | None = None,
    base: str | None = None,
) -> Iterator[tuple[Run, list[Watch], WorkingTree | None]]:
    with open_session() as session:
        settings = session.settings
        config = find_config(config_name, settings.server_url, (Path(), checkout or Path())).load(session)
        watches, tree = chosen_watches(config, names), None
        if write and not settings.has_credentials:
            raise UsageError(
                "`run` needs GH_TOKEN, or DRIFTBOT_APP_ID and a private key; `plan` needs neither"
            )
        if checkout:
            watches, tree = working_tree(checkout, watches, base, settings.git_timeout)
        yield Run(session, config, write=write, tree=tree), watches, tree


def _report(results: Sequence[Result], form: str, *, done: bool, local: bool) -> None:
    if form == "json":
        from driftbot._report.json import render_json

        click.echo(render_json(results))
    elif form == "markdown":
        from driftbot._report.markdown import render_markdown

        click.echo(render_markdown(results, done=done))
    elif form == "html":
        from driftbot._report.html import render_html

        click.echo(render_html(results, done=done).encode())
    else:
        from driftbot._report.text import print_news, print_text, terminal

        if form == "news":
            print_news(terminal(), results)
        else:
            print_text(terminal(), results, done=done)
    if form not in ("text", "news"):
        for result in results:
            for fault in result.errors:
                _log.error(fault, watch=result.plan.snapshot.watch.name)
    if os.environ.get("GITHUB_ACTIONS") == "true":
        _tell_actions(results, done=done, local=local)


def _tell_actions(results: Sequence[Result], *, done: bool, local: bool) -> None:
    from driftbot._report.actions import annotations
    from driftbot._report.markdown import render_markdown

    for result in results:
        here = local or result.plan.snapshot.watch.repo.is_named(os.environ.get("GITHUB_REPOSITORY", ""))
        for line in annotations(result, in_this_repository=here):
            click.echo(line, err=True)  # the runner reads both streams, and stdout may be JSON
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with Path(summary).open("ab") as file:
                file.write(render_markdown(results, done=done).encode()[:1_000_000] + b"\n")  # it takes 1 MiB
        except OSError as error:
            _log.warning("the step summary was not written", cause=error.strerror)


def _exit(results: Sequence[Result], *, flagged: bool = False) -> None:
    click.get_current_context().exit(3 if any(result.errors for result in results) else int(flagged))
