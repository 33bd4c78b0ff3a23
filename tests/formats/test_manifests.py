"""setup.py, setup.cfg, tox.ini, conda environments, pre-commit configs and the tools' TOML tables."""

import pytest

from driftbot._util.errors import BadFile
from tests.any_format import ORIGIN, PRE_COMMIT, entries, hook, lists, pins, rewritten
from tests.pure import listing

POETRY = "[tool.poetry.dependencies]\npython = '^3.9'\n"
CONDA = "dependencies:\n  - python=3.12\n"


@pytest.mark.parametrize(
    ("text", "found"),
    [
        pytest.param("raise SystemExit\nA = ['é', 'foo==1', 'bar']", ["foo==1"], id="list"),
        pytest.param(
            "setup(extras_require={'a': ('foo==1',), 'b': 'bar<2'})", ["foo==1", "bar<2"], id="extras"
        ),
        pytest.param("A = 'foo==1 b bar<2'.split()", ["foo==1", "bar<2"], id="words"),
        pytest.param("A = given or 'foo==1'", ["foo==1"], id="default"),
        pytest.param("deps.append('foo==1')", ["foo==1"], id="append"),
        pytest.param("A = '''\nfoo==1\n# c\nbar<2\n'''.splitlines()", ["foo==1", "bar<2"], id="lines"),
        pytest.param("A = ['foo==1'\n '; os_name==\"nt\"']", ['foo==1; os_name=="nt"'], id="joined"),
        pytest.param(
            "A = [f'foo=={v}', 'bar>=' + v, 'b==%s' % v]", ["foo=={}", "bar>={}", "b==%s"], id="variables"
        ),
        pytest.param("'foo==1'\nprint('foo==1')\nif a in ['foo==1']: pass", [], id="no values"),
        pytest.param(
            "setup(python_requires='>=3', provides=['foo (==1)'], name='a==1')", [], id="other metadata"
        ),
        pytest.param("A = 'Install it with\\nfoo==1'", [], id="prose"),
    ],
)
def test_setup_py_is_read_and_never_run(text, found):
    assert pins("setup.py", text) == found


