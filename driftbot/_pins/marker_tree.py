"""A marker as a tree, so that it can be negated, and judged where only some of its variables are known.

packaging has checked the text, and judges each comparison. It offers no tree of its own.
"""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from msgspec import Struct
from packaging.markers import Marker, UndefinedComparison, UndefinedEnvironmentName

_OPERAND = r"""'[^']*'|"[^"]*"|[\w.]+"""
_TOKEN = re.compile(rf"\s*(?:([()]|and\b|or\b)|({_OPERAND})\s*([<>=!~]=+|[<>]|not\s+in|in)\s*({_OPERAND}))")
_OPPOSITES = {"==": "!=", "<": ">=", ">": "<=", "in": "not in"}
_OPPOSITES |= {opposite: operator for operator, opposite in _OPPOSITES.items()}

Environment = Mapping[str, str]


class Comparison(Struct, frozen=True):
    """One test, such as `os_name == "nt"`."""

    left: str
    operator: str
    right: str

    def __str__(self) -> str:
        return f"{self.left} {self.operator} {self.right}"

    @property
    def variable(self) -> str:
        name = self.right if _is_quoted(self.left) else self.left
        # PEP 345's spellings are still read.
        return "platform_python_implementation" if name == "python_implementation" else name.replace(".", "_")

    @property
    def literal(self) -> str:
        return (self.left if _is_quoted(self.left) else self.right)[1:-1]

    def comparisons(self) -> Iterator["Comparison"]:
        yield self

    def holds(self, environment: Environment) -> bool | None:
        """None means that the environment does not say."""
        value = environment.get(self.variable)
        return None if value is None else _compared(self, value)

    def negated(self) -> "Comparison | None":
        """None means that no marker can say the opposite, as for `~=`."""
        opposite = _OPPOSITES.get(self.operator)
        return Comparison(self.left, opposite, self.right) if opposite else None


class Junction(Struct, frozen=True):
    """Several markers, joined by "and" or by "or"."""

    word: str
    terms: tuple["Comparison | Junction", ...]

    def __str__(self) -> str:
        texts = (f"({term})" if isinstance(term, Junction) else str(term) for term in self.terms)
        return f" {self.word} ".join(texts)

    def comparisons(self) -> Iterator[Comparison]:
        for term in self.terms:
            yield from term.comparisons()

    def holds(self, environment: Environment) -> bool | None:
        """One true term settles an "or", and one false term an "and", whatever else is unknown."""
        decisive = self.word == "or"
        answers = {term.holds(environment) for term in self.terms}
        if decisive in answers:
            return decisive
        return None if None in answers else not decisive

    def negated(self) -> "Junction | None":
        terms = [term.negated() for term in self.terms]
        if None in terms:
            return None
        return Junction("and" if self.word == "or" else "or", tuple(filter(None, terms)))


Tree = Comparison | Junction


@lru_cache(maxsize=4096)
def tree_of(marker: str) -> Tree:
    """The empty marker is an "and" of nothing, which always holds."""
    tokens: list[str | Comparison] = []
    for word, left, operator, right in _TOKEN.findall(marker):
        tokens.append(word or Comparison(left, " ".join(operator.split()), right))
    return _parsed(iter(tokens))


def _parsed(tokens: Iterator[str | Comparison]) -> Tree:
    """Read up to the closing bracket. "and" binds more tightly than "or"."""
    alternatives: list[list[Tree]] = [[]]
    for token in tokens:
        if isinstance(token, Comparison):
            alternatives[-1].append(token)
        elif token == "(":
            alternatives[-1].append(_parsed(tokens))
        elif token == "or":
            alternatives.append([])
        elif token == ")":
            break
    return _joined("or", [_joined("and", terms) for terms in alternatives])


def _joined(word: str, terms: list[Tree]) -> Tree:
    return terms[0] if len(terms) == 1 else Junction(word, tuple(terms))


def _is_quoted(operand: str) -> bool:
    return operand.startswith(("'", '"'))


@lru_cache(maxsize=65536)
def _compared(comparison: Comparison, value: str) -> bool | None:
    try:
        # Unlike `evaluate`, this takes nothing from the machine that driftbot runs on.
        return _marker(comparison).evaluate_prepared({comparison.variable: value})
    except (UndefinedComparison, UndefinedEnvironmentName, ValueError):
        return None


@lru_cache(maxsize=4096)
def _marker(comparison: Comparison) -> Marker:
    return Marker(str(comparison))
