"""Lines with `--hash` options that a person keeps."""

import pytest

from tests.locks.project import LONG_AGO, MET
from tests.world import FOLLOW, NIGHTLY, decision, verdicts

OLD = "sha256:" + "0" * 64


def follow(project, text, upstream="idna==3.0\n"):
    project.write({"req.txt": text})
    project.world.upstream(upstream)
    project.publish(FOLLOW, tracked=[NIGHTLY], file="req.txt", files=None)


def hashes(project, version):
    files = [file for file in project.index.projects["idna"] if f"-{version}" in file["filename"]]
    return sorted(f"sha256:{file['hashes']['sha256']}" for file in files)


@pytest.mark.parametrize(
    ("before", "end", "html"),
    [
        (" \\\n    --hash=", "\n    # via nothing\n", False),
        (" \\\r\n  --hash ", "\r\n", True),
        (" --hash=", "  # why\n", False),
    ],
)
def test_the_new_hashes_are_laid_out_as_the_old_ones(project, before, end, html):
    project.index.html = html
    follow(project, f"idna==2.0 ; python_version > '3'{before}{OLD}{end}", "idna==3.1\n")
    project.index.publish("idna", "3.1", uploaded=LONG_AGO)
    project.apply()
    one, other = hashes(project, "3.1")
    assert project.text("req.txt").endswith(
        f"idna==3.1 ; python_version > '3'{before}{one}{before}{other}{end}"
    )
    project.uv("pip install --require-hashes --target ../site -r req.txt")


def test_each_line_of_a_split_has_its_own_hashes(project):
    upstream = 'idna==3.0; python_version < "3.13"\nidna==3.1; python_version >= "3.13"\n'
    follow(project, f"idna==2.0 --hash={OLD}\n", upstream)
    project.world.configure(FOLLOW, tracked=[NIGHTLY], file="req.txt", python=["3.12", "3.13"])
    project.release("idna", "3.1")
    project.apply()
    lines = [line for line in project.text("req.txt").splitlines() if line.startswith("idna")]
    assert [(line[6:9], line.split("--hash=")[1:]) for line in lines] == [
        (version, hashes(project, version)) for version in ("3.0", "3.1")
    ]


@pytest.mark.parametrize(
    ("head", "upstream", "verdict", "words"),
    [
        ("", "idna>=3", "keep unsupported", "its lines carry hashes"),
        (f"{MET}\n", "idna==2.0", "keep unsupported", "its lines carry hashes"),
        ("", "idna==9", "keep unsupported", "gives any for idna==9"),
        ("--index-url https://own.example/simple\n", "idna==3.0", "keep unsupported", "gives any for"),
        ("", "idna==4.0", "keep would-break", "needs six, for which the file has no line"),
    ],
)
def test_a_line_stays_unless_pip_would_take_the_new_one(project, head, upstream, verdict, words):
    follow(project, f"{head}idna==2.0 --hash={OLD}\n", f"{upstream}\n")
    project.release("idna", "4.0", requires=["six", "other; extra == 'x'", "old; python_version < '3'"])
    entry = project.world.plan()
    assert verdicts(entry)["idna"] == verdict
    assert words in decision(entry, "idna")["detail"]
