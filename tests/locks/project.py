"""A project on the stand-in whose locks are made, and checked, by the real tools."""

import hashlib
import io
import os
import subprocess
import sys
import tarfile
from pathlib import Path

from pypi_simple import PYPI_SIMPLE_ENDPOINT
from uv import find_uv_bin

from driftbot._index.settings import index_settings
from driftbot._locks.interface import LockFile
from driftbot._locks.programs import ToolRelease, fetched
from driftbot._locks.registry import tool_for
from driftbot._locks.scratch import Machine
from tests.world import MAIN

REAL_INDEX = index_settings(os.environ).main or PYPI_SIMPLE_ENDPOINT
"""Read before any test is cut off from it."""
MET = "# Until: 2020-01-01"
CAPPED = f'"six",\n    {MET}\n    "idna>=2,<3",'
LONG_AGO = "2020-01-01T00:00:00Z"


def pyproject(dependencies=CAPPED, more="", name="app", version='version = "1"'):
    head = f'[project]\nname = "{name}"\n{version}\nrequires-python = ">=3.11"\n'
    return f"{head}dependencies = [\n    {dependencies}\n]\n{more}"


class Project:
    """At first the index has six 1.0 and idna 2.0. `publish` adds newer ones, once the locks are made."""

    def __init__(self, world, index, tools):
        self.world, self.index, self.tools = world, index, tools
        self.folder = world.folder / "project"
        self.ran = world.folder / "ran"
        self.hostile = f"open({str(self.ran)!r}, 'w').close()\n"
        self.release("six", "1.0")
        self.release("idna", "2.0")

    def release(self, name, version, uploaded=LONG_AGO, **more):
        self.index.publish(name, version, sdist=False, uploaded=uploaded, **more)

    def release_source(self, name, version, files):
        """A release that has no wheel. Its setup.py leaves a trace if it is run."""
        setup = f"{self.hostile}import setuptools\nsetuptools.setup(install_requires=[])\n"
        files = {"PKG-INFO": self.egg_info(name, version), "setup.py": setup} | files
        data = io.BytesIO()
        with tarfile.open(fileobj=data, mode="w:gz") as archive:
            for path, text in files.items():
                member = tarfile.TarInfo(f"{name}-{version}/{path}")
                member.size = len(text.encode())
                archive.addfile(member, io.BytesIO(text.encode()))
        self.index.publish(name, version, tags=(), uploaded=LONG_AGO)
        (listed,) = [
            file for file in self.index.projects[name] if file["filename"] == f"{name}-{version}.tar.gz"
        ]
        self.index.files[listed["filename"]] = data.getvalue()
        listed["hashes"] = {"sha256": hashlib.sha256(data.getvalue()).hexdigest()}

    @staticmethod
    def egg_info(name, version):
        return f"Metadata-Version: 1.1\nName: {name}\nVersion: {version}\n"

    def write(self, files):
        for path, text in files.items():
            (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / path).write_bytes(text.encode())

    def text(self, path):
        return (self.folder / path).read_bytes().decode()

    def fetch(self, requirement):
        cache = self.world.folder / "cache"
        if not (cache / "lock-tools").exists():
            cache.mkdir(exist_ok=True)
            (self.tools / "lock-tools").mkdir(parents=True, exist_ok=True)
            (cache / "lock-tools").symlink_to(self.tools / "lock-tools")
        release = ToolRelease(requirement) if isinstance(requirement, str) else requirement
        return fetched(release, Machine(self.tools, [REAL_INDEX]))

    def run(self, *command, folder="", **variables):
        home = self.world.folder / "home"
        home.mkdir(exist_ok=True)
        env = {"PATH": f"{Path(sys.executable).parent}:{os.defpath}", "HOME": str(home), **variables}
        done = subprocess.run(command, cwd=self.folder / folder, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    def uv(self, arguments, folder="", program=None):
        command = [program or find_uv_bin(), *arguments.split()]
        self.run(*command, folder=folder, UV_DEFAULT_INDEX=self.index.url)

    def tool(self, requirement, arguments, **variables):
        libraries = str(self.fetch(requirement))
        self.run(sys.executable, "-S", "-m", *arguments.split(), PYTHONPATH=libraries, **variables)

    def publish(self, config="", **keys):
        """Commit the files, let newer releases come out, and write the config."""
        paths = [path for path in self.folder.rglob("*") if path.is_file() and ".venv" not in path.parts]
        self.world.host.commit(MAIN, {str(p.relative_to(self.folder)): p.read_bytes() for p in paths})
        self.release("six", "2.0")
        self.release("idna", "3.0")
        self.world.configure(config, **{"tracked": (), "file": None, "files": ["**"]} | keys)

    def apply(self):
        """Gives what `apply` printed. From here on, the project's folder is the edited checkout."""
        self.folder = self.world.clone()
        printed = self.world.cli("apply", "--checkout", self.folder).output
        assert not self.ran.exists()
        return printed

    def versions(self, path):
        lock = LockFile(path, self.text(path).replace("\r\n", "\n"))
        return {p.name: p.version for p in tool_for(lock).packages(lock) if not p.path}

    def changed(self):
        status = subprocess.check_output(["git", "status", "--porcelain"], cwd=self.folder, text=True)
        return sorted(line[3:] for line in status.splitlines())


def stale(entry):
    return [finding["detail"] for finding in entry["findings"] if finding["kind"] == "stale-lock"]
