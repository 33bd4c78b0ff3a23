"""Under the App, a repository's files lead a lock tool to nothing of the server's, and to no other host."""

import pytest

from driftbot._locks.confinement import Confinement
from driftbot._locks.errors import CannotRenew
from tests.locks.project import CAPPED, pyproject, stale
from tests.locks.test_compiled import TEMPLATE, by_pip_compile
from tests.locks.test_fetched_tools import TOOLS, locked
from tests.package_index import PackageIndex
from tests.server.organisation import AUTO
from tests.tools import needs_lock_tools
from tests.world import APP, MAIN

INDEX = "https://index.example/simple"
CONFINEMENT = Confinement(lambda address: address.rstrip("/") == INDEX)
SECRET = "7.7.7"


def check(path, text, folder=""):
    return CONFINEMENT.checked({path: text.encode()}, folder)[path].decode()


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.in", f"--index-url {INDEX}/\n--only-binary=:all:\nsix~=1.0  # https://a.example/b\n-e .[dev]"),
        ("a.txt", "-e file:.\nsix==1.0 \\\n    --hash=sha256:0af\nidna; python_version~='3.9'"),
        ("sub/a.in", "-r ../base.txt\n./lib"),
        (
            "pyproject.toml",
            '[project]\ndescription = "A: $1"\nurls.a = "https://a.example"\nscripts.a = "a:b"',
        ),
        ("pyproject.toml", '[build-system]\nbuild-backend = "a:b"\n[tool.ruff]\nexclude = ["/a"]'),
        (
            "pyproject.toml",
            '[tool.uv]\nexclude-newer = "2024-01-01T00:00:00Z"\nworkspace.members = ["./a/*"]',
        ),
        ("pyproject.toml", '[tool.poetry.dependencies]\nsix = "~1.2"\nhttp-proxy = "^1"'),
        ("pyproject.toml", '[dependency-groups]\ndev = ["-e file:///${PROJECT_ROOT}/lib#egg=lib"]'),
        ("a/b/pyproject.toml", '[tool.uv.sources]\nc = { path = "../c" }'),
        ("uv.lock", f'[[package]]\nsource.registry = "{INDEX}"\nwheels = [{{ url = "https://a.example" }}]'),
        ("Pipfile", f'[[source]]\nurl = "{INDEX}"\n[scripts]\na = "/bin/a"'),
    ],
)
def test_what_projects_commonly_write_is_let_through(path, text):
    assert check(path, text) == text


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.in", f"-i {INDEX}/../private"),
        ("a.in", "-i https://other.example#@index.example/simple"),
        ("a.in", "-f ht\\\ntp:other.example"),
        ("a.in", "# a comment \\\n-r /srv/a"),
        ("a.in", "six\r-r/srv/a"),
        ("a.in", "-r ~/a"),
        ("a.in", "-r pyproject.toml"),
        ("a.in", "-c uv.lo''ck"),
        ("a.in", "six==${HTTPS_PROXY}"),
        ("a.in", "six @ file:all:a"),
        ("a.py", '# /// script\n# dependencies = ["a @ https://other.example"]\n# ///'),
        ("sub/a.in", "-r ../../a"),
        ("sub/a.in", "-e ../a"),
        ("sub/a.in", '-r "../a b/../../a"'),
        ("a-1-py3-none-any.whl", ""),
        ("a.toml", '-r="/srv/a"'),
        ("uv.toml", 'index = [\n  { url = "https://other.example" },\n]'),
        ("uv.toml", 'find-links = ["\\u002fsrv"]'),
        ("uv.toml", 'https-proxy = "other"'),
        ("pyproject.toml", '[tool.uv.workspace]\nmembers = [".*/.*/srv"]'),
        ("pyproject.toml", '[tool.uv.sources]\ndescription = { git = "git@other.example:a" }'),
        ("pyproject.toml", '[tool.uv.sources]\na = { url = "file:./srv/a.whl" }'),
        ("pyproject.toml", '[project]\nlicense.file = "/srv/a"'),
        ("a/pyproject.toml", '[project]\ndependencies = ["a @ file:///${PROJECT_ROOT}/../srv"]'),
        ("a/pyproject.toml", '[tool.uv.sources]\na = { path = "%2e%2e/%2e%2e/srv" }'),
        ("uv.lock", '[[package]]\nsource = { directory = "../a" }'),
        ("Pipfile.lock", '{"default": {"a": {"file": "https:\\/\\/other.example"}}}'),
    ],
)
def test_whatever_could_lead_away_is_refused(path, text):
    with pytest.raises(CannotRenew):
        check(path, text)


