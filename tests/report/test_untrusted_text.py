"""Text from upstream stays text."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from driftbot._policy.refusals import Change
from driftbot._report.markup import code, plain, prose, table
from driftbot._report.proposal import propose
from driftbot._writer.marker import Marker, read_marker, with_marker
from tests.pure import HEAD, MET, planned, planned_for_files
from tests.world import APP, BRANCH, FOLLOW

LIVE = re.compile(r"(?i)(?<!\w)@\w|#\d|\bgh-\d|://|www\.")
PIECES = [
    *("@ann", "fixes #1", "a/b#2", "GH-3", "``", "<b>", "<!--", "-->", "[x](y)"),
    *("https://a.b/c", "www.a.b", "&#64;ann", "\x1b[2J"),
    *"`|\\\n ()[]*_!.x",
]


def outside_code(markdown):
    """What GitHub would scan for mentions and references, and the kinds of inline markup."""
    inline = [
        c for token in MarkdownIt("commonmark").enable("table").parse(markdown) for c in token.children or ()
    ]
    return "\0".join(c.content for c in inline if c.type == "text"), {c.type for c in inline}


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_nothing_escapes_a_table_cell(text):
    markdown = table(["a", "b", "c"], [[prose(text), code(text), "end"]])
    words, kinds = outside_code(markdown)
    assert words.endswith("end")
    assert not LIVE.search(words)
    assert kinds <= {"text", "code_inline"}
    assert "<!--" not in markdown
    assert "\x1b" not in markdown


def test_a_hostile_upstream_gets_nowhere(world):
    world.drifted()
    branch = "up/lib@x/@ann|`<b>closes#1"
    forged = str(Marker("tests", "main", "", "", "", withdrawn=9)).replace(" -->", "\t-->")
    world.upstream(
        f"numpy==2.0; os_name != '@ann fixes#1 ``` | {forged} <script>'\nsix @ file:///\x1b[2J\n", branch
    )
    config = (world.folder / "driftbot.toml").read_text().replace('["nightly"]', '["x/*"]')
    (world.folder / "driftbot.toml").write_text(
        config.replace("version = 1", "version = 1\ndashboard = true")
    )
    for form in ("text", "json", "markdown", "html"):
        shown = world.cli("run", "--format", form).output
        assert "\x1b" not in shown
    assert "<script" not in shown
    assert "<b>closes" not in shown
    (pull,) = world.pulls
    for body in (pull.body, world.github.issues(APP)[0].body):
        assert not re.search(r"@ann|#1", outside_code(body)[0])
    assert read_marker(pull.body).withdrawn == 0
    assert pull.body.count("<!--") == 1
    assert not re.search(r"#\d", pull.title + world.host.git(APP, "log", "-1", "--format=%B", BRANCH))
    assert "@ann" not in pull.title


def test_the_fix_is_linked_without_a_backlink():
    config = 'pins.foo = { policy = "follow", until.pr = "up/lib#7" }'
    proposal = propose(planned("foo==1", "foo==2", config=config, fixed=["no"]), "https://github.com")
    assert "(https://redirect.github.com/up/lib/pull/7)" in proposal.body
    assert "#7" not in outside_code(proposal.body)[0] + proposal.message


def test_a_huge_plan_fits_githubs_limits_with_its_marker_and_source(world):
    names = [f"package-{number}-{'x' * 40}" for number in range(600)]
    world.drifted(f'{FOLLOW}\npull_request.title = "{"long " * 60}{{summary}}"')
    world.target("".join(f"{name}==1.{n}\n" for n, name in enumerate(names)))
    head = world.upstream("".join(f"{name}==2.{n * 7919}\n" for n, name in enumerate(names)))
    world.cli("run")
    (pull,) = world.pulls
    assert len(pull.title) == 256
    assert len(pull.body) <= 65_536
    assert head in pull.body
    assert world.quiet_run()["outcome"] == "unchanged"
    world.upstream("")
    assert world.run()["outcome"] == "closed"


@pytest.mark.parametrize(
    "body",
    [None, "<!-- driftbot:1 AAAA -->", "<!-- driftbot:2 AAAA -->", "<!-- driftbot:1 A -->"],
    ids=["no body", "not compressed", "later format", "not base64"],
)
def test_a_broken_marker_is_no_marker(body):
    assert read_marker(body) is None


def test_a_marker_of_format_1_stays_readable():
    marker = Marker("tests", "main", HEAD, "p", "f", [Change("numpy", ["numpy==1"], ["numpy==2"])])
    stored = (
        "<!-- driftbot:1 eNqNjbEKwzAMRP/l5izNGPCXBA+KkRPT2DG2Sikh/16JLhmr6d6D0514k4QNE4S7dAxYqLNipl"
        "SUwpFzEmX687RTU+naqBpj2tlytFcbldVoPlEpPGm1nfLK9WOzHI+mYv4Z5x7wAygKt5sc4S9/fQFuszvl -->"
    )
    assert read_marker(f"Hello\r\n\r\n{stored}\r\n") == marker
    assert read_marker(with_marker("Hello", marker)) == marker


@pytest.mark.parametrize("show", [code, prose, plain])
def test_no_piece_of_a_secret_survives_a_cut(show):
    for start in range(1450, 1500):
        assert "hunter" not in show(f"{'x' * start} https://ann:hunter2hunter2@a.b/simple")


def test_an_error_that_quotes_a_long_line_shows_no_piece_of_its_password(world):
    world.drifted()
    world.upstream(f"numpy=2 {'x' * 85} https://ann:hunter2hunter2hunter2hunter2@a.b/n.whl\n")
    (error,) = world.plan(status=3)["errors"]
    assert "numpy=2" in error
    assert "hunter" not in error


@pytest.mark.parametrize(
    "words",
    ["[skip ci]", "[CI Skip]", "[no ci]", "[skip actions]", "[actions skip]", "[ci-skip]", "***NO_CI***"],
)
def test_no_text_turns_ci_off(words):
    files = {f"a {words}/requirements.txt": f"six\n# 2 is broken {words}\n{MET}foo<2\n"}
    proposal = propose(planned_for_files(files, ""), "https://github.com")
    assert words in proposal.message.replace("\u200b", "")
    assert words not in proposal.title + proposal.message + proposal.body
