"""Install commands in scripts, Dockerfiles, Makefiles, justfiles and workflows."""

import subprocess

import pytest

from driftbot._pins.comments import Origin
from driftbot._util.errors import BadFile
from tests.any_format import ORIGIN, WORKFLOW, entries, lists, pins, rewritten, step

SOURCE = f"# Source: {ORIGIN}"


@pytest.mark.parametrize(
    "script",
    [
        "pip install foo==1",
        "sudo -H pip3 install --upgrade pip foo==1",
        "env A=1 /opt/venv/bin/pip3.12 install foo==1",
        'A=1 "$PYTHON" -m pip --disable-pip-version-check install foo==1',
        "python -mpip install foo==1",
        "pip --retries 3 install foo==1",
        "${PIP_CMD} install foo==1",
        "pip_install foo==1",
        "$(which pip) install foo==1",
        "$PIPX install foo==1",
        "${UV_BIN} run --with foo==1 tool",
        "conda run -n base pip install foo==1",
        "uv pip install --system -p 3.12 foo==1",
        "uv -q tool install foo==1",
        "pipx install --python python3 foo==1",
        "pipx install -f foo==1",
        "wget -O get-pip.py https://h/get-pip.py && python get-pip.py --no-compile foo==1",
        "pipx inject tool foo==1",
        "uv run --no-sync pip install foo==1",
        'eval "pip install foo==1"',
        "echo a\n\\pip install foo==1",
        "pipx run --spec foo==1 tool bar==2",
        "uv run --with foo==1 pytest --with bar==2",
        "uv run --with=foo==1 --group test pytest",
        "uv run --with pytest,foo==1 pytest",
        "uvx --from foo==1 tool",
        "pip install -C bar==2 --upgrade-package baz==3 -qr bar==2 foo==1",
        "pip install \\\n  --no-deps \\\n  foo==1",
        "pip install foo=\\\n=1",
        "pip install bar `# why` \\\n  foo==1",
        "true && pip install bar>log foo==1",
        "pip install foo==1 2>&1 | tee log",
        "pip install 'foo'=='1'",
        "if true; then pip install foo==1; fi",
        "f() {\n  x=$(pip install foo==1)\n}",
        "docker exec box bash -lc 'cd x && pip install foo==1'",
        "bash <<EOF\npip install foo==1\nEOF\n",
        "cat <<EOF>help\npip install bar==1\nEOF\npip install foo==1",
        "cat <<EOF; true\npip install bar==1\nEOF\npip install foo==1",
        "echo é😀; pip install foo==1 # é",
        'tools=(bar "foo==1")\npip install "${tools[@]}"',
    ],
)
def test_a_pin_is_found_however_the_command_is_spelled(script):
    assert pins("ci.sh", script) == ["foo==1"]


@pytest.mark.parametrize(
    "script",
    [
        "apt-get install foo=1.0 python3-pip foo==1",
        "echo pip install foo==1",
        'echo "pip install foo==1"',
        "/bin/echo pip install foo==1",
        "${ECHO} pip install foo==1",
        "pip install bar\n\\\nfoo==1",
        "log_info pip install foo==1",
        "echo bash -c 'pip install foo==1'",
        "# pip install foo==1",
        "pip install --upgrade pip",
        "pip uninstall foo==1",
        "pip download foo==1",
        "conda install pip foo==1",
        "pip install -r foo==1 . ./dist/foo-1-py3-none-any.whl",
        "pip install foo>1.log",
        "cat > README <<EOF\npip install foo==1\nEOF\n",
        "unused=foo==1\npip install $other",
        "poetry install --with foo==1",
    ],
)
def test_what_installs_no_version_is_no_pin(script):
    assert pins("ci.sh", script) == []


@pytest.mark.parametrize(
    ("path", "text", "why"),
    [
        pytest.param("ci.sh", 'pip install "foo==${V}"', "a variable", id="shell"),
        pytest.param("ci.sh", "pip install foo==$(cat version)", "a variable", id="command"),
        pytest.param("Makefile", "a:\n\t$(PIP) install foo==$(V)\n", "a variable", id="make"),
        pytest.param("justfile", "a:\n  uv run --with 'foo=={{ v }}' x\n", "a variable", id="just"),
        pytest.param(WORKFLOW, step("- run: pip install foo==${{ a || 'b' }}"), "a variable", id="workflow"),
        pytest.param("ci.sh", "pip install 'foo @ https://h/foo.zip'", "a URL", id="named URL"),
        pytest.param("ci.sh", "pip install -e git+https://h/a/b#egg=foo", "a URL", id="egg"),
        pytest.param("ci.sh", "pip install git+https://h/a/foo.git@fix", "a URL", id="repository at a ref"),
    ],
)
def test_a_hidden_version_is_an_opaque_line(path, text, why):
    (entry,) = entries(path, text)
    assert entry.line.package == "foo"
    assert entry.line.opaque == why


