import subprocess

import pytest

from driftbot._util.errors import BadFile
from tests.pure import SOURCE, edited, listing, planned

SPLIT = 'foo==2; python_version < "3.13"\nfoo==3; python_version >= "3.13"\n'
MET = {"config": 'pins.foo = { policy = "keep", until.pr = "up/lib#1" }', "fixed": ["yes"]}


@pytest.mark.parametrize(
    ("target", "upstream", "result"),
    [
        pytest.param("foo\n", SPLIT, SPLIT, id="a bare name is split"),
        pytest.param(
            "foo>=1  # see 10\nfoo<2  # see 1\n",
            "foo==2\n",
            "foo==2  # see 10  # see 1\n",
            id="inline comments are joined",
        ),
        pytest.param(
            "foo==1  # why\n", "Foo == 2  # theirs\nfoo==2\n", "Foo == 2  # why\n", id="upstream's spelling"
        ),
        pytest.param("foo==1\n", "foo==2 \\\n --hash=sha256:ab\n", "foo==2\n", id="no hashes are copied"),
        pytest.param(
            "foo (==1) ; os_name != 'x'\n", "foo==2\n", "foo (==2) ; os_name != 'x'\n", id="brackets"
        ),
        pytest.param("foo==1\n", "foo[x]==2\n", "foo==2\n", id="no extras are copied"),
        pytest.param("foo[x]==1\n", SPLIT, SPLIT.replace("foo", "foo[x]"), id="our extras stay"),
        pytest.param(
            "foo==1 --config-settings a=b\n", "foo==2\n", "foo==2 --config-settings a=b\n", id="options stay"
        ),
        pytest.param(
            "foo==1 ; os_name == 'nt'\n", "foo==2\n", "foo==2 ; os_name == 'nt'\n", id="our marker stays"
        ),
        pytest.param(
            "foo==1\n",
            "foo==2; python_version >= '3.12'\n",
            "foo==1; python_version < \"3.12\"\nfoo==2; python_version >= '3.12'\n",
            id="an uncovered Python keeps its version",
        ),
        pytest.param(
            "foo==1\n",
            "foo==2; platform_system == 'Linux'\n",
            'foo==2; sys_platform != "win32"\nfoo==1; sys_platform == "win32"\n',
            id="an uncovered platform keeps its version",
        ),
        pytest.param(
            "foo==1; python_version >= '3.12'\n",
            SPLIT,
            'foo==2; python_version == "3.12"\nfoo==3; python_version >= "3.13"\n',
            id="our marker narrows upstream's",
        ),
        pytest.param(
            "foo==0.1; python_version < '3.9'\nfoo==1; python_version >= '3.9'\n",
            "foo==2; python_version >= '3.10'\n",
            "foo==0.1; python_version < '3.9'\nfoo==2; python_version >= '3.10'\n",
            id="an untested Python keeps its line",
        ),
        pytest.param(
            (
                "foo==1; python_version < '3.13'  # old\n# newer needs more\n"
                "foo==2; python_version >= '3.13'  # new\n"
            ),
            SPLIT,
            (
                'foo==2; python_version < "3.13"  # old\n# newer needs more\n'
                'foo==3; python_version >= "3.13"  # new\n'
            ),
            id="comments stay with their lines",
        ),
        pytest.param(
            f"foo>=1\nbar\n{SOURCE}foo<2\nbaz\n",
            "foo==2\n",
            "foo==2\nbar\nbaz\n",
            id="scattered lines become one",
        ),
    ],
)
def test_a_resync_changes_versions_only(target, upstream, result):
    assert edited(target, upstream) == SOURCE + result


def test_each_line_keeps_its_own_ending_and_the_last_has_none():
    assert edited("a\r\nb\nfoo==1", SPLIT) == f"a\r\nb\n{SOURCE}{SPLIT}".rstrip()
    assert edited("a\nfoo==1\r\nb\n", SPLIT) == "a\n" + (SOURCE + SPLIT).replace("\n", "\r\n") + "b\n"


def test_latin1_bytes_survive():
    (change,) = planned(b"# Z\xfcrich\n\nfoo==1\n", "foo==2").changes
    assert change.new == b"# Z\xfcrich\n\n" + SOURCE.encode() + b"foo==2\n"


