import codecs

import pytest

from driftbot._pins.cells import Cell, matrix_of
from driftbot._pins.comments import Origin, read_annotations
from driftbot._pins.markers import cells_where
from driftbot._pins.values import value_of
from driftbot._util.errors import BadFile
from tests.pure import listing

MATRIX = matrix_of(["3.12", "3.14t"], ["linux-x86_64"])
CELL = MATRIX[0]


@pytest.mark.parametrize(
    ("text", "package", "value"),
    [
        pytest.param("Foo_Bar.baz == 1.0", "foo-bar-baz", "==1.0", id="an odd name"),
        pytest.param("foo[a, b]>=1, <2  # why", "foo", ">=1,<2", id="extras and a comment"),
        pytest.param("foo (>=1)", "foo", ">=1", id="brackets"),
        pytest.param("foo\\\n  ==1", "foo", "==1", id="a continuation"),
        pytest.param("foo==1 \\\n  --hash=sha256:ab \\\n  --hash sha256:cd\n", "foo", "==1", id="hashes"),
        pytest.param(
            "foo==1 \\\n# a comment ends the line\nbar", "foo", "==1", id="a comment after a continuation"
        ),
        pytest.param("# a comment is not continued \\\nfoo==1", "foo", "==1", id="a backslash in a comment"),
        pytest.param("foo>=1\nFOO<2\n", "foo", ">=1,<2", id="two lines"),
        pytest.param("foo==1;python_version<'3'\nfoo==2;python_version>='3'", "foo", "==2", id="markers"),
        pytest.param("\tfoo\t==\t1\t# tabs \t\n", "foo", "==1", id="tabs"),
        pytest.param("foo==1\xa0\n", "foo", "==1", id="a no-break space at the end"),
        pytest.param("foo==1;\n", "foo", "==1", id="an empty marker"),
        pytest.param(
            "--pre\n-i https://index.invalid\n--no-binary=:all:\n./local\n-e .\nfoo\r",
            "foo",
            "",
            id="options",
        ),
        pytest.param(
            ".[x]\n..\\up\nC:\\a\nFILE:a\n${TOP}/a\n${VCS}://host.invalid/a?b==\n./a; os_name=='a'\nfoo",
            "foo",
            "",
            id="paths",
        ),
        pytest.param("foo==1 --config-settings a=b", "foo", "==1", id="an option of its own"),
        pytest.param(b"# Z\xfcrich \x85\nfoo==1", "foo", "==1", id="Latin-1"),
        pytest.param(codecs.BOM_UTF8 + b"foo==1", "foo", "==1", id="a BOM"),
        pytest.param(codecs.BOM_UTF16_BE + "foo==1\r\n".encode("utf-16-be"), "foo", "==1", id="UTF-16"),
        pytest.param("foo==1".encode("utf-32"), "foo", "==1", id="UTF-32"),
    ],
)
def test_a_line_is_read_as_pip_reads_it(text, package, value):
    assert listing(text).values(package, MATRIX)[CELL].text == value


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        pytest.param("foo @ https://host.invalid/foo.zip", "a URL", id="a URL"),
        pytest.param("-e git+https://host.invalid/x.git@v1#egg=Foo", "a URL", id="an editable"),
        pytest.param("git+https://host.invalid/x.git#egg=foo[extra]&subdirectory=a", "a URL", id="an egg"),
        pytest.param("-e foo @ git+https://host.invalid/x.git", "a URL", id="a named editable"),
        pytest.param("wheels/foo-1.0-py3-none-any.whl", "a URL", id="a wheel"),
        pytest.param("foo==${FOO}", "a variable", id="a variable"),
        pytest.param("foo==1 --hash=sha256:ab", "hashes", id="hashes"),
        pytest.param("foo==1; platform_release > '5'", "a marker", id="a kernel"),
        pytest.param("foo==1; python_full_version >= '3.12.4'", "a marker", id="a patch floor"),
        pytest.param("foo==1; python_full_version == '3.12.4'", "a marker", id="a patch release"),
        pytest.param("foo==1; python_version ~= 'fred'", "a marker", id="no version"),
    ],
)
def test_what_cannot_be_edited_says_why(text, cause):
    pin = listing(text).pins["foo"]
    assert (pin.obstacle or pin.unreadable(MATRIX)).startswith(cause)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        pytest.param("foo=1.0", "write ==", id="one equals sign"),
        pytest.param("foo 1.0", "foo 1.0", id="no operator"),
        pytest.param("foo:1.0", "foo:1.0", id="a colon"),
        pytest.param("Note:see-below", "Note", id="prose"),
        pytest.param(".foo==1", ".foo", id="a dot first"),
        pytest.param("foo\\==1", "foo", id="a backslash"),
        pytest.param("a/foo>=1", "a/foo", id="a slash"),
        pytest.param("<<<<<<< HEAD", "HEAD", id="a merge conflict"),
        pytest.param("<html><body>Not found</body></html>", "html", id="an error page"),
        pytest.param("foo==1; python_version < \u201c3.12\u201d", "curly quote", id="curly quotes"),
        pytest.param("foo\xa0==1", "no-break space", id="a no-break space"),
        pytest.param(b"foo\xa0==1", "no-break space", id="one in Latin-1"),
        pytest.param("\u2013r other.txt", "dash", id="an en dash"),
        pytest.param("\ufeff\ufefffoo", "byte-order mark", id="two marks"),
        pytest.param("--requirment other.txt", "did you mean --requirement", id="a misspelt option"),
        pytest.param("-r", "needs a value", id="no value"),
        pytest.param("foo --hash=md5:ab", "sha256", id="a weak hash"),
        pytest.param("-i 'unclosed", "quotation", id="an open quote"),
        pytest.param("foo; " + "(" * 21 + "os_name=='a'" + ")" * 21, "20 brackets", id="deep brackets"),
        pytest.param("foo>=1" + ",>=1" * 600, "2,000 characters", id="a long requirement"),
        pytest.param("# " + "x" * 100_001, "100,000 characters", id="a long line"),
    ],
)
def test_a_bad_line_is_named_with_its_place_and_cause(text, cause):
    with pytest.raises(BadFile, match=r"acme/app@main req\.txt:2: ") as caught:
        listing(b"six\n" + (text if isinstance(text, bytes) else text.encode()))
    assert cause in str(caught.value)