@pytest.mark.parametrize(
    ("path", "text", "number"),
    [
        pytest.param(
            "Dockerfile", "FROM a\nRUN x \\\n\n  # c\n  && pip install \\ \n  foo==1\n", 6, id="continued"
        ),
        pytest.param("Dockerfile", "run --mount=type=cache,target=/x pip install foo==1", 1, id="flags"),
        pytest.param("a.dockerfile", 'RUN ["pip", "install", \\\n "foo==1"]', 2, id="exec form"),
        pytest.param(
            "Containerfile", 'RUN ["sh", "-c", "pip install \\"foo==1\\""]', 1, id="shell in exec form"
        ),
        pytest.param("Dockerfile.ci", "RUN <<EOF\nset -e\npip install foo==1\nEOF\n", 3, id="heredoc"),
        pytest.param("Dockerfile", "RUN bash <<'E'\npip install foo==1\nE\n", 2, id="heredoc to bash"),
        pytest.param("Dockerfile", "RUN <<E bash -e\npip install foo==1\nE\n", 2, id="heredoc before bash"),
        pytest.param("Dockerfile", "RUN bash << E\npip install foo==1\nE\n", 2, id="space in a heredoc"),
        pytest.param("Dockerfile", "RUN echo $((1 << a)); pip install foo==1\n", 1, id="shift"),
        pytest.param(WORKFLOW, "env:\n  CIBW_BEFORE_ALL: pip install foo==1\n", 2, id="top-level env"),
        pytest.param(
            "Dockerfile", "COPY <<E x\nRUN pip install a==1\nE\nRUN pip install foo==1", 4, id="copied text"
        ),
        pytest.param("Dockerfile", "# escape=`\nRUN pip install `\n  foo==1\n", 3, id="other escape"),
        pytest.param("Makefile", "a: b\n\t@$(PYTHON) -m pip install \\\n\t  foo==1 $<\n", 3, id="recipe"),
        pytest.param("Makefile", "a:\n\t$(BIN)pip install $(if $(A),-U) foo==1 $^\n", 2, id="make's words"),
        pytest.param("x.mk", "a:\nifdef X\n\t-$(VENV)/bin/pip install foo==1\nendif\n", 3, id="conditional"),
        pytest.param("Makefile", "a: ; pip install foo==1\n", 1, id="recipe on the rule's line"),
        pytest.param("Makefile", "T := foo==1 # x\na:\n\tpip install $(T)\n", 1, id="make variable"),
        pytest.param("justfile", "a x='1':\n  @{{pip}} install \\\n    foo==1\n", 3, id="just"),
        pytest.param("justfile", "a:\n  #!/usr/bin/env bash\n  pip install foo==1\n", 3, id="just script"),
        pytest.param(WORKFLOW, step("- run: >\n    pip install\n    foo==1"), 7, id="folded"),
        pytest.param(WORKFLOW, step('- run: "true\\npip install\n    foo==1"'), 6, id="escapes"),
        pytest.param(WORKFLOW, step("- &s\n  run: pip install foo==1\n- *s"), 6, id="alias"),
        pytest.param(WORKFLOW, step("- with:\n    script: pip install foo==1"), 6, id="input"),
        pytest.param(
            WORKFLOW, step("- run: |\n    pip install `\n      foo==1", "windows-2022"), 7, id="pwsh"
        ),
        pytest.param(
            "a/action.yml", "runs:\n  steps:\n  - {shell: bash, run: pip install foo==1}", 3, id="action"
        ),
        pytest.param(
            WORKFLOW,
            step("- run: pip install ${{ matrix.spec }}")
            + "    strategy:\n      matrix:\n        spec: [foo==1]",
            8,
            id="matrix",
        ),
    ],
)
def test_a_pin_is_found_at_the_line_of_its_name(path, text, number):
    (entry,) = entries(path, text)
    assert str(entry.line) == "foo==1"
    assert entry.number == number


