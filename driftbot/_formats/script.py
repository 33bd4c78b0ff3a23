"""Shell scripts."""

from driftbot._formats.embedded.builder import DocumentBuilder, EmbeddedFormat
from driftbot._formats.interface import File
from driftbot._formats.shell.reader import Script, ShellReader, mentions_an_installer


class ShellScript(EmbeddedFormat):
    """The install commands of a script for sh, bash or zsh."""

    def is_worth_parsing(self, file: File) -> bool:
        return mentions_an_installer(file)

    def read(self, builder: DocumentBuilder) -> None:
        shell = ShellReader(builder)
        shell.read(Script(builder.whole))
        shell.variables.finish()
