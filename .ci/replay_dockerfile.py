"""Replays the Dockerfile's steps in a chroot, for a machine with no container engine. Needs root.

Each stage starts from a minimal Debian with Debian's Python, in place of the image that it names.
"""

import json
import shlex
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

CONTEXT = Path(__file__).resolve().parent.parent
CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"


@dataclass
class Stage:
    root: Path
    user: str = "0"
    folder: str = "/"
    env: dict[str, str] = field(default_factory=lambda: {"PATH": "/usr/local/bin:/usr/sbin:/usr/bin"})
    entrypoint: list[str] = field(default_factory=list)

    def path(self, inside: str) -> Path:
        return self.root / str(Path(self.folder, inside)).lstrip("/")

    def run(self, *command: str) -> str:
        # The mount lasts only as long as the command's own namespace.
        enter = [
            "unshare",
            "--mount",
            "sh",
            "-c",
            'mount -t proc proc "$0/proc" && exec "$@"',
            str(self.root),
        ]
        enter += [
            "chroot",
            f"--userspec={self.user}:{self.user}",
            str(self.root),
            "env",
            "-i",
            "-C",
            self.folder,
        ]
        variables = [f"{name}={value}" for name, value in (self.env | {"PIP_CERT": "/host.crt"}).items()]
        return subprocess.run(
            [*enter, *variables, *command], check=True, stdout=subprocess.PIPE, text=True
        ).stdout


def output(command: str) -> str:
    return subprocess.run(command, shell=True, check=True, stdout=subprocess.PIPE, text=True).stdout


def make_base(root: Path) -> None:
    """The same Debian release and mirror as this machine's."""
    output("apt-get update -qq")
    suite = output(". /etc/os-release && echo $VERSION_CODENAME").strip()
    mirror = output(f"apt-get indextargets --format '$(REPO_URI)' 'Release: {suite}'").split()[0]
    output(f"debootstrap --variant=minbase --include=python3-venv,python-is-python3 {suite} {root} {mirror}")
    shutil.copy("/etc/hosts", root / "etc/hosts")
    shutil.copy(CERTIFICATES, root / "host.crt")
    (root / "etc/apt/apt.conf.d/host").write_text('Acquire::https::CaInfo "/host.crt";\n')


def replay(work: Path) -> Stage:
    make_base(work / "base")
    stages: dict[str, Stage] = {}
    for line in filter(None, (CONTEXT / "Dockerfile").read_text().replace("\\\n", "").splitlines()):
        print(" ".join(line.split())[:100], flush=True)
        instruction, _, rest = line.partition(" ")
        words = rest.split()
        if instruction == "FROM":
            stage = stages[words[-1]] = Stage(work / f"stage{len(stages)}")
            output(f"cp -a {shlex.quote(str(work / 'base'))} {shlex.quote(str(stage.root))}")
        elif instruction == "RUN":
            stage.run("sh", "-c", rest)
        elif instruction == "WORKDIR":
            stage.folder = rest
            stage.path(".").mkdir(parents=True, exist_ok=True)
        elif instruction == "COPY":
            other = stages[words.pop(0).removeprefix("--from=")] if rest.startswith("--from=") else None
            for source in (other.path(name) if other else CONTEXT / name for name in words[:-1]):
                if source.is_dir():
                    shutil.copytree(source, stage.path(words[-1]), symlinks=True)
                else:
                    shutil.copy(source, stage.path(words[-1]))
        elif instruction == "ENV":
            stage.env |= dict(word.replace("$PATH", stage.env["PATH"]).split("=") for word in words)
        elif instruction == "USER":
            stage.user = rest
        elif instruction == "ENTRYPOINT":
            stage.entrypoint = json.loads(rest)
        elif instruction not in ("VOLUME", "EXPOSE", "CMD"):
            raise SystemExit(f"cannot replay {instruction}")
    return stage


with tempfile.TemporaryDirectory() as folder:
    image = replay(Path(folder))
    assert image.run("id", "-u").strip() != "0", "the image runs as root"
    image.run("sh", "-c", 'touch "$DRIFTBOT_CACHE_DIR/writable"')
    assert "Uncap units" in image.run(*image.entrypoint, "demo")
    print(f"{image.run(*image.entrypoint, '--version').strip()} ran its demo as user {image.user}")
