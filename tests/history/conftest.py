import pytest

from driftbot._git.objects import GitObjects
from tests.history.repository import Repository


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path / "repository")


@pytest.fixture(params=["local", "remote"])
def history(request, repository):
    """Makes a new reader, as each run does."""
    return getattr(repository, request.param)


@pytest.fixture
def calls(monkeypatch):
    """Each git command that reads or fetches objects, with the lines that it was given."""
    made = []
    git = GitObjects.git

    def record(self, *arguments, stdin=b"", **options):
        made.append((arguments[0], stdin.splitlines()))
        return git(self, *arguments, stdin=stdin, **options)

    monkeypatch.setattr(GitObjects, "git", record)
    return made
