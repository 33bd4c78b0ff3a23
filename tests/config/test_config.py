import json
import tomllib

import jsonschema
import pytest

from tests.world import ROOT, watch_text

GOOD = "version = 1\n" + watch_text()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (GOOD.replace("version = 1", "version = 2"), "version is 2; it must be 1"),
        (GOOD.replace("version = 1", ""), "lacks the key 'version'"),
        (GOOD.replace("platforms", "platform"), "the nearest valid key is 'platforms'"),
        (GOOD.replace("name", "Name"), "the nearest valid key is 'name'"),
        (GOOD.replace('"3.11"', "3.10"), "an unquoted 3.10 is the number 3.1"),
        (GOOD.replace('"3.11"', '"py311"'), "py311"),
        (GOOD.replace("windows-amd64", "win32"), "'windows-amd64'"),
        (GOOD.replace('"tests"', "\u201ctests\u201d"), "curly quote"),
        (GOOD.replace("name =", "name\xa0="), "no-break space"),
        (GOOD + watch_text(), "two watches are named"),
        (GOOD.replace("req.txt", "../req.txt"), "plain path"),
        (GOOD.replace("req.txt", "-req.txt"), "plain path"),
        (GOOD.replace("nightly", "--upload-pack=x"), "no branch name"),
        (GOOD.replace("nightly", "a:refs/heads/b"), "no branch name"),
        (GOOD.replace("up/lib", "ext::sh -c true"), "is not owner/repo"),
        (GOOD.replace("up/lib", "-oProxyCommand=x"), "is not owner/repo"),
        (GOOD.replace("up/lib", "ssh://-oProxyCommand=x/a"), "is not owner/repo"),
        ('sweep = "hourly"\n' + GOOD, "no cron expression"),
    ],
)
def test_a_bad_config_names_the_cause(world, text, cause):
    (world.folder / "driftbot.toml").write_text(text)
    assert cause in world.cli("validate", status=2).stderr


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        ("pins.foo = {}", "watch[0].pins.foo lacks the key 'policy'"),
        ('pins.foo.policy = "folow"', "'follow'"),
        ('pins.foo = { policy = "keep", until.prob = 1 }', "'probe'"),
        ('pins.foo = { policy = "keep", until = {} }', "needs one of"),
        ('pins.foo = { policy = "keep", until.pr = "12" }', "owner/repo#123"),
        ('pins.foo = { policy = "keep", until.date = "soon" }', "must be a date"),
        ('pins.foo = { policy = "keep", until.probe.file = "a" }', "contains, lacks or both"),
        ('pins.foo = { policy = "follow", source = "up/lib@main" }', "no [[watch.upstream]] tracks"),
        ('pins.foo.policy = "repair"', "install_check"),
        ('pins.a_b.policy = "keep"\npins.A-B.policy = "keep"', "the same package"),
        ('pull_request.title = "{summary.__class__}"', "in braces"),
        ('pull_request.branch = "{base}"', "the base branch itself"),
        ('pull_request.issue = "fixes #1"', "write #123"),
        ('branches = ["a", "b"]\npull_request.branch = "pins"', "needs {base}"),
        ('section = "project.dependencies"', "is for a pyproject.toml"),
    ],
)
def test_a_bad_watch_names_the_cause(world, extra, cause):
    world.configure(extra)
    assert cause in world.cli("validate", status=2).stderr


@pytest.mark.parametrize(
    "data",
    [
        GOOD.encode("utf-8-sig"),
        GOOD.encode("utf-16"),
        GOOD.replace("\n", " \t\r\n").encode(),
        f"# Zürich\n{GOOD}".encode("latin-1"),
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


def test_usage_errors(world):
    assert "driftbot init" in world.cli("plan", status=2).stderr
    world.configure()
    assert "the config has: tests" in world.cli("plan", "--watch", "other", status=2).stderr
    assert "GH_TOKEN" in world.cli("run", status=2).stderr
    assert "DRIFTBOT_GIT_TIMEOUT" in world.cli("plan", status=2, DRIFTBOT_GIT_TIMEOUT="soon").stderr
    assert "needs both" in world.cli("plan", status=2, DRIFTBOT_APP_ID="1").stderr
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
