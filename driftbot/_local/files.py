"""Replaces files whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path


def replace_files(contents: Mapping[Path, bytes], *, durable: bool = True) -> None:
    """All are written aside before the first is moved into place, so a full disk changes none."""
    aside: dict[Path, Path] = {}
    try:
        for path, data in contents.items():
            descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=".driftbot-")
            aside[path] = Path(name)
            with os.fdopen(descriptor, "wb") as file:
                file.write(data)
                if durable:
                    file.flush()
                    os.fsync(descriptor)
            if path.exists():
                shutil.copymode(path, name)
        for path, temporary in aside.items():
            temporary.replace(path)
    finally:
        for temporary in aside.values():
            temporary.unlink(missing_ok=True)
