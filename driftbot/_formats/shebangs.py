"""What a script's first line says of its language."""

import re

POSIX_SHELL = r"(?:\S*/)?(?:ba|da|z|k|a)?sh"
SHELL_SHEBANG = rf"#!\s*(?:\S*/env\s+(?:-\S+\s+)*)?{POSIX_SHELL}(?!\S)"
_PYTHON_SHEBANG = rb"#!.*\b(?:python|uv run|pipx run)"


def has_shell_shebang(data: bytes) -> bool:
    return re.match(SHELL_SHEBANG, data[:200].decode("utf-8-sig", errors="replace")) is not None


def has_python_shebang(data: bytes) -> bool:
    return re.match(_PYTHON_SHEBANG, data[:200]) is not None
