"""What `make fuzz` runs. A target may refuse its input with `BadFile`, and do nothing else wrong."""

from collections import Counter
from contextlib import suppress
from functools import partial

from driftbot._config.schema import Pattern
from driftbot._env.comparison import compare
from driftbot._env.pasted import read_pasted
from driftbot._evidence.comments.addresses import upstream_addresses
from driftbot._evidence.torch_version import explain_torch
from driftbot._formats.changes import apply_edits
from driftbot._formats.listing import load_listing
from driftbot._pins.cells import Cell
from driftbot._pins.comments import Label, label_of, read_annotations
from driftbot._pins.edit import Edit
from driftbot._pins.values import value_of
from driftbot._report.env import mixed_builds
from driftbot._report.output import OutputFormat, render
from driftbot._report.proposal import propose
from driftbot._report.result import Result
from driftbot._util.errors import BadFile
from driftbot._writer.marker import marker_for
from tests.any_format import ORIGIN, PRE_COMMIT, entries, lists, tag_for
from tests.locks.samples import LOCKS
from tests.pure import planned

PATTERNS = [Pattern("*.cmake", "foo", r"FOO (.*)\)")]


def _edits_are_sound(target, upstream, **keys):
    config = 'pins."*" = { policy = "follow", allow_downgrade = true }'
    try:
        plan = planned(target, upstream, config=config, **keys)
    except BadFile:
        return
    proposal = propose(plan, "https://github.com")
    render([Result(plan, proposal)], OutputFormat.JSON, done=False)
    for change in plan.changes:
        (proposal.body + proposal.message + str(marker_for(plan, ""))).encode()
        again = planned(change.new, upstream, config=config, **keys)
        assert [decision.package for decision in again.decisions] == [d.package for d in plan.decisions]
        assert not again.changes


def requirements(data):
    target, _, upstream = data.partition(b"====\n")
    _edits_are_sound(target, upstream or b"foo==2; python_version < '3.13'\nbar\n")


def pyproject(data):
    _edits_are_sound(data, b"foo==2; python_version < '3.13'\nbar==1\n", file="pyproject.toml")


def comments(data):
    text = data.decode(errors="surrogateescape")
    upstream_addresses(text, "https://github.com")
    for line in text.splitlines():
        if origin := read_annotations([line]).source:
            assert label_of(line) is Label.SOURCE
            assert read_annotations([f"# Source: {origin}"]).source.commit == origin.commit


def pasted(data):
    found = read_pasted(data.decode(errors="surrogateescape"))
    explain_torch(found.packages.get("torch"))
    mixed_builds(found.packages)
    if found.python:
        upstreams = planned("", "foo>=1\na==1; python_version > '3'").snapshot.upstreams
        rows = compare(found.packages, upstreams, Cell(found.python, found.platform or "linux-x86_64"))
        assert all(row.package in found.packages for row in rows)


def read_as_source(path, data):
    with suppress(BadFile):
        listing = load_listing({path: data}.get, path, "up/lib@main")
        assert listing.document.encoding.encode(listing.document.text) == data
        assert all(pin.opaque or pin.generated for pin in listing.pins.values())


def edit_any_format(path, data):
    """Each entry that takes a new value reads back with it, and every other stays as it was."""
    for value in ("==22.10", ">=22,<23"):
        _edit_every_pin(path, data, value_of(value))


def _edit_every_pin(path, data, value):
    try:
        listings = lists(path, data, PATTERNS)
    except BadFile:
        return
    edits, wanted = [], []
    for listing in listings:
        for pin in listing.pins.values():
            slots = {entry: (entry.line.with_value(value),) for entry in pin.entries}
            if not pin.opaque and all(entry.can_hold(line) for entry, (line,) in slots.items()):
                edits.append((listing, Edit(pin, slots, source=ORIGIN, tag=tag_for(slots))))
                wanted += [line for (line,) in slots.values()]
            else:
                wanted += [entry.line for entry in pin.entries]
    for change in apply_edits(edits):
        found = [entry.line for entry in entries(path, change.new, PATTERNS)]
        assert Counter(map(_meaning, found)) == Counter(map(_meaning, wanted))


