"""`scan --offline` on generated repositories."""

import json
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench.measuring import Cost, driftbot, median, verdict
from bench.renovate import renovate
from tests.world import World

_FILES = 1136
"""TheRock has that many."""
_PINS = 100
_MANAGERS = "pip_requirements pep621 pip_setup setup-cfg poetry pixi pre-commit dockerfile github-actions"

_STEP = """\
      - name: Step {n}
        if: ${{{{ inputs.stage != 'skip' }}}}
        env:
          BUILD_DIR: ${{{{ github.workspace }}}}/build/{n}
        run: |
          python build_tools/stage_{n}.py --build-dir "$BUILD_DIR" \\
            --family ${{{{ inputs.family }}}}
"""
_FUNCTION = 'stage_{n}() {{\n  if [ -d "$1/{n}" ]; then\n    cmake --build "$1/{n}" -j "$(nproc)"\n  fi\n}}\n'


def _repeated(template: str, times: int) -> str:
    return "".join(template.format(n=n) for n in range(times))


def _project(number: int) -> dict[str, str]:
    """The files of one project. Of its 100 pins, two are temporary and one is a copy that has drifted."""
    pins = (f"p{number}-{n % 70}=={1 + n % 70}.0" for n in range(_PINS - 4))

    def some(count: int, between: str = " ", quote: str = "") -> str:
        return between.join(f"{quote}{next(pins)}{quote}" for _ in range(count))

    files = {
        "requirements.txt": "# Unpin once the build works without pkg_resources.\nsetuptools<82\nwheel==2\n",
        "docs/requirements.txt": "wheel==1  # same as ../requirements.txt\nsphinx<9  # 9.0 crashes\n",
    }
    for n in range(8):
        files[f"tools/t{n}/requirements.txt"] = "six\n" + some(7, "\n") + "\n"
    for n in range(4):
        listed = some(3, ",\n    ", '"')
        files[f"packages/p{n}/pyproject.toml"] = (
            f'[project]\nname = "p{n}"\ndependencies = [\n    {listed}\n]\n'
        )
    for n in range(8):
        install = f"RUN pip install {some(4)}\n" if n < 4 else ""
        files[f"docker/d{n}.Dockerfile"] = (
            "FROM ubuntu:24.04\n" + _repeated("RUN ./step_{n}.sh\n", 30) + install
        )
    for n in range(60):
        install = f"      - run: pip install {some(1)}\n" if n < 8 else ""
        install += "      - run: pip install -r requirements.txt\n" if n % 2 else ""
        head = "on: push\njobs:\n  build:\n    runs-on: ubuntu-24.04\n    steps:\n"
        head += "      - uses: actions/checkout@v4\n"
        files[f".github/workflows/w{n}.yml"] = head + install + _repeated(_STEP, 25)
    for n in range(30):
        install = f"python3 -m pip install {some(1)}\n" if n < 4 else ""
        files[f"scripts/s{n}.sh"] = "#!/bin/bash\n" + _repeated(_FUNCTION, 15) + install
    others = ("m{}.py", "m{}_test.py", "m{}.cmake", "d{}/CMakeLists.txt", "m{}.md", "m{}.patch", "m{}.toml")
    for n in range(_FILES - len(files)):
        files[f"src/part{n % 40}/{others[n % len(others)].format(n)}"] = f"x = {n}\n" * 20
    return files


def _checkout(world: World, name: str, projects: int) -> Path:
    """The first project is at the root, and each further one in a folder of its own."""
    files = _project(0)
    for number in range(1, projects):
        files |= {f"projects/{number}/{path}": text for path, text in _project(number).items()}
    world.host.commit(f"acme/{name}@main", files)
    folder: Path = world.clone(f"acme/{name}@main", name)
    # Renovate's local platform is not to ask the remote about anything.
    subprocess.run(["git", "-C", folder, "remote", "remove", "origin"], check=True)
    return folder


def _check(world: World, folder: Path, projects: int) -> None:
    answer = json.loads(driftbot(world, "scan", folder, "--offline", "--format", "json").output)
    assert len(answer["pins"]) == _PINS * projects
    assert sum(pin["since"] is not None for pin in answer["pins"]) == 2 * projects
    assert sum(finding["kind"] == "drifted-copy" for finding in answer["findings"]) == projects


def scan(world: World) -> Iterator[str]:
    """`scan --offline` (text) beside Renovate's extraction, on a generated checkout of TheRock's size: 1,136
    files, of which 60 are workflows of 180 lines, and 100 pins. In turn, median of 15."""
    folder = _checkout(world, "rock", 1)
    _check(world, folder, 1)
    yield from beside_renovate(world, folder, "p0-0")


def beside_renovate(world: World, folder: Path, package: str) -> Iterator[str]:
    """Both programs must find the package, so that neither is timed doing nothing."""
    assert package in driftbot(world, "scan", folder, "--offline", "--all").output, "driftbot found no pin"
    config = world.folder / "renovate-config.json"
    config.write_text(json.dumps({"enabledManagers": _MANAGERS.split(), "pre-commit": {"enabled": True}}))
    env = {"RENOVATE_REQUIRE_CONFIG": "ignored", "RENOVATE_CONFIG_FILE": str(config)}
    extract = "--dry-run=extract"
    assert package in renovate(folder, extract, env=env).output, "Renovate found no pin"

    def cold_scan() -> Cost:
        shutil.rmtree(world.folder / "cache")
        return driftbot(world, "scan", folder, "--offline")

    rounds = [
        (renovate(folder, extract, env=env), driftbot(world, "scan", folder, "--offline"), cold_scan())
        for _ in range(15)
    ]
    theirs, ours, cold = map(median, zip(*rounds, strict=True))
    yield f"driftbot {ours}; Renovate {theirs}"
    yield f"driftbot with an empty cache {cold}, {theirs.seconds / cold.seconds:.1f} times as fast"
    faster, lighter = theirs.seconds / ours.seconds, theirs.mib / ours.mib
    yield verdict(faster >= 10, f"10 times as fast ({faster:.1f})")
    yield verdict(lighter >= 8, f"1/8 of the memory (1/{lighter:.1f})")


def tree(world: World) -> Iterator[str]:
    """`scan --offline` on 9, then 90 such projects in one checkout, so that pins grow with the files. Median
    of 3."""
    costs = []
    for projects in (9, 90):
        folder = _checkout(world, f"tree{projects}", projects)
        _check(world, folder, projects)
        costs.append(median(driftbot(world, "scan", folder, "--offline") for _ in range(3)))
        yield f"{_FILES * projects:,} files and {_PINS * projects:,} pins: {costs[-1]}"
    small, large = costs
    ratio = large.seconds / small.seconds
    yield verdict(large.mib < 200, "under 200 MiB")
    yield verdict(ratio <= 10, f"at most 10 times the time ({ratio:.1f})")