@pytest.mark.parametrize(
    ("path", "text"),
    [
        pytest.param("Dockerfile", "LABEL a='pip install foo==1'\n# RUN pip install foo==1\n", id="label"),
        pytest.param("Dockerfile", "RUN <<E\n#!/usr/bin/python\npip install foo==1\nE\n", id="other heredoc"),
        pytest.param("Dockerfile", "RUN <<E cat > help\npip install foo==1\nE\n", id="heredoc before cat"),
        pytest.param("Makefile", "a:\ndefine HELP\n\tpip install foo==1\nendef\n", id="define"),
        pytest.param("Makefile", "a:\n\t$(Q)echo pip install foo==1\n", id="quiet echo"),
        pytest.param("justfile", "h := '''\nuse:\n  pip install foo==1\n'''\n", id="just string"),
        pytest.param(
            WORKFLOW, step("- name: pip install foo==1\n  with: {body: pip install foo==1}"), id="prose"
        ),
        pytest.param(WORKFLOW, step("- shell: python\n  run: pip install foo==1"), id="python step"),
    ],
)
def test_text_that_no_shell_runs_holds_no_pin(path, text):
    assert pins(path, text) == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        pytest.param("ci.sh", '# why\nV=1\n\n# install\npip install "foo==${V}"\n', id="shell"),
        pytest.param("Dockerfile", "# why\nARG V=1\nRUN pip install foo==$V\n", id="Docker"),
        pytest.param("Makefile", "a:\n\tpip install foo==$(V)\n# why\nV ?= 1\n", id="make"),
        pytest.param("justfile", "# why\nv := '1'\na:\n  uvx 'foo=={{ v }}'\n", id="just"),
        pytest.param(
            WORKFLOW, step("- run: pip install foo==${{ env.V }}") + "env:\n  # why\n  V: 1\n", id="workflow"
        ),
    ],
)
def test_a_version_in_a_variable_has_the_comment_from_where_it_is_set(path, text):
    (entry,) = entries(path, text)
    assert entry.comments == ("# why",)
    assert text.splitlines()[entry.first - 1].strip() == "# why"


def test_each_command_is_a_list_of_its_own_in_one_document():
    first, second = lists("ci.sh", "pip install foo==1 bar==1\npip install foo==2")
    assert list(first.pins) == ["foo", "bar"]
    assert list(second.pins) == ["foo"]
    assert first.document is second.document


def test_a_command_with_an_index_of_its_own_is_not_looked_up():
    own, usual = entries("ci.sh", "pip install -i https://h foo==1\npip install foo==1")
    assert not own.on_index
    assert usual.on_index