def _meaning(line):
    return line.package, line.opaque or line.value.specifiers


# Each is a function, followed by its seeds.
TARGETS = {
    "requirements": [
        requirements,
        b'# Source: up/lib ci.txt @ abcdef1 (nightly)\nfoo[x]==1.0 ; python_version < "3.12"  # c\r\nb>=1',
        b"-e git+https://h/x.git@v#egg=foo\n--index-url x\nfoo==1 \\\n --hash=sha256:ab\nb @ file:///x\nc==${V}\n",
        b"foo~=1.4,!=1.5.*; os_name=='nt' or (sys_platform in 'a b')\nfoo===1!2.post1+x\n====\nfoo(>=2rc1)\n",
    ],
    "pyproject": [
        pyproject,
        b"[project]\ndependencies = [ # a\n  'foo==1', \"bar; os_name=='nt'\", # b\n'''baz''']\n",
    ],
    "comments": [
        comments,
        b"# Source: a/b c.txt @ abcdef1 (main)\n# Until: a/b#1\n# Until: 2027-01-01\n# Ported from: x",
    ],
    "pasted": [
        pasted,
        b"PyTorch version: 2.9.0+devrocm7.10.0.dev0-efed3c",
        b"Python version: 3.12.1\nPython platform: Linux-x86_64\n",
        b"Package Version\nfoo 1.0 /x\n[pip3] a==1\n[conda] b 1 c\n10:00:00 t @ f:/t-1-a-b-c.whl",
    ],
    "script": [
        partial(edit_any_format, "ci.sh"),
        b"V=1\nif a; then\n  # Until (b): x\n  pip install -i u foo==1 'b<2' \\\n c==$V # d\nfi\n",
        b"sh -c \"pip install 'foo<2'\" && uv run --with=a,b==1 x\nbash <<E\npipx install c==1\nE\n",
    ],
    "dockerfile": [
        partial(edit_any_format, "Dockerfile"),
        b'ARG V=1\nRUN a && \\\n # c\n pip install foo==1\nRUN ["pip", "install", "b<2"]\n',
        b"# escape=\\\nRUN <<E\npip install foo==1\nE\n",
    ],
    "makefile": [
        partial(edit_any_format, "Makefile"),
        b"T := c==1\na: b\n\t@$(PY) -m pip install foo==1 \\\n\t 'b<2' $(T) $$x\n",
    ],
    "justfile": [
        partial(edit_any_format, "justfile"),
        b"v := '1'\n[x]\na b:\n  @pip install foo==1 c=={{v}}\nd:\n  #!/bin/sh\n  uvx b==1\n",
    ],
    "workflow": [
        partial(edit_any_format, "action.yml"),
        b"runs:\n steps:\n - shell: bash\n   run: |\n    pip install foo==1\n - run: 'pip install \"b<1\"'\n",
        b'runs:\n steps:\n - &a {shell: sh, run: "pip install foo==1\\n"}\n - *a\n',
        b"runs:\n steps:\n - shell: pwsh\n   run: >\n    pip install\n    b==1\n",
    ],
    "conda": [
        partial(edit_any_format, "env.yml"),
        b"dependencies:\n- c::a=1.2\n- b >=1 # c\n- pip: [foo==1, 'd<2']\n",
    ],
    "pre-commit": [
        partial(edit_any_format, PRE_COMMIT),
        b"repos:\n- hooks:\n  - id: a\n    additional_dependencies: [foo==1,\n      'b<2']\n",
    ],
    "hook-revision": [
        partial(edit_any_format, PRE_COMMIT),
        b"repos:\n- repo: https://github.com/psf/black\n  rev: 24.1.0\n  hooks: [{entry: uvx b@1}]\n",
        b"repos:\n- repo: git@github.com:psf/black\n  rev: '" + b"a" * 40 + b"' # frozen: v1.0 # c\n",
    ],
    "powershell": [
        partial(edit_any_format, "ci.ps1"),
        b"$V = '1'\nif ($a) { & \"$(b)\" -m pip install `\n foo==$V 'c<2' > x }\n<# #>\n@'\n\n'@\n",
        b"$t = @('a==1', \"b\")\npip install @t d>=1,!=2; iex 'uvx e@1'\n",
    ],
    "batch": [
        partial(edit_any_format, "ci.bat"),
        b'set "V=1"\nrem c\nif a==b (call pip install ^\n foo==%V% "c<2" d>=1 2>nul) else uvx e@1\n:x\n',
    ],
    "gitlab": [
        partial(edit_any_format, ".gitlab-ci.yml"),
        b"variables: {V: 1}\n.a: &a\n- pip install foo==$V\nb:\n script: [*a, 'uvx c@1 $[[ d ]]']\n",
    ],
    "azure": [
        partial(edit_any_format, "azure-pipelines.yml"),
        b"variables: [{name: v, value: 1}]\nsteps:\n- script: pip install a==$(v)\n- pwsh: uvx b==1\n",
    ],
    "circleci": [
        partial(edit_any_format, ".circleci/config.yml"),
        b"jobs:\n a:\n  steps:\n  - run: uvx a@1 << parameters.b >>\n  - run: {command: pip install c==1}\n",
    ],
    "travis": [
        partial(edit_any_format, ".travis.yml"),
        b"env: {global: [V=1], jobs: [A=b==1]}\ninstall:\n- pip install foo==$V $A 'c<2'\n",
    ],
    "readthedocs": [
        partial(edit_any_format, ".readthedocs.yaml"),
        b"build:\n jobs:\n  a:\n  - pip install foo==1\n commands: [uvx b@1]\n",
    ],
    "noxfile": [
        partial(edit_any_format, "noxfile.py"),
        b"A = ['a==1']\ndef t(s):\n s.install(*A, 'b<2',\n  f'c=={v}')\n if x: s.run('uvx', 'd@1')\n",
    ],
    "python-script": [
        partial(edit_any_format, "a.py"),
        b"'a'\n# /// script\n# dependencies = ['a==1',\n#  # c\n#  \"b<2\"]\n# ///\n",
    ],
    "tox-commands": [
        partial(edit_any_format, "tox.ini"),
        b"[a]\ncommands = - pip install a==1 \\\n 'b<2' # c\n x: sh -c 'uvx d@1'\n",
    ],
    "setup-py": [
        partial(edit_any_format, "setup.py"),
        b"A = ['foo==1',\n f'b=={v}']\nsetup(requires='''\nc<2 # d\n''' \\\n 'e==1')\n",
    ],
    "ini": [
        partial(edit_any_format, "tox.ini"),
        b"[a]\ndeps = foo==1\n py39: b<2 # c\n ; d\n x: e==1\n[options]\ninstall_requires = f==1; g\n",
    ],
    "toml-tables": [
        partial(edit_any_format, "pyproject.toml"),
        b"[tool.poetry.dependencies]\nfoo = '^1'\nb = [{ version = '1', python = '<3.9' }]\n",
        b"[tool]\npixi.dependencies.a = '1.*'\nhatch.envs.a.overrides.m.n.dependencies = [{value='b<2'}]\n",
    ],
    "pipfile": [
        partial(edit_any_format, "Pipfile"),
        b"[[source]]\nname = 'a'\nurl = 'u'\n[packages]\nfoo = '==1'\nc = '*'\nd = {git = 'u'}\n",
        b"[docs]\nb = {version = '<2', extras = ['x'], index = 'a', os_name = \"== 'nt'\"}\n",
    ],
    **{name: [partial(read_as_source, name), text.encode()] for name, text in LOCKS.items()},
    "pattern": [partial(edit_any_format, "a.cmake"), b"set(FOO v1.0)\r\n# Until: x\nset(FOO 2)\n"],
}
