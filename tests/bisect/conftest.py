import io
import json
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from driftbot._cli import main

PYTHON = "{}.{}".format(*sys.version_info)
# A build backend that needs nothing, and writes into the project's folder as setuptools does.
BACKEND = """
import os, zipfile
def build_wheel(folder, *_, **__):
    assert {builds}
    open("litter", "w").close()
    with zipfile.ZipFile(os.path.join(folder, {filename!r}), "w") as wheel:
        for name, text in {files!r}.items():
            wheel.writestr(name, text)
    return {filename!r}
"""
BUILD_SYSTEM = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'


def wheel_files(name, version, requires):
    """A module whose `V` is the major version."""
    metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    return {
        f"{name}.py": f"V = {version.partition('.')[0]}\n",
        f"{name}-{version}.dist-info/METADATA": "\n".join(
            [*metadata, *(f"Requires-Dist: {r}" for r in requires)]
        ),
        f"{name}-{version}.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{name}-{version}.dist-info/RECORD": "",
    }


def sources(name, version, requires, builds=True):
    filename = f"{name}-{version}-py3-none-any.whl"
    backend = BACKEND.format(filename=filename, files=wheel_files(name, version, requires), builds=builds)
    return {"pyproject.toml": BUILD_SYSTEM, "backend.py": backend}


class Project:
    """A folder to run `bisect` in, and an index whose releases can really be installed."""

    def __init__(self, folder, temporary, index):
        self.folder, self.temporary, self.index = folder, temporary, index
        self.sources = sources

    def release(self, name, version, day, *requires, index=None, **options):
        """`day` is one of January 2024."""
        index, data = index or self.index, io.BytesIO()
        with zipfile.ZipFile(data, "w") as wheel:
            for path, text in wheel_files(name, version, requires).items():
                wheel.writestr(path, text)
        index.publish(name, version, sdist=False, uploaded=day and f"2024-01-{day:02}T12:00:00Z", **options)
        index.replace(name, f"{name}-{version}-py3-none-any.whl", data.getvalue())

    def source_release(self, name, version, day, *requires, builds=True):
        data = io.BytesIO()
        with tarfile.open(fileobj=data, mode="w:gz") as archive:
            for path, text in sources(name, version, requires, builds).items():
                member = tarfile.TarInfo(f"{name}-{version}/{path}")
                member.size = len(text)
                archive.addfile(member, io.BytesIO(text.encode()))
        self.index.publish(name, version, tags=(), uploaded=f"2024-01-{day:02}T12:00:00Z")
        self.index.replace(name, f"{name}-{version}.tar.gz", data.getvalue())

    def write(self, files):
        for path, text in files.items():
            (self.folder / path).write_text(text)

    def files(self):
        return {str(p.relative_to(self.folder)): p.read_text() for p in self.folder.rglob("*") if p.is_file()}

    def arguments(self, code, *options):
        ends = ["--good", "2024-01-01", "--bad", "2024-01-31"]
        return ["bisect", "--python", PYTHON, *ends, *options, "--", "python", "-c", code]

    def cli(self, *arguments, status=0):
        done = CliRunner().invoke(main, arguments)
        assert done.exit_code == status, done.output
        assert list(self.temporary.iterdir()) == []
        return done

    def bisect(self, code, *options, status=0):
        return self.cli(*self.arguments(code, *options), status=status)

    def report(self, code, *options, status=0):
        return json.loads(self.bisect(code, "--format", "json", *options, status=status).stdout)

    def caps(self, code, *options):
        return [culprit["cap"] for culprit in self.report(code, *options)["culprits"]]


@pytest.fixture
def project(index, tmp_path, monkeypatch):
    folder, temporary = tmp_path / "project", tmp_path / "tmp"
    folder.mkdir()
    temporary.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv"))
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    return Project(folder, temporary, index)