@pytest.mark.parametrize(
    ("path", "text", "found"),
    [
        pytest.param("setup.cfg", "[options]\ninstall_requires =\n  foo>=1 # c\n  b\n", ["foo>=1"], id="cfg"),
        pytest.param(
            "setup.cfg", "[options.extras_require]\na = foo==1; b<2\n", ["foo==1", "b<2"], id="one line"
        ),
        pytest.param("setup.cfg", "[metadata]\ndescription = foo==1\n", [], id="other option"),
        pytest.param(
            "tox.ini", "[base]\ndeps =\n -rx.txt\n {[a]deps}\n lint: foo==1\n", ["foo==1"], id="factor"
        ),
        pytest.param("tox.ini", "[testenv]\ndeps = foo=={env:V:1}\n", ["foo=={env:V:1}"], id="substitution"),
        pytest.param(
            "tox.ini",
            "[testenv]\ndeps =\n py3{9,10}: foo==1\n",
            ['foo==1; python_version == "3.9" or python_version == "3.10"'],
            id="Python factors",
        ),
        pytest.param(
            "env.yml", f"{CONDA}  - pip:\n    - -e .\n    - foo==1\n", ["foo==1"], id="conda's pip list"
        ),
        pytest.param(PRE_COMMIT, hook("additional_dependencies: [foo==1, b, c@1]"), ["foo==1"], id="hook"),
        pytest.param(
            PRE_COMMIT, hook("language: node\nadditional_dependencies: [foo==1]"), [], id="node hook"
        ),
        pytest.param("pyproject.toml", "tool.uv.override-dependencies = ['foo<2']", ["foo<2"], id="uv"),
        pytest.param(
            "pyproject.toml", "[tool.hatch.envs.'a.b']\ndependencies = ['foo<2']", ["foo<2"], id="Hatch"
        ),
        pytest.param(
            "hatch.toml", 'envs."\\u00e9".dependencies = ["foo<2"]', ["foo<2"], id="escape in a key"
        ),
        pytest.param(
            "hatch.toml", "envs.a.dependencies = ['foo=={env:V}']", ["foo=={env:V}"], id="Hatch field"
        ),
        pytest.param(
            "hatch.toml",
            "[envs.a.overrides]\nmatrix.b.dependencies = [{ value = 'foo<2', if = ['x'] }]",
            ["foo<2"],
            id="Hatch override",
        ),
        pytest.param(
            "pixi.toml", "[dependencies]\npython='3.12.*'\nfoo='1.2.*'\nb='*'", ["foo==1.2.*"], id="Pixi"
        ),
        pytest.param(
            "pixi.toml", "[dependencies]\nfoo = { version = '1', build = 'x' }", [], id="Pixi build"
        ),
        pytest.param(
            "pyproject.toml",
            "[tool.pixi.feature.a.target.win-64.pypi-dependencies]\nfoo = { version = '<2', extras = ['x'] }",
            ['foo[x]<2; sys_platform == "win32" and platform_machine == "AMD64"'],
            id="Pixi target",
        ),
        pytest.param(
            "pyproject.toml",
            "[a]\nb = '''\n[project]\n'''\nc = 1979-05-27 07:32:00.5\n[[d]]\n"
            "[project]\ndependencies = ['foo<2']",
            ["foo<2"],
            id="after other TOML",
        ),
    ],
)
def test_a_list_is_read(path, text, found):
    assert pins(path, text) == found


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("foo=1.2", ["foo==1.2.*"]),
        ("foo==1.2", ["foo==1.2"]),
        ("foo 1.2", ["foo==1.2"]),
        ("foo 1.2*", ["foo==1.2.*"]),
        ("conda-forge::foo >=1.2,<2", ["foo>=1.2,<2"]),
        ("foo=1.2=py312_0", []),
        ("foo 1.2 py312_0", []),
        ("foo=1.2|1.4", []),
        ("foo=9e", []),
        ("graphviz=12", []),
    ],
)
def test_condas_own_entries_count_where_pep_440_says_the_same(written, meant):
    assert pins("env.yml", f"{CONDA}  - {written}\n") == meant


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("'^1.2.3'", "foo>=1.2.3,<2"),
        ("'^0.2.3'", "foo>=0.2.3,<0.3"),
        ("'^0.0'", "foo>=0.0,<0.1"),
        ("'~1.2.3'", "foo>=1.2.3,<1.3"),
        ("'~1'", "foo>=1,<2"),
        ("'~=1.2'", "foo~=1.2"),
        ("'1.2'", "foo==1.2"),
        ("'1.2.*'", "foo==1.2.*"),
        ("'>= 1.2 < 2'", "foo>=1.2,<2"),
        ("{ version = '1', python = '<3.10' }", 'foo==1; python_version < "3.10"'),
        ("[{ version = '1', platform = 'linux' }]", 'foo==1; sys_platform == "linux"'),
        ("{ git = 'https://h/foo' }", "foo @ https://h/foo"),
        ("'^1 || ^2'", "foo ^1 || ^2"),
    ],
)
def test_poetrys_constraints_are_read_as_ranges(written, meant):
    assert pins("pyproject.toml", f"{POETRY}foo = {written}\n") == [meant]


@pytest.mark.parametrize(
    ("path", "template", "before", "value", "after"),
    [
        ("pyproject.toml", POETRY + "foo = '{}'", "^1.2", ">=2.1,<3", "^2.1"),
        ("pyproject.toml", POETRY + "foo = '{}'", "^1.2", ">=1.2", ">=1.2"),
        ("pyproject.toml", POETRY + "foo = '{}'", "1.2", "==2", "2"),
        ("pyproject.toml", POETRY + "[tool.poetry.dependencies.foo]\nversion = '{}'", "<2", "", "*"),
        ("pixi.toml", "[dependencies]\nfoo = '{}'", "1.2.*", "==2.1.*", "2.1.*"),
        ("pixi.toml", "[pypi-dependencies]\nfoo = '{}'", "<2", "", "*"),
        ("env.yml", CONDA + "  - {}", "foo=1.2", "==2.1.*", "foo=2.1"),
        ("env.yml", CONDA + "  - {}", "foo=1.2", "==2.1", "foo==2.1"),
        ("env.yml", CONDA + "  - {}", "foo <2", "", "foo"),
        ("env.yml", "dependencies: [{}]", "foo=1", ">=2,<3", '"foo>=2,<3"'),
        (PRE_COMMIT, hook("additional_dependencies: [{}, b]"), "foo==1", ">=2,<3", '"foo>=2,<3"'),
        ("tox.ini", "[testenv]\ndeps =\n  lint: {} # c", "foo >= 1", "==2", "foo==2"),
    ],
)
def test_a_value_is_written_in_the_files_own_words(path, template, before, value, after):
    assert rewritten(path, template.format(before), value) == template.format(after)


