"""Libraries that are slow to import, and that many runs never need.

Start-up is most of a small plan's time. `slow_imports.github.Github(...)` imports the library when that
line first runs, so every module can keep its own imports at the top.
"""

from importlib import import_module
from typing import TYPE_CHECKING

_DOTTED_NAMES = {
    "packaging_metadata": "packaging.metadata",
    "poetry_generic": "poetry.core.constraints.generic",
    "poetry_utils": "poetry.core.packages.utils.utils",
    "poetry_versions": "poetry.core.constraints.version",
    "wcmatch_glob": "wcmatch.glob",
}

if TYPE_CHECKING:
    import configparser as configparser
    import zipfile as zipfile

    import cachetools as cachetools
    import cronsim as cronsim
    import filelock as filelock
    import git as git
    import github as github
    import jinja2 as jinja2
    import json5 as json5
    import packaging.metadata
    import patiencediff as patiencediff
    import poetry.core.constraints.generic
    import poetry.core.constraints.version
    import poetry.core.packages.utils.utils
    import pypi_simple as pypi_simple
    import regex as regex
    import requests as requests
    import rich as rich
    import structlog as structlog
    import tenacity as tenacity
    import tree_sitter as tree_sitter
    import tree_sitter_bash as tree_sitter_bash
    import uv as uv
    import wcmatch.glob
    import yaml as yaml

    import requirements as requirements

    packaging_metadata = packaging.metadata
    poetry_generic = poetry.core.constraints.generic
    poetry_utils = poetry.core.packages.utils.utils
    poetry_versions = poetry.core.constraints.version
    wcmatch_glob = wcmatch.glob
else:

    def __getattr__(name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        return import_module(_DOTTED_NAMES.get(name, name))
