import pytest

from tests.pure import SOURCE, planned
from tests.world import FOLLOW

OLD = "c" * 40
MIRROR = f"# Source: up/lib ci.txt @ {OLD} (nightly)\n"
NIGHTLY = 'pins.foo = { policy = "follow", source = "up/lib@nightly" }'
UNTIL = 'pins.foo = { policy = "follow", source = "up/lib@nightly", until.pr = "up/lib#1" }'
FIRST = f"installed_before_upstream = true\n{NIGHTLY}"


def verdict(*args, **options):
    return next(f"{d.action} {d.reason}" for d in planned(*args, **options).decisions if d.package == "foo")


@pytest.mark.parametrize(
    ("target", "upstreams", "config", "expected"),
    [
        ("foo==1", ["foo==2"], "", "keep not-managed"),
        (f"{SOURCE}foo==1", ["foo==2"], "", "resync drifted"),
        (f"{SOURCE}foo==1", ["foo==2", "foo==3"], "", "resync drifted"),
        (f"{SOURCE}foo==1", ["foo==2", "foo==3"], FOLLOW, "keep branches-disagree"),
        (f"{SOURCE}\nfoo==1", ["foo==2"], "", "keep not-managed"),
        (f"{SOURCE}bar\nfoo==1", ["foo==2"], "", "keep not-managed"),
        (f"{SOURCE.replace('ci.txt', 'other.txt')}foo==1", ["foo==2"], "", "keep not-managed"),
        (f"{SOURCE.replace('nightly', 'gone')}foo==1", ["foo==2", "foo==3"], "", "resync drifted"),
        (f"{SOURCE}foo==1", ["foo==2"], 'pins."f*".policy = "report"', "keep not-managed"),
        ("foo==1", ["foo==2"], f'{FOLLOW}\npins.FOO.policy = "keep"', "keep kept-by-policy"),
        ("foo==1", ["foo==2"], f'pins."f?o".policy = "keep"\n{FOLLOW}', "keep kept-by-policy"),
        ("foo==1 --hash=sha256:ab", ["foo==2"], FOLLOW, "keep unsupported"),
        ("foo==1", ["foo @ https://host.invalid/foo.zip"], FOLLOW, "keep unsupported"),
        ("foo==1", ["foo==2; platform_release > '1'"], FOLLOW, "keep unsupported"),
        ("foo==1", ["foo==2\nfoo==3"], FOLLOW, "keep unsupported"),
        ("foo==1", ["bar"], FOLLOW, "keep not-upstream"),
        ("foo==1; os_name == 'nt'", ["foo==2; os_name != 'nt'"], FOLLOW, "keep not-upstream"),
        ("foo==1; python_version < '3'", ["foo==2"], FOLLOW, "keep not-upstream"),
        ("foo==1", ["foo==2", "bar"], FOLLOW, "resync drifted"),
        (
            "foo==1",
            ["foo==1.0; python_version < '3.15'\nfoo==2; python_version >= '3.15'"],
            FOLLOW,
            "keep in-sync",
        ),
        ("foo", ["foo==2", "foo==3"], FIRST, "keep covered-upstream"),
        ("foo", ["foo==2", "foo"], FIRST, "resync drifted"),
        ("foo", ["foo==2", "foo==3; os_name == 'nt'"], FIRST, "resync drifted"),
        ("foo==2", ["foo==1"], FOLLOW, "keep would-downgrade"),
        ("foo>=2", ["foo>=1"], FOLLOW, "keep would-downgrade"),
        ("foo>2", ["foo==2"], FOLLOW, "keep would-downgrade"),
        ("foo~=2.1", ["foo==2.0"], FOLLOW, "keep would-downgrade"),
        ("foo==2", ["foo==2rc1"], FOLLOW, "keep would-downgrade"),
        ("foo==2", ["foo"], FOLLOW, "keep would-downgrade"),
        ("foo==2", ["foo>=2"], FOLLOW, "resync drifted"),
        ("foo>=8.3", ["foo==8.3.*"], FOLLOW, "resync drifted"),
        ("foo~=1.4.0", ["foo==1.4.*"], FOLLOW, "keep in-sync"),
        ("foo==1.*", ["foo>=1,<2"], FOLLOW, "keep in-sync"),
        ("foo==1+cpu", ["foo==0.9"], FOLLOW, "keep would-downgrade"),
        ("foo<3", ["foo==1"], FOLLOW, "resync drifted"),
        ("foo==2", ["foo==1"], 'pins.foo = { policy = "follow", allow_downgrade = true }', "resync drifted"),
        ("foo<3", ["foo"], FOLLOW, "drop upstream-unpinned"),
        ("foo<3", ["foo; os_name == 'nt'"], FOLLOW, "resync drifted"),
    ],
)
def test_rows(target, upstreams, config, expected):
    assert verdict(target, *upstreams, config=config) == expected