@pytest.mark.parametrize(
    ("path", "text", "value"),
    [
        pytest.param("env.yml", f"{CONDA}  - foo=1\n", "==2+cpu", id="local label in conda"),
        pytest.param("setup.py", "A = ['foo==' '1']", "==2", id="version in two strings"),
        pytest.param(
            "setup.py", "if sys.version_info < (3, 9):\n  A = ['foo==1']", "==2", id="under a condition"
        ),
        pytest.param("tox.ini", "[a]\ndeps =\n foo==1 \\\n  --hash=sha256:a\n", "==2", id="hashes"),
    ],
)
def test_a_value_that_would_mean_something_else_is_refused(path, text, value):
    assert rewritten(path, text, value) is None


@pytest.mark.parametrize(
    ("path", "text", "is_published"),
    [
        ("setup.py", "A = ['foo==1']", True),
        ("setup.cfg", "[options]\ninstall_requires = foo==1", True),
        ("tox.ini", "[testenv]\ndeps = foo==1", False),
        ("pyproject.toml", f"{POETRY}foo = '1'", True),
        ("pyproject.toml", "[tool.poetry.group.a.dependencies]\nfoo = '1'", False),
        ("pyproject.toml", "build-system.requires = ['foo==1']", True),
        ("pyproject.toml", "dependency-groups.a = ['foo==1']", False),
    ],
)
def test_published_metadata_is_known_as_such(path, text, is_published):
    (entry,) = entries(path, text)
    assert entry.published is is_published


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("setup.py", "A = [\n  # above\n  'foo==1',  # beside\n]"),
        ("tox.ini", "[testenv]\ndeps =\n  ; above\n  foo==1  # beside\n"),
        ("env.yml", f"{CONDA}  # above\n  - foo=1  # beside\n"),
        (PRE_COMMIT, hook("# above\nadditional_dependencies: ['foo==1']  # beside")),
        ("pyproject.toml", f"{POETRY}# above\nfoo = {{ version = '1' }}  # beside\n"),
        ("pyproject.toml", "[project]\n# above\ndependencies = ['foo==1']  # beside\n"),
    ],
)
def test_comments_are_read_in_every_format(path, text):
    (entry,) = entries(path, text)
    assert entry.comments == ("# above",)
    assert entry.inline == "  # beside"


def test_a_loop_variable_is_not_taken_for_its_namesake():
    before = "A = ['foo==1']\nsetup(tests_require=[p for p in A], packages=['a.' + p for p in B])"
    assert rewritten("setup.py", before, "==2") == before.replace("==1", "==2")


@pytest.mark.parametrize(
    "item",
    [
        "'-e file:///${PROJECT_ROOT}/sub'",
        "'./vendor/b'",
        "'b>=1.*'",
        "{ package = { name = 'a' }, dependencies = ['b>3'] }",
    ],
)
@pytest.mark.parametrize("key", ["dependency-groups.a", "tool.uv.override-dependencies"])
def test_an_item_in_a_tools_own_form_hides_no_other(key, item):
    before = f"{key} = [{item}, 'foo<2']"
    assert rewritten("pyproject.toml", before, "==3") == before.replace("<2", "==3")


