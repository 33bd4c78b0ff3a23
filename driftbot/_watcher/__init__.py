"""Reads repositories, pull requests and the index into snapshots."""
