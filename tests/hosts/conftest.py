import asyncio

import pytest

from jev_server.store.places import config_file


@pytest.fixture
def host(request, tmp_path, monkeypatch):
    monkeypatch.setenv("JEV_STATE_DIR", str(tmp_path / "state"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    config_file().parent.mkdir(parents=True)
    with asyncio.Runner() as runner:
        yield request.param(tmp_path, runner)
