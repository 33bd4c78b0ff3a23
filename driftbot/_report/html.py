"""The dashboard as one page that needs nothing else."""

from collections.abc import Sequence
from importlib.resources import files

import jinja2

from driftbot._policy.decisions import Decision
from driftbot._policy.tracked import branch_list
from driftbot._report import sentences
from driftbot._report.columns import pin_on
from driftbot._report.grid import Grid
from driftbot._report.markup import file_url
from driftbot._report.names import places_of
from driftbot._report.overview import Overview
from driftbot._report.pins import newsworthy, temporary_pins, the_rest
from driftbot._report.result import Result
from driftbot._report.sections import sections
from driftbot._report.view import View
from driftbot._util.safe_text import printable, redact

_MOST_ROWS = 60


def render(results: Sequence[Result], view: View) -> str:
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=_safe_to_show,
    )
    environment.tests["linkable"] = lambda url: str(url).startswith(("https://", "http://"))
    template = environment.from_string(files(__package__).joinpath("dashboard.html").read_text("utf-8"))
    return template.render(
        sections=sections(results, everything=view.everything),
        view=view,
        sentences=sentences,
        grid_of=Grid,
        branch_list=branch_list,
        file_url=file_url,
        pin_on=pin_on,
        places_of=places_of,
        rows_of=_rows,
        temporary_pins=temporary_pins,
        the_rest=the_rest,
    )


def _safe_to_show(value: object) -> object:
    """What a macro has made is HTML already, and its pieces have been through here."""
    return value if hasattr(value, "__html__") else printable(redact(str(value)))


def _rows(overview: Overview, view: View) -> list[Decision]:
    """The pins of the grid, those with news first. Hundreds of routine ones are only counted."""
    news = newsworthy(overview.decisions, overview.snapshot)
    if len(overview.decisions) > _MOST_ROWS and not view.everything:
        return news
    with_news = {decision.pin for decision in news}
    return news + [decision for decision in overview.decisions if decision.pin not in with_news]