def test_the_config_renews_the_until_line_and_leaves_a_typed_one_otherwise():
    target = "# note\n# Until: up/lib#1 or so\nfoo==1\n"
    config = 'pins.foo = { policy = "follow", until.pr = "up/lib#2" }'
    assert (
        edited(target, "foo==2", config=config, fixed=["no"])
        == f"# note\n{SOURCE}# Until: up/lib#2\nfoo==2\n"
    )
    kept = edited(target, "foo==2", config='pins.foo.policy = "follow"', fixed=["no"])
    assert kept == f"# note\n{SOURCE}# Until: up/lib#1 or so\nfoo==2\n"


@pytest.mark.parametrize(
    ("target", "result"),
    [
        pytest.param(
            f"a\n# FOO 2 breaks us\n# badly\n{SOURCE}{SPLIT}b\n", "a\nfoo\nb\n", id="prose about it goes"
        ),
        pytest.param(
            f"a\n# test tools, and foo-extra\n{SOURCE}foo==1\n",
            "a\n# test tools, and foo-extra\nfoo\n",
            id="prose about others stays",
        ),
        pytest.param(
            f"# foo and friends\n{SOURCE}foo==1\n", "# foo and friends\nfoo\n", id="the header stays"
        ),
        pytest.param(
            "a\n# foo is slow\nfoo[x]==1  # why\n",
            "a\n# foo is slow\nfoo[x]  # why\n",
            id="prose stays without our comments",
        ),
        pytest.param("foo==1; os_name == 'nt'\n", "foo; os_name == 'nt'\n", id="a marker stays"),
        pytest.param(
            "foo==1; platform_machine != 's390x'\n", "foo; platform_machine != 's390x'\n", id="a guard stays"
        ),
        pytest.param(f"a\n{SOURCE}foo\n", "a\nfoo\n", id="a stale Source goes"),
    ],
)
def test_a_drop(target, result):
    assert edited(target, "", **MET) == result


def test_remove_leaves_no_comment_for_the_next_package_to_inherit():
    config = 'pins.foo = { policy = "follow", drop = "remove", allow_downgrade = true }'
    assert edited(f"a\n{SOURCE}foo==1\nb\n", "foo", config=config) == "a\nb\n"


def test_an_edit_goes_to_the_file_that_holds_the_version():
    (change,) = planned({"req.txt": "foo\n-c c.txt\n", "c.txt": "foo==1\n"}, "foo==2").changes
    assert (change.path, change.text) == ("c.txt", f"{SOURCE}foo==2\n")


def test_a_floor_beside_a_constraint():
    files = {"req.txt": "foo>=1,<5\n-c c.txt\n", "c.txt": "foo==2\n"}
    assert edited(files, "foo==3") == f"{SOURCE}foo==3\n"
    assert [planned(files, f"foo=={version}").decisions[0].reason for version in (2, 5)] == [
        "in-sync",
        "unsupported",
    ]
    assert [change.text for change in planned(files, "", **MET).changes] == ["", "foo>=1\n-c c.txt\n"]


def test_an_untested_platform_gains_no_package_and_an_untested_line_is_not_lowered():
    linux = {"platforms": ["linux-x86_64"]}
    assert edited("foo==1; os_name != 'nt'\n", "foo==2", **linux) == f"{SOURCE}foo==2; os_name != 'nt'\n"
    target = "foo==5; python_version >= '3.15'\nfoo==2; python_version < '3.15'\n"
    assert edited(target, "foo==3") == SOURCE + target.replace("foo==2", "foo==3")
    two = SPLIT.replace("\n", " and os_name != 'nt'\n")
    assert edited(two, "", **MET, **linux).count("os_name") == 2


def test_remarks_on_our_comment_lines_survive():
    target = "# Source: up/lib ci.txt @ 1234abc, see the wiki\n# Until: up/lib#1 (fixes #2)\nfoo==1\n"
    config = 'pins.foo = { policy = "follow", until.pr = "up/lib#1" }'
    after = f"{SOURCE.rstrip()}, see the wiki\n# Until: up/lib#1 (fixes #2)\nfoo==2\n"
    assert edited(target, "foo==2", config=config, fixed=["no"]) == after


@pytest.mark.parametrize(
    "before",
    [
        pytest.param(b"a\r\nfoo==1\r\nb", id="CRLF"),
        pytest.param(b"\xef\xbb\xbffoo==1\n", id="a BOM"),
        pytest.param(b"a\x0c\nfoo==1", id="a form feed"),
    ],
)
def test_git_applies_the_diff(tmp_path, before):
    plan = planned(before, SPLIT)
    (tmp_path / "req.txt").write_bytes(before)
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=plan.diff.encode(), check=True)
    assert (tmp_path / "req.txt").read_bytes() == plan.changes[0].new