@pytest.mark.parametrize(
    ("text", "is_deliberate"),
    [
        ("[testenv]\ndeps = dj42: Django>=4.2,<5", True),
        ("[testenv:3.2]\ndeps = Django==3.2.25", True),
        ("[testenv]\ndeps = docs: Django==3.2.25", False),
        ("[testenv]\ndeps = py39: pytest==3.9", False),
    ],
)
def test_a_factor_that_is_named_after_its_version_is_there_to_differ(text, is_deliberate):
    assert bool(entries("tox.ini", text)[0].deliberate) is is_deliberate


def test_a_poetry_source_counts_beside_project_dependencies():
    text = "project.dependencies = ['a<2', 'b<2']\ntool.poetry.dependencies.a.source = 'own'"
    assert [entry.on_index for entry in entries("pyproject.toml", text)] == [False, True]


def test_no_comment_is_put_into_a_python_string():
    before = "A = '''\nfoo==1\n'''.split()"
    assert rewritten("setup.py", before, "==2", source=ORIGIN) == before.replace("==1", "==2")


def test_an_until_above_a_one_line_array_goes_without_a_new_layout():
    before = "[project]\n# Until (foo): x\ndependencies = ['foo<2', 'b<2']\n"
    after = "[project]\ndependencies = ['foo', 'b<2']\n"
    assert rewritten("pyproject.toml", before, "", retire=True) == after


SHARED_LINE = "[project]\ndependencies = [\n  'foo<2', 'b<2',{}\n  'c<2',\n]\n"


def test_an_until_at_the_end_of_a_shared_line_must_name_its_package():
    found = entries("pyproject.toml", SHARED_LINE.format("  # Until: x"))
    assert [entry.has_nameless_until for entry in found] == [True, True, False]


def test_an_until_at_the_end_of_a_shared_line_goes_with_the_package_that_it_names():
    after = rewritten("pyproject.toml", SHARED_LINE.format("  # Until (foo): x"), "", retire=True)
    assert after == SHARED_LINE.format("").replace("foo<2", "foo")


def test_an_until_at_the_end_of_a_shared_line_moves_above_its_package_when_the_line_is_spread():
    before = SHARED_LINE.format("  # why # Until (foo): x")
    assert rewritten("pyproject.toml", before, "==2", only="b", source=ORIGIN) == (
        "[project]\ndependencies = [\n  # Until (foo): x\n  'foo<2',\n"
        f"  # Source: {ORIGIN}\n  'b==2',  # why\n  'c<2',\n]\n"
    )


def test_an_until_moves_with_its_package_when_an_array_is_spread():
    before = "[project]\n# why\n# Until (b): x\ndependencies = ['foo<2', 'b<2']\n"
    assert rewritten("pyproject.toml", before, "==2", source=ORIGIN) == (
        f"[project]\n# why\ndependencies = [\n    # Source: {ORIGIN}\n    'foo==2',\n"
        "    # Until (b): x\n    'b<2',\n]\n"
    )


def test_arrays_and_tables_of_one_file_are_edited_together():
    before = f"{POETRY}foo = '1'\n[tool.uv]\nconstraint-dependencies = ['foo==1']\n"
    assert rewritten("pyproject.toml", before, "==22", source=ORIGIN) == (
        f"{POETRY}# Source: {ORIGIN}\nfoo = '22'\n"
        f"[tool.uv]\nconstraint-dependencies = [\n    # Source: {ORIGIN}\n    'foo==22',\n]\n"
    )


def test_an_edit_in_one_array_leaves_the_layout_of_another():
    before = "[dependency-groups]\na = ['foo<2', 'b']\nc = [\n  # Until: x\n  'foo<2',\n]\n"
    after = "[dependency-groups]\na = ['foo', 'b']\nc = [\n  'foo',\n]\n"
    assert rewritten("pyproject.toml", before, "", retire=True) == after


def test_the_project_itself_and_uvs_sources_are_not_on_the_index():
    text = (
        "project = { name = 'My_App', dependencies = ['my-app[a]', 'b', 'c'] }\ntool.uv.sources.B.path = ''"
    )
    assert [entry.on_index for entry in entries("pyproject.toml", text)] == [False, False, True]


