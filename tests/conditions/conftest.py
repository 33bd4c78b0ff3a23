import pytest

from tests.conditions.project import Project


@pytest.fixture
def project(index, tmp_path):
    return Project(index, tmp_path)
