"""Dates and times as people write them."""

from contextlib import suppress
from datetime import UTC, date, datetime, time


def moment_of(text: str) -> datetime | None:
    """A date means the end of that day. Without a zone, a time is in UTC, as those of indexes and CI are."""
    with suppress(ValueError):
        return datetime.combine(date.fromisoformat(text), time.max, UTC)
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(text)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None


def spelled(moment: datetime) -> str:
    """The end of a day is written as its date alone."""
    moment = moment.astimezone(UTC)
    return f"{moment:%Y-%m-%d}" if moment.time() == time.max else f"{moment:%Y-%m-%d %H:%M}"
