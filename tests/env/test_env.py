import json

import pytest

from driftbot._env.pasted import read_pasted
from driftbot._evidence.torch_version import explain_torch
from tests.world import NIGHTLY

TORCH = "2.9.1+rocm7.10.0"
COLLECTED = f"""\
PyTorch version: {TORCH}
OS: Microsoft Windows 11 Pro
CMake version: version 3.25.0
Python version: 3.12.3 (main, Apr  9 2024) [MSC v.1938 64 bit (AMD64)] (64-bit runtime)
Python platform: Windows-11-10.0.22631-SP0
BogoMIPS:    6000.00
[pip3] numpy==2.5.1
[pip3] torch=={TORCH}
[pip3] torchvision==0.24.0+rocm7.9.0
[conda] numpy                     1.26.4          py312h1    conda-forge
"""


@pytest.mark.parametrize(
    "row",
    [
        ("2.9.1+rocm7.10.0", "7.10.0", "stable", "release/2.9", None),
        ("2.9.1+rocm7.10.0rc0", "7.10.0rc0", "prerelease", "release/2.9", None),
        ("2.9.0+rocm7.10.0a20251124", "7.10.0a20251124", "nightly", "release/2.9", "2025-11-24"),
        ("2.11.0a0+rocm7.11.0a20260108", "7.11.0a20260108", "nightly", "nightly", "2026-01-08"),
        (
            "2.13.0+rocm10.1.0a20260811.bkc.20260813",
            *("10.1.0a20260811+bkc.20260813", "nightly-bkc", "release/2.13", "2026-08-13"),
        ),
        ("2.9.0+devrocm7.10.0.dev0-efed3c", "7.10.0.dev0+efed3c", "dev", "release/2.9", None),
        ("2.9.0+git1a2b3c4d.devrocm7.10.0.dev0.efed3c", "7.10.0.dev0+efed3c", "dev", "release/2.9", None),
        ("2.6.0.dev20241112+rocm6.2", "6.2", "stable", "nightly", "2024-11-12"),
        ("2.8.0+rocm7.0.0rc20250801", "7.0.0rc20250801", "nightly", "release/2.8", "2025-08-01"),
        ("2.9.1+rocmsdk20251201", None, "nightly", "release/2.9", "2025-12-01"),
        ("2.5.1+cu121", None, None, "release/2.5", None),
    ],
    ids=lambda row: row[0],
)
def test_torch_versions(row):
    assert explain_torch(row[0]) == row


@pytest.mark.parametrize(
    "text",
    [
        f"My env, version 2\n```\n$ pip install numpy==1.0\n$ pip freeze\nnumpy==2.5.1\ntorch=={TORCH}\n```",
        f"PS> pip list\r\nPackage Version\r\n--- ---\r\nNumPy   2.5.1\r\ntorch   {TORCH} C:\\src\r\n",
        f"2026-08-22T10:00:00.1234567Z numpy==2.5.1\nbuild\ttest\t2026-08-22T10:00:01.0Z torch    {TORCH}",
        f"> [10:00:00] \x1b[32mnumpy==2.5.1\x1b[0m\n> `torch=={TORCH}`",
        "numpy\xa02.5.1\ntorch @ file:///w/torch-2.9.1%2Brocm7.10.0-cp312-cp312-win_amd64.whl#a=b",
        json.dumps([{"name": "numpy", "version": "2.5.1"}, {"name": "torch", "version": TORCH}]),
    ],
    ids=["code fence", "PowerShell", "CI time stamps", "quoted and coloured", "wheel address", "JSON"],
)
def test_output_as_people_paste_it(text):
    assert read_pasted(text).packages == {"numpy": "2.5.1", "torch": TORCH}


@pytest.mark.parametrize(
    "text",
    [
        "# Name  Version  Build  Channel\nnumpy  2.5.1  py313h0a1b2c3_1  conda-forge\npytorch  2.9.1  rocm_0",
        "$ conda list | grep -E 'numpy|torch'\nnumpy 2.5.1 pypi_0 pypi\npytorch 2.9.1 py3.12_rocm6.4_0",
        "numpy=2.5.1=py313h0a1b2c3_1\n  - pytorch=2.9.1=pypi_0",
        "Name: numpy\nVersion: 2.5.1\nLicense: x\n  Name: libgfortran\n---\nName: torch\nVersion: 2.9.1",
        "[uv] numpy==2.5.1\n[uv] torch==2.9.1\n[conda] Could not collect",
        "Installed 2 packages in 8ms\n + numpy==2.5.1\n + torch==2.9.1",
        "[uv] numpy 2.5.1\n[uv] torch   2.9.1  /src/torch",
        "Ubuntu 24.04\nROCm 7.1\nPyTorch 2.9.1\nnumpy 2.5.1",
    ],
    ids=[
        "conda list",
        "through grep",
        "conda's export",
        "pip show",
        "collect_env with uv",
        "uv's install",
        "uv's table in collect_env",
        "written by hand",
    ],
)
def test_other_tools_lists(text):
    assert read_pasted(text).packages == {"numpy": "2.5.1", "torch": "2.9.1"}


