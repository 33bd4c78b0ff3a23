"""Locks in pull requests and trials."""

import pytest

from tests.locks.project import CAPPED, MET, pyproject, stale
from tests.world import APP, BRANCH, FOLLOW, MAIN, verdicts, watch_text
from tests.writer.ci import WORKFLOW, on_draft, passed, workflow

TRIAL = pyproject(CAPPED.replace(MET, "# Until: CI passes"))


def signed_in(project, manifest, config="", **files):
    project.write({"pyproject.toml": manifest, **files})
    project.uv("lock")
    project.publish(config)
    project.world.sign_in()
    return project.world


def test_the_lock_is_in_the_same_commit_and_newer_releases_push_nothing(project):
    world = signed_in(project, pyproject())
    world.run()
    (pull,) = world.pulls
    assert "- `uv.lock`: `idna` `2.0` → `3.0`" in pull.body
    assert not pull.draft
    assert world.host.count(APP, world.host.head(MAIN), pull.head_sha) == 1
    assert b"idna-3.0" in world.host.read(f"{APP}@{BRANCH}", "uv.lock")
    project.release("idna", "4.0")
    assert world.quiet_run()["outcome"] == "unchanged"
    del project.index.projects["six"]
    assert world.quiet_run()["outcome"] == "unchanged"


def test_a_lock_that_changes_on_the_base_is_renewed_again(project):
    world = signed_in(project, pyproject())
    world.run()
    project.uv("lock -P six")
    world.host.commit(MAIN, {"uv.lock": project.text("uv.lock")})
    assert world.run()["outcome"] == "updated"
    lock = world.host.read(f"{APP}@{BRANCH}", "uv.lock")
    assert b"six-2.0" in lock
    assert b"idna-3.0" in lock


def test_a_lock_that_changes_during_a_run_is_not_overwritten(project):
    world = signed_in(project, pyproject())
    project.uv("lock -P six")
    world.github.before(
        "GET .*/pulls", lambda *_: world.host.commit(MAIN, {"uv.lock": project.text("uv.lock")})
    )
    world.cli("run")
    assert b"six-2.0" in world.host.read(f"{APP}@{BRANCH}", "uv.lock")


def test_a_stale_lock_gives_a_draft_that_opens_with_the_command_until_it_can_be_renewed(project):
    world = signed_in(project, pyproject(), "lock.renew = false")
    assert stale(world.run()) == ["uv.lock cannot be renewed with the edit: lock.renew is false"]
    (pull,) = world.pulls
    assert pull.draft
    assert pull.body.split("\n\n")[1] == "```sh\nuv lock -P idna\n```"
    world.configure("", tracked=(), file=None, files=["**"])
    assert world.run()["outcome"] == "updated"
    assert not pull.draft
    assert "```sh" not in pull.body


def test_a_ready_pull_request_is_a_draft_while_its_lock_is_stale(project):
    world = signed_in(project, pyproject())
    world.cli("run")
    (pull,) = world.pulls
    world.host.commit(MAIN, {"uv.lock": "damaged"})
    world.cli("run")
    assert pull.draft
    world.host.commit(MAIN, {"uv.lock": project.text("uv.lock")})
    world.cli("run")
    assert not pull.draft


def test_a_pass_vouches_for_no_other_locked_release(project):
    def change_the_base(note):
        world.host.commit(MAIN, {"pyproject.toml": f"{TRIAL}# {note}\n"})
        world.cli("run")

    def pass_with(version):
        on_draft(world, {"test": passed(f"idna-{version}", install="uv sync")})
        world.cli("run")
        assert not pull.draft
        assert f"`idna {version}`" in pull.body.splitlines()[0]

    world = signed_in(project, TRIAL, **{WORKFLOW: workflow(install="uv sync")})
    world.cli("run")
    (pull,) = world.pulls
    pass_with("3.0")
    change_the_base("The same release is locked")
    assert not pull.draft
    project.release("idna", "4.0")
    change_the_base("Another is")
    assert pull.draft
    assert "passed:" not in pull.body
    pass_with("4.0")


def test_a_trial_has_its_lock(project):
    world = signed_in(project, TRIAL, 'trial.checks = ["test"]')
    world.cli("run")
    (pull,) = world.pulls
    assert b"idna-3.0" in world.host.read(f"{APP}@{BRANCH}--idna--trial", "uv.lock")
    del project.index.projects["six"]
    world.cli("run")
    assert pull.state == "open"


@pytest.mark.parametrize(
    ("config", "files"), [("lock.renew = false", {}), ("", {"pixi.lock": "version: 6\n"})]
)
def test_no_trial_starts_with_a_stale_lock(project, config, files):
    world = signed_in(project, TRIAL, f'trial.checks = ["test"]\n{config}', **files)
    entry = world.run()
    assert verdicts(entry)["idna"] == "keep unsupported"
    assert len(stale(entry)) == 1
    assert world.pulls == []


def test_the_watches_of_one_base_search_it_for_locks_once(world):
    files = {f"requirements-{number}.txt": "numpy==1.0\n" for number in range(4)}
    world.upstream("numpy==2.0\n")
    world.host.commit(MAIN, files)

    def listings(paths):
        watches = [watch_text(FOLLOW, name=path.removesuffix(".txt"), file=path) for path in paths]
        (world.folder / "driftbot.toml").write_text("version = 1\n" + "".join(watches))
        return world.cli("plan", "--log-level=debug").stderr.count("ls-tree -z -r")

    assert listings(files) == listings(list(files)[:1]) > 0
