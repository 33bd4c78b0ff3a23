"""Versions that stand in a variable, and uv's `tool@version`."""

import pytest

from driftbot._report.sentences import describe
from driftbot._util.errors import BadFile
from tests.any_format import ORIGIN, WORKFLOW, entries, lists, pins, rewritten, step
from tests.pure import applied_to_files, planned_for_files

ALIGN = 'pins.foo.policy = "align"'
RUN = step("- run: pip install foo==${{ env.V }}")


@pytest.mark.parametrize(
    ("path", "template"),
    [
        ("Dockerfile", "FROM a\nARG V=@\nARG W=1.5\nRUN pip install foo==${V}\n"),
        ("Dockerfile", "ARG V=@\nFROM a\nARG V\nENV V=$V\nRUN echo $V && pip install 'b<2' foo==$V\n"),
        ("Dockerfile", 'FROM a\nENV A=b \\\n    V="@"\nRUN pipx install "foo[x]==$V"\n'),
        ("Dockerfile", "FROM a\nENV V @\nRUN uvx foo@$V\nLABEL foo=$V\n"),
        ("Dockerfile", "FROM a\nARG V=@\nRUN pip install foo==$V\nFROM b\nARG V=@\nRUN uvx foo==$V\n"),
        ("ci.sh", "export V='@'\n# $V\npip install foo==$V\npip install foo==${V}\n"),
        ("ci.sh", 'V="${V:-@}"\npip install "foo==$V"\n'),
        ("ci.sh", 'pip install "foo==${V:-@}"\n'),
        ("ci.sh", 'TOOLS="b==1.5 foo==@"\npip install $TOOLS\n'),
        ("Makefile", "V ?= @  # c\na:\n\t$(PIP) install foo==$(V)\n"),
        ("justfile", 'v := "@"\na:\n  uvx foo@{{ v }}\n'),
        (WORKFLOW, "env:\n  V: '@'\n" + RUN),
        (WORKFLOW, step("- env: {V: '@'}\n  run: pip install foo==$V")),
        (WORKFLOW, "env:\n  V: '@'\n" + RUN + "      - uses: actions/cache@v4\n        with: {key: $V}\n"),
        (WORKFLOW, "env:\n  V: '@'\n" + step("- run: pip install foo==$env:V", "windows-latest")),
        ("ci.ps1", "$Foo = '@'\npip install \"foo==$($foo)\"\n"),
        ("ci.ps1", 'param([string]$V = "@", [int]$N = 1)\npip install foo==$V\n'),
        ("ci.bat", 'set "V=@"\npip install foo==%v%\n'),
        ("ci.bat", "setlocal EnableDelayedExpansion\nset V=@\npip install foo==!V!\n"),
    ],
)
def test_a_variable_with_one_value_is_edited_where_it_is_set(path, template):
    def with_version(version):
        return (
            template.replace("foo@", "foo\0").replace("@v4", "\0v4").replace("@", version).replace("\0", "@")
        )

    files = {path: with_version("1.5"), "requirements.txt": "foo==2.0.1\n"}
    assert applied_to_files(files, ALIGN)[path] == with_version("2.0.1")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("ci.sh", "V=1\nif a; then V=2; fi\npip install foo==$V\n"),
        ("ci.sh", "V=1\nV+=.2\npip install foo==$V\n"),
        ("ci.sh", "V=1\nread -r V\npip install foo==$V\n"),
        ("ci.sh", "V=1\nfor V in 2 3; do pip install foo==$V; done\n"),
        ("ci.sh", "V=1 pip install foo==$V\n"),
        ("ci.sh", "V=$(cat v)\npip install foo==$V\n"),
        ("ci.sh", "V=${1:-1.5}\npip install foo==$V\n"),
        ("ci.sh", "V=1\nW=cpu\npip install foo==$V+$W\n"),
        ("ci.sh", "V=1\npip install foo>=$V\n"),
        ("Dockerfile", "ARG V\nRUN pip install foo==$V\n"),
        ("Makefile", "V = 1\nb: V = 2\na:\n\tpip install foo==$(V)\n"),
        ("justfile", "v := '1'\na v:\n  pip install foo=={{v}}\n"),
        (WORKFLOW, "env: {V: 1}\n" + RUN + '      - run: echo "V=2" >> $GITHUB_ENV\n'),
        (WORKFLOW, "env: {V: 1}\n" + RUN + "    env: {V: 2}\n"),
        (WORKFLOW, RUN + "  b:\n    env: {V: 1}\n"),
        (WORKFLOW, "env: {V: 1}\n" + RUN.replace("env.", "inputs.")),
        (WORKFLOW, RUN.replace("env.", "matrix.") + "    strategy: {matrix: {V: [1]}}\n"),
        pytest.param(WORKFLOW, "env: {V: 1.10}\n" + RUN, id="YAML makes it 1.1"),
        ("ci.ps1", "$V = 1.10\npip install foo==$V\n"),
        ("ci.bat", "set V=1\nset /p V=which?\npip install foo==%V%\n"),
    ],
)
def test_a_value_that_cannot_be_told_is_no_version(path, text):
    assert [entry.line.opaque for entry in entries(path, text)] == ["a variable"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("Dockerfile", "ARG V=1\nFROM foo:$V\nARG V\nRUN pip install foo==$V\n"),
        ("ci.sh", "V=1\npip install foo==$V -f https://h/foo-$V.html\n"),
        ("ci.sh", "V=1\npip install foo==$V foo-tools==$V\n"),
        ("ci.sh", 'V=1\npip install foo==$V\n[ "$V" = 1 ] && patch\n'),
        ("ci.sh", "V=1\npip install foo==$V\necho $V > version\n"),
        (WORKFLOW, RUN + "    env: {V: 1}\n  b:\n    env: {V: 1}\n"),
        (WORKFLOW, "env: {V: &v '1', W: *v}\n" + RUN),
    ],
)
def test_a_variable_that_does_more_than_install_is_a_pin_that_is_not_edited(path, text):
    assert pins(path, text)[0] == "foo==1"
    assert rewritten(path, text, "==2") is None


