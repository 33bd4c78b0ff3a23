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
        ("Foo_Bar.baz == 1.0", "foo-bar-baz", "==1.0"),
        ("foo[a, b]>=1, <2  # why", "foo", ">=1,<2"),
        ("foo (>=1)", "foo", ">=1"),
        ("foo\\\n  ==1", "foo", "==1"),
        ("foo==1 \\\n  --hash=sha256:ab \\\n  --hash sha256:cd\n", "foo", "==1"),
        ("foo==1 \\\n# a comment ends the line\nbar", "foo", "==1"),
        ("# a comment is not continued \\\nfoo==1", "foo", "==1"),
        ("foo>=1\nFOO<2\n", "foo", ">=1,<2"),
        ("foo==1;python_version<'3'\nfoo==2;python_version>='3'", "foo", "==2"),
        ("\tfoo\t==\t1\t# tabs \t\n", "foo", "==1"),
        ("foo==1\xa0\n", "foo", "==1"),
        ("foo==1;\n", "foo", "==1"),
        ("--pre\n-i https://index.invalid\n--no-binary=:all:\n./local\n-e .\nfoo\r", "foo", ""),
        (
            ".[x]\n..\\up\nC:\\a\nFILE:a\n${TOP}/a\n${VCS}://host.invalid/a?b==\n./a; os_name=='a'\nfoo",
            "foo",
            "",
        ),
        ("foo==1 --config-settings a=b", "foo", "==1"),
        (b"# Z\xfcrich \x85\nfoo==1", "foo", "==1"),
        (codecs.BOM_UTF8 + b"foo==1", "foo", "==1"),
        (codecs.BOM_UTF16_BE + "foo==1\r\n".encode("utf-16-be"), "foo", "==1"),
        ("foo==1".encode("utf-32"), "foo", "==1"),
    ],
)
def test_a_line_is_read_as_pip_reads_it(text, package, value):
    assert listing(text).values(package, MATRIX)[CELL].text == value


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("foo @ https://host.invalid/foo.zip", "a URL"),
        ("-e git+https://host.invalid/x.git@v1#egg=Foo", "a URL"),
        ("git+https://host.invalid/x.git#egg=foo[extra]&subdirectory=a", "a URL"),
        ("-e foo @ git+https://host.invalid/x.git", "a URL"),
        ("wheels/foo-1.0-py3-none-any.whl", "a URL"),
        ("foo==${FOO}", "a variable"),
        ("foo==1 --hash=sha256:ab", "hashes"),
        ("foo==1; platform_release > '5'", "a marker"),
        ("foo==1; python_full_version >= '3.12.4'", "a marker"),
        ("foo==1; python_full_version == '3.12.4'", "a marker"),
        ("foo==1; python_version ~= 'fred'", "a marker"),
    ],
)
def test_what_cannot_be_edited_says_why(text, cause):
    assert listing(text).pins["foo"].uneditable(MATRIX).startswith(cause)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("foo=1.0", "write =="),
        ("foo 1.0", "foo 1.0"),
        ("foo:1.0", "foo:1.0"),
        ("Note:see-below", "Note"),
        (".foo==1", ".foo"),
        ("foo\\==1", "foo"),
        ("a/foo>=1", "a/foo"),
        ("<<<<<<< HEAD", "HEAD"),
        ("<html><body>Not found</body></html>", "html"),
        ("foo==1; python_version < \u201c3.12\u201d", "curly quote"),
        ("foo\xa0==1", "no-break space"),
        (b"foo\xa0==1", "no-break space"),
        ("\u2013r other.txt", "dash"),
        ("\ufeff\ufefffoo", "byte-order mark"),
        ("--requirment other.txt", "did you mean --requirement"),
        ("-r", "needs a value"),
        ("foo --hash=md5:ab", "sha256"),
        ("-i 'unclosed", "quotation"),
        ("foo; " + "(" * 21 + "os_name=='a'" + ")" * 21, "20 brackets"),
        ("foo>=1" + ",>=1" * 600, "2,000 characters"),
        ("# " + "x" * 100_001, "100,000 characters"),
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
        ({"req.txt": "-r a.txt", "a.txt": "-c req.txt"}, "req.txt -> a.txt -> req.txt"),
        ({"req.txt": "-r gone.txt"}, "req.txt:1: there is no file gone.txt"),
        ({"req.txt": "-r ../outside.txt"}, "will not follow"),
        ({"req.txt": "-r /etc/hostname"}, "will not follow"),
        ({"req.txt": "-r .git/config"}, "will not follow"),
        ({"req.txt": "-r https://host.invalid/r.txt"}, "will not follow"),
        ({"req.txt": "-r ${HOME}/r.txt"}, "will not follow"),
        ({"req.txt": "-r 0"} | {str(n): f"-r {n + 1}" for n in range(20)}, "10 deep"),
        (
            {"req.txt": "".join(f"-r {n}\n" for n in range(200))} | {str(n): "" for n in range(200)},
            "100 files",
        ),
        ({"req.txt": "foo\n" * 201}, "200 lines"),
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
        ("==8.3", "==8.3.0", True),
        ("~=1.4", ">=1.4,<2", True),
        (">=1,>=2", ">=2", True),
        ("==1.*", "==1", False),
    ],
)
def test_values_are_equal_when_they_admit_the_same_versions(one, other, same):
    assert value_of(one).same(value_of(other)) is same
    assert (value_of(one).canonical == value_of(other).canonical) is same


@pytest.mark.parametrize(
    ("comment", "origin"),
    [
        ("# Source: a/b c.txt @ 6a13e44", Origin("a/b", "c.txt", "6a13e44")),
        (
            "#source :\ta/b  d/c.txt@6A13E44\xa0(release/2.1) as of May",
            Origin("a/b", "d/c.txt", "6a13e44", "release/2.1"),
        ),
        ("# Source: a blog post", None),
        ("# Ported from: a/b c.txt @ 6a13e44 (main)", None),
    ],
)
def test_source_comments(comment, origin):
    assert read_annotations([comment]).source == origin
