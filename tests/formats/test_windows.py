"""PowerShell and cmd."""

import pytest

from driftbot._util.errors import BadFile
from tests.any_format import ORIGIN, WORKFLOW, entries, pins, rewritten, step
from tests.pure import applied_to_files

INSTALL = "pip install foo==1"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.ps1", '& "$env:VENV\\Scripts\\python.exe" -m pip install `\n  "foo==1" 2>&1 | Out-Null'),
        ("a.ps1", f"if ($a -gt 1) {{ .\\venv\\Scripts\\{INSTALL} }} else {{ 'it''s' }}"),
        ("a.ps1", f'$dir = "C:\\a\\"; $out = {INSTALL} > log'),
        ("a.ps1", f'Write-Host "a $(Get-Item "b)") `" c"\n{INSTALL} # it\'s'),
        ("a.ps1", f"$a = @{{b = 1; c = @(1,\n2)}}\nInvoke-Checked {{ {INSTALL} }}"),
        ("a.ps1", 'Start-Process py -ArgumentList "-m", "pip", "install", "foo==1" -Wait'),
        ("a.ps1", "$tools = @(\n  'b'\n  'foo==1'\n)\npip install @tools"),
        ("a.ps1", "pip install b ` foo==1"),
        ("a.ps1", f'Invoke-Expression "{INSTALL}"'),
        ("a.ps1", "pip install \u201cfoo==1\u201d"),
        ("a.bat", '@"%PYTHON%\\python.exe" -m pip install ^\n  foo==1 2>nul || exit /b 1'),
        ("a.bat", f'if not "%A%" == "" (\n  call {INSTALL}\n) else (echo it\'s)'),
        ("a.bat", f"if exist a ({INSTALL})"),
        ("a.bat", f"for %%a in (1 2) do {INSTALL}"),
        ("a.cmd", f'cd C:\\a\\ & cmd /c "{INSTALL}"'),
        (WORKFLOW, step(f'- shell: pwsh\n  run: |\n    $a = "C:\\"\n    if ($a) {{ {INSTALL} }}')),
        (WORKFLOW, step(f"- shell: cmd\n  run: |\n    echo it's\n    if exist a ({INSTALL})")),
    ],
)
def test_an_install_command_is_read_and_edited(path, text):
    assert pins(path, text) == ["foo==1"]
    assert rewritten(path, text, "==2.0") == text.replace("foo==1", "foo==2.0")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.ps1", f"<#\n{INSTALL}\n#>\n# {INSTALL}\nWrite-Host {INSTALL}"),
        ("a.ps1", f"$help = @'\nit's\n{INSTALL}\n'@\nthrow \"run\n{INSTALL}\""),
        ("a.bat", f"REM a & {INSTALL}\n:: {INSTALL}\n@echo {INSTALL}\nif a==b echo {INSTALL}"),
        ("a.bat", f'echo a ^& {INSTALL}\nset HELP={INSTALL}\necho "a & {INSTALL}"'),
        ("a.bat", "pip install 'foo==1'"),
    ],
)
def test_text_that_is_not_run_holds_no_pin(path, text):
    assert pins(path, text) == []


@pytest.mark.parametrize(
    ("path", "before", "value", "after"),
    [
        ("a.ps1", INSTALL, ">=2,<3", 'pip install "foo>=2,<3"'),
        ("a.ps1", "pip install 'foo==1'", "<3", "pip install 'foo<3'"),
        ("a.ps1", f'cmd /c "{INSTALL}"', "<3", None),
        ("a.ps1", "Run @('pip', 'install', 'foo==1')", "<3", None),
        ("a.ps1", f"{INSTALL}\n# SIG # Begin signature block\n", "==2", None),
        ("a.bat", INSTALL, ">=2,<3", 'pip install "foo>=2,<3"'),
        ("a.bat", "pip install foo^<2 b", "<3", 'pip install "foo<3" b'),
        ("a.bat", "pip install foo>=1 b", ">=2", 'pip install "foo>=2" b'),
        ("a.bat", f"setlocal enabledelayedexpansion\n{INSTALL}", "!=2", None),
    ],
)
def test_a_value_gets_the_quotes_that_its_shell_needs(path, before, value, after):
    assert rewritten(path, before, value) == after


@pytest.mark.parametrize(("path", "is_unquoted"), [("a.bat", True), ("a.ps1", False)])
def test_only_cmd_takes_a_bound_within_a_word_for_a_redirection(path, is_unquoted):
    (entry,) = entries(path, "pip install foo>=1")
    assert (str(entry.line), entry.is_unquoted) == ("foo>=1", is_unquoted)


@pytest.mark.parametrize("mark", ["rem", "REM", "::"])
def test_a_batch_file_has_its_own_comments(mark):
    files = {"a.bat": f'{mark} Until: 2020-01-01\r\npip install "foo<2"\r\n'}
    assert applied_to_files(files, "") == {"a.bat": 'pip install "foo"\r\n'}
    assert rewritten("a.bat", INSTALL, "==2", source=ORIGIN) == f"rem Source: {ORIGIN}\npip install foo==2"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.ps1", f"if ($a) {{ {INSTALL} }}\nelse {{ {INSTALL}.5 }}"),
        ("a.ps1", f"function Install-Oldest($a) {{ {INSTALL} }}"),
        ("a.bat", f"if %A%==1 ({INSTALL}) else ({INSTALL}.5)"),
        ("a.bat", f"if %A%==1 {INSTALL}\nif %A%==2 {INSTALL}.5"),
        ("a.bat", f":cuda\n{INSTALL}\ngoto :eof\n:cpu\n{INSTALL}.5"),
    ],
)
def test_branches_are_there_to_differ(path, text):
    assert {bool(entry.deliberate) for entry in entries(path, text)} == {True}


@pytest.mark.parametrize(
    ("text", "cause"),
    [('\n"a', ":3: this string has no end"), ("if (a) {", ":2: this bracket"), ("(" * 200, "100 deep")],
)
def test_powershell_that_cannot_be_parsed_is_refused_with_the_place(text, cause):
    with pytest.raises(BadFile, match=cause):
        pins("a.ps1", f"{INSTALL}\n{text}")


def test_a_step_that_is_no_powershell_hides_no_other():
    text = step(f"- run: case a in b) pip install b==1;; esac\n- run: {INSTALL}", "windows-latest")
    assert pins(WORKFLOW, text) == ["b==1", "foo==1"]


@pytest.mark.parametrize("empty", ["rem", "REM "])
def test_an_empty_remark_is_part_of_its_block(empty):
    (entry,) = entries("a.bat", f"rem Until: 2030-01-01\r\n{empty}\r\npip install foo==1\r\n")
    assert entry.annotations.until == ("2030-01-01",)
