"""Makes real git repositories and a real package index out of made-up contents."""

import io
import zipfile
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from driftbot._git.bare import BareRepository


def commit(host: Path, where: str, files: Mapping[str, str], days_ago: int = 0) -> None:
    """Add a commit to `owner/repo@branch`, creating either as needed."""
    slug, branch = where.split("@")
    repository = BareRepository(host / f"{slug}.git", timeout=60)
    if not repository.exists():
        repository.create()
    repository.add_sample_commit(branch, files, ago(days_ago))


def ago(days: int) -> datetime:
    return datetime.now(UTC) - timedelta(days=days)


def wheel(name: str, version: str, requires: Sequence[str] = (), more: Sequence[str] = ()) -> bytes:
    """A wheel that holds metadata and no code. `more` has further lines of metadata."""
    headers = ("Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}", *more)
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        text = "\n".join((*headers, *(f"Requires-Dist: {line}" for line in requires), ""))
        folder = f"{name.replace('-', '_')}-{version}.dist-info"
        archive.writestr(f"{folder}/METADATA", text)
        archive.writestr(f"{folder}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr(f"{folder}/RECORD", "")
    return data.getvalue()


def release(
    index: Path, name: str, version: str, tags: Sequence[str], requires: Sequence[str], days_ago: int
) -> None:
    """Publish a source archive, and a wheel for each tag."""
    folder, stem = index / name, f"{name.replace('-', '_')}-{version}"
    folder.mkdir(parents=True, exist_ok=True)
    files = {f"{stem}-{tag}.whl": wheel(name, version, requires) for tag in tags} | {f"{stem}.tar.gz": b""}
    with (folder / "index.html").open("a") as page:
        for filename, data in files.items():
            (folder / filename).write_bytes(data)
            page.write(
                f'<a href="{filename}" data-upload-time="{ago(days_ago):%Y-%m-%dT%H:%M:%SZ}">{filename}</a>\n'
            )
