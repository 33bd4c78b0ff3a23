import json
import tomllib

import jsonschema
import pytest

from tests.world import ROOT, watch_text

GOOD = "version = 1\n" + watch_text()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        pytest.param(
            GOOD.replace("version = 1", "version = 2"), "version is 2; it must be 1", id="a later version"
        ),
        pytest.param(GOOD.replace("version = 1", ""), "lacks the key 'version'", id="no version"),
        pytest.param(
            GOOD.replace("platforms", "platform"), "the nearest valid key is 'platforms'", id="a misspelt key"
        ),
        pytest.param(GOOD.replace("name", "Name"), "the nearest valid key is 'name'", id="a capital"),
        pytest.param(
            GOOD.replace('"3.11"', "3.10"), "an unquoted 3.10 is the number 3.1", id="an unquoted Python"
        ),
        pytest.param(GOOD.replace('"3.11"', '"py311"'), "py311", id="a tox name"),
        pytest.param(GOOD.replace("windows-amd64", "win32"), "'windows-amd64'", id="a sys_platform"),
        pytest.param(GOOD.replace('"tests"', "\u201ctests\u201d"), "curly quote", id="curly quotes"),
        pytest.param(GOOD.replace("name =", "name\xa0="), "no-break space", id="a no-break space"),
        pytest.param(GOOD + watch_text(), "two watches are named", id="one name twice"),
        pytest.param(GOOD.replace("req.txt", "../req.txt"), "plain path", id="a path outside"),
        pytest.param(GOOD.replace("req.txt", "-req.txt"), "plain path", id="a path like an option"),
        pytest.param(
            GOOD.replace("nightly", "--upload-pack=x"), "no branch name", id="a branch like an option"
        ),
        pytest.param(GOOD.replace("nightly", "a:refs/heads/b"), "no branch name", id="a refspec"),
        pytest.param(GOOD.replace("up/lib", "ext::sh -c true"), "is not owner/repo", id="a git helper"),
        pytest.param(
            GOOD.replace("up/lib", "-oProxyCommand=x"), "is not owner/repo", id="a repo like an option"
        ),
        pytest.param(
            GOOD.replace("up/lib", "ssh://-oProxyCommand=x/a"),
            "is not owner/repo",
            id="a host like an option",
        ),
        pytest.param('sweep = "hourly"\n' + GOOD, "no cron expression", id="no cron"),
    ],
)
def test_a_bad_config_names_the_cause(world, text, cause):
    (world.folder / "driftbot.toml").write_text(text)
    assert cause in world.cli("validate", status=2).stderr


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        pytest.param("pins.foo = {}", "watch[0].pins.foo lacks the key 'policy'", id="no policy"),
        pytest.param('pins.foo.policy = "folow"', "'follow'", id="a misspelt policy"),
        pytest.param('pins.foo = { policy = "keep", until.prob = 1 }', "'probe'", id="a misspelt condition"),
        pytest.param('pins.foo = { policy = "keep", until = {} }', "needs one of", id="no condition"),
        pytest.param('pins.foo = { policy = "keep", until.pr = "12" }', "owner/repo#123", id="a bare number"),
        pytest.param('pins.foo = { policy = "keep", until.date = "soon" }', "must be a date", id="no date"),
        pytest.param(
            'pins.foo = { policy = "keep", until.probe.file = "a" }',
            "contains, lacks or both",
            id="an empty probe",
        ),
        pytest.param(
            'pins.foo = { policy = "follow", source = "up/lib@main" }',
            "no [[watch.upstream]] tracks",
            id="an untracked source",
        ),
        pytest.param('pins.foo.policy = "repair"', "install_check", id="repair alone"),
        pytest.param(
            'pins.a_b.policy = "keep"\npins.A-B.policy = "keep"', "the same package", id="one package twice"
        ),
        pytest.param(
            'pull_request.title = "{summary.__class__}"', "in braces", id="an attribute in a template"
        ),
        pytest.param('pull_request.branch = "{base}"', "the base branch itself", id="the base as branch"),
        pytest.param('pull_request.issue = "fixes #1"', "write #123", id="a closing word"),
        pytest.param(
            'branches = ["a", "b"]\npull_request.branch = "pins"',
            "needs {base}",
            id="one branch for two bases",
        ),
        pytest.param(
            'section = "project.dependencies"', "is for a pyproject.toml", id="a section of a plain file"
        ),
    ],
)
def test_a_bad_watch_names_the_cause(world, extra, cause):
    world.configure(extra)
    assert cause in world.cli("validate", status=2).stderr


@pytest.mark.parametrize(
    "data",
    [
        pytest.param(GOOD.encode("utf-8-sig"), id="a BOM"),
        pytest.param(GOOD.encode("utf-16"), id="UTF-16"),
        pytest.param(GOOD.replace("\n", " \t\r\n").encode(), id="CRLF and trailing blanks"),
        pytest.param(f"# Zürich\n{GOOD}".encode("latin-1"), id="a Latin-1 comment"),
    ],
)
def test_a_config_may_be_saved_in_any_way(world, data):
    (world.folder / ".github").mkdir()
    (world.folder / ".github/driftbot.toml").write_bytes(data)
    assert world.cli("validate").stdout == ".github/driftbot.toml is valid: 1 watch\n"


def test_a_value_in_latin1_is_refused(world):
    (world.folder / "driftbot.toml").write_bytes(GOOD.replace("req.txt", "Zürich.txt").encode("latin-1"))
    assert "not UTF-8" in world.cli("validate", status=2).stderr


def test_a_config_in_a_repository_is_read_afresh_and_names_nothing_local(world):
    world.host.commit("acme/ops@main", {"bot.toml": GOOD})
    world.cli("validate", "--config", "acme/ops@main:bot.toml")
    for local in ("./lib", "file:///lib"):
        world.host.commit("acme/ops@main", {"bot.toml": GOOD.replace("up/lib", local)})
        assert "local path" in world.cli("validate", "--config", "acme/ops@main:bot.toml", status=2).stderr


def test_without_a_config_init_is_suggested(world):
    assert "driftbot init" in world.cli("plan", status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "variables", "cause"),
    [
        pytest.param(["plan", "--watch", "other"], {}, "the config has: tests", id="no such watch"),
        pytest.param(["run"], {}, "GH_TOKEN", id="no token"),
        pytest.param(["plan"], {"DRIFTBOT_GIT_TIMEOUT": "soon"}, "DRIFTBOT_GIT_TIMEOUT", id="no number"),
        pytest.param(["plan"], {"DRIFTBOT_APP_ID": "1"}, "needs both", id="an App without its key"),
    ],
)
def test_a_usage_error_names_the_cause(world, arguments, variables, cause):
    world.configure()
    assert cause in world.cli(*arguments, status=2, **variables).stderr


def test_a_bad_private_key_is_not_shown(world):
    world.configure()
    refused = world.cli("plan", status=2, DRIFTBOT_APP_ID="1", DRIFTBOT_PRIVATE_KEY="hush-hush").stderr
    assert "PEM" in refused
    assert "hush" not in refused


@pytest.mark.parametrize("name", ["therock.toml", "rocm-pytorch.toml"])
def test_the_shipped_configs_pass_validate_and_the_published_schema(world, name):
    world.cli("validate", "--config", ROOT / "config" / name)
    schema = json.loads((ROOT / "config/driftbot.schema.json").read_text())
    assert schema == json.loads(world.cli("schema").stdout), "run `make schema`"
    config = tomllib.loads((ROOT / "config" / name).read_text())
    jsonschema.validate(config, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(config | {"wach": []}, schema)
