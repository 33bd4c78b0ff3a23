"""Reads locks: to follow one as a source, and to tell what a renewal has moved."""
