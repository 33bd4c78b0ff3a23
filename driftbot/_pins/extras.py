"""What a release requires when it is installed with some of its extras."""

from collections.abc import Collection, Sequence

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from driftbot._pins.line import Line, parse_line
from driftbot._pins.marker_tree import Comparison, Junction, Tree, tree_of


def required_lines(package: str, requirements: Sequence[str], extras: Collection[str]) -> list[Line]:
    """A release's `requirements` as lines of a file, whose markers no longer speak of extras.

    Raises ValueError if one of them is invalid.
    """
    published = [parse_line(str(Requirement(text))) for text in requirements]
    lines = []
    # An extra such as `all` often asks for the package itself with other extras, and perhaps with a marker.
    asked: list[tuple[str, frozenset[Tree]]] = [(extra, frozenset()) for extra in ("", *sorted(extras))]
    for extra, markers in asked:
        for line in published:
            rest = _given_extra(tree_of(line.marker), extra)
            if rest is False:
                continue
            conditions = markers if rest is True else markers | {rest}
            if line.package != package:
                lines.append(line.with_marker(_all_of(conditions)))
                continue
            for other in sorted(line.extras):
                if not any(name == other and known <= conditions for name, known in asked):
                    asked.append((other, conditions))
    return list({str(line): line for line in lines}.values())


def _given_extra(tree: Tree, extra: str) -> Tree | bool:
    """What is left of a marker once the extra is known."""
    if isinstance(tree, Comparison):
        if tree.variable != "extra":
            return tree
        is_named = canonicalize_name(tree.literal) == extra
        return is_named != (tree.operator in ("!=", "not in"))
    decisive = tree.word == "or"
    terms = [_given_extra(term, extra) for term in tree.terms]
    if any(term is decisive for term in terms):
        return decisive
    left = tuple(term for term in terms if not isinstance(term, bool))
    if not left:
        return not decisive
    return left[0] if len(left) == 1 else Junction(tree.word, left)


def _all_of(markers: Collection[Tree]) -> str:
    if len(markers) == 1:
        return str(next(iter(markers)))
    return str(Junction("and", tuple(sorted(markers, key=str))))
