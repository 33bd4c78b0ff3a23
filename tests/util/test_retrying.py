from unittest.mock import Mock

import pytest

from driftbot._util.retrying import retry


def test_a_fault_that_passes_is_waited_out(naps):
    work = Mock(side_effect=[OSError, OSError, "done"])
    assert retry(work, on=OSError) == "done"
    assert len(naps) == 2


def test_the_last_fault_is_raised_with_no_pause_after_it(naps):
    work = Mock(side_effect=[OSError("first"), OSError("second"), OSError("third")])
    with pytest.raises(OSError, match="third"):
        retry(work, on=OSError, attempts=3)
    assert len(naps) == 2
    assert naps[0] <= naps[1]


def test_another_fault_is_raised_at_once(naps):
    with pytest.raises(KeyError):
        retry(Mock(side_effect=KeyError), on=OSError)
    assert naps == []
