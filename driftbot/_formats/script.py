"""Shell scripts."""

import re

from driftbot._formats.embedded.builder import DocumentBuilder, EmbeddedFormat
from driftbot._formats.interface import File
from driftbot._formats.shell.dialects import POSIX_SHELL
from driftbot._formats.shell.reader import Script, ShellReader, mentions_an_installer

SHEBANG = rf"#!\s*(?:\S*/env\s+(?:-\S+\s+)*)?{POSIX_SHELL}(?!\S)"


def has_shell_shebang(data: bytes) -> bool:
    return re.match(SHEBANG, data[:200].decode("utf-8-sig", errors="replace")) is not None


class ShellScript(EmbeddedFormat):
    """The install commands of a script for sh, bash or zsh."""

    def takes(self, path: str) -> bool:
        return path.lower().endswith((".sh", ".bash", ".zsh"))

    def is_worth_parsing(self, file: File) -> bool:
        return mentions_an_installer(file)

    def read(self, builder: DocumentBuilder) -> None:
        shell = ShellReader(builder)
        shell.read(Script(builder.whole))
        shell.variables.finish()