def toml(text, upstream=SPLIT, **options):
    return edited(text, upstream, file="pyproject.toml", **options)


def test_pyproject_keeps_its_layout_quotes_and_line_ends():
    before = '[project]\ndependencies = [\n  "a",\n  # why\n  "foo==1",  # inline\n  # of b\n  "b"\n]\n'
    after = (
        f'[project]\ndependencies = [\n  "a",\n  # why\n  {SOURCE}'
        "  \"foo==2; python_version < '3.13'\",  # inline\n  \"foo==3; python_version >= '3.13'\",\n"
        '  # of b\n  "b"\n]\n'
    )
    assert toml(before) == after
    assert toml(before.replace("\n", "\r\n")) == after.replace("\n", "\r\n")


def test_a_one_line_array_is_spread_and_its_twin_is_not():
    before = "[build-system]\nrequires = ['a', 'foo==1']\n[project]\ndependencies = ['a', 'foo==1']  # end\n"
    assert toml(before, "foo==2") == (
        "[build-system]\nrequires = ['a', 'foo==1']\n"
        f"[project]\ndependencies = [\n    'a',\n    {SOURCE}    'foo==2',\n]  # end\n"
    )


def test_a_pyproject_changes_no_more_than_it_must():
    before = '[project]\ndependencies = [\n  "b" ,\n  "foo==1"  # last\n]\n'
    assert toml(before, "foo==2") == before.replace('"foo==1"', f'{SOURCE}  "foo==2",')
    assert toml('project.dependencies = ["foo<2", "b"]', "", **MET) == 'project.dependencies = ["foo", "b"]'


def test_an_included_group_is_edited_where_it_stands():
    before = (
        '[dependency-groups]\nBase_Tools = [\n  "foo==1",\n]\ntest = [{include-group = "base-tools"}, "a"]\n'
    )
    after = before.replace('"foo==1"', f'{SOURCE}  "foo==2"')
    assert toml(before, "foo==2", section="dependency-groups.test") == after


def test_removing_an_item_leaves_the_next_ones_comment():
    before = (
        '[project.optional-dependencies]\ndev = [\n  # Until: up/lib#1\n  "foo<2",\n  # of b\n  "b",\n]\n'
    )
    config = 'pins.foo = { policy = "keep", drop = "remove" }'
    after = toml(before, "", section="project.optional-dependencies.dev", config=config, fixed=["yes"])
    assert after == '[project.optional-dependencies]\ndev = [\n  # of b\n  "b",\n]\n'


@pytest.mark.parametrize(
    ("text", "section", "cause"),
    [
        pytest.param(
            '[project]\ndynamic = ["dependencies"]', None, "has no project.dependencies", id="dynamic"
        ),
        pytest.param('[project]\ndependencies = "foo"', None, "must be an array", id="a string"),
        pytest.param(
            '[project]\ndependencies = [\n"foo=1"]', None, "pyproject.toml:3", id="a bad requirement"
        ),
        pytest.param("[project]\ndependencies = [1]", None, "no requirement", id="a number"),
        pytest.param("[project]\ndependencies = [\u201cfoo\u201d]", None, "curly quote", id="curly quotes"),
        pytest.param(
            '[dependency-groups]\na = [{include-group = "a"}]',
            "dependency-groups.a",
            "include each other",
            id="a cycle",
        ),
    ],
)
def test_a_bad_pyproject_is_an_error(text, section, cause):
    with pytest.raises(BadFile) as caught:
        listing(text, "pyproject.toml", section)
    assert cause in str(caught.value)


@pytest.mark.parametrize(
    ("there", "here"),
    [
        pytest.param('python_version < "3.10"', 'python_version >= "3.10"', id="an old Python"),
        pytest.param('sys_platform == "darwin"', 'sys_platform != "darwin"', id="macOS"),
    ],
)
def test_a_resync_does_not_contradict_a_cap_for_an_untested_environment(there, here):
    after = edited(f"foo[x]\nfoo<2; {there}\n", "foo==3").splitlines()
    assert {f"foo[x]==3; {here}", f"foo<2; {there}"} <= set(after)
    assert not planned("\n".join(after), "foo==3").changes
