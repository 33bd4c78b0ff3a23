import pytest

from driftbot._pins.cells import Cell
from driftbot._pins.releases import Distribution, System, fits


@pytest.mark.parametrize(
    ("tag", "cell", "expected"),
    [
        ("cp39-abi3-manylinux2014_x86_64", "3.14/linux-x86_64", True),
        ("cp39-abi3-manylinux2014_x86_64", "3.14t/linux-x86_64", False),
        ("cp314-cp314t-win_amd64", "3.14t/windows-amd64", True),
        ("cp314-cp314t-win_amd64", "3.14/windows-amd64", False),
        ("cp314-cp314-win_amd64", "3.14t/windows-amd64", False),
        ("py3-none-win_amd64", "3.14t/windows-amd64", True),
        ("py2.py3-none-manylinux1_x86_64", "3.12/linux-x86_64", True),
        ("py2-none-any", "3.12/linux-x86_64", False),
        ("cp312-cp312-manylinux_2_28_aarch64", "3.12/linux-aarch64", True),
        ("cp312-cp312-manylinux_2_34_x86_64", "3.12/linux-x86_64", False),
        ("cp312-cp312-musllinux_1_2_x86_64", "3.12/linux-x86_64", False),
        ("cp312-cp312-macosx_10_9_universal2", "3.12/macos-arm64", True),
        ("cp312-cp312-macosx_15_0_arm64", "3.12/macos-arm64", False),
    ],
)
def test_tags(tag, cell, expected):
    assert (
        fits(Distribution(f"a-1-{tag}.whl", ""), System(Cell(*cell.split("/")), "2.28", "14.0")) is expected
    )
