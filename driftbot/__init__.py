"""Keeps one project's pins honest against another's.

The public interface is the `driftbot` command. Every module that starts with an underscore is private.
"""

__version__ = "0.1.0"
__all__ = ["__version__"]