@pytest.mark.parametrize(
    "text",
    [
        "python  3.11.9  h0a1b2c3_0_cpython  conda-forge\nsix  1.17.0  pyhd8ed1ab_0",
        "Name: six\nVersion: 1.17.0\nLocation: /srv/env/lib/python3.11/site-packages",
    ],
    ids=["conda list", "pip show"],
)
def test_the_python_is_read_and_is_no_package(text):
    found = read_pasted(text)
    assert found.python == "3.11"
    assert found.packages == {"six": "1.17.0"}


def test_rocm_from_its_own_line_counts_only_where_the_label_names_none(world):
    line = "ROCM used to build PyTorch: 7.1.25424-abc\n"
    said = world.cli("env", "-", stdin=f"PyTorch version: 2.10.0+gitabc1234\n{line}").stdout
    assert "torch 2.10.0+gitabc1234: ROCm 7.1.25424, torch branch release/2.10" in said
    assert ask(world, f"PyTorch version: {TORCH}\n{line}")["torch"]["rocm"] == "7.10.0"


def test_nightlies_of_different_days_are_a_mixed_build(world):
    answer = ask(world, "torch==2.9.1+rocmsdk20251201\ntorchaudio==2.9.0+rocmsdk20251102")
    assert "torchaudio is for the ROCm nightly of 2025-11-02" in answer["warnings"][0]


@pytest.mark.parametrize("text", ["Python 3.12.1", "Ubuntu 22.04\nROCm 6.4"], ids=["a Python", "a system"])
def test_input_without_a_package_is_no_environment(world, text):
    assert "lists no package" in world.cli("env", "-", stdin=text, status=2).stderr


def test_condas_free_threaded_python_is_told_by_its_build():
    assert read_pasted("python  3.13.1  h9a34b6e_5_cp313t  conda-forge").python == "3.13t"


def ask(world, text, *args, **options):
    return json.loads(world.cli("env", "-", "--format", "json", *args, stdin=text, **options).stdout)


@pytest.fixture
def tracked(world):
    world.target("numpy\n")
    world.upstream("numpy==2.5.1\n")
    world.upstream(
        "numpy==2.1.2; os_name == 'nt'\nnumpy==2.0; os_name != 'nt'\nsix\n", "fork/lib@release/2.9"
    )
    world.configure(tracked=[NIGHTLY, "fork/lib@release/2.9"])
    return world


def test_the_branch_and_the_cell_are_picked(tracked):
    answer = ask(tracked, COLLECTED.encode("utf-16"))
    assert answer["against"] == "fork/lib@release/2.9"
    assert answer["cell"] == "3.12/windows-amd64"
    assert answer["packages"] == [
        {"package": "numpy", "installed": "2.5.1", "expected": "==2.1.2", "ok": False}
    ]
    assert "torchvision is for ROCm 7.9.0" in answer["warnings"][0]
    assert ask(tracked, COLLECTED, "--against", "nightly")["packages"][0]["ok"] is True
    assert "  numpy    2.5.1      ==2.1.2" in tracked.cli("env", "-", stdin=COLLECTED).stdout


def test_an_untracked_branch_and_no_python_are_said_and_the_version_still_explained(tracked):
    answer = ask(tracked, "torch==2.0.0+rocm5.4.2\nnumpy==1\n")
    assert answer["torch"]["rocm"] == "5.4.2"
    assert answer["against"] is None
    assert answer["cell"] is None
    assert answer["packages"] == []
    assert "--against" in answer["warnings"][0]
    assert "--python" in answer["warnings"][1]
    given = ask(tracked, "numpy==1\n", "--against", NIGHTLY, "--python", "3.11")
    assert given["cell"] == "3.11/linux-x86_64"
    assert given["packages"][0]["ok"] is False


def test_no_config_no_packages_and_a_failed_read(world):
    assert ask(world, COLLECTED)["torch"]["branch"] == "release/2.9"
    assert "lists no package" in world.cli("env", "-", stdin="Hello\n", status=2).stderr
    assert ask(world, COLLECTED, "--against", "up/gone@main:ci.txt", status=3)["errors"]


def test_padded_and_other_tools_forms():
    assert read_pasted("Python version    : 3.12.1 (main)").python == "3.12"
    found = read_pasted("Using Python 3.13.2 environment at: .venv\nnumpy 1.26.2 2.5.0 wheel")
    assert found.python == "3.13"
    assert found.packages == {"numpy": "1.26.2"}


@pytest.mark.parametrize(
    ("text", "python", "doubted"),
    [
        (f"{COLLECTED}\nPython 3.10 works fine, by the way.\nPython 3.9.1", "3.12", False),
        ("Python 3.11.7\nPython 3.10 works fine.", "3.11", False),
        ("Python 3.10 on my laptop", "3.10", False),
        (f"{COLLECTED}\nPython version: 3.13.1", "3.13", True),
    ],
    ids=["collect_env", "a program's output", "a sentence", "two reports"],
)
def test_the_surest_statement_of_the_python_version_wins(text, python, doubted):
    found = read_pasted(text)
    assert found.python == python
    assert ("Python" in found.repeated) is doubted
