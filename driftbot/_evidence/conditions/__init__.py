"""The kinds of `until`: whether the reason for a temporary pin has ended."""
