"""The markers of locked packages, cut down to what they say about Pythons and platforms."""

from driftbot._pins.marker_tree import Comparison, Tree, tree_of
from driftbot._pins.markers import all_of, any_of, nesting
from driftbot._util import limits

_CHOICES = ("extra", "extras", "dependency_groups")


def without_extras(marker: str) -> str:
    """Where the package is installed if the extra or group that needs it is asked for."""
    if nesting(marker) > limits.MARKER_NESTING:
        return marker
    tree = tree_of(marker)
    if any(comparison.variable in _CHOICES for comparison in tree.comparisons()):
        return _text(tree)
    return marker


def either(markers: list[str]) -> str:
    """Where any of them holds. The empty marker holds everywhere."""
    if "" in markers:
        return ""
    return any_of(*markers)


def _text(tree: Tree) -> str:
    if isinstance(tree, Comparison):
        return "" if tree.variable in _CHOICES else str(tree)
    if tree.word == "or":
        return either([_text(term) for term in tree.terms if not _is_a_conflict(term)])
    return all_of(*map(_text, tree.terms))


def _is_a_conflict(tree: Tree) -> bool:
    """uv adds `or (extra == 'a' and extra == 'b')` for two extras that are never installed together."""
    if isinstance(tree, Comparison) or tree.word != "and":
        return False
    return all(test.variable == "extra" and test.operator == "==" for test in tree.comparisons())
