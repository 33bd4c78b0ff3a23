import subprocess

import pytest

from driftbot._formats.changes import FileChange


@pytest.mark.parametrize(
    ("old", "new"),
    [
        pytest.param(b'version = "1"\n', b'version = "2"\n', id="a file that no format reads"),
        pytest.param(None, b"a\nb", id="a new file"),
        pytest.param(b"", b"a\n", id="an empty file"),
    ],
)
def test_git_applies_the_diff(tmp_path, old, new):
    if old is not None:
        (tmp_path / "uv.lock").write_bytes(old)
    subprocess.run(
        ["git", "apply"], input=FileChange("uv.lock", old, new).diff.encode(), cwd=tmp_path, check=True
    )
    assert (tmp_path / "uv.lock").read_bytes() == new