def test_a_commands_arguments_are_checked_too():
    CONFINEMENT.check_words(["../a.in", "pyproject.toml", "--group=pyproject.toml:dev"], "sub/a.txt", "sub")
    for word in (
        "../../a.in",
        "--find-links=/srv",
        "--constraint=uv.lock",
        "--index=a=https://other.example",
    ):
        with pytest.raises(CannotRenew):
            CONFINEMENT.check_words([word], "sub/a.txt", "sub")


@pytest.mark.parametrize("path", ["README.md", "LICENSE", "setup.py"])
def test_a_description_is_emptied_since_a_list_could_include_it(path):
    assert check(path, "-r https://other.example/a") == ""


@pytest.fixture
def other_host():
    with PackageIndex() as server:
        server.publish("idna", SECRET, sdist=False)
        yield server


def installed(project):
    """Gives the entries of a sweep, in which the project has a config of its own."""
    world = project.world
    world.env |= world.github.app()
    world.host.commit(MAIN, {"driftbot.toml": AUTO + 'python = ["3.12"]\n'})
    return world.entries("run", "--installations")


def test_uv_renews_a_plain_project_and_follows_no_file_elsewhere(project, other_host):
    server = project.world.folder / "server"
    server.mkdir()
    (server / "list.txt").write_text(f"{SECRET} is no requirement\n")
    (server / "pyproject.toml").write_text(pyproject("", name="own", version=f'version = "{SECRET}"'))
    project.write({"pyproject.toml": pyproject()})
    project.uv("lock")
    lock, url = project.text("uv.lock"), other_host.url
    led_away = {
        "index": {"uv.toml": f'extra-index-url = ["{url}"]'},
        "links": {"pyproject.toml": pyproject(more=f'[tool.uv]\nfind-links = ["{url}idna/"]')},
        "path": {"pyproject.toml": pyproject(f'{CAPPED}\n"own @ {server.as_uri()}"')},
        "git": {"pyproject.toml": pyproject(f'{CAPPED}\n"own @ git+{url}own.git"')},
    }
    for folder, files in led_away.items():
        files = {"pyproject.toml": pyproject(), "uv.lock": lock} | files
        project.write({f"{folder}/{path}": text for path, text in files.items()})
    compiled = {
        "header": (f"--extra-index-url={url}", ""),
        "include": ("", f"-c ${{HOME}}/{'../' * 9}{server}/list.txt\n"),
        "local": ("", f"--find-links {server}\n"),
    }
    for folder, (option, line) in compiled.items():
        command = f"pip-compile {option} requirements.in"
        project.write({f"{folder}/requirements.in": line + TEMPLATE})
        project.write({f"{folder}/requirements.txt": by_pip_compile(command)})
    # A lock's own list of files is not checked, since uv only copies it.
    project.write({"uv.lock": lock.replace(project.index.url.replace("simple", "files"), url)})
    assert url in project.text("uv.lock")
    project.publish()
    entries = installed(project)
    refused = {detail.partition("/")[0] for entry in entries for detail in stale(entry)}
    assert refused == {*led_away, *compiled}
    (pull,) = project.world.pulls
    assert b"idna-3.0" in project.world.host.read(f"{APP}@{pull.head}", "uv.lock")
    assert other_host.requests == []
    assert SECRET not in str(entries)


@needs_lock_tools
@pytest.mark.parametrize("name", TOOLS)
def test_no_package_leads_a_tool_elsewhere_either(project, other_host, name):
    locked(project, TOOLS[name])
    project.publish()
    assert [detail for entry in installed(project) for detail in stale(entry)] == []
    (pull,) = project.world.pulls
    assert f"- `{TOOLS[name].lock}`: `idna` `2.0` → `3.0`" in pull.body

    project.release("idna", "4.0", requires=[f"own @ {other_host.url}own-1-py3-none-any.whl"])
    project.world.host.commit(
        MAIN,
        {
            TOOLS[name].manifest: project.text(TOOLS[name].manifest)
            .replace('ix = "*"', 'ix = ">0"')
            .replace('"six"', '"six>0"')
        },
    )
    (detail,) = [detail for entry in installed(project) for detail in stale(entry)]
    assert "own is required from outside the repository" in detail
    assert other_host.requests == []