@pytest.mark.parametrize(
    ("table", "is_asked"),
    [
        pytest.param("[tool.uv]\nextra-index-url = ['https://h']", True, id="uv's address"),
        pytest.param("[[tool.uv.index]]\nurl = 'https://h'", True, id="uv's index"),
        pytest.param("[[tool.uv.index]]\nurl = 'https://h'\nexplicit = true", False, id="explicit for uv"),
        pytest.param("[[tool.poetry.source]]\nurl = 'https://h'", True, id="Poetry's source"),
        pytest.param("[[tool.poetry.source]]\nname = 'PyPI'", False, id="the usual index"),
    ],
)
def test_an_index_that_any_package_may_come_from_is_an_index_option(table, is_asked):
    document = listing(f"project.dependencies = ['foo']\n{table}", "pyproject.toml").document
    assert document.index_options == (("--extra-index-url https://h",) if is_asked else ())


@pytest.mark.parametrize(
    ("path", "section", "text"),
    [
        ("pyproject.toml", "tool.uv.dev-dependencies", "tool.uv.dev-dependencies = ['foo']"),
        ("pyproject.toml", "tool.poetry.group.a.dependencies", "tool.poetry.group.a.dependencies.foo = '1'"),
        ("hatch.toml", "envs.a.dependencies", "envs.a.dependencies = ['foo']\nenvs.b.dependencies = ['b']"),
    ],
    ids=["uv", "Poetry", "Hatch"],
)
def test_a_tools_list_can_be_named_as_a_section(path, section, text):
    assert list(listing(text, path, section).pins) == ["foo"]


def test_poetrys_table_is_the_usual_list_of_a_project_without_pep_621():
    assert list(listing(f"{POETRY}foo = '1'", "pyproject.toml").pins) == ["foo"]


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        pytest.param("setup.py", "\ndef (:", "setup.py:2: not Python", id="Python"),
        pytest.param("setup.py", "a = " + "1+" * 50_000 + "1", "nests too deep", id="deep Python"),
        pytest.param("tox.ini", "deps = foo==1", "tox.ini:1: cannot read", id="no section"),
        pytest.param("setup.cfg", "[options]\ninstall_requires =\n foo=1", ":3: .*write ==", id="operator"),
        pytest.param("env.yml", "name: a", "no `dependencies`", id="other YAML"),
        pytest.param("pixi.toml", "dependencies = 1", "must be a table", id="no table"),
        pytest.param("pixi.toml", "a." * 200 + "a = 1", "may nest 100 deep", id="long key"),
        pytest.param("pixi.toml", "a = " + "[" * 5000, "not TOML", id="deep array"),
    ],
)
def test_a_bad_file_is_an_error_that_names_the_cause(path, text, cause):
    with pytest.raises(BadFile, match=cause):
        lists(path, text)


@pytest.mark.parametrize(
    ("path", "text", "options"),
    [
        ("a.sh", "pip install -i https://x/s foo==1\n", ("--index-url https://x/s",)),
        (
            "a.sh",
            "uv pip install foo==1 --index=https://x --no-index\n",
            ("--extra-index-url https://x", "--no-index"),
        ),
        ("a.sh", "pip install foo==1\n", ()),
        ("tox.ini", "[testenv]\ndeps =\n  --find-links wheels\n  foo==1\n", ("--find-links wheels",)),
        ("env.yml", "dependencies:\n- pip:\n  - -i https://x\n  - foo==1\n", ("--index-url https://x",)),
    ],
)
def test_an_entry_tells_the_indexes_of_its_own_list(path, text, options):
    (entry,) = entries(path, text)
    assert (entry.index_options, entry.on_index, entry.is_conda) == (options, not options, False)


def test_an_entry_tells_that_it_comes_from_conda():
    pixi = '[dependencies]\na = "<2"\n[pypi-dependencies]\nb = "<2"\n'
    assert [entry.is_conda for entry in entries("pixi.toml", pixi)] == [True, False]
    assert entries("env.yml", "dependencies:\n- a<2\n")[0].is_conda


def test_pdms_development_groups_are_read_past_an_editable_path():
    text = '[tool.pdm.dev-dependencies]\ntest = ["-e file:///${PROJECT_ROOT}/sub", "foo<2"]\n'
    assert rewritten("pyproject.toml", text, "<3") == text.replace("<2", "<3")
