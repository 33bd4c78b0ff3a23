"""Clients for git, GitHub and the package index, and their caches."""