@pytest.mark.parametrize(
    ("path", "template", "before", "after"),
    [
        pytest.param("ci.sh", "pip install {} b", "Foo[x]==1", '"Foo[x]>=2,<3"', id="plain"),
        pytest.param("ci.sh", "pip install {}", "foo\\<2", '"foo>=2,<3"', id="escaped"),
        pytest.param(
            "ci.sh", "pip install {}", "'foo<2; os_name==\"nt\"'", "'foo>=2,<3; os_name==\"nt\"'", id="marker"
        ),
        pytest.param("ci.sh", "uv run --with={} x", "foo==1", '"foo>=2,<3"', id="option"),
        pytest.param("ci.sh", "uv run --with={} x", "'foo==1'", "'foo>=2,<3'", id="quoted option"),
        pytest.param("ci.sh", 'sh -c "pip install {}"', "foo==1", "'foo>=2,<3'", id="inner script"),
        pytest.param("Dockerfile", 'RUN ["pip", "install", "{}"]', "foo==1", "foo>=2,<3", id="exec form"),
        pytest.param(
            WORKFLOW, step('- run: "pip install {}"'), "foo==1", "'foo>=2,<3'", id="double-quoted YAML"
        ),
        pytest.param(
            WORKFLOW, step("- run: 'pip install {}'"), "foo==1", '"foo>=2,<3"', id="single-quoted YAML"
        ),
        pytest.param(
            WORKFLOW, step("- run: pip install {}\n  shell: cmd"), "foo==1", '"foo>=2,<3"', id="cmd"
        ),
    ],
)
def test_a_range_gets_the_quotes_that_its_place_needs(path, template, before, after):
    assert rewritten(path, template.format(before), ">=2,<3") == template.format(after)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        pytest.param("ci.sh", "pip install foo==$V", id="variable"),
        pytest.param("ci.sh", "x=foo==1; pip install $x", id="value of a variable"),
        pytest.param("ci.sh", "eval pip install foo==1", id="eval takes quotes away"),
        pytest.param("ci.sh", "retry pip install foo==1", id="a wrapper that is not known"),
        pytest.param("ci.sh", "sudo retry -n 3 python -m pip install 'foo>=1'", id="and behind a known one"),
        pytest.param("ci.sh", "uv run ./retry pip install foo==1", id="and behind uv"),
        pytest.param("ci.sh", "pip_install foo==1", id="a function of the script's own"),
        pytest.param("ci.sh", "run pip install foo==1", id="a function that is named like a verb"),
        pytest.param("ci.sh", "run_python -m pip install foo==1", id="or after Python"),
        pytest.param("ci.sh", "poetry run run pip install foo==1", id="and behind Poetry"),
        pytest.param("ci.sh", "ssh box pip install 'foo==1'", id="ssh takes quotes away"),
        pytest.param("Makefile", "a:\n\t$(SSH) box pip install foo==1", id="ssh in a variable"),
        pytest.param("Makefile", "a:\n\t$(call run, pip install 'foo==1')", id="comma in make's call"),
        pytest.param("Makefile", "a:\n\t$(if $(A), pip install foo==1 )", id="comma in make's if"),
        pytest.param(WORKFLOW, step("- run: \"sh -c 'pip install foo==1'\""), id="no kind of quotes is left"),
        pytest.param(WORKFLOW, step("- {run: pip install foo==1}"), id="comma in a flow mapping"),
        pytest.param(WORKFLOW, step('- run: "pip install foo==1"\n  shell: cmd'), id="single quotes in cmd"),
        pytest.param(
            WORKFLOW, step("- with: {command: 'pip install foo==1'}"), id="script that is handed on"
        ),
        pytest.param("Dockerfile", 'SHELL ["powershell"]\nRUN pip install "foo==1"', id="Windows container"),
    ],
)
def test_a_range_that_no_quotes_make_safe_is_refused(path, text):
    assert rewritten(path, text, ">=2,<3") is None


@pytest.mark.parametrize(
    "command",
    [
        "sudo -H -u ann env A=1 time pip",
        "timeout 60 /opt/bin/python3.12 -W ignore -m pip",
        '$SUDO "${PYTHON_BIN}" -mpip',
        "poetry run pip",
        "uv run --no-sync python -m pip",
    ],
)
def test_a_known_wrapper_keeps_quotes(command):
    assert rewritten("ci.sh", f"{command} install foo==1", "<3") == f'{command} install "foo<3"'


def test_arbitrary_text_after_three_equals_signs_never_reaches_a_script():
    assert rewritten("ci.sh", 'pip install "foo==1"', "===$HOME") is None


@pytest.mark.parametrize(
    ("path", "template"),
    [
        pytest.param("ci.sh", "#!/bin/sh\n{}pip install foo==1\n", id="below the shebang"),
        pytest.param("ci.sh", "{}true && \\\n  pip install \\\n  foo==1\n", id="above a continued line"),
        pytest.param("ci.sh", "{}echo 'a\nb'; pip install foo==1\n", id="outside a string"),
        pytest.param("ci.sh", "{}sh -c '\npip install foo==1\n'\n", id="outside an inner script"),
        pytest.param("ci.sh", "{}sh <<E\npip install foo==1\nE\n", id="outside a heredoc"),
        pytest.param("Dockerfile", "# syntax=x\n{}RUN true \\\n && pip install foo==1\n", id="above RUN"),
        pytest.param("Makefile", "a:\n{}\tpip install foo==1\n", id="at make's margin"),
    ],
)
def test_a_comment_goes_where_it_is_one(path, template):
    after = template.format(f"{SOURCE}\n").replace("==1", "==2")
    assert rewritten(path, template.format(""), "==2", source=ORIGIN) == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        pytest.param(
            "- run: |\n    pip install foo==1", "- run: |\n    {}\n    pip install foo==2", id="block"
        ),
        pytest.param("- run: >\n    pip install foo==1", "{}\n- run: >\n    pip install foo==2", id="folded"),
        pytest.param(
            "- shell: cmd\n  run: |\n    pip install foo==1",
            "- shell: cmd\n  {}\n  run: |\n    pip install foo==2",
            id="cmd",
        ),
    ],
)
def test_a_workflows_comment_stands_in_the_script_only_if_it_is_one_there(before, after):
    assert rewritten(WORKFLOW, step(before), "==2", source=ORIGIN) == step(after.format(SOURCE))


