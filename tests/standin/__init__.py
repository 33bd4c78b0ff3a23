"""A stateful stand-in for GitHub: real bare repositories behind git's HTTP transport and the REST API."""

from .forge import Issue, Pull, Refused
from .host import Host, executable, submodule, symlink
from .server import GitHub

__all__ = ["GitHub", "Host", "Issue", "Pull", "Refused", "executable", "submodule", "symlink"]
