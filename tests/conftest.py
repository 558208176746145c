"""Every test gets its own home, settings and state, and property tests are seeded."""

import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.register_profile("fuzz", settings.get_profile("seeded"), derandomize=False, max_examples=5000)
settings.load_profile(os.environ.get("JEV_HYPOTHESIS", "seeded"))


@pytest.fixture(autouse=True)
def own_places(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("places")
    (folder / "home").mkdir()
    monkeypatch.setenv("HOME", str(folder / "home"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder / "config"))
    monkeypatch.setenv("JEV_STATE_DIR", str(folder / "state"))
    return folder
