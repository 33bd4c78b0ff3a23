"""The one door to git: working trees, and copies of remote repositories in the cache."""
