"""Tells the folders whose files belong to other projects."""

import os
from pathlib import Path

from driftbot._util.names import INSTALL_FOLDERS

_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


def holds_installed_packages(folder: str | Path) -> bool:
    """Whether it is a virtual or conda environment, site-packages or node_modules."""
    if str(folder).rpartition("/")[2] in INSTALL_FOLDERS:
        return True
    return any(os.path.lexists(f"{folder}/{mark}") for mark in _ENVIRONMENT_MARKS)
