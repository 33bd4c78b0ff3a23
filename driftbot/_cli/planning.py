"""What `plan`, `apply` and `run` share."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from driftbot._cli.common import chosen_watches, open_session
from driftbot._config.schema import Watch
from driftbot._pipeline.run import Run
from driftbot._pipeline.working_tree import working_tree
from driftbot._report.result import Result
from driftbot._util import log
from driftbot._util.errors import UsageError
from driftbot._watcher.config_source import find_config
from driftbot._watcher.watcher import WorkingTree

REPORT_FORMATS = click.Choice(("text", "json", "markdown", "html"))
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
base_option = click.option("--base", metavar="BRANCH", help="The base branch that the checkout stands for.")


@contextmanager
def prepared(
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


def report(results: Sequence[Result], form: str, *, done: bool, local: bool) -> None:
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
                log.error(fault, watch=result.plan.snapshot.watch.name)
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
            log.warning("the step summary was not written", cause=error.strerror)


def finish(results: Sequence[Result], *, flagged: bool = False) -> None:
    click.get_current_context().exit(3 if any(result.errors for result in results) else int(flagged))
