"""Every fact has its words."""

import importlib
import pkgutil

import driftbot
from driftbot._report.sentences import describe
from driftbot._util.fact import Fact

ONLY_FIELDS_OF_OTHERS = {"Commit", "CapOrigin", "TemporaryCap", "OfferDoesNotHelp"}


def test_every_fact_can_be_described():
    for module in pkgutil.walk_packages(driftbot.__path__, "driftbot."):
        importlib.import_module(module.name)
    speechless = [
        kind for kind in Fact.__subclasses__() if describe.dispatch(kind) is describe.dispatch(object)
    ]
    assert {kind.__name__ for kind in speechless} <= ONLY_FIELDS_OF_OTHERS
