"""PowerShell scripts and batch files."""

from driftbot._formats.embedded.builder import DocumentBuilder, EmbeddedFormat
from driftbot._formats.interface import File
from driftbot._formats.shell.dialects import CMD, CMD_COMMENT_MARKS, POWERSHELL
from driftbot._formats.shell.reader import Script, ShellReader, mentions_an_installer


class PowerShellScript(EmbeddedFormat):
    """The install commands of a script or module."""

    dialect = POWERSHELL

    def is_worth_parsing(self, file: File) -> bool:
        return mentions_an_installer(file)

    def read(self, builder: DocumentBuilder) -> None:
        shell = ShellReader(builder, ignores_case=True)
        shell.read(Script(builder.whole, self.dialect))
        shell.variables.finish()


class BatchFile(PowerShellScript):
    """The install commands of a script for cmd.exe."""

    dialect = CMD
    comment_marks = CMD_COMMENT_MARKS
