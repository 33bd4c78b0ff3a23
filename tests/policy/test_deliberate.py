"""Lines that are there to differ, and pins that a comment puts away."""

import pytest

from tests.pure import MET, applied_to_files, planned, planned_for_files

ALIGN = 'pins.attrs.policy = "align"'
UNTIL = 'pins.attrs = { policy = "keep", until.date = 2020-01-01 }'
NEWER = {"requirements.txt": "attrs==24.2.0\n"}
OLD = "pip install attrs==21.4.0"


def workflow(job, *, name="test"):
    return {".github/workflows/ci.yml": f"jobs:\n  {name}:\n    runs-on: ubuntu-latest\n{job}"}


THERE_TO_DIFFER = {
    "a file's name": {"tools/constraints-min.txt": "attrs==21.4.0\n"},
    "a name in one word": {"requirements-mindeps.txt": "attrs==21.4.0\n"},
    "a folder": {"ci/oldest-deps/requirements.txt": "attrs==21.4.0\n"},
    "a group": {"pyproject.toml": '[dependency-groups]\ntest-lowest = ["attrs==21.4.0"]\n'},
    "old versions": {"pyproject.toml": '[dependency-groups]\npretty-old-versions = ["attrs==21.4.0"]\n'},
    "a tox factor": {"tox.ini": "[testenv]\ndeps =\n    py311-oldest: attrs==21.4.0\n"},
    "a tox environment": {"tox.ini": "[testenv:pinned]\ndeps =\n    attrs==21.4.0\n"},
    "tox factors": {"tox.ini": "[testenv]\ndeps =\n    a21: attrs==21.4.0\n    a22: attrs==22.1.0\n"},
    "a header": {"ci-requirements.txt": "# The oldest versions that we support.\n\nsix\n\nattrs==21.4.0\n"},
    "a heading": {"ci-requirements.txt": "six\n\n# Minimum supported versions\nidna==2\nattrs==21.4.0\n"},
    "its own comment": {"ci-requirements.txt": "attrs==21.4.0  # lowest supported\n"},
    "a job": workflow(f"    steps:\n      - run: {OLD}\n", name="minimal"),
    "a job's title": workflow(f"    name: Tests (oldest)\n    steps:\n      - run: {OLD}\n"),
    "a step's title": workflow(
        f"    steps:\n      - name: Install the lowest versions\n        run: {OLD}\n"
    ),
    "a step's lone if": workflow(f"    steps:\n      - if: matrix.deps == 'min'\n        run: {OLD}\n"),
    "two steps' ifs": workflow(
        f"    steps:\n      - if: matrix.a\n        run: {OLD}\n"
        "      - if: matrix.b\n        run: pip install attrs==22.1.0\n"
    ),
    "a matrix": workflow(
        "    strategy:\n      matrix:\n        attrs: [attrs==21.4.0, attrs==22.1.0]\n"
        "    steps:\n      - run: pip install ${{ matrix.attrs }}\n"
    ),
    "if and else": {"a.sh": f"if [ $A ]; then\n  {OLD}\nelse\n  pip install attrs==22.1.0\nfi\n"},
    "if and a bare name": {"a.sh": f"if [ $A ]; then {OLD}; elif b; then pip install attrs; fi\n"},
    "case": {"a.sh": f"case $A in\n a) {OLD};;\n *) pip install attrs==22.1.0;;\nesac\n"},
    "a fallback": {"a.sh": f"pip install attrs==22.1.0 || {OLD}\n"},
    "a function": {"a.sh": f"install_oldest() {{\n  {OLD}\n}}\n"},
    "a stage": {"Dockerfile": f"FROM python AS oldest\nRUN {OLD}\nFROM python\nRUN pip install six==1\n"},
    "a target": {"Makefile": f"test-min:\n\t{OLD}\n"},
    "make's else": {"Makefile": f"a:\nifdef A\n\t{OLD}\nelse\n\tpip install attrs==22.1.0\nendif\n"},
    "a recipe": {"justfile": f"floor:\n    {OLD}\n"},
}
ORDINARY = {
    "a longer word": {"admin/requirements-minio.txt": "attrs==21.4.0\n"},
    "a folder about something else": {"floor-planner/requirements.txt": "attrs==21.4.0\n"},
    "a negated factor": {"tox.ini": "[testenv]\ndeps =\n    !oldest: attrs==21.4.0\n"},
    "few dependencies": {"ci-requirements.txt": "# Minimal dependencies for the docs\nattrs==21.4.0\n"},
    "an old Python": {"ci-requirements.txt": "attrs==21.4.0  # for the oldest version of Python\n"},
    "a floor's reason": {"ci-requirements.txt": "attrs>=21.4.0  # the minimum version with slots\n"},
    "past a heading": {"ci-requirements.txt": "six\n# Oldest versions\nidna==2\n\nattrs==21.4.0\n"},
    "a lone branch": {"a.sh": f"if [ $A ]; then\n  {OLD}\nfi\n"},
    "equal branches": {"a.sh": f"if [ $A ]; then {OLD}; else {OLD} six; fi\n"},
    "all but the oldest": {"a.sh": f"if [ $A != oldest ]; then {OLD}; fi\n"},
    "the next stage": {"Dockerfile": f"FROM python AS oldest\nFROM python\nRUN {OLD}\n"},
    "the next target": {"Makefile": f"test-min:\n\tpytest\ntest:\n\t{OLD}\n"},
}


