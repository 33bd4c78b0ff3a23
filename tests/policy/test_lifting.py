"""A met condition lifts the ceiling of the lines that it governs, and nothing else."""

import pytest

from driftbot._policy.refusals import Change, Refusal
from driftbot._report.sentences import describe
from tests.pure import HEAD, MET, SOURCE, UNMET, applied, listing, planned, verdict
from tests.world import FOLLOW

CONFIGURED = 'pins.foo = { policy = "keep", until.date = 2020-01-01 }'
OLD, NEW = '; python_version < "3.12"', '; python_version >= "3.12"'

ROWS = {
    "the floor stays": (f"{MET}foo>=80.9,<82\n", "foo>=80.9\n"),
    "an exclusion stays": (f"{MET}foo<0.4,!=0.2.1\n", "foo!=0.2.1\n"),
    "compatible release": (f"{MET}foo~=1.3\n", "foo>=1.3\n"),
    "prefix": (f"{MET}foo==1.3.*\n", "foo>=1.3\n"),
    "exact": (f"{MET}foo==2.1.2\n", "foo\n"),
    "the spacing stays": (f"{MET}foo >= 1, != 1.5, < 2\n", "foo >= 1, != 1.5\n"),
    "an epoch is no operator": (f"{MET}foo >= 1!1, < 1!2\n", "foo >= 1!1\n"),
    "only a cap": (f"{MET}foo<=2\n", "foo\n"),
    "no ceiling, so the exclusion goes": (f"{MET}foo>=1,!=2\n", "foo>=1\n"),
    "no ceiling and no exclusion": (f"{MET}foo>=1\n", "foo\n"),
    "a cap on a line of its own": (f"{MET}foo>=1\nfoo<2\n", "foo>=1\n"),
    "lines split by Python become one": (f"{MET}foo==1{OLD}\nfoo==2{NEW}\n", "foo\n"),
    "a newer Python does not gain it": (
        f'{MET}foo==1{OLD}\nfoo==2; python_version == "3.12" or python_version == "3.13"\n',
        f'foo{OLD}\nfoo; python_version == "3.12" or python_version == "3.13"\n',
    ),
    "the first block alone is met": (
        f"{MET}foo<3{NEW}\n{UNMET}foo<2{OLD}\n",
        f"foo{NEW}\n{UNMET}foo<2{OLD}\n",
    ),
    "the second block alone is met": (
        f"{UNMET}foo<3{NEW}\n{MET}foo<2{OLD}\n",
        f"{UNMET}foo<3{NEW}\nfoo{OLD}\n",
    ),
    "lines above the block stay": (f"foo<3{NEW}\n{MET}foo<2{OLD}\n", f"foo<3{NEW}\nfoo{OLD}\n"),
    "at the end of the line": (f"foo<2{OLD}  {MET}foo<3{NEW}\n", f"foo{OLD}\nfoo<3{NEW}\n"),
    "after prose at the end of the line": (f"foo<2  # slow  {MET}", "foo  # slow\n"),
    "a line waits for its own too": (
        f"{MET}foo<3{NEW}\nfoo<2{OLD}  {UNMET}",
        f"foo{NEW}\nfoo<2{OLD}  {UNMET}",
    ),
    "it may name its package": ("# Until (Foo): 2020-01-01\nfoo<2\n", "foo\n"),
    "it names another package": ("# Until (bar): 2020-01-01\nfoo<2\n", "# Until (bar): 2020-01-01\nfoo<2\n"),
    "a guard keeps its version": (
        f"{MET}foo<3\nfoo<2; os_name == 'java'\n",
        "foo\nfoo<2; os_name == 'java'\n",
    ),
    "unless the comment is about it": (f"{MET}foo<2; os_name == 'java'\n", "foo; os_name == 'java'\n"),
    "prose goes with the last version": (f"a\n\n# foo 2 is broken\n{MET}foo<2\n", "a\n\nfoo\n"),
    "prose stays with the floor": (
        f"a\n\n# foo is slow\n{MET}foo>=1,<2\n",
        "a\n\n# foo is slow\nfoo>=1\n",
    ),
    "a neighbour's description stays": (
        f"a\n#Description: for foo\n{MET}foo<2\n",
        "a\n#Description: for foo\nfoo\n",
    ),
    "prose that is about the next cap too stays": (
        f"a\n\n# foo and bar are broken\n{MET}foo<2\nbar<2\n",
        "a\n\n# foo and bar are broken\nfoo\nbar<2\n",
    ),
    "prose goes with a comment at the line's end": (f"a\n\n# foo 2 is broken\nfoo<2  {MET}", "a\n\nfoo\n"),
    "a remark after it stays": ("foo<2  # Until: 2020-01-01  # noqa\n", "foo  # noqa\n"),
    "a neighbour's via stays": (f"a\n    # via foo\n{MET}foo<2\n", "a\n    # via foo\nfoo\n"),
}


