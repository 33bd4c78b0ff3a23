"""A short, stable name for any values."""

import hashlib


def digest(*parts: object) -> str:
    """It must never change: the queue's file is found by it, and pull requests hold it."""
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()[:32]
