"""A repository's own config, files and comments reach nothing of another's, or of the server's."""

from contextlib import closing

import pytest

from driftbot._index.indexes import Indexes
from driftbot._local.store import Store
from tests.package_index import PackageIndex
from tests.server.organisation import AUTO, following
from tests.standin import symlink
from tests.world import BRANCH, FOLLOW, watch_text

MINE, SIBLING, THEIRS = "acme/mine", "acme/vault", "beta/vault"
SECRET = "7.7.7"
AUTO_TABLE = AUTO + 'python = ["3.12"]\n'


@pytest.fixture(params=["http", "file"])
def vaults(org, request):
    """Two private repositories that the App has looked after. Over `file:`, git asks for no token."""
    org.world.env |= org.github.env(http_git=request.param == "http")
    commits = {}
    for repo in (SIBLING, THEIRS):
        files = {"ci.txt": f"numpy=={SECRET}\n", "req.txt": "numpy==1.0\n"}
        config = following(repo, extra=f'{FOLLOW}\n[[watch.upstream]]\nfile = "ci.txt"', branches=["main"])
        commits[repo] = org.commit(repo, files | {"driftbot.toml": config.rpartition("[[watch.up")[0]})
        org.github.private.add(repo)
    org.run()
    assert SECRET in org.host.read(f"{THEIRS}@{BRANCH}", "req.txt").decode()
    return commits


@pytest.fixture
def other_host():
    with PackageIndex() as server:
        server.publish("wheel", SECRET)
        yield server


def written_to(org, repo):
    """All that its owners can see."""
    items = [*org.github.issues(repo), *org.github.pulls(repo)]
    return "\n".join([org.host.git(repo, "log", "--all", "-p"), *(item.body for item in items)])


def test_a_config_cannot_read_a_private_repository_even_from_the_cache(org, vaults):
    watches = ""
    for number, (repo, commit) in enumerate([*vaults.items(), ("beta/none", "0" * 40)]):
        for kind, place in (("branch", 'branches = ["main"]'), ("commit", f'ref = "{commit}"')):
            config = following(MINE, f"{repo}@main", name=f"{kind}{number}")
            watches += config.removeprefix("version = 1").replace('branches = ["main"]', place)
    org.drifted(MINE, "version = 1\ndashboard = true\n" + watches)
    org.run()
    assert SECRET not in written_to(org, MINE)
    assert org.github.pulls(MINE) == []
    for repo in (*vaults, "beta/none"):
        assert f"there is no public repository {repo}," in written_to(org, MINE)


def test_comments_cannot_read_a_private_repository_either(org, vaults):
    link = f"https://github.com/{THEIRS}/blob/{vaults[THEIRS]}/ci.txt"
    org.host.commit(f"{THEIRS}@fix", {"ci.txt": "fixed"}, parents=[vaults[THEIRS]])
    org.github.merge(
        org.github.open_pull(THEIRS, "fix", "main", SECRET, "", "maintainer", number=7), "maintainer"
    )
    files = {
        "driftbot.toml": "dashboard = true\n" + AUTO_TABLE,
        "a/requirements.txt": f"# Source: {SIBLING} ci.txt @ {vaults[SIBLING]} (main)\nnumpy==1.0\n",
        "b/requirements.txt": f"numpy==1.0  # keep in sync with {link}\n",
        "c/requirements.txt": f"# Until: {THEIRS}#7\nidna<3\n",
    }
    org.commit(MINE, files)
    own = [entry for entry in org.entries() if entry["target"]["repo"] == MINE]
    (until,) = [d["until"] for entry in own for d in entry["decisions"] if d["until"]]
    assert until["answer"] == "unknown"
    assert SECRET not in written_to(org, MINE) + str(own)
    assert org.github.pulls(MINE) == []

    org.github.private.clear()
    org.run()
    offered = org.host.git(MINE, "grep", "-l", SECRET, "driftbot/pins/main--numpy")
    assert offered.count("requirements.txt") == 2


def test_a_public_repository_is_read_until_it_turns_private(org):
    commit = org.commit(THEIRS, {"ci.txt": "numpy==2.0\n"})
    org.drifted(MINE, following(MINE, f"{THEIRS}@main"))
    org.run()
    assert org.branches(MINE) == [BRANCH]
    org.github.private.add(THEIRS)
    org.host.commit(f"{THEIRS}@main", {"ci.txt": f"numpy=={SECRET}\n"}, parents=[commit])
    org.run()
    assert SECRET not in written_to(org, MINE)


def test_every_write_is_made_with_a_token_for_that_repository_alone(org):
    org.drifted(MINE)
    org.left_behind(SIBLING)
    org.run()
    scopes = set()
    for request in org.github.writes:
        token = org.github.tokens[request.authorization.split()[1]]
        scopes.add((request.path.split("/")[3], *token.repositories))
    assert scopes == {("mine", "mine"), ("vault", "vault")}