def reasons(files, config):
    decisions = planned_for_files(files, config).decisions
    return {d.reason for d in decisions if d.package == "attrs" and d.file != "requirements.txt"}


@pytest.mark.parametrize("files", THERE_TO_DIFFER.values(), ids=THERE_TO_DIFFER)
@pytest.mark.parametrize("config", [ALIGN, UNTIL, 'pins."*".policy = "align"'])
def test_such_a_line_is_kept(files, config):
    assert reasons(files | NEWER, config) == {"deliberate"}


@pytest.mark.parametrize("files", ORDINARY.values(), ids=ORDINARY)
def test_a_line_that_only_looks_like_one_is_aligned(files):
    assert reasons(files | NEWER, ALIGN) == {"aligned"}


@pytest.mark.parametrize(
    "higher", ["attrs==25.1.0  # oldest supported\n", "attrs==25.1.0  # driftbot: ignore\n"]
)
def test_no_other_place_is_raised_to_it(higher):
    files = NEWER | {"ci-requirements.txt": higher}
    assert applied_to_files(files, ALIGN) == files


def test_its_own_condition_still_counts():
    files = NEWER | {"requirements-min.txt": f"{MET}attrs>=20,<22\n"}
    assert applied_to_files(files, ALIGN)["requirements-min.txt"] == "attrs>=20\n"


def test_a_watch_whose_file_names_it_still_follows():
    (decision,) = planned("attrs==21.4.0  # oldest supported\n", "attrs==22.1.0\n").decisions
    assert decision.after == ["attrs==22.1.0"]


@pytest.mark.parametrize(
    "files",
    [
        {"a-requirements.txt": "attrs<22  # for now; driftbot: ignore\n"},
        {"a-requirements.txt": f"# driftbot: ignore\n{MET}attrs<22\n"},
        {"pyproject.toml": '[project]\ndependencies = [\n  "attrs<22",  # Driftbot:ignore\n]\n'},
        {"Dockerfile": "# driftbot: ignore\nRUN pip install six==1 \\\n  # slow\n  'attrs<22'\n"},
        workflow("    steps:\n      # driftbot: ignore\n      - run: |\n          # slow\n          " + OLD),
    ],
)
@pytest.mark.parametrize("config", [ALIGN, UNTIL, ""])
def test_one_comment_puts_a_pin_away(files, config):
    assert reasons(files | NEWER, config) == {"ignored"}


def test_an_ignored_pin_gives_no_finding():
    assert planned("attrs==21.4.0\n", "attrs==22.1.0\n", config="").findings
    assert not planned("attrs==21.4.0  # driftbot: ignore\n", "attrs==22.1.0\n", config="").findings


def test_an_entry_can_name_its_files():
    files = {"requirements.txt": "attrs<23\n", "ci/requirements.txt": "attrs<22\n"}
    config = 'pins.attrs = { policy = "keep", files = ["ci/**"], until.date = 2020-01-01 }'
    assert applied_to_files(files, config) == files | {"ci/requirements.txt": "attrs\n"}


def test_one_condition_lifts_equal_caps_only():
    equal = {"requirements.txt": "attrs>=20,<23\n", "ci/requirements.txt": "attrs<23.0\n"}
    assert set(applied_to_files(equal, UNTIL).values()) == {"attrs>=20\n", "attrs\n"}
    plan = planned_for_files(equal | {"ci/requirements.txt": "attrs<22\n"}, UNTIL)
    assert not plan.changes
    assert {finding.kind for finding in plan.findings} == {"stuck"}