@pytest.mark.parametrize(
    ("own", "then", "now", "expected"),
    [
        ("==2", "==2", "==1", "resync drifted"),
        ("==2", "==2", "", "drop upstream-unpinned"),
        ("==3", "==2", "==2.5", "keep would-downgrade"),
        ("==2", ">=2", "==1", "keep would-downgrade"),
        (">=2,<9", ">=2", ">=1", "resync drifted"),
    ],
)
def test_a_mirror_follows_down_and_a_local_bump_stays(own, then, now, expected):
    assert verdict(f"{MIRROR}foo{own}", f"foo{now}", config="", history={OLD: f"foo{then}"}) == expected


@pytest.mark.parametrize(
    ("target", "upstreams", "fixed", "expected"),
    [
        ("foo==1", ["foo==3", "foo==2"], ["yes", "yes"], "drop condition-met"),
        ("foo", ["foo==3", "foo==2"], ["yes", "yes"], "keep already-dropped"),
        ("foo==1", ["foo==3", "foo==2"], ["yes", "unknown"], "keep unknown"),
        ("foo==1", ["foo==3", "foo==2"], ["no", "unknown"], "resync drifted"),
        ("foo==1", ["foo==3", "foo==2"], ["yes", "no"], "keep waiting"),
        ("foo==1", ["foo>=2", "foo==2"], ["yes", "no"], "keep waiting"),
        ("foo==1", ["foo==2", "foo"], ["yes", "no"], "keep waiting"),
        ("foo<2", ["foo", "foo==2"], ["yes", "no"], "keep waiting"),
        ("foo==1", ["foo==2", "foo==2"], ["yes", "no"], "resync drifted"),
        ("foo==1", ["foo==2.9", "foo~=2.1"], ["yes", "no"], "resync drifted"),
        ("foo", ["foo==3", "foo==2"], ["yes", "no"], "resync drifted"),
    ],
)
def test_until(target, upstreams, fixed, expected):
    assert verdict(target, *upstreams, config=UNTIL, fixed=fixed) == expected


def test_an_until_comment_outranks_a_glob():
    assert verdict("# Until: up/lib#1\nfoo==1", "foo==2", fixed=["no"]) == "keep kept-by-policy"


def test_the_branch_that_has_the_lines_is_the_one_named():
    plan = planned("foo==1\n", "bar", "foo==2")
    assert plan.changes[0].text.startswith("# Source: fork/lib ci.txt @ ")


def findings(*args, **options):
    return {
        (f.kind, f.where, " ".join(dict.fromkeys(cell.python for cell in f.cells)))
        for f in planned(*args, **options).findings
    }


def test_conflict_loose_and_disagreement():
    assert findings(
        "foo>=2", "foo==1; python_version < '3.12'\nfoo>=1; python_version >= '3.12'", "foo==3"
    ) == {
        ("conflict", "up/lib@nightly", "3.11"),
        ("loose", "fork/lib@release/1", "3.11 3.12 3.13"),
        ("disagreement", "acme/app@main", "3.11 3.12 3.13"),
    }


def test_installed_first_a_conflict_is_overridden_and_nothing_is_loose():
    assert findings("foo>=2\nbar", "foo==1\nbar==1", config=FIRST) == {
        ("overridden", "up/lib@nightly", "3.11 3.12 3.13")
    }


def test_marker_faults():
    assert findings("foo==1; python_version != '3.12'", "") == {("marker-gap", "acme/app@main", "3.12")}
    assert findings("foo==1; python_version > '3.11'", "") == set()
    overlap = "foo==1; python_version <= '3.12'\nfoo==2; python_version >= '3.12'"
    assert findings(overlap, "") == {("marker-overlap", "acme/app@main", "3.12")}


@pytest.mark.parametrize("config", [FOLLOW, 'pins.foo.policy = "follow"'])
@pytest.mark.parametrize("above", ["", SOURCE])
def test_a_met_until_comment_stays_where_the_config_would_pin_the_package_again(config, above):
    target, options = f"{above}# Until: up/lib#1\nfoo==1\n", {"config": config, "fixed": ["yes"]}
    assert planned(target, "foo", **options).changes[0].text == "foo\n"
    dropped = planned(target, "foo==1", **options).changes[0].text
    assert dropped == "# Until: up/lib#1\nfoo\n"
    assert verdict(dropped, "foo==1", **options) == "keep already-dropped"