@pytest.mark.parametrize(("before", "after"), ROWS.values(), ids=ROWS)
def test_a_met_comment(before, after):
    assert applied(before, config="") == {"req.txt": after}


@pytest.mark.parametrize(
    ("how", "after"), [("uncap", "a\nfoo>=1\n"), ("unpin", "a\nfoo\n"), ("remove", "a\n")], ids=str
)
def test_the_config_says_how_much_goes(how, after):
    config = f'pins.foo = {{ policy = "keep", drop = "{how}", until.date = 2020-01-01 }}'
    assert applied("a\nfoo>=1,<2\n", config=config) == {"req.txt": after}


def test_a_floor_under_the_configs_condition_is_already_dropped():
    (decision,) = planned("foo>=1\n", config=CONFIGURED).decisions
    assert decision.reason == "already-dropped"
    assert 'drop = "unpin"' in describe(decision.detail)


def test_the_configs_condition_takes_the_place_of_an_unmet_comment():
    assert applied(f"{UNMET}foo<2\n", config=CONFIGURED) == {"req.txt": "foo\n"}


@pytest.mark.parametrize(
    ("files", "options", "path"),
    [
        pytest.param({"req.txt": "foo\n-c c.txt\n"}, {}, "c.txt", id="included with -c"),
        pytest.param({}, {"file": "constraints.txt"}, "constraints.txt", id="by its name"),
    ],
)
def test_a_constraint_with_no_version_goes(files, options, path):
    assert applied(files | {path: f"a<1\n{MET}foo<2\nb<1\n"}, config="", **options)[path] == "a<1\nb<1\n"


@pytest.mark.parametrize(
    ("text", "stays"),
    [pytest.param("foo>=1,<2", True, id="above a floor"), pytest.param("foo<2", False, id="with the pin")],
)
def test_the_edit_tells_whether_prose_stays(text, stays):
    (decision,) = planned(f"a\n\n# foo is slow\n{MET}{text}", config="").decisions[1:]
    assert decision.edit.leaves_prose is stays


def test_the_floor_survives_where_the_comment_has_to_stay():
    after = applied(f"{MET}foo>=2,<3\n", "foo>=1,<3", config=FOLLOW.replace('"*"', "foo"))
    assert after == {"req.txt": f"{MET}foo>=2\n"}
    assert verdict(after, "foo", config=FOLLOW.replace('"*"', "foo")) == "keep already-dropped"


def test_a_comment_that_has_to_stay_leaves_no_twin_line_behind():
    marker = '; python_full_version <= "3.11"\n'
    after = applied(f"{MET}foo==1{marker}foo{marker}", f"foo==1{marker}", config='pins.foo.policy = "follow"')
    assert after == {"req.txt": f"{MET}foo{marker}"}


