"""A comment goes with the cap that it explains, and with nothing else."""

import pytest

from driftbot._report.proposal import propose
from tests.any_format import WORKFLOW, step
from tests.pure import MET, applied, applied_to_files, planned

LIFT_FOO = 'pins.foo = { policy = "keep", until.date = 2020-01-01 }'

GOES = [
    ("82 removed pkg_resources.", "foo>=80.9,<82", ""),
    ("foo 2.0.1 crashes", "foo>=1,<2", ""),
    ("Broken since v2.4,\n#\n# see https://example.org/1.5", "foo>=1.5,<=2.3", ""),
    ("2.0 drops our plugin", "foo~=1.4", ""),
    ("Temporary pin", "foo>=1,<2", "bar\n"),
    ("TODO: unpin once the tests are mended", "foo==1.2", ""),
    ("Hold foo back for now", "foo>=1,<2", "bar<3\n"),
]
STAYS = [
    ("2.10 is the first with the new tables; 3 breaks our tests.", "foo>=2.10,<3", ""),
    ("1.20 has the tables. Temporary cap.", "foo>=1.20.3,<3", ""),
    ("1.5 and 2 are broken", "foo>=1,!=1.5,<2", ""),
    ("Minimum for the new tables; 2 is slow", "foo>=1,<2", ""),
    ("Parses our tables", "foo>=1,<2", ""),
    ("Only Python 3 needs it", "foo>=1,<3", ""),
    ("Goes with bar<2, see #2 and https://example.org/2", "foo>=1,<2", ""),
    ("Not temporary: do not remove", "foo>=1,<2", ""),
    ("Temporary pin", "foo>=1,<2", "plain\nbar<3\n"),
    ("4.0 breaks the plugins", "foo>=1,<4", "foo-plugin<4\n"),
    ("foo 2 and bar are broken for now", "foo>=1,<2", "bar<3\n"),
]


def lifted(text):
    return applied(text, config=LIFT_FOO)["req.txt"]


@pytest.mark.parametrize(("comment", "pin", "below"), GOES)
def test_a_comment_about_the_cap_goes(comment, pin, below):
    assert lifted(f"six\n# {comment}\n{pin}\n{below}") == lifted(f"six\n{pin}\n{below}")


@pytest.mark.parametrize(("comment", "pin", "below"), STAYS)
def test_any_other_comment_stays(comment, pin, below):
    assert lifted(f"# {comment}\n{pin}\n{below}") == f"# {comment}\n" + lifted(f"{pin}\n{below}")


@pytest.mark.parametrize(
    "kept",
    [
        "six\n# Testing\n",
        "six\n# --- the test tools ---\n",
        "# Copyright 2020 Acme\n#\n",
        "six\n# renovate: datasource=pypi\n",
    ],
)
def test_a_heading_a_notice_and_a_directive_stay(kept):
    assert lifted(f"{kept}# foo 2 is broken\nfoo>=1,<2\n") == f"{kept}foo>=1\n"


def test_the_top_of_a_file_goes_only_if_it_is_about_the_pin():
    assert lifted("# 2 is broken\nfoo>=1,<2\n") == "foo>=1\n"
    assert lifted("# Constraints for now\nfoo>=1,<2\n") == "# Constraints for now\nfoo>=1\n"


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("requirements.txt", "foo>=1,<2  # 2 is broken, see #123  # noqa\n", "foo>=1  # noqa\n"),
        (
            "pyproject.toml",
            '[project]\ndependencies = [\n  # temporary\n  "foo<2",  # 2 is broken\n  "a",\n]\n',
            '[project]\ndependencies = [\n  "foo",\n  "a",\n]\n',
        ),
        (
            "pyproject.toml",
            '[project]\n# foo 2 is broken\ndependencies = ["foo<2", "a<3"]  # for now\n',
            '[project]\ndependencies = ["foo", "a<3"]  # for now\n',
        ),
        (
            "pyproject.toml",
            '[tool.poetry.dependencies]\nfoo = ">=1,<2"  # 2 is broken\n',
            '[tool.poetry.dependencies]\nfoo = ">=1"\n',
        ),
        ("tox.ini", "[testenv]\ndeps =\n  ; 2 is broken\n  foo<2\n", "[testenv]\ndeps =\n  foo\n"),
        (
            "Dockerfile",
            'FROM a\n# foo 2 is broken\nRUN pip install "foo<2" bar==1\n',
            'FROM a\nRUN pip install "foo" bar==1\n',
        ),
        (
            "Dockerfile",
            'FROM a\n# foo 2 and bar are broken\nRUN pip install bar==1 \\\n  "foo<2"\n',
            'FROM a\n# foo 2 and bar are broken\nRUN pip install bar==1 \\\n  "foo"\n',
        ),
        (
            WORKFLOW,
            step('- run: |\n    # Remove this when 2 works\n    pip install "foo<2"'),
            step('- run: |\n    pip install "foo"'),
        ),
    ],
)
def test_in_every_kind_of_file(path, before, after):
    assert applied_to_files({path: before}, LIFT_FOO) == {path: after}


def test_a_remark_goes_although_a_line_for_other_pythons_keeps_its_cap():
    old, new = 'foo<2; python_version < "3.11"\n', 'foo>=2{}; python_version >= "3.11"'
    before = f"{old}{MET}{new.format(',<3')}  # Temporary pin\n"
    assert applied(before, config="")["req.txt"] == f"{old}{new.format('')}\n"


def test_the_body_points_out_a_remark_that_stays():
    plan = planned(f"six\n{MET}foo>=1,<2  # for bar\n", config="")
    assert "The comment on `foo` in `req.txt` stays" in propose(plan, "https://github.com").body


def test_the_body_quotes_the_comment():
    plan = planned(f"six\n# 2 is broken,\n# ask @ann\n{MET}foo>=1,<2  # for now\n", config="")
    assert "goes too: `2 is broken, ask @ann for now`" in propose(plan, "https://github.com").body
