"""The three things that a report can ask about a fact. The modules beside this one register the answers."""

import threading
from collections.abc import Callable, Mapping
from enum import Enum
from functools import singledispatch
from pkgutil import resolve_name
from typing import Any, Generic, TypeVar

from driftbot._util.fact import Why

Member = TypeVar("Member", bound=Enum)
Words = TypeVar("Words")

TOPICS = (
    "decisions",
    "findings",
    "auto",
    "choices",
    "locks",
    "pull_requests",
    "installs",
    "blame",
    "breakage",
    "conditions",
    "releases",
    "fixes",
)
"""They are loaded in this order until one knows the fact. So all the words for one fact stand in one."""

_loading = threading.Lock()


class _Question(Generic[Words]):
    """Like `singledispatch`, but it first loads the topic that has the words for the fact."""

    def __init__(self, default: Callable[[Any], Words]) -> None:
        self._answer = singledispatch(default)
        self.register = self._answer.register
        self.registry = self._answer.registry

    def __call__(self, fact: object) -> Words:
        _load_words(type(fact))
        return self._answer(fact)


def _load_words(kind: type) -> None:
    with _loading:
        for topic in TOPICS:
            if kind is str or kind in describe.registry:
                return
            resolve_name(f"{__package__}.{topic}:")


@_Question
def describe(fact: Why) -> str:
    """The fact as a clause in lower case, with no full stop. Nothing parses the result."""
    raise NotImplementedError(f"no words are registered for {type(fact).__name__}")


@_Question
def summary(fact: Why) -> str:
    """The same without what `advice` repeats."""
    return describe(fact)


@_Question
def advice(fact: Why) -> str | None:
    """What to do, as an imperative clause, if the fields say more than the finding's kind does."""
    return None


def fixed_sentences(sentences: Mapping[Member, str]) -> None:
    """Register the words for the members of one enum."""
    describe.register(type(next(iter(sentences))), sentences.__getitem__)
