"""Inputs that `make fuzz` once failed on."""

import pytest

from driftbot._util.errors import BadFile
from tests.fuzz_targets import TARGETS
from tests.pure import listing


@pytest.mark.parametrize("name", TARGETS)
def test_each_targets_own_assertions_hold_on_its_seeds(name):
    check, *seeds = TARGETS[name]
    for seed in seeds:
        check(seed)


@pytest.mark.parametrize("data", [b"foo===\xb31", b"foo===\x1b[2J", b"foo; os_name == '\xb3'"])
def test_a_requirement_that_could_not_be_written_into_a_marker_is_refused(data):
    with pytest.raises(BadFile, match="control character, or a byte that is not UTF-8"):
        listing(data)
