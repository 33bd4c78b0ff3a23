"""Replaces files whole or not at all."""

import os
import shutil
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory


def replace_files(contents: Mapping[Path, bytes]) -> None:
    """All are written aside before the first is moved into place, so a full disk changes none."""
    with ExitStack() as cleanup:
        drafts: dict[Path, Path] = {}
        for path, data in contents.items():
            folder = cleanup.enter_context(TemporaryDirectory(dir=path.parent, prefix=".driftbot-"))
            drafts[path] = Path(folder, path.name)
            with drafts[path].open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            _copy_owner(path, drafts[path])
            shutil.copymode(path, drafts[path])
        for path, draft in drafts.items():
            draft.replace(path)


def _copy_owner(original: Path, draft: Path) -> None:
    """Anyone may give a file to a group of their own, but only root may give it to another user."""
    status = original.stat()
    with suppress(PermissionError):
        os.chown(draft, -1, status.st_gid)
        os.chown(draft, status.st_uid, -1)
