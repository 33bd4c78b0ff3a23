"""The dashboard as one page that needs nothing else."""

from collections.abc import Sequence
from importlib.resources import files

import jinja2

from driftbot._policy.tracked import branch_list
from driftbot._report.causes import causes
from driftbot._report.grid import Grid
from driftbot._report.markup import file_url
from driftbot._report.result import Result
from driftbot._util.safe_text import printable, redact


def render(results: Sequence[Result], *, done: bool) -> str:
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: printable(redact(str(value))),
    )
    environment.tests["linkable"] = lambda url: str(url).startswith(("https://", "http://"))
    template = environment.from_string(files(__package__).joinpath("dashboard.html").read_text("utf-8"))
    return template.render(
        results=results, done=done, grid_of=Grid, causes=causes, file_url=file_url, branch_list=branch_list
    )
