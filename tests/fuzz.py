"""Coverage-guided fuzzing with atheris: `make fuzz`, or `python -m tests.fuzz TARGET [libFuzzer flags]`.

A target may refuse its input with `BadFile`, and do nothing else wrong. Finds are kept in test_fuzz_finds.py.
"""

import sys
import tempfile
from pathlib import Path

SEEDS = {
    "requirements": [
        b'# Source: up/lib ci.txt @ abcdef1 (nightly)\nfoo[x]==1.0 ; python_version < "3.12"  # c\r\nb>=1',
        b"-e git+https://h/x.git@v#egg=foo\n--index-url x\nfoo==1 \\\n --hash=sha256:ab\nb @ file:///x\nc==${V}\n",
        b"foo~=1.4,!=1.5.*; os_name=='nt' or (sys_platform in 'a b')\nfoo===1!2.post1+x\n====\nfoo(>=2rc1)\n",
    ],
    "pyproject": [b"[project]\ndependencies = [ # a\n  'foo==1', \"bar; os_name=='nt'\", # b\n'''baz''']\n"],
    "comments": [
        b"# Source: a/b c.txt @ abcdef1 (main)\n# Until: a/b#1\n# Until: 2027-01-01\n# Ported from: x"
    ],
    "pasted": [
        b"PyTorch version: 2.9.0+devrocm7.10.0.dev0-efed3c",
        b"Python version: 3.12.1\nPython platform: Linux-x86_64\n",
        b"Package Version\nfoo 1.0 /x\n[pip3] a==1\n[conda] b 1 c\n10:00:00 t @ f:/t-1-a-b-c.whl",
    ],
}


def _edits_are_sound(target, upstream, **keys):
    from driftbot._report.output import Format, render
    from driftbot._report.proposal import propose
    from driftbot._report.result import Result
    from driftbot._util.errors import BadFile
    from driftbot._writer.marker import marker_for
    from tests.pure import planned

    config = 'pins."*" = { policy = "follow", allow_downgrade = true }'
    try:
        plan = planned(target, upstream, config=config, **keys)
    except BadFile:
        return
    proposal = propose(plan, "https://github.com")
    render([Result(plan, proposal)], Format.JSON, done=False)
    for change in plan.changes:
        (proposal.body + proposal.message + str(marker_for(plan, ""))).encode()
        again = planned(change.data, upstream, config=config, **keys)
        assert [decision.package for decision in again.decisions] == [d.package for d in plan.decisions]
        assert not again.changes


def requirements(data):
    target, _, upstream = data.partition(b"====\n")
    _edits_are_sound(target, upstream or b"foo==2; python_version < '3.13'\nbar\n")


def pyproject(data):
    _edits_are_sound(data, b"foo==2; python_version < '3.13'\nbar==1\n", file="pyproject.toml")


def comments(data):
    from driftbot._discover.hints import upstream_hints
    from driftbot._pins.comments import label_of, read_annotations

    text = data.decode(errors="surrogateescape")
    upstream_hints(text, "https://github.com")
    for line in text.splitlines():
        if origin := read_annotations([line]).source:
            assert label_of(line) == "source"
            assert read_annotations([f"# Source: {origin}"]).source.commit == origin.commit


def pasted(data):
    from driftbot._env.comparison import compare
    from driftbot._env.pasted import read_pasted
    from driftbot._env.torch_version import explain_torch, mixed_builds
    from driftbot._pins.cells import Cell
    from tests.pure import planned

    found = read_pasted(data.decode(errors="surrogateescape"))
    explain_torch(found.packages.get("torch"))
    mixed_builds(found.packages)
    if found.python:
        upstreams = planned("", "foo>=1\na==1; python_version > '3'").snapshot.upstreams
        rows = compare(found.packages, upstreams, Cell(found.python, found.platform or "linux-x86_64"))
        assert all(row.package in found.packages for row in rows)


def main():
    import atheris

    name, *flags = sys.argv[1:]
    with atheris.instrument_imports(include=["driftbot", "packaging", "requirements"]):
        for seed in SEEDS[name]:
            globals()[name](seed)
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(SEEDS[name]):
            Path(corpus, str(number)).write_bytes(seed)
        options = ["-max_len=400", "-timeout=5", f"-artifact_prefix={tempfile.gettempdir()}/driftbot-{name}-"]
        atheris.Setup([name, corpus, *options, *flags], globals()[name])
        atheris.Fuzz()


if __name__ == "__main__":
    main()
