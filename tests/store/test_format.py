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
    shutil.copytree(Path(__file__).parents[1] / "data" / "format-1", state_dir())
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


def test_an_old_snapshot_is_passed_over_for_the_journal(player):
    opened = attrs.asdict(player.supervisor.session("plan"))
    next(state_dir().glob("sessions/*.snapshot")).unlink()
    player.supervisor.slots["plan"].journal.forget()
    assert attrs.asdict(player.supervisor.session("plan")) == opened


async def test_a_journal_that_gets_new_facts_states_the_new_format_and_keeps_its_records(player):
    path = next(each.path for each in stored_sessions(state_dir()) if each.id == "goal")
    before = path.read_bytes()
    await player.play([{"instructions": "Never push.", "session": "goal"}])
    assert path.read_bytes().startswith(before.replace(b'{"format":1', b'{"format":2', 1) + b'{"at"')


async def test_the_sessions_go_on(player):
    assert player.supervisor.session("live").runs[0].passed == 3
    await player.play([{"send": "session/status", "session": "goal", "want": {"stalledRounds": 1}}])
    steps = [
        {"send": "session/status", "want": {"verdict": "complete", "supplementsUsed": 1}},
        {"stop": "Done.", "id": "first", "expect": "allow", "want": {"delivery": "delivered"}},
        {"try": "rm README.md", "expect": "deny"},
    ]
    await player.play([step | {"session": "plan"} for step in steps])