def test_a_comment_names_its_package_where_the_command_installs_several():
    after = rewritten("ci.sh", "pip install foo==1 bar==1\n", "==2", only=None, source=ORIGIN)
    assert after == f"# Source (foo): {ORIGIN}\n# Source (bar): {ORIGIN}\npip install foo==2 bar==2\n"


def test_a_source_takes_the_place_of_the_old_one():
    before = "# why\n# Source: a/b c @ abcdef1\n# Until: 2099-01-01\npip install foo==1\n"
    after = f"# why\n{SOURCE}\n# Until: 2099-01-01\npip install foo==2\n"
    assert rewritten("ci.sh", before, "==2", source=ORIGIN) == after


def test_a_branch_name_that_a_workflow_would_expand_is_not_written():
    origin = Origin("up/lib", "ci.txt", "a" * 40, "${{secrets.KEY}}")
    before = step("- run: |\n    pip install foo==1")
    assert rewritten(WORKFLOW, before, "==2", source=origin) == before.replace("==1", "==2")


def test_only_the_nearest_lines_of_an_endless_comment_are_read():
    (entry,) = entries("ci.sh", "# far\n" + "# near\n" * 500 + "pip install foo==1")
    assert entry.comments == ("# near",) * 500


def test_the_nearest_prose_is_read_with_an_until_from_above_the_step():
    text = step(
        "# far\n# Until: 2099-01-01\n- name: x\n  run: |\n    # near\n    pip install foo==1  # beside"
    )
    (entry,) = entries(WORKFLOW, text)
    assert entry.comments == ("# Until: 2099-01-01", "# near")
    assert entry.inline == "  # beside"


def test_an_until_at_a_lines_end_counts_whatever_stands_above_the_step():
    text = step("# prose\n- run: |\n    pip install foo==1  # Until: 2099-01-01\n    pip install bar==1")
    foo, _ = entries(WORKFLOW, text)
    assert foo.inline_until.text == "2099-01-01"


def test_the_name_of_a_tool_from_another_package_is_no_second_package():
    (entry,) = entries("ci.sh", "# Until: 2099-01-01\nuvx --from foo==1 tool")
    assert entry.annotations.until == ("2099-01-01",)


def test_a_line_with_a_comment_of_its_own_takes_nothing_of_its_neighbours():
    text = "# Until: 2099-01-01\nRUN pip install \\\n  # own\n  foo==1 \\\n  bar==1\n"
    foo, bar = entries("Dockerfile", text)
    assert foo.comments == ("# own",)
    assert not foo.shares_comments
    assert bar.has_nameless_until


@pytest.mark.parametrize(
    ("path", "template", "until"),
    [
        pytest.param(
            "ci.sh", "# Until (b): x\n{}pip install 'foo<2' 'b<2'\n", "# Until (foo): x\n", id="named"
        ),
        pytest.param("ci.sh", "pip install 'foo<2'{}\n", "  # Until: x", id="at the line's end"),
        pytest.param(
            "ci.sh", "sh -c \"pip install 'foo<2'{}\"\n", " # Until: x", id="before a closing quote"
        ),
        pytest.param("Makefile", "a:\n{}\tpip install 'foo<2'\n", "\t@# Until: x\n", id="silent in a recipe"),
    ],
)
def test_a_met_until_goes_and_nothing_else(path, template, until):
    after = template.format("").replace("foo<2", "foo")
    assert rewritten(path, template.format(until), "", retire=True) == after


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        pytest.param(WORKFLOW, "jobs:\n  a: b: c\n", "ci.yml:2: not YAML", id="YAML"),
        pytest.param(WORKFLOW, "jobs:\n\ta: b\n", ":2: .*not tabs", id="tab"),
        pytest.param(WORKFLOW, "```yaml\njobs:\n```", ":1: .*code fence", id="fence"),
        pytest.param(WORKFLOW, "on:\xa0push\njobs:\n", "no-break space", id="no-break space"),
        pytest.param(WORKFLOW, "[" * 101 + "]" * 101, "may nest 100 deep", id="deep YAML"),
        pytest.param(WORKFLOW, "[" * 100_000, "nest", id="very deep YAML"),
        pytest.param(
            "Dockerfile", "RUN <<E\npip install foo==1\n", ":1: the heredoc E has no end", id="heredoc"
        ),
        pytest.param("ci.sh", "echo 'a\npip install foo==1\n", ":2: .* cannot be parsed", id="open quote"),
        pytest.param("justfile", 'v := "\na:\n  uvx b==1\n', ":1: this string has no end", id="just string"),
        pytest.param("ci.sh", "a\rpip install foo==1\r", "CR alone", id="old line ends"),
        pytest.param("ci.sh", "pip install " + "a " * 10_001, "10,000 words", id="long command"),
        pytest.param("ci.sh", "#" * (2**21 + 1), "2,097,152 bytes", id="large file"),
        pytest.param(
            "ci.sh",
            "".join(f"sh <<E{n}x\n" for n in range(12))
            + "pip\n"
            + "".join(f"E{n}x\n" for n in range(11, -1, -1)),
            "may nest 10 deep",
            id="deep scripts",
        ),
    ],
)
def test_a_bad_file_is_an_error_that_names_the_cause(path, text, cause):
    with pytest.raises(BadFile, match=cause):
        lists(path, text)


