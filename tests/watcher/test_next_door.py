"""An upstream in the target's own repository."""

import shutil

import pytest

from tests.world import APP, FOLLOW, MAIN, decision, verdicts

NO_REPO = '\n[[watch.upstream]]\nfile = "ci.txt"'
OWN_BASE = f'{NO_REPO}\nrepo = "{APP}"\nbranches = ["main"]'
either_spelling = pytest.mark.parametrize("upstream", [NO_REPO, OWN_BASE], ids=["no repo", "its own base"])


@pytest.fixture
def app(world):
    world.host.commit(MAIN, {"req.txt": "numpy==1.0\n", "ci.txt": "numpy==2.0\n"})
    world.configure(FOLLOW + NO_REPO, tracked=[])
    return world


def offline_clone(world):
    work = world.clone()
    shutil.rmtree(world.host.path(APP))
    return work


@either_spelling
def test_no_source_comment_is_written(app, upstream):
    app.configure(FOLLOW + upstream, tracked=[])
    assert "Source" not in app.plan()["diff"]
    assert app.applied() == "numpy==2.0\n"


@either_spelling
def test_a_checkout_is_its_own_source_and_needs_no_server(app, upstream):
    app.configure(FOLLOW + upstream, tracked=[])
    work = offline_clone(app)
    for name in ("req.txt", "ci.txt"):
        (work / name).write_text("numpy==3.0\n")
    assert verdicts(app.plan("--check", "--checkout", work)) == {"numpy": "keep in-sync"}
    assert not (app.folder / "cache/git").exists()


def test_a_copy_that_is_behind_fails_the_check_with_no_request(app):
    assert "+numpy==2.0" in app.plan("--check", "--checkout", offline_clone(app), status=1)["diff"]
    assert app.github.requests == []


def test_another_branch_of_the_same_repository_is_not_in_same_repo(app):
    head = app.host.commit(f"{APP}@stable", {"ci.txt": "numpy==1.5\n"})
    app.configure(FOLLOW + OWN_BASE.replace("main", "stable"), tracked=[])
    assert app.applied() == f"# Source: {APP} ci.txt @ {head} (stable)\nnumpy==1.5\n"


def test_an_old_source_comment_is_looked_up_in_the_checkouts_history(app):
    old = app.host.head(MAIN)
    comment = f"# Source: {APP} ci.txt @ {old[:8]} (main)\n"
    app.host.commit(MAIN, {"req.txt": comment + "numpy==2.0\n", "ci.txt": "numpy==1.5\n"})
    app.configure(FOLLOW + OWN_BASE, tracked=[])
    assert verdicts(app.plan("--checkout", offline_clone(app))) == {"numpy": "resync drifted"}


def test_a_probe_reads_the_working_tree(app):
    until = 'until.probe = { file = "ops.py", contains = "fixed" }'
    app.configure(f'pins.numpy = {{ policy = "keep", {until} }}' + NO_REPO, tracked=[])
    work = offline_clone(app)
    (work / "ops.py").write_text("fixed")
    assert verdicts(app.plan("--checkout", work)) == {"numpy": "drop condition-met"}


def test_a_source_and_its_includes_are_no_targets_where_files_matches_them(app):
    app.host.commit(MAIN, {"ci.txt": "-r base.txt\nnumpy==2.0\n", "base.txt": "numpy>=1\n"})
    app.configure(FOLLOW + NO_REPO, tracked=[], file=None, files=["*.txt"])
    assert [row["file"] for row in app.plan()["decisions"]] == ["req.txt"]


def test_a_source_that_the_target_includes_is_not_edited(app):
    expired = "numpy==2.0\n# Until: 2020-01-01\nsix<2\n"
    app.host.commit(MAIN, {"req.txt": "-c ci.txt\nnumpy==1.0\n", "ci.txt": expired})
    assert app.applied("ci.txt") == expired


def test_one_section_may_follow_another_of_the_same_file(app):
    text = '[build-system]\nrequires = ["numpy==1.0"]\n[project]\ndependencies = ["numpy==2.0"]\n'
    app.host.commit(MAIN, {"pyproject.toml": text})
    upstream = NO_REPO.replace("ci.txt", "pyproject.toml")
    app.configure(FOLLOW + upstream, tracked=[], file="pyproject.toml", section="build-system.requires")
    assert app.applied("pyproject.toml") == text.replace("1.0", "2.0")


def test_a_source_may_be_a_file_of_any_format(app):
    app.host.commit(
        MAIN, {"Dockerfile": "FROM python\nRUN pip install six==1.0\nRUN pip install numpy==4.0\n"}
    )
    app.configure(FOLLOW + NO_REPO.replace("ci.txt", "Dockerfile"), tracked=[])
    assert decision(app.plan(), "numpy")["after"] == ["numpy==4.0"]


def test_a_run_plans_again_when_the_source_changes_before_it_writes(app):
    app.sign_in()
    app.cli("run")
    app.host.commit(MAIN, {"ci.txt": "numpy==2.5\n"})
    app.github.before("GET .*/pulls", lambda: app.host.commit(MAIN, {"ci.txt": "numpy==3.0\n"}))
    app.cli("run")
    assert app.offered() == "numpy==3.0\n"


@either_spelling
def test_a_source_comment_that_is_there_is_followed_and_renewed(app, upstream):
    head = app.host.commit(MAIN, {"req.txt": f"# Source: {APP} ci.txt @ 1234abc\nnumpy==1.0\n"})
    app.configure(upstream, tracked=[])
    assert app.applied() == f"# Source: {APP} ci.txt @ {head} (main)\nnumpy==2.0\n"


@pytest.mark.parametrize("policy", ["follow", "mirror"])
@pytest.mark.parametrize("option", ["-r", "-c"])
def test_a_file_that_both_include_is_not_copied(app, policy, option):
    text = f"{option} base.txt\nnumpy>=1\n"
    app.host.commit(MAIN, {"req.txt": text, "ci.txt": text, "base.txt": "numpy<2\nsix==1.0\n"})
    app.configure(f'pins."*".policy = "{policy}"{NO_REPO}', tracked=[])
    entry = app.plan()
    assert entry["diff"] == ""
    assert entry["findings"] == []


def test_derive_prints_what_both_include_too(app):
    text = "-r base.txt\nnumpy>=1\n"
    app.host.commit(MAIN, {"req.txt": text, "ci.txt": text, "base.txt": "six==1.0\n"})
    assert "six==1.0" in app.cli("derive", "ci.txt").stdout


def test_a_mirror_keeps_what_its_source_leaves_to_it(app):
    app.host.commit(MAIN, {"req.txt": "numpy>=1\nsix==1.0\n", "ci.txt": "-r req.txt\nnumpy==2.0\n"})
    app.configure(f'pins."*".policy = "mirror"{NO_REPO}', tracked=[])
    assert app.applied() == "numpy==2.0\nsix==1.0\n"


@pytest.mark.parametrize(("option", "added"), [("-r", ""), ("-c", "numpy==2.0\n")])
def test_a_mirror_that_includes_its_source_adds_only_what_it_does_not_get(app, option, added):
    app.host.commit(MAIN, {"req.txt": f"{option} ci.txt\n"})
    app.configure(f'pins."*".policy = "mirror"{NO_REPO}', tracked=[])
    assert sorted(app.applied().splitlines()) == sorted(f"{option} ci.txt\n{added}".splitlines())


def test_a_table_names_the_source_by_its_path(app):
    assert "| Here | [`ci.txt`]" in app.cli("plan", "--format", "markdown").stdout
