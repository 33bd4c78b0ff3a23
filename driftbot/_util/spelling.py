"""What a person may have meant to write."""

from collections.abc import Iterable


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The known word that is most like this one, if any is close."""
    from difflib import get_close_matches

    by_lower_case = {candidate.lower(): candidate for candidate in known}
    close = get_close_matches(word.lower(), by_lower_case, n=1, cutoff=0.75)
    return by_lower_case[close[0]] if close else None
