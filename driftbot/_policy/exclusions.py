"""The cells that `install_check.exclude` leaves out."""

from driftbot._config.schema import InstallCheck
from driftbot._pins.cells import Cell
from driftbot._policy.tracked import TrackedFile


def is_excluded(check: InstallCheck, file: TrackedFile, cell: Cell) -> bool:
    for exclusion in check.exclude:
        same_python = exclusion.python in (None, cell.python)
        same_platform = exclusion.platform in (None, cell.platform)
        if same_python and same_platform and (exclusion.branch is None or file.matches(exclusion.branch)):
            return True
    return False
