import pytest

from driftbot._report.sentences import describe
from tests.pure import SOURCE, planned, verdict
from tests.world import FOLLOW

OLD = "c" * 40
MIRROR = f"# Source: up/lib ci.txt @ {OLD} (nightly)\n"
NIGHTLY = 'pins.foo = { policy = "follow", source = "up/lib@nightly" }'
UNTIL = 'pins.foo = { policy = "follow", source = "up/lib@nightly", until.pr = "up/lib#1" }'
FIRST = f"installed_before_upstream = true\n{NIGHTLY}"


@pytest.mark.parametrize(
    ("target", "upstreams", "config", "expected"),
    [
        pytest.param("foo==1", ["foo==2"], "", "keep not-managed", id="no policy"),
        pytest.param(f"{SOURCE}foo==1", ["foo==2"], "", "resync drifted", id="a Source comment"),
        pytest.param(
            f"{SOURCE}foo==1", ["foo==2", "foo==3"], "", "resync drifted", id="the comment names one branch"
        ),
        pytest.param(
            f"{SOURCE}foo==1",
            ["foo==2", "foo==3"],
            FOLLOW,
            "keep branches-disagree",
            id="a glob asks all branches",
        ),
        pytest.param(
            f"{SOURCE}\nfoo==1", ["foo==2"], "", "keep not-managed", id="a blank line ends the comment"
        ),
        pytest.param(
            f"{SOURCE}bar\nfoo==1", ["foo==2"], "", "keep not-managed", id="the comment is a neighbour's"
        ),
        pytest.param(
            f"{SOURCE.replace('ci.txt', 'other.txt')}foo==1",
            ["foo==2"],
            "",
            "keep not-managed",
            id="it names an untracked file",
        ),
        pytest.param(
            f"{SOURCE.replace('nightly', 'gone')}foo==1",
            ["foo==2", "foo==3"],
            "",
            "resync drifted",
            id="it names a branch that is gone",
        ),
        pytest.param(
            f"{SOURCE}foo==1",
            ["foo==2"],
            'pins."f*".policy = "report"',
            "keep not-managed",
            id="a glob outranks the comment",
        ),
        pytest.param(
            "foo==1",
            ["foo==2"],
            f'{FOLLOW}\npins.FOO.policy = "keep"',
            "keep kept-by-policy",
            id="a name outranks a glob",
        ),
        pytest.param(
            "foo==1",
            ["foo==2"],
            f'pins."f?o".policy = "keep"\n{FOLLOW}',
            "keep kept-by-policy",
            id="the first glob counts",
        ),
        pytest.param("foo==1 --hash=sha256:ab", ["foo==2"], FOLLOW, "keep unsupported", id="hashes"),
        pytest.param(
            "foo==1", ["foo @ https://host.invalid/foo.zip"], FOLLOW, "keep unsupported", id="a URL upstream"
        ),
        pytest.param(
            "foo==1",
            ["foo==2; platform_release > '1'"],
            FOLLOW,
            "keep unsupported",
            id="an unsettled marker upstream",
        ),
        pytest.param(
            "foo==1", ["foo==2\nfoo==3"], FOLLOW, "keep unsupported", id="upstream contradicts itself"
        ),
        pytest.param("foo==1", ["bar"], FOLLOW, "keep not-upstream", id="upstream lacks it"),
        pytest.param(
            "foo==1; os_name == 'nt'",
            ["foo==2; os_name != 'nt'"],
            FOLLOW,
            "keep not-upstream",
            id="upstream has it on other platforms",
        ),
        pytest.param(
            "foo==1; python_version < '3'", ["foo==2"], FOLLOW, "keep not-upstream", id="it holds in no cell"
        ),
        pytest.param("foo==1", ["foo==2", "bar"], FOLLOW, "resync drifted", id="one branch lacks it"),
        pytest.param(
            "foo==1",
            ["foo==1.0; python_version < '3.15'\nfoo==2; python_version >= '3.15'"],
            FOLLOW,
            "keep in-sync",
            id="it differs outside the matrix",
        ),
        pytest.param(
            "foo", ["foo==2", "foo==3"], FIRST, "keep covered-upstream", id="every branch pins it later"
        ),
        pytest.param("foo", ["foo==2", "foo"], FIRST, "resync drifted", id="one branch does not pin it"),
        pytest.param(
            "foo",
            ["foo==2", "foo==3; os_name == 'nt'"],
            FIRST,
            "resync drifted",
            id="one branch pins it on Windows alone",
        ),
        pytest.param("foo==2", ["foo==1"], FOLLOW, "keep would-downgrade", id="a lower exact pin"),
        pytest.param("foo>=2", ["foo>=1"], FOLLOW, "keep would-downgrade", id="a lower floor"),
        pytest.param("foo>2", ["foo==2"], FOLLOW, "keep would-downgrade", id="an open floor"),
        pytest.param(
            "foo~=2.1", ["foo==2.0"], FOLLOW, "keep would-downgrade", id="below a compatible release"
        ),
        pytest.param("foo==2", ["foo==2rc1"], FOLLOW, "keep would-downgrade", id="a pre-release of it"),
        pytest.param("foo==2", ["foo"], FOLLOW, "keep would-downgrade", id="an exact pin is not unpinned"),
        pytest.param("foo==2", ["foo>=2"], FOLLOW, "resync drifted", id="an exact pin becomes a floor at it"),
        pytest.param("foo>=8.3", ["foo==8.3.*"], FOLLOW, "resync drifted", id="a prefix at the floor"),
        pytest.param("foo~=1.4.0", ["foo==1.4.*"], FOLLOW, "keep in-sync", id="compatible is a prefix"),
        pytest.param("foo==1.*", ["foo>=1,<2"], FOLLOW, "keep in-sync", id="a prefix is a range"),
        pytest.param("foo==1+cpu", ["foo==0.9"], FOLLOW, "keep would-downgrade", id="below a labelled pin"),
        pytest.param("foo<3", ["foo==1"], FOLLOW, "resync drifted", id="a cap has no floor"),
        pytest.param(
            "foo==2",
            ["foo==1"],
            'pins.foo = { policy = "follow", allow_downgrade = true }',
            "resync drifted",
            id="allow_downgrade",
        ),
        pytest.param("foo<3", ["foo"], FOLLOW, "drop upstream-unpinned", id="unpinned upstream"),
        pytest.param(
            "foo<3", ["foo; os_name == 'nt'"], FOLLOW, "resync drifted", id="unpinned on Windows alone"
        ),
    ],
)
def test_rows(target, upstreams, config, expected):
    assert verdict(target, *upstreams, config=config) == expected


