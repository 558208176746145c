import pytest

from tests.real_editors.agent import Agent, make_project, owner


@pytest.fixture
def agent(tmp_path):
    with owner(tmp_path) as connection:
        yield Agent(connection, make_project(tmp_path))
