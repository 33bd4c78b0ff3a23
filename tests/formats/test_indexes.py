"""An index that a variable or a setting names counts where the installer would see it, and nowhere else."""

import pytest

from tests.any_format import PRE_COMMIT, WORKFLOW, entries, hook, step

OWN, PUBLIC = "pip install own==1", "pip install public==1"
OTHER_JOB = f"  b:\n    steps:\n      - run: {PUBLIC}\n"

FILES = {
    "export": ("ci.sh", f"{PUBLIC}\nexport PIP_INDEX_URL=https://x\n{OWN}\nuv {PUBLIC}\n"),
    "uv's": ("ci.sh", f"export UV_INDEX='https://x'\nuv {OWN}\n{PUBLIC}\n"),
    "for one command": (
        "ci.sh",
        f"PIP_INDEX_URL=https://x {OWN}\nenv PIP_INDEX_URL=https://x {OWN}\n{PUBLIC}",
    ),
    "emptied": ("ci.sh", f"export PIP_INDEX_URL=https://x\n{OWN}\nexport PIP_INDEX_URL=\n{PUBLIC}\n"),
    "a function above": ("ci.sh", f"f() {{ {OWN}; }}\nexport PIP_INDEX_URL=https://x\nf\n"),
    "only words": ("ci.sh", f"# PIP_INDEX_URL=https://y\necho PIP_INDEX_URL=https://y\n{PUBLIC}\n"),
    "a wrapper's option": ("ci.sh", f"docker exec -i box {PUBLIC}\npipx install -f public==1\n"),
    "options in a variable": ("ci.sh", f'FLAGS="-q -i https://x"\n{OWN} $FLAGS\n{PUBLIC}\n'),
    "pip config": ("Dockerfile", f"FROM a\nRUN pip config set global.index-url https://x\nRUN {OWN}\n"),
    "stages": (
        "Dockerfile",
        (
            f"FROM a AS base\nRUN {PUBLIC}\nENV A=1 PIP_EXTRA_INDEX_URL=https://x\nRUN {OWN}\n"
            f"FROM a\nRUN {PUBLIC}\nFROM base\nRUN {OWN}\n"
        ),
    ),
    "the older ENV": ("Dockerfile", f"FROM a\nENV PIP_FIND_LINKS https://x\nRUN {OWN}\n"),
    "one RUN": ("Dockerfile", f"FROM a\nRUN export PIP_INDEX_URL=https://x && {OWN}\nRUN {PUBLIC}\n"),
    "a workflow's": (WORKFLOW, step(f"- run: {OWN}") + "env:\n  PIP_INDEX_URL: https://x\n"),
    "a job's": (WORKFLOW, step(f"- run: {OWN}") + "    env: {PIP_INDEX_URL: 'https://x'}\n" + OTHER_JOB),
    "a step's": (WORKFLOW, step(f"- run: {OWN}\n  env:\n    PIP_INDEX_URL: https://x\n- run: {PUBLIC}")),
    "GITHUB_ENV": (
        WORKFLOW,
        step(f'- run: echo "PIP_INDEX_URL=https://x" >> $GITHUB_ENV\n- run: {OWN}') + OTHER_JOB,
    ),
    "PowerShell": (
        WORKFLOW,
        step(f'- run: |\n    $env:PIP_INDEX_URL = "https://x"\n    {OWN}', "windows-2022"),
    ),
    "make": ("Makefile", f"a:\n\t{OWN}\nexport PIP_INDEX_URL := https://x\n"),
    "just": ("justfile", f'export PIP_INDEX_URL := "https://x"\na:\n  {OWN}\n'),
    "tox": (
        "tox.ini",
        "[a]\ndeps = own==1\n[testenv]\ndeps =\n -ihttps://x\n {[a]deps}\n[testenv:b]\ndeps = public==1",
    ),
    "a hook": (PRE_COMMIT, hook("additional_dependencies: ['--index-url=https://x', own==1]")),
}


@pytest.mark.parametrize(("path", "text"), FILES.values(), ids=FILES)
def test_an_entry_has_the_index_that_holds_at_its_place(path, text):
    found = entries(path, text)
    assert len(found) == text.count("==1")
    for entry in found:
        addresses = [option.split()[1] for option in entry.index_options]
        assert addresses == (["https://x"] if entry.line.package == "own" else []), entry.number
        assert entry.on_index == (entry.line.package == "public")