def test_utf16_without_a_mark_is_refused():
    with pytest.raises(BadFile, match="UTF-16 without"):
        listing("foo==1\n".encode("utf-16-le"))


def test_includes_are_relative_and_a_constraint_narrows():
    files = {
        "a/req.txt": "-r ../base.txt\n--constraint=c.txt\n-r ../base.txt",
        "base.txt": "foo>=1; python_version < '3.13'",
        "a/c.txt": "foo<2",
    }
    values = listing(files, "a/req.txt").values("foo", MATRIX)
    assert {cell: value.text for cell, value in values.items()} == {CELL: ">=1,<2"}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        pytest.param(
            {"req.txt": "-r a.txt", "a.txt": "-c req.txt"}, "req.txt -> a.txt -> req.txt", id="a cycle"
        ),
        pytest.param({"req.txt": "-r gone.txt"}, "req.txt:1: there is no file gone.txt", id="missing"),
        pytest.param({"req.txt": "-r ../outside.txt"}, "will not follow", id="outside"),
        pytest.param({"req.txt": "-r /etc/hostname"}, "will not follow", id="absolute"),
        pytest.param({"req.txt": "-r .git/config"}, "will not follow", id="inside .git"),
        pytest.param({"req.txt": "-r https://host.invalid/r.txt"}, "will not follow", id="a URL"),
        pytest.param({"req.txt": "-r ${HOME}/r.txt"}, "will not follow", id="a variable"),
        pytest.param(
            {"req.txt": "-r 0"} | {str(n): f"-r {n + 1}" for n in range(20)}, "10 deep", id="too deep"
        ),
        pytest.param(
            {"req.txt": "".join(f"-r {n}\n" for n in range(200))} | {str(n): "" for n in range(200)},
            "100 files",
            id="too many",
        ),
        pytest.param({"req.txt": "foo\n" * 201}, "200 lines", id="too many lines"),
    ],
)
def test_a_bad_include_is_an_error(files, cause):
    with pytest.raises(BadFile) as caught:
        listing(files)
    assert cause in str(caught.value)


def test_a_free_threaded_cell_has_its_plain_version_in_markers():
    assert cells_where('python_version == "3.14"', MATRIX) == {Cell("3.14t", "linux-x86_64")}


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        pytest.param("==8.3", "==8.3.0", True, id="a trailing zero"),
        pytest.param("~=1.4", ">=1.4,<2", True, id="a compatible release"),
        pytest.param(">=1,>=2", ">=2", True, id="a needless floor"),
        pytest.param("==1.*", "==1", False, id="a prefix"),
    ],
)
def test_values_are_equal_when_they_admit_the_same_versions(one, other, same):
    assert value_of(one).same(value_of(other)) is same
    assert (value_of(one).canonical == value_of(other).canonical) is same


@pytest.mark.parametrize(
    ("comment", "origin"),
    [
        pytest.param("# Source: a/b c.txt @ 6a13e44", Origin("a/b", "c.txt", "6a13e44"), id="plain"),
        pytest.param(
            "#source :\ta/b  d/c.txt@6A13E44\xa0(release/2.1) as of May",
            Origin("a/b", "d/c.txt", "6a13e44", "release/2.1"),
            id="as people type it",
        ),
        pytest.param("# Source: a blog post", None, id="prose"),
        pytest.param("# Ported from: a/b c.txt @ 6a13e44 (main)", None, id="another label"),
    ],
)
def test_source_comments(comment, origin):
    assert read_annotations([comment]).source == origin