@pytest.mark.parametrize("upstream", ["foo==3", "foo"], ids=["re-sync", "unpin"])
@pytest.mark.parametrize(
    "text",
    [f"foo==1{OLD}\n{UNMET}foo==2{NEW}\n", f"foo==1{OLD}\nfoo==2{NEW}  {UNMET}"],
    ids=["above", "inline"],
)
def test_following_never_deletes_an_unmet_comment(text, upstream):
    config = 'pins.foo = { policy = "follow", allow_downgrade = true }'
    expected = text.replace("foo==1", upstream).replace("foo==2", upstream)
    assert applied(text, upstream, config=config) == {"req.txt": SOURCE + expected}


def test_a_refused_drop_to_the_bare_name_covers_one_that_keeps_the_floor():
    refusal = Refusal(Change("foo", ["foo>=1,<2"], ["foo"]), 1, merged=False)
    assert verdict(f"{MET}foo>=1,<2", config="", refusals=[refusal]) == "keep refused"


def test_a_drop_names_the_place_that_it_edits():
    (decision,) = planned({"req.txt": f"-c c.txt\n{MET}foo<3\n", "c.txt": "foo==1\n"}, config="").decisions
    assert decision.file == "req.txt"
    assert decision.line == 3


@pytest.mark.parametrize(
    ("path", "text", "line"),
    [
        ("req.txt", f"foo>=1{OLD}\nbar\n{MET}foo<3{NEW}\n", 4),
        ("pyproject.toml", f'{MET}[tool.poetry.dependencies.foo]\noptional = true\nversion = "<3"\n', 4),
    ],
)
def test_a_decision_names_the_line_that_changes(path, text, line):
    assert planned({path: text}, config="", file=path).decisions[0].line == line


def test_a_lifted_override_keeps_its_name():
    before = f'[tool.uv]\noverride-dependencies = [\n  {MET}  "foo<2",\n]\n'
    after = applied(before, config="", file="pyproject.toml", section="tool.uv.override-dependencies")
    assert after == {"pyproject.toml": '[tool.uv]\noverride-dependencies = [\n  "foo",\n]\n'}


def test_two_conditions_at_a_lines_end_are_left_to_a_person():
    pin = listing(f"foo<2  # Until: 2020-01-01  {UNMET}").pins["foo"]
    assert pin.annotations.until == ("2020-01-01 and 2999-01-01",)


def test_a_file_that_is_required_keeps_the_name_whatever_it_is_called():
    files = {"req.txt": "-r constraints.txt\n", "constraints.txt": f"{MET}foo<2\n"}
    assert applied(files, config="")["constraints.txt"] == "foo\n"


def test_a_line_that_goes_leaves_its_source_comment_to_no_other_package():
    rest = f"bar==1\n{UNMET}foo<3{NEW}\n"
    after = applied(f"{SOURCE}{MET}foo<2{OLD}\n{rest}", "bar==2", config="", file="constraints.txt")
    assert after == {"constraints.txt": rest}


def test_prose_that_a_line_leaves_behind_is_pointed_out():
    plan = planned(f"a<1\n# It crashes.\n{MET}foo<2\n", config="", file="constraints.txt")
    assert plan.decisions[1].edit.leaves_prose


def test_a_met_comment_stays_where_only_the_source_commit_shows_that_the_pin_would_move():
    old = "c" * 40
    before = f"{SOURCE.replace(HEAD, old)}foo==2{OLD}\n{MET}foo<3{NEW}\n"
    after = applied(before, f"foo==1{OLD}\nfoo<3{NEW}", config="", history={old: f"foo==2{OLD}\nfoo{NEW}"})
    assert after == {"req.txt": before.replace("foo<3", "foo")}


def test_a_comment_at_a_lines_end_does_not_spread_to_a_line_that_becomes_its_twin():
    after = applied(f"foo>=1\nfoo==1  {UNMET}", "foo==2", config='pins.foo.policy = "follow"')
    assert after == {"req.txt": f"{SOURCE}foo==2\nfoo==2  {UNMET}"}
