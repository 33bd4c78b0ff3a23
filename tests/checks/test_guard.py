import pytest

from tests.checks.asking import DEEP, DIRECT, check
from tests.package_index import binary
from tests.world import FOLLOW, decision, verdicts


def test_an_edit_that_would_break_a_cell_is_held_back_alone(world, index):
    for name in ("a", "b", "c", "d", "dep"):
        index.publish(name, "1")
    index.publish("a", "2", binary(12))
    index.publish("b", "2")
    index.publish("c", "2", requires=["dep>=2"])
    index.publish("d", "2", [])
    config = f'{DEEP}\n{FOLLOW}\npins.d = {{ policy = "keep", until.date = 2020-01-01 }}'
    entry = check(world, "a==1\nb==1\nc==1\nd<2\n", config, "a==2\nb==2\nc==2")
    assert verdicts(entry) == {"b": "resync drifted"} | dict.fromkeys("acd", "keep would-break")
    assert "for 3.13, a 2 has no wheel" in decision(entry, "a")["detail"]


@pytest.mark.parametrize(("version", "verdict"), [("2", "resync drifted"), ("9", "keep would-break")])
def test_a_pin_that_builds_from_source_does_not_move_to_nothing(world, index, version, verdict):
    index.publish("a", "1", ())
    index.publish("a", "2", ())
    assert verdicts(check(world, "a==1", f"{DIRECT}\n{FOLLOW}", f"a=={version}")) == {"a": verdict}