def test_a_config_that_reaches_too_far_is_refused_whole(org, other_host):
    folder = org.world.folder / "servers.git"
    org.commit(THEIRS, {"req.txt": "numpy==1.0\n", "ci.txt": f"numpy=={SECRET}\n"})
    upstream = AUTO + '[[watch.upstream]]\nfile = "ci.txt"\nbranches = ["main"]\nrepo = "{}"\n'
    configs = [
        (following(THEIRS), "can write only to that repository"),
        (upstream.format(folder), "is a local path"),
        (upstream.format(folder.as_uri()), "is a local path"),
        (upstream.format(f"{other_host.url}/a.git"), "can read no other host"),
        (AUTO + f'install_check.index_url = "{other_host.url}"\n', "cannot name an index"),
        (AUTO + f'install_check.extra_index_urls = ["{other_host.url}"]\n', "cannot name an index"),
        (AUTO + f'file = "{folder}/config"\n', "must be a plain path"),
        (AUTO + "lock.build = true\n", "cannot set lock.build"),
        (symlink(str(org.world.folder / "driftbot.toml")), "is a symlink"),
        ("installations = true\n" + AUTO, "is for the server's config"),
        (AUTO + "#" * 100_000, "100,000 bytes at most"),
    ]
    for number, (config, _) in enumerate(configs):
        org.drifted(f"acme/r{number}", config)
    org.run()
    for number, (_, words) in enumerate(configs):
        assert [words in issue.body for issue in org.github.issues(f"acme/r{number}")] == [True], words
    assert {request.path.rpartition("/")[2] for request in org.github.writes} == {"issues"}
    assert other_host.requests == []


def test_files_lead_to_no_other_host_and_no_file_or_variable_of_the_servers(org, other_host):
    (org.world.folder / "server.txt").write_text(f"wheel=={SECRET}\n")
    url, path = other_host.url, org.world.folder / "server.txt"
    due = "# Until: 2020-01-01\nwheel<2\n"
    files = {
        "driftbot.toml": "dashboard = true\n" + AUTO_TABLE,
        "a/requirements.txt": f"--index-url {url}\n--find-links {url}\n# Until: wheel>=3\nwheel<2\n",
        "b/requirements.txt": f"-r {url}/more.txt\nsix @ {url}/six-1.0-py3-none-any.whl\n{due}",
        "c/requirements.txt": f"-r {path}\n{due}",
        "d/requirements.txt": f"--extra-index-url {url}/${{SERVERS_OWN}}\n{due}",
        "e/requirements.txt": f"wheel==1.0  # keep in sync with {url}/a/b/blob/main/requirements.txt\n",
        "f/requirements.txt": f"# Until: {url}/a/b/pull/1\nidna<3\n",
        "h/requirements.txt": symlink(str(path)),
        "i/requirements.txt": f"-c ../h/requirements.txt\n-r {'../' * 20}{path}\n{due}",
        "g/pyproject.toml": (
            '[project]\nname = "g"\ndependencies = [\n  # Until: wheel>=3\n  "wheel<2",\n]\n'
            f'[[tool.uv.index]]\nurl = "{url}"\n'
        ),
    }
    org.commit(MINE, files)
    org.run(SERVERS_OWN=SECRET)
    assert org.github.pulls(MINE)
    assert other_host.requests == []
    assert SECRET not in written_to(org, MINE)


def test_the_servers_extra_indexes_are_not_asked_for_a_repository(org, index, other_host):
    other_host.publish("internal", "1.0", requires=[f"wheel=={SECRET}"])
    index.publish("public", "1.0", requires=["wheel==2.0"])
    watches = [
        watch_text(f'{FOLLOW}\n[[watch.upstream]]\npackage = "{name}"', (), name=name, repo=MINE)
        for name in ("internal", "public")
    ]
    org.commit(MINE, {"req.txt": "wheel==1.0\n", "driftbot.toml": "version = 1\n" + "".join(watches)})
    org.run(status=None, PIP_EXTRA_INDEX_URL=other_host.url)
    assert org.branches(MINE) == ["driftbot/public/main"]
    assert other_host.requests == []


def test_no_name_from_a_file_becomes_an_option_of_the_resolver(org, other_host, tmp_path_factory):
    # A name loses its dots and underscores on the way, so these two places have none.
    file = tmp_path_factory.mktemp("server") / "list"
    file.write_text(f"{SECRET} is no requirement\n")
    address = other_host.url.replace("127.0.0.1", "localhost")
    due = "# Until: wheel>=3\n"
    files = {"driftbot.toml": AUTO_TABLE}
    for folder, place in (("file", file), ("host", address)):
        lines = f"six\\n-r {place}\\nidna"
        project = f'[project]\nname = "a"\ndependencies = [\n  {due}  "wheel<2",\n]\n'
        files[f"{folder}/uv/pyproject.toml"] = (
            f'{project}[tool.uv.sources]\n"{lines}" = {{ index = "own" }}\n'
        )
        for kind, entry in (
            ("name", f'"{lines}" = "*"'),
            ("extra", f'six = {{ version = "*", extras = ["a]\\n-r {place}\\nidna[b"] }}'),
            ("value", f'six = "===1\\n-r {place}"'),
        ):
            files[f"{folder}/{kind}/Pipfile"] = f'[packages]\n{entry}\n{due}wheel = "<2"\n'
    org.commit(MINE, files)
    assert SECRET not in org.run("--format", "json").output
    assert org.github.pulls(MINE)
    assert other_host.requests == []


def test_no_name_leads_to_another_page_on_the_indexs_host(index, tmp_path):
    index.publish("six", "1.0")
    with closing(Indexes(Store(tmp_path), timeout=30)) as indexes:
        assert indexes.index(None).project("%2e%2e/private/six").releases == {}
        assert index.requests == []
        assert indexes.index(None).project("six").releases
