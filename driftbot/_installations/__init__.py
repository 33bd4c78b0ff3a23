"""Looks after the repositories where the App is installed, each under its own config."""
