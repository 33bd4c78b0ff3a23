"""This machine: working trees, the git program, the cache, locks and the user's index settings."""
