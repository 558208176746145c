"""State that a release stored opens, whole, in every later one. Never write `data/format-1` again."""

import shutil
from pathlib import Path

import attrs
import pytest

from jev_server.model.codec import to_json
from jev_server.store.catalog import records, stored_sessions
from jev_server.store.places import state_dir
from jev_server.store.records import read_fact
from tests.support.player import Player


@pytest.fixture
def player():
    shutil.copytree(Path(__file__).with_name("data") / "format-1", state_dir())
    player = Player(Path("/tmp/shop"), "events")
    yield player
    player.close()


def holds(new, old):
    """Every stored member is still read. A later release may add others."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    return all(holds(*pair) for pair in zip(new, old, strict=True)) if isinstance(old, list) else new == old


def test_no_stored_field_is_lost(player):
    stored = [
        fact for each in stored_sessions(state_dir()) for record in records(each.path) for fact in record["facts"]
    ]
    assert len({fact["fact"] for fact in stored}) == 27
    for fact in stored:
        assert holds(to_json(read_fact(fact)) | {"fact": fact["fact"]}, fact), fact


def test_the_snapshot_gives_the_same_session_as_the_journal(player):
    from_snapshot = attrs.asdict(player.supervisor.session("plan"))
    assert player.supervisor.slots["plan"].journal.snapshot_clock
    next(state_dir().glob("sessions/*.snapshot")).unlink()
    player.supervisor.slots["plan"].journal.forget()
    assert attrs.asdict(player.supervisor.session("plan")) == from_snapshot


async def test_the_sessions_go_on(player):
    assert player.supervisor.session("live").runs[0].passed == 3
    await player.play([{"send": "session/status", "session": "goal", "want": {"stalledRounds": 1}}])
    steps = [
        {"send": "session/status", "want": {"verdict": "complete", "supplementsUsed": 1}},
        {"stop": "Done.", "id": "first", "expect": "allow", "want": {"delivery": "delivered"}},
        {"try": "rm README.md", "expect": "deny"},
    ]
    await player.play([step | {"session": "plan"} for step in steps])
