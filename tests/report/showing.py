"""Short ways from a plan to what a person or a program is shown."""

import json

from driftbot._pipeline.splitting import split
from driftbot._report.output import OutputFormat, render
from driftbot._report.proposal import propose
from driftbot._report.result import Result
from tests.pure import planned

SERVER = "https://github.com"
FOR_PEOPLE = ["text", "markdown", "html"]
KEEP_PYTEST = 'pins.pytest = { policy = "keep", reason = "a security fix" }'


def results_of(*plans):
    return [Result(part, propose(part, SERVER)) for plan in plans for part in split(plan)]


def shown(*plans, form="text", everything=False):
    return render(results_of(*plans), OutputFormat(form), done=False, everything=everything)


def entries(*plans):
    return json.loads(shown(*plans, form="json"))["watches"]


def findings(*plans):
    return [finding for entry in entries(*plans) for finding in entry["findings"]]


def accept(kind, package="", reason="known"):
    return f'\n[[watch.accept]]\nkind = "{kind}"\npackage = "{package}"\nreason = "{reason}"\n'


def one_of_each(more="", **keys):
    """A note about attrs, a warning about six and an error about pytest, in that order in the file."""
    target = "attrs==2\n# Until: the moon is blue\nsix==1\npytest==9\n"
    upstream = "attrs==1\npytest==7\n"
    return planned(
        target,
        upstream,
        upstream,
        config=KEEP_PYTEST + more,
        installed_before_upstream=True,
        fixed=["unknown"] * 2,
        **keys,
    )
