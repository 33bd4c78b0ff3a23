"""The files of CI services other than GitHub's."""

import pytest

from tests.any_format import entries, pins, rewritten
from tests.pure import MET, applied_to_files

GITLAB, AZURE, CIRCLE = ".gitlab-ci.yml", "azure-pipelines.yml", ".circleci/config.yml"
TRAVIS, DOCS = ".travis.yml", ".readthedocs.yaml"
INSTALL = "pip install foo==1"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (GITLAB, f"a:\n  script: {INSTALL}\n"),
        (GITLAB, f"default:\n  before_script:\n  - |\n    cd a\n    {INSTALL}\n"),
        (GITLAB, f".a: &a\n- {INSTALL}\nb:\n  script: [*a, x]\nc:\n  after_script: [[*a]]\n"),
        (GITLAB, f".a:\n  script: [{INSTALL}]\nb:\n  script:\n  - !reference [.a, script]\n"),
        (
            ".gitlab/ci/a.yml",
            f"spec: {{inputs: {{a: }}}}\n---\na:\n  script:\n  - {INSTALL} $[[ inputs.a ]]\n",
        ),
        (GITLAB, "variables:\n  V: {value: '1', description: x}\na:\n  script: pip install foo==$V\n"),
        (AZURE, f"steps:\n- script: {INSTALL}\n  displayName: pip install b==1\n"),
        (
            AZURE,
            f"stages:\n- jobs:\n  - job: a\n    steps:\n    - ${{{{ if x }}}}:\n      - bash: {INSTALL}\n",
        ),
        (AZURE, f"steps:\n- task: PowerShell@2\n  inputs:\n    script: '& {INSTALL}'\n"),
        (AZURE, "variables:\n- name: foo.v\n  value: '1'\nsteps:\n- pwsh: pip install foo==$(foo.v)\n"),
        ("eng/any.yml", f"steps:\n- script: {INSTALL}\n  displayName: a\n"),
        (CIRCLE, f"jobs:\n  a:\n    steps:\n    - checkout\n    - run: {INSTALL}\n"),
        (CIRCLE, f"x: &x\n  run:\n    command: |\n      cd << parameters.a >>\n      {INSTALL}\n"),
        (CIRCLE, "jobs:\n  a:\n    environment: {V: '1'}\n    steps:\n    - run: pip install foo==$V\n"),
        (TRAVIS, f"install: {INSTALL}\n"),
        (TRAVIS, f"jobs:\n  include:\n  - before_script:\n    - travis_retry {INSTALL}\n"),
        (TRAVIS, "env:\n  global:\n  - A=b V=1\ninstall: pip install foo==$V\n"),
        (DOCS, f"build:\n  jobs:\n    post_install:\n    - {INSTALL}\n"),
        (DOCS, "build:\n  jobs:\n    build:\n      html: [uvx foo@1]\n"),
        (DOCS, f"build:\n  commands:\n  - {INSTALL}\n"),
        (".azure/environment.yml", "dependencies:\n- pip:\n  - foo==1\n"),
    ],
)
def test_an_install_command_is_read_and_edited(path, text):
    assert pins(path, text) == ["foo==1"]
    after = applied_to_files({path: text, "requirements.txt": "foo==7\n"}, 'pins.foo.policy = "align"')
    assert after[path].replace("7", "1") == text
    assert pins(path, after[path]) == ["foo==7"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (GITLAB, f"a:\n  variables: {{HELP: {INSTALL}}}\n  script: echo {INSTALL}\n"),
        (AZURE, f"steps:\n- task: PythonScript@0\n  inputs:\n    script: {INSTALL}\n"),
        (CIRCLE, f"jobs:\n  a:\n    steps:\n    - run: {{shell: /usr/bin/env python, command: {INSTALL}}}\n"),
        (TRAVIS, f"notifications:\n  template: {INSTALL}\n"),
    ],
)
def test_other_text_holds_no_pin(path, text):
    assert pins(path, text) == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (GITLAB, f"test:oldest:\n  script: {INSTALL}\n"),
        (GITLAB, "a:\n  parallel:\n    matrix:\n    - A: [foo==1, foo==2]\n  script: pip install $A\n"),
        (AZURE, f"jobs:\n- job: MinVersions\n  steps:\n  - script: {INSTALL}\n"),
        (AZURE, f"steps:\n- bash: {INSTALL}\n  condition: eq(a, b)\n- bash: {INSTALL}.5\n  condition: c\n"),
        (CIRCLE, f"jobs:\n  lowest:\n    steps:\n    - run: {INSTALL}\n"),
        (TRAVIS, "env:\n- A=foo==1\n- A=foo==2\ninstall: pip install $A\n"),
        (TRAVIS, f"matrix:\n  include:\n  - install: {INSTALL}\n  - install: {INSTALL}.5\n"),
    ],
)
def test_oldest_jobs_matrices_and_branches_are_there_to_differ(path, text):
    assert {bool(entry.deliberate) for entry in entries(path, text)} == {True}


def test_a_met_condition_lifts_a_cap_in_a_list_of_commands():
    text = "a:\n  script:\n  - cd a\n{}  - pip install 'foo{}'\n"
    after = applied_to_files({GITLAB: text.format("  " + MET, "<2")}, "")
    assert after[GITLAB] == text.format("", "")


def test_no_comment_goes_into_a_script_that_cmd_may_run():
    text = f"steps:\n- script: |\n    cd a\n    {INSTALL}\n"
    (entry,) = entries(AZURE, text)
    assert entry.comment_position.row == 1
    assert rewritten(AZURE, text, "<2") == text.replace("foo==1", '"foo<2"')
