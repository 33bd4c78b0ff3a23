"""The three things that a report can ask about a fact. The modules beside this one register the answers."""

from collections.abc import Mapping
from enum import Enum
from functools import singledispatch
from typing import TypeVar

from driftbot._util.fact import Why

Member = TypeVar("Member", bound=Enum)


@singledispatch
def describe(fact: object) -> str:
    """The fact as a clause in lower case, with no full stop. Nothing parses the result."""
    raise NotImplementedError(f"no words are registered for {type(fact).__name__}")


@singledispatch
def summary(fact: Why) -> str:
    """The same without what `advice` repeats."""
    return describe(fact)


@singledispatch
def advice(fact: Why) -> str | None:
    """What to do, as an imperative clause, if the fields say more than the finding's kind does."""
    return None


def fixed_sentences(sentences: Mapping[Member, str]) -> None:
    """Register the words for the members of one enum."""
    describe.register(type(next(iter(sentences))), sentences.__getitem__)
