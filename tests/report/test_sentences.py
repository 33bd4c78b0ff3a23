"""Every fact has its words."""

import importlib
import pkgutil

import pytest

import driftbot
from driftbot._report import sentences
from driftbot._report.sentences import advice, describe, summary
from driftbot._report.sentences.dispatch import TOPICS
from driftbot._util.fact import Fact

ONLY_FIELDS_OF_OTHERS = {"Commit", "CapOrigin", "TemporaryCap", "OfferDoesNotHelp"}


@pytest.fixture(scope="module", autouse=True)
def every_module():
    for module in pkgutil.walk_packages(driftbot.__path__, "driftbot."):
        # The scripts run beside a lock tool, in an environment of its own.
        if "._locks.scripts." not in module.name:
            importlib.import_module(module.name)


def test_every_fact_can_be_described():
    speechless = [kind for kind in Fact.__subclasses__() if kind not in describe.registry]
    assert {kind.__name__ for kind in speechless} <= ONLY_FIELDS_OF_OTHERS


def test_every_topic_can_be_loaded():
    modules = {module.name for module in pkgutil.iter_modules(sentences.__path__)}
    assert modules - {"dispatch", "statuses"} == set(TOPICS)


@pytest.mark.parametrize("question", [advice, summary])
def test_all_the_words_for_a_fact_stand_in_one_topic(question):
    for kind, answer in question.registry.items():
        if issubclass(kind, Fact):
            assert answer.__module__ == describe.registry[kind].__module__, kind
