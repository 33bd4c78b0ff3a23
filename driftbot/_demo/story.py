"""What happens to the sample repositories, step by step."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from driftbot._demo.samples import commit, release

_APP, _NIGHTLY, _RELEASE = "sample/app@main", "sample/torch@nightly", "sample/torch@release/2.12"
_OLDER, _SERVICE = "sample/torch@release/2.11", "sample/service@main"
_CONFIG = """\
version = 1

[[watch]]
name = "tests"
repo = "sample/app"
file = "requirements-test.txt"
python = ["3.12", "3.13"]
upstream = [{{ repo = "sample/torch", branches = ["nightly", "release/2.12"], file = "ci.txt" }}]

[watch.pins.numpy]
policy = "follow"
source = "sample/torch@nightly"
until.pr = "sample/torch#101"
until.probe = {{ file = "ops.py", contains = "fill = 247", lacks = "fill = -9" }}

[[watch]]
name = "wheels"
repo = "sample/torch"
branches = ["release/2.11"]
file = "docs.txt"
python = ["3.12", "3.13"]
upstream = [{{ repo = "sample/torch", branches = ["release/*"], file = "docs.txt" }}]
pins."*".policy = "repair"
install_check = {{ transitive = true, index_url = "{index}" }}

[[watch]]
name = "image"
repo = "sample/service"
files = ["**"]
python = ["3.12"]
"""
_DOCKERFILE = """\
FROM python:3.12
RUN pip install "numba>=0.60"
# Remove the cap once numba supports numpy 2.3.
RUN pip install "numpy>={floor},<2.3"
"""
_BROKEN, _FIXED = {"ops.py": "fill = -9\n"}, {"ops.py": "fill = 247\n"}


class Scene(NamedTuple):
    """One step of the story, and the watch that is planned in it."""

    caption: str
    watch: str = "tests"
    show_body: bool = False
    checkout: str | None = None
    """The branch to check out, if the step runs in a working tree."""
    is_scan: bool = False
    """Whether that working tree is scanned, and no watch is planned."""


def config_for(index: Path) -> str:
    return _CONFIG.format(index=index.as_uri())


def scenes(host: Path, index: Path) -> Iterator[Scene]:
    """Sets each scene up just before it is yielded."""
    yield from _a_copied_pin(host)
    yield from _a_missing_wheel(host, index)
    yield from _a_forgotten_cap(host, index)


def _a_copied_pin(host: Path) -> Iterator[Scene]:
    commit(host, _APP, {"requirements-test.txt": "pytest==9.0.3\nnumpy\n"})
    commit(host, _NIGHTLY, _pins("1.26.2", "2.1.2") | _BROKEN)
    commit(host, _RELEASE, {"ci.txt": "numpy==2.1.2\npytest==9.0.3\n"} | _BROKEN)
    yield Scene("numpy is a bare name, and upstream pins it: copy the pins")

    commit(host, _NIGHTLY, _pins("1.26.4", "2.1.2"))
    yield Scene("Upstream moves: re-sync", show_body=True)

    commit(host, _NIGHTLY, _pins("1.26.4", "2.5.1") | _FIXED)
    yield Scene("The fix reaches nightly only, which moves to the numpy that breaks the release branch: keep")

    commit(host, _RELEASE, _FIXED)
    yield Scene("The fix reaches every branch: drop")


def _a_missing_wheel(host: Path, index: Path) -> Iterator[Scene]:
    linux = "manylinux_2_17_x86_64"
    release(index, "scikit-image", "0.22.0", [f"cp312-cp312-{linux}"], ["networkx>=2.8"])
    release(index, "scikit-image", "0.26.0", [f"cp31{n}-cp31{n}-{linux}" for n in (2, 3)], ["networkx>=3"])
    for version in ("2.8.8", "3.5"):
        release(index, "networkx", version, ["py3-none-any"])
    commit(host, _OLDER, {"docs.txt": "networkx==2.8.8\n#Description: graphs\n\nscikit-image==0.22.0\n"})
    commit(host, _RELEASE, {"docs.txt": "networkx==3.5\n#Description: graphs\n\nscikit-image==0.26.0\n"})
    yield Scene("A pin has no wheel for Python 3.13, and a sibling branch has the fix: repair", "wheels")


def _a_forgotten_cap(host: Path, index: Path) -> Iterator[Scene]:
    commit(host, _SERVICE, {"Dockerfile": _DOCKERFILE.format(floor="2.0")}, days_ago=400)
    commit(host, _SERVICE, {"Dockerfile": _DOCKERFILE.format(floor="2.2")}, days_ago=30)
    for version in ("2.2.6", "2.3.5"):
        release(index, "numpy", version, ["py3-none-any"])
    release(index, "numba", "0.61.2", ["py3-none-any"], ["numpy>=1.24,<2.3"])
    caption = "In another project, `driftbot scan --write` finds an old cap in a Dockerfile"
    yield Scene(caption, checkout=_SERVICE, is_scan=True)

    release(index, "numba", "0.62.0", ["py3-none-any"], ["numpy>=1.24,<2.4"])
    caption = "numba makes the release that the cap waited for: lift the cap, and keep the floor"
    yield Scene(caption, "image", show_body=True, checkout=_SERVICE)


def _pins(older: str, newer: str) -> dict[str, str]:
    lines = (f'numpy=={older}; python_version < "3.13"', f'numpy=={newer}; python_version >= "3.13"')
    return {"ci.txt": "\n".join((*lines, "pytest==9.0.3\n"))}
