"""Read the Docs' configs."""

from driftbot._formats.ci.scripts import CiFormat, YamlScripts
from driftbot._formats.embedded.builder import DocumentBuilder
from driftbot._formats.shell.dialects import POSIX
from driftbot._formats.yaml_tree import parse_yaml


class ReadTheDocs(CiFormat):
    """The install commands in `build.commands` and `build.jobs`."""

    def read(self, builder: DocumentBuilder) -> None:
        scripts = YamlScripts(builder)
        build = parse_yaml(builder)["build"]
        scripts.read(build, "commands", POSIX)
        for jobs in (build["jobs"], build["jobs"]["build"]):
            for name in jobs.pairs:
                scripts.read(jobs, name, POSIX)
        scripts.finish()
