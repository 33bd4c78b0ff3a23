"""Plumbing that every layer uses: errors, limits, logs, names and text."""
