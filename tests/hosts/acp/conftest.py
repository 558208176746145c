import pytest

from tests.hosts.acp.scene import Scene
from tests.support.repository import make_repository


@pytest.fixture
def unopened(tmp_path):
    return Scene(make_repository(tmp_path))


@pytest.fixture
async def scene(unopened):
    return await unopened.open()
