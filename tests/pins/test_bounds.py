"""Ranges are followed bound by bound, and a local label stays with its file."""

import pytest

from tests.pure import applied, planned, verdict

OLD = "c" * 40
COPIED = f"# Source: up/lib ci.txt @ {OLD} (nightly)\n"


def followed(ours, then, now, **options):
    """The value afterwards, or the reason why the pin is kept. `then` is the source's at the old commit."""
    options["history"] = {} if then is None else {OLD: "" if then == "absent" else f"foo{then}"}
    (decision,) = planned(f"{COPIED}foo{ours}", f"foo{now}", **options).decisions
    applied(f"{COPIED}foo{ours}", f"foo{now}", **options)
    return decision.after[0].removeprefix("foo") if decision.edit else decision.reason


ROWS = {
    "the floor stays and the cap comes": (">=80.9", None, ">=70.1,<82", ">=80.9,<82"),
    "a higher floor replaces ours": (">=1,<3", None, ">=2,<3", ">=2,<3"),
    "a copied floor follows down": (">=2,<3", ">=2,<3", ">=1,<3", ">=1,<3"),
    "a higher exact pin replaces a lowered one": ("==1", "==2", "==3", "==3"),
    "an exact pin is not loosened downwards": ("==2", None, ">=1", "would-downgrade"),
    "without a commit a cap follows up": ("<2", None, "<3", "<3"),
    "without a commit a cap follows down": ("<3", None, "<2", "<2"),
    "a raised cap is not lowered": ("<4", "<3.3", "<3.3", "would-downgrade"),
    "a raised cap is raised further": ("<4", "<3.3", "<5", "<5"),
    "a raised cap stays while the floor follows": (">=1,<4", ">=1,<3", "~=2.1", ">=2.1,<4"),
    "a cap that was taken off stays off": (">=1", ">=1,<3", ">=2,<3", ">=2"),
    "a lowered cap is not raised": ("<2", "<3", "<4", "would-downgrade"),
    "a lowered cap is lowered further": ("<2", "<3", "<1", "<1"),
    "an added cap stays": (">=1,<5", ">=1", ">=2", ">=2,<5"),
    "a cap on a package that was not there stays": ("<2", "absent", "<3", "would-downgrade"),
    "no version would be left": (">=1,<2", ">=1", ">=3", "would-downgrade"),
    "an exclusion stays": (">=1.30,!=1.35.1,<2", None, ">=1.32,<2", ">=1.32,!=1.35.1,<2"),
    "an exclusion below the new floor goes": (">=1,!=1.5", None, ">=2", ">=2"),
    "a copied exclusion goes": (">=1,!=1.5", ">=1,!=1.5", ">=1.1", ">=1.1"),
    "the excluded version is not taken": (">=1,!=2", None, "==2", "would-downgrade"),
    "the floor outlives upstream's pin": (">=2,<3", None, "", ">=2"),
    "a label stays": ("==2.5.1+cpu", None, "==2.6.0", "==2.6.0+cpu"),
    "a label does not come in": ("==2.5.1", None, "==2.6.0+cpu", "==2.6.0"),
    "a label alone is no drift": ("==2.6.0+cpu", None, "==2.6.0", "in-sync"),
    "the same label on both sides": ("==1+cpu", None, "==2+cpu", "==2+cpu"),
    "another build": ("==2.8.0+rocm6.4", None, "==2.9.0+cu128", "unsupported"),
    "a range cannot hold the label": ("==1+cpu", None, ">=2", "unsupported"),
    "a labelled copy follows down": ("==2+cpu", "==2", "==1", "==1+cpu"),
}


@pytest.mark.parametrize(("ours", "then", "now", "expected"), ROWS.values(), ids=ROWS)
def test_following(ours, then, now, expected):
    assert followed(ours, then, now) == expected


def test_allow_downgrade_takes_the_value_whole():
    config = 'pins.foo = { policy = "follow", allow_downgrade = true }'
    assert followed(">=3,!=3.5,<9", ">=1", ">=1,<4", config=config) == ">=1,<4"


def test_one_cell_with_no_version_keeps_the_whole_pin():
    upstream = "foo==1; python_version < '3.12'\nfoo==3; python_version >= '3.12'"
    assert verdict("foo==2", upstream) == "keep would-downgrade"