@pytest.mark.parametrize(
    ("own", "then", "now", "expected"),
    [
        pytest.param("==2", "==2", "==1", "resync drifted", id="a copy goes down"),
        pytest.param("==2", "==2", "", "drop upstream-unpinned", id="a copy is unpinned"),
        pytest.param("==3", "==2", "==2.5", "keep would-downgrade", id="a bump made here"),
        pytest.param("==2", ">=2", "==1", "keep would-downgrade", id="an exact pin chosen here"),
        pytest.param(">=2,<9", ">=2", ">=1", "resync drifted", id="a cap added here"),
    ],
)
def test_a_copy_follows_down_and_a_local_bump_stays(own, then, now, expected):
    assert verdict(f"{MIRROR}foo{own}", f"foo{now}", config="", history={OLD: f"foo{then}"}) == expected


@pytest.mark.parametrize(
    ("target", "upstreams", "fixed", "expected"),
    [
        pytest.param(
            "foo==1", ["foo==3", "foo==2"], ["yes", "yes"], "drop condition-met", id="fixed everywhere"
        ),
        pytest.param(
            "foo", ["foo==3", "foo==2"], ["yes", "yes"], "keep already-dropped", id="dropped before"
        ),
        pytest.param(
            "foo==1", ["foo==3", "foo==2"], ["yes", "unknown"], "keep unknown", id="one branch is unknown"
        ),
        pytest.param(
            "foo==1", ["foo==3", "foo==2"], ["no", "unknown"], "resync drifted", id="no outranks unknown"
        ),
        pytest.param(
            "foo==1", ["foo==3", "foo==2"], ["yes", "no"], "keep waiting", id="above the unfixed branch"
        ),
        pytest.param(
            "foo==1", ["foo>=2", "foo==2"], ["yes", "no"], "keep waiting", id="a floor would let it rise"
        ),
        pytest.param(
            "foo==1", ["foo==2", "foo"], ["yes", "no"], "keep waiting", id="the unfixed branch pins nothing"
        ),
        pytest.param(
            "foo<2", ["foo", "foo==2"], ["yes", "no"], "keep waiting", id="unpinning would let it rise"
        ),
        pytest.param(
            "foo==1",
            ["foo==2", "foo==2"],
            ["yes", "no"],
            "resync drifted",
            id="level with the unfixed branch",
        ),
        pytest.param(
            "foo==1", ["foo==2.9", "foo~=2.1"], ["yes", "no"], "resync drifted", id="within its range"
        ),
        pytest.param(
            "foo", ["foo==3", "foo==2"], ["yes", "no"], "resync drifted", id="a bare name is pinned"
        ),
    ],
)
def test_until(target, upstreams, fixed, expected):
    assert verdict(target, *upstreams, config=UNTIL, fixed=fixed) == expected


def test_an_until_comment_outranks_a_glob():
    assert verdict("# Until: up/lib#1\nfoo==1", "foo==2", fixed=["no"]) == "keep kept-by-policy"


def test_the_branch_that_has_the_lines_is_the_one_named():
    plan = planned("foo==1\n", "bar", "foo==2")
    assert plan.changes[0].text.startswith("# Source: fork/lib ci.txt @ ")


@pytest.mark.parametrize("config", [FOLLOW, 'pins.foo.policy = "follow"'], ids=["glob", "name"])
@pytest.mark.parametrize("above", ["", SOURCE], ids=["alone", "under Source"])
def test_a_met_until_comment_stays_where_the_config_would_pin_the_package_again(config, above):
    target, options = f"{above}# Until: up/lib#1\nfoo==1\n", {"config": config, "fixed": ["yes"]}
    assert planned(target, "foo", **options).changes[0].text == "foo\n"
    dropped = planned(target, "foo==1", **options).changes[0].text
    assert dropped == "# Until: up/lib#1\nfoo\n"
    assert verdict(dropped, "foo==1", **options) == "keep already-dropped"


@pytest.mark.parametrize("tag", ["2024.1", "v1.0", "v2", "v2.9.1-rc1", "1.0.post1"])
def test_a_source_comment_may_name_a_tag(tag):
    plan = planned(f"# Source: up/lib ci.txt @ {tag}, for CI.\nfoo==1\n", "foo==2", config="")
    assert plan.changes[0].text == f"{SOURCE[:-1]}, for CI.\nfoo==2\n"


def test_a_source_comment_of_another_form_is_explained():
    (decision,) = planned("# Source: docs/requirements.txt\nfoo==1\n", config="").decisions
    assert "owner/repo path @ commit" in describe(decision.detail)
