"""Short ways to publish a release, to plan a folder, and to read a pin's answer."""

import json

from click.testing import CliRunner

from driftbot._cli import main
from driftbot._demo.samples import wheel
from tests.package_index import ANY
from tests.world import decision, watch_text


def publish(index, name, version, *requires, day=None, home=None, **options):
    """`day` is when it was uploaded, and `home` the address that its metadata names."""
    index.publish(name, version, requires=requires, **options)
    if home:
        filename = f"{name.replace('-', '_')}-{version}-{ANY}.whl"
        index.files[filename] = wheel(name, version, requires, [f"Project-URL: Source, {home}"])
    for file in index.projects[name]:
        if day and f"-{version}" in file["filename"]:
            file["upload-time"] = f"{day}T12:00:00.000000Z"


def answer(entry, package="numpy"):
    return decision(entry, package)["until"]["answer"]


def why(entry, package="numpy"):
    return "; ".join(item["detail"] for item in decision(entry, package)["until"]["evidence"])


class Project:
    """A folder with a watch that has no upstream. It tests Python 3.11 to 3.13 on Linux and Windows."""

    def __init__(self, index, folder):
        self.index, self.folder, self.work = index, folder, folder / "work"

    def publish(self, *args, **options):
        publish(self.index, *args, **options)

    def plan(self, files, config="", status=0, **keys):
        """`files` may be the text of req.txt alone. Where a trial is due, its entry is the one given."""
        for name, text in ({"req.txt": files} if isinstance(files, str) else files).items():
            (self.work / name).parent.mkdir(parents=True, exist_ok=True)
            (self.work / name).write_text(text)
        (self.folder / "driftbot.toml").write_text(f"version = 1\n{watch_text(config, (), **keys)}")
        return json.loads(self.cli("plan", "--format", "json", status=status))["watches"][-1]

    def cli(self, *args, status=0):
        done = CliRunner().invoke(main, [*args, "--checkout", str(self.work)])
        assert done.exit_code == status, done.output
        return done.stdout

    def applied(self, name="req.txt"):
        """The file after `apply`. A second plan must be empty."""
        self.cli("apply")
        self.cli("plan", "--check")
        return (self.work / name).read_text()
