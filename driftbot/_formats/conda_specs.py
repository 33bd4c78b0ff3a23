"""conda's way to write versions, as far as it means the same as a PEP 440 range."""

import re

from driftbot._pins.line import Line, parse_line
from driftbot._pins.values import Value

_RELEASE = r"\d+(?:\.\d+)*"
_NOT_ON_AN_INDEX = r"python|python[-_](abi|gil|freethreading)|cpython|pypy[\d.]*"

# In conda's channels these are C libraries or programs, whose versions are not those of the Python packages.
_NAMESAKES = ("blosc", "eccodes", "graphviz", "igraph", "lmdb", "redis", "tzdata", "wget", "xxhash", "zstd")


def conda_line(name: str, versions: str) -> Line | None:
    """None for what is no Python package, and for what PEP 440 cannot say, such as a build or a choice."""
    if re.fullmatch(_NOT_ON_AN_INDEX, name) or name in _NAMESAKES:
        return None
    clauses = []
    for clause in versions.split(","):
        if clause.strip() in ("", "*"):
            continue
        found = re.fullmatch(
            rf"\s*([<>=!~]=|[<>=]|)\s*({_RELEASE}(?:(?:a|b|rc|\.post)\d+)?)(\.?\*)?\s*", clause
        )
        if found is None:
            return None
        operator, version, star = found.groups()
        # `=1.2` takes every 1.2.x, while `==1.2` and a version alone take only that one.
        wildcard = ".*" if (star and operator not in (">=", "<")) or operator == "=" else ""
        clauses.append(("==" if operator in ("", "=") else operator) + version + wildcard)
    try:
        return parse_line(name + ",".join(clauses))
    except ValueError:
        return None


def after_name(value: Value) -> str | None:
    """As in `numpy=1.26`. Pre-releases and local labels are named otherwise in conda's channels."""
    if series := re.fullmatch(rf"==({_RELEASE})\.\*", value.text):
        return f"={series[1]}"
    clauses = value.text.split(",")
    if value.bare or all(re.fullmatch(rf"([<>=!~]=|[<>]){_RELEASE}|!={_RELEASE}\.\*", c) for c in clauses):
        return value.text
    return None


def alone(value: Value) -> str | None:
    """As in Pixi's `numpy = "1.26.*"`."""
    if series := re.fullmatch(rf"==({_RELEASE}\.\*)", value.text):
        return series[1]
    return "*" if value.bare else after_name(value)


def after_space(value: Value) -> str | None:
    """As in `numpy 1.26.*`."""
    if value.bare:
        return ""
    text = alone(value)
    return text and f" {text}"