@pytest.mark.parametrize(
    ("argument", "value", "expected"),
    [
        ("foo==$V", "==2", "2"),
        ("foo==$V", ">=2", None),
        ("foo==$V", "===2", None),
        ("foo==$V", "==2.*", None),
        ("foo==$V", "", None),
        ("foo==$V.*", "==2.*", "2"),
        ("foo==${V}+cpu", "==2+cpu", "2"),
        ("foo==${V}+cpu", "==2", None),
        ("foo>=$V", ">=2", "2"),
        ("foo>=$V", ">=2,<3", None),
        ("foo>=0.5,<$V", ">=0.5,<2", "2"),
    ],
)
def test_a_variable_takes_a_value_only_if_the_rest_of_the_argument_stays(argument, value, expected):
    command = f'pip install "{argument}"\n'
    assert rewritten("ci.sh", f"V=1\n{command}", value) == (expected and f"V={expected}\n{command}")


def test_a_version_that_yaml_would_take_for_a_number_gets_quotes():
    assert rewritten(WORKFLOW, "env: {V: 1.9}\n" + RUN, "==1.10") == 'env: {V: "1.10"}\n' + RUN


def test_a_variables_pin_joins_its_command_and_takes_its_comments_where_it_is_set():
    text = "FROM a\nARG V=1\n# Until (foo): 2999-01-01\nRUN pip install foo==$V b==1\n"
    (listing,) = lists("Dockerfile", text)
    assert listing.pins["foo"].annotations.until == ("2999-01-01",)
    assert listing.pins["foo"].place.number == 2
    after = rewritten("Dockerfile", text.replace("# Until (foo): 2999-01-01\n", ""), "==2", source=ORIGIN)
    assert after.startswith(f"FROM a\n# Source: {ORIGIN}\nARG V=2\n")


def test_a_variable_that_an_oldest_job_installs_is_there_to_differ():
    files = {WORKFLOW: "env: {V: '1'}\n" + RUN.replace("  a:", "  oldest:"), "requirements.txt": "foo==2\n"}
    assert applied_to_files(files, ALIGN) == files


@pytest.mark.parametrize(
    "command",
    ["uvx {} check", "uv tool run '{}'", "uv tool install {}", "uvx --from {} other@3", "uvx -q {}"],
)
def test_uv_takes_an_exact_version_after_an_at_sign(command):
    before = command.format("foo@1.0")
    assert pins("ci.sh", before) == ["foo==1.0"]
    assert rewritten("ci.sh", before, "==2.1") == command.format("foo@2.1")
    assert rewritten("ci.sh", before, "") == command.format("foo")
    assert rewritten("ci.sh", before, ">=2") is None


@pytest.mark.parametrize(
    "command", ["uvx foo@latest", "uvx python@3.12", "uvx pypy@3.10", "pip install foo@1.0", "uvx a foo@1.0"]
)
def test_other_at_signs_are_no_pin(command):
    assert pins("ci.sh", command) == []


def test_the_decision_says_why_such_a_variable_stays():
    files = {"Dockerfile": "ARG V=1\nFROM a:$V\nRUN pip install foo==$V\n", "requirements.txt": "foo==2\n"}
    decision = planned_for_files(files, ALIGN).decisions[0]
    assert decision.reason == "unsupported"
    assert "used for more than installing" in describe(decision.detail)


def test_too_many_variables_are_refused():
    with pytest.raises(BadFile, match="200 variables at most"):
        pins("ci.sh", "".join(f"pip install a==$V{number}\n" for number in range(201)))
