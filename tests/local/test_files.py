"""Writing several files: all of them or none, whatever happens meanwhile."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

from driftbot._formats.changes import FileChange
from driftbot._local.files import write_changes
from driftbot._util.errors import WriteError

CHANGES = [FileChange("a", b"old", b"new"), FileChange("b", None, b"new"), FileChange("c", b"old", b"new")]
INTERRUPTED = """
import os, sys
from pathlib import Path
from driftbot._formats.changes import FileChange
from driftbot._local.files import write_changes

root, number, event = sys.argv[1:]
sys.addaudithook(lambda name, _: name == event and os.kill(os.getpid(), int(number)))
write_changes(Path(root), [FileChange(name, b"old", b"new") for name in "ac"])
"""


@pytest.fixture
def root(tmp_path):
    folder = (tmp_path / "work").resolve()
    folder.mkdir()
    for name in "ac":
        (folder / name).write_text("old")
    return folder


def content(root):
    return {path.name: path.is_file() and path.read_text() for path in root.iterdir()}


@pytest.mark.parametrize(
    ("number", "event"),
    [(signal.SIGTERM, "tempfile.mkdtemp"), (signal.SIGTERM, "os.rename"), (signal.SIGINT, "os.rename")],
)
def test_a_signal_takes_effect_once_every_file_is_written(root, number, event):
    command = [sys.executable, "-c", INTERRUPTED, root, str(number.value), event]
    assert subprocess.run(command, capture_output=True).returncode == -number
    assert content(root) == {"a": "new", "c": "new"}


def test_a_file_that_changes_at_the_last_moment_stays_and_the_others_go_back(root, monkeypatch):
    replace = Path.replace

    def replace_while_someone_saves(source, target):
        (root / "c").write_text("theirs")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", replace_while_someone_saves)
    with pytest.raises(WriteError, match="c has changed since it was read"):
        write_changes(root, CHANGES)
    assert content(root) == {"a": "old", "c": "theirs"}


@pytest.mark.parametrize("path", ["env/x", "node_modules/x", "link/x", "../x"])
def test_a_place_that_is_not_the_projects_own_is_refused(root, path):
    for name in ("env", "node_modules", "real"):
        (root / name).mkdir()
    (root / "env/pyvenv.cfg").touch()
    (root / "link").symlink_to("real")
    with pytest.raises(WriteError, match="will not write"):
        write_changes(root, [*CHANGES, FileChange(path, None, b"new")])
    assert (root / "a").read_text() == "old"
    assert not (root / path).exists()