@pytest.mark.parametrize(
    ("written", "pin"),
    [
        ("foo>=1", "foo>=1"),
        ("foo<2", "foo<2"),
        ("foo<=2.1", "foo<=2.1"),
        ("foo>1.0rc1", "foo>1.0rc1"),
        ("foo>=1,<2", "foo>=1,<2"),
        ("foo!=1.5,<2", "foo!=1.5,<2"),
        ("foo >=1", "foo >=1"),
        ('"foo">=1', "foo>=1"),
        ('foo>="1.0"', "foo>=1.0"),
    ],
)
@pytest.mark.parametrize("command", ["pip install {}", "true && pip install a {} b >log 2>&1 && true"])
def test_an_unquoted_bound_is_a_pin_and_an_edit_quotes_it(tmp_path, command, written, pin):
    script = command.format(written) + "\n"
    (entry,) = entries("ci.sh", script)
    assert (str(entry.line), entry.is_unquoted) == (pin, True)
    after = rewritten("ci.sh", script, ">=3")
    assert not entries("ci.sh", after)[0].is_unquoted
    recording = 'pip() { printf "%s\\n" "$@" >>arguments; }\n'
    subprocess.run(["bash", "-c", recording + after], cwd=tmp_path, check=True)
    assert "foo>=3" in (tmp_path / "arguments").read_text().replace(" ", "").splitlines()
    assert {path.name for path in tmp_path.iterdir()} <= {"arguments", "log"}


@pytest.mark.parametrize(
    ("path", "text", "is_unquoted"),
    [
        ("Dockerfile", "RUN pip install foo>=1 bar>=2\n", True),
        ("Dockerfile", 'RUN ["pip", "install", "foo>=1"]\n', False),
        ("Makefile", "a:\n\tpip install foo>=1\n", True),
        ("ci.sh", "uv run --with=foo>=1 x\n", True),
        (WORKFLOW, step("- run: pip install foo>=1", "${{ matrix.os }}"), True),
        (WORKFLOW, step("- run: pip install foo>=1", "windows-latest"), False),
    ],
)
def test_only_a_shell_that_redirects_makes_a_pin_unquoted(path, text, is_unquoted):
    assert {entry.is_unquoted for entry in entries(path, text)} == {is_unquoted}
    assert '>=3"' in rewritten(path, text, ">=3")


@pytest.mark.parametrize(
    "commands",
    [
        "commands = {envpython} -m pip install foo==1 {posargs}",
        "commands_pre =\n  # pip install b==1\n  - lint: pip install \\\n    foo==1  # it's",
        "commands =\n  lint: - {env_bin_dir}{/}uv pip install 'foo==1'\n  echo pip install b==1",
        "commands = bash -c 'pip install \"foo==1\"'",
    ],
)
def test_toxs_commands_need_no_quotes_since_no_shell_runs_them(commands):
    text = f"[testenv]\n{commands}\n"
    assert pins("tox.ini", text) == ["foo==1"]
    assert rewritten("tox.ini", text, ">=2,<3") == text.replace("foo==1", "foo>=2,<3")


@pytest.mark.parametrize(
    "text",
    [
        "[testenv:oldest]\ncommands = pip install foo==1",
        "[testenv]\ncommands = py38: pip install foo==1",
        "[testenv]\ncommands =\n a: pip install foo==1\n b: pip install foo==2",
    ],
)
def test_toxs_commands_for_some_environments_are_there_to_differ(text):
    assert {bool(entry.deliberate) for entry in entries("tox.ini", text)} == {True}
