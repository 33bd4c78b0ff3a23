"""Noxfiles, and the metadata of scripts."""

from textwrap import indent

import pytest

from driftbot._util.errors import BadFile
from tests.any_format import ORIGIN, entries, pins, rewritten
from tests.pure import applied_to_files

NOX = "noxfile.py"


def session(body, head="", name="tests"):
    return f"{head}\n@nox.session\ndef {name}(session):\n{indent(body, '    ')}\n"


def script(toml):
    return "# /// script\n" + indent(toml, "# ") + "\n# ///\nimport foo\n"


@pytest.mark.parametrize(
    "text",
    [
        session("session.install('-r', 'b==1.txt', 'foo==1', silent=True)"),
        session("session.run('python', '-m', 'pip', 'install', 'foo==1')"),
        session("session.run_install('uvx', '--with', 'foo==1', 'b')"),
        session("session.install(FOO)\nsession.install('b', FOO)", "FOO = 'foo==1'"),
        session("deps = ['b']\ndeps.append('foo==1')\nsession.install(*deps)"),
        session("session.install(*(['foo==1'] + session.posargs))"),
        session("session.install('foo==1' if a else 'b')"),
        script("dependencies = ['foo==1']"),
    ],
)
def test_what_a_session_installs_is_read_and_edited(text):
    assert pins(NOX, text) == ["foo==1"]
    assert rewritten(NOX, text, ">=2,<3") == text.replace("foo==1", "foo>=2,<3")


@pytest.mark.parametrize(
    "text",
    [
        session("session.log('foo==1')\nsession.run('echo', 'foo==1')\nsession.conda_install('foo==1')"),
        session("other.install('foo==1')", "UNUSED = 'foo==1'"),
        session("deps = ['foo==1']", name="a") + session("session.install(*deps)", "deps = []"),
    ],
)
def test_other_strings_are_no_pins(text):
    assert pins(NOX, text) == []


@pytest.mark.parametrize(
    "text",
    [
        session("session.install(FOO)\nprint(FOO.split('=='))", "FOO = 'foo==1'"),
        session("foo = 'foo==1'\nfoo += '.2'\nsession.install(foo)"),
        session("session.install(f'foo=={V}')", "V = '1'"),
        session("session.install('foo==1' + V)"),
    ],
)
def test_a_string_that_is_used_again_or_built_upon_is_not_edited(text):
    assert len(pins(NOX, text)) == 1
    assert rewritten(NOX, text, "==2") is None


@pytest.mark.parametrize(
    "text",
    [
        session("session.install('foo==1')", name="oldest"),
        session("session.install(FOO)", "FOO = 'foo==1'", name="oldest"),
        session("session.install('foo==1')").replace("session\n", "session(name='min-deps')\n"),
        session("if a:\n    session.install('foo==1')\nelse:\n    session.install('foo==2')"),
        session("if session.python == '3.9':\n    session.install('foo==1')"),
    ],
)
def test_oldest_sessions_and_branches_are_there_to_differ(text):
    assert {bool(entry.deliberate) for entry in entries(NOX, text)} == {True}


def test_a_met_condition_lifts_a_cap_in_a_session_and_in_a_script():
    def files(comment, cap):
        return {
            NOX: session(f"session.install(\n    'b==1',\n{comment}    'foo{cap}',\n)"),
            "a.py": script(f"dependencies = [\n{comment}    'foo{cap}',\n]"),
        }

    assert applied_to_files(files("    # Until: 2020-01-01\n", "<2"), "") == files("", "")


def test_a_comment_in_a_scripts_metadata_is_one_of_its_toml():
    after = rewritten("a.py", script("dependencies = [\n  'foo==1',\n]"), "==2", source=ORIGIN)
    assert after == script(f"dependencies = [\n  # Source: {ORIGIN}\n  'foo==2',\n]")


def test_a_script_may_be_told_by_its_first_line():
    assert pins("bin/a", "#!/usr/bin/env -S uv run\n" + script("dependencies = ['foo==1']")) == ["foo==1"]


@pytest.mark.parametrize(
    "text",
    [
        "text = '''\n" + script("dependencies = ['foo==1']") + "'''\n",
        "# /// script\n# dependencies = ['foo==1']\n\n# ///\n",
        script("[tool.a]\ndependencies = ['foo==1']"),
    ],
)
def test_what_only_looks_like_metadata_holds_no_pin(text):
    assert pins("a.py", text) == []


def test_a_scripts_own_index_is_respected():
    (entry,) = entries("a.py", script("dependencies = ['foo==1']\n[[tool.uv.index]]\nurl = 'https://h'"))
    assert not entry.on_index


def test_metadata_that_is_no_toml_is_refused_with_its_line():
    with pytest.raises(BadFile, match=r"a\.py.*\b4\b"):
        pins("a.py", "\n" + script("a = 1\nb c"))
