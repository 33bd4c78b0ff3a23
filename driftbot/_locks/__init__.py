"""Renews locks with their real tools: changed files in, changed files or an error out."""
