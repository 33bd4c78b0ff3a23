"""Small pieces of English."""

from collections.abc import Iterable, Sequence


def listed(words: Sequence[str]) -> str:
    """`a, b and c`."""
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} and {words[-1]}"


def counted(number: int, noun: str) -> str:
    """`1 pin`, `2 pins`, `2 branches`."""
    if number == 1:
        return f"1 {noun}"
    ending = "es" if noun.endswith("ch") else "s"
    return f"{number} {noun}{ending}"


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters as they are."""
    return text[:1].upper() + text[1:]


def some_of(names: Iterable[str], most: int) -> str:
    """`a, b and 7 more`. No name is repeated."""
    distinct = list(dict.fromkeys(names))
    if len(distinct) <= most + 1:
        return listed(distinct)
    return listed([*distinct[:most], f"{len(distinct) - most} more"])
