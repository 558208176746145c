"""State on disk: what survives a crash, damage, a full disk and a second process."""

import asyncio
import errno
import json
import os
import stat
import time

import pytest

from jev_server import supervisor
from jev_server.store import catalog, journal
from jev_server.store.journal import Journal
from jev_server.store.places import mark_seen, state_dir
from tests.support.player import Player
from tests.support.repository import SHOP, write_files

START = {"user": "Fix the discount."}
EDIT = {"edit": "shop/price.py", "old": "0.9", "new": "0.8"}
PASS = {"run": "pytest", "out": "GREEN"}
STALE = [START, PASS, EDIT]
CLAIM = {"stop": "All tests pass."}
RESTART = {"restart": True}


@pytest.fixture
def new_player(tmp_path):
    write_files(tmp_path, SHOP)
    players = []
    yield lambda **options: players.append(Player(tmp_path, "events", **options)) or players[-1]
    for each in players:
        each.close()


@pytest.fixture
def player(new_player):
    return new_player()


@pytest.fixture
def files():
    return Journal(state_dir(), "main")


def state_of(player):
    return player.supervisor.session("main")


def save_snapshot(player):
    player.supervisor.slots["main"].journal.save_snapshot()


async def test_each_event_is_on_disk_when_it_is_answered(player, new_player):
    for step in (*STALE, {"todo": [["Fix it", "completed"]]}, CLAIM, {"ack": "queued"}):
        await player.play([step])
        assert state_of(new_player()) == state_of(player)
    assert [steer.state for steer in state_of(player).steers] == ["queued"]


async def test_no_output_and_no_file_content_is_stored(player, files):
    script = "cat > shop/tax.py <<'END'\nRATE = 'marker'\nEND"
    written = {"write": "shop/new.py", "text": "marker = 1\n"}
    await player.play([START, written, {"run": script}, {"run": "pytest", "out": "marker\n1 passed in 1s"}])
    assert "marker" not in files.path.read_text()


async def test_a_record_torn_anywhere_is_dropped_and_written_over(player, new_player, files):
    await player.play([START])
    whole, before = files.path.read_bytes(), state_of(new_player())
    await player.play([{"todo": [["Fix é", "pending"]]}])
    longer = files.path.read_bytes()
    for end in (*range(0, len(whole), 20), *range(len(whole) - 1, len(longer))):
        files.path.write_bytes(longer[:end])
        await player.play([RESTART])
        assert state_of(player) == (before if end >= len(whole) else None)
        if end % 40 == 0:
            await player.play([START | {"omits": ["damaged"]}])
            assert all(map(json.loads, files.path.read_text().splitlines()))


DAMAGE = {
    "noise": lambda data: b"\xff\0noise" * 20,
    "a lost header": lambda data: data.partition(b"\n")[2],
    "zeros in the middle": lambda data: data.replace(b"Called", b"\0" * 6, 1),
    "an unknown fact": lambda data: data.replace(b"Called", b"Cajoled", 1),
    "a wrong type": lambda data: data.replace(b'"facts":[', b'"facts":[1,', 1),
}


@pytest.mark.parametrize("name", DAMAGE)
async def test_a_damaged_journal_is_set_aside_and_the_next_turn_is_supervised(player, files, name):
    await player.play(STALE)
    files.path.write_bytes(damaged := DAMAGE[name](files.path.read_bytes()))
    await player.play([RESTART, {"send": "session/status", "says": ["damaged"]}])
    assert files.path.read_bytes() == damaged
    await player.play([CLAIM | {"expect": "allow", "says": ["set aside"]}, START, CLAIM | {"expect": "steer"}])
    assert [path.read_bytes() for path in files.path.parent.glob("*.damaged")] == [damaged]


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data.replace(b"Fix", b"Mix")]
)
async def test_a_damaged_snapshot_costs_nothing(player, new_player, files, damage):
    await player.play(STALE)
    save_snapshot(player)
    files.snapshot.write_bytes(damage(files.snapshot.read_bytes()))
    assert state_of(new_player()) == state_of(player)


async def test_a_snapshot_is_not_used_for_another_journal(player, new_player, files):
    await player.play([{"user": "Never push."}])
    save_snapshot(player)
    files.path.unlink()
    await player.play(STALE)
    assert state_of(new_player()) == state_of(player)
    assert not state_of(player).constraints


async def test_a_snapshot_bounds_what_is_read(player, new_player, files):
    await player.play([START, *({"run": f"ls {number}"} for number in range(journal.SNAPSHOT_FACTS))])
    files.path.write_bytes(files.path.read_bytes().replace(b"TurnBegan", b"Unreadabl"))
    assert state_of(new_player()) == state_of(player)


async def test_a_newer_format_is_left_alone(player, files):
    await player.play(STALE)
    files.path.write_bytes(newer := files.path.read_bytes().replace(b'"format":2', b'"format":3') + b"torn")
    await player.play([RESTART, START | {"says": ["newer jev-server"]}, PASS, CLAIM | {"expect": "allow"}])
    assert [path.read_bytes() for path in files.path.parent.iterdir()] == [newer]


async def test_state_is_for_the_user_alone_whatever_the_umask(player, files):
    umask = os.umask(0)
    try:
        await player.play(STALE)
        files.path.write_bytes(b"noise\n")
        await player.play([RESTART, START])
        save_snapshot(player)
        mark_seen("host")
    finally:
        os.umask(umask)
    modes = {(path.is_dir(), stat.S_IMODE(path.stat().st_mode)) for path in (state_dir(), *state_dir().rglob("*"))}
    assert modes == {(True, 0o700), (False, 0o600)}


def fail_with(code):
    def fail(*_):
        raise OSError(code, os.strerror(code))

    return fail


DISK_FAULTS = {
    "full": ("write", fail_with(errno.ENOSPC)),
    "nearly full": ("write", lambda descriptor, data, write=os.write: write(descriptor, data[:-3])),
    "read-only": ("write", fail_with(errno.EROFS)),
    "failing to sync": ("fsync", fail_with(errno.EIO)),
}


@pytest.mark.parametrize("name", DISK_FAULTS)
async def test_no_steer_is_given_that_is_not_on_disk_and_nothing_is_lost(player, new_player, monkeypatch, name):
    await player.play([START, PASS])
    with monkeypatch.context() as disk:
        disk.setattr(os, *DISK_FAULTS[name])
        refused = CLAIM | {"id": "1", "expect": "allow", "says": ["cannot be saved"]}
        await player.play([EDIT, {"try": "git push", "expect": "ask"}, refused, refused, {"send": "session/closed"}])
    await player.play([CLAIM | {"id": "1", "expect": "steer", "want": {"code": "stale-claim"}}])
    assert state_of(new_player()) == state_of(player)
    assert len(state_of(player).steers) == 1


async def test_held_back_records_outlast_a_retry_and_are_saved_on_closing(new_player, monkeypatch):
    player = new_player(options={"judge": {"provider": "client"}}, attended=True)
    with monkeypatch.context() as disk:
        disk.setattr(os, *DISK_FAULTS["full"])
        todos = {"todo": [["Read", "completed"], ["Explain", "completed"]]}
        await player.play([START, todos, {"stop": "Done.", "answers": ["wrong", "complete"], "choices": ["Retry"]}])
    await player.play([{"send": "session/closed"}])
    assert len(state_of(new_player()).request.todos) == 2


async def test_a_state_folder_that_cannot_be_made_traps_nobody(player):
    state_dir().write_text("a file")
    await player.play([START | {"says": ["not supervising"]}, PASS, EDIT, CLAIM | {"expect": "allow"}])


async def test_a_step_that_fails_half_way_leaves_no_trace(player, new_player, monkeypatch):
    await player.play(STALE)
    with monkeypatch.context() as rules:
        rules.setattr(supervisor, "step", lambda *given, step=supervisor.step: (step(*given), 1 / 0))
        await player.play([CLAIM | {"expect": "allow", "says": ["internal error"]}])
    assert state_of(player) == state_of(new_player())
    await player.play([CLAIM | {"expect": "steer"}])


async def test_two_supervisors_share_one_ledger(new_player):
    """Each has its own descriptor and lock, as two processes do, and a live workspace puts their steps in threads."""
    one, other = new_player(), new_player()
    one.workspace = other.workspace = "folder"
    await one.play(STALE)
    steers = 0
    for number in range(5):
        await other.play([{"run": f"ls {number}"}])
        replies = await asyncio.gather(*(each.play([CLAIM | {"id": str(number)}]) for each in (one, other)))
        given = sum("steer" in reply for reply in replies)
        assert given <= 1
        steers += given
    assert steers == 3
    assert state_of(one) == state_of(other) == state_of(new_player())


async def test_a_held_session_is_waited_for_but_not_for_ever(player, files, monkeypatch):
    await player.play(STALE)
    assert files.open(create=False) and files.lock()
    with monkeypatch.context() as patience:
        patience.setattr(supervisor, "LOCK_WAIT_S", 0)
        await player.play([CLAIM | {"expect": "allow", "says": ["another process"]}])
    waiting = asyncio.ensure_future(player.play([{"user": "Start again."}]))
    await asyncio.sleep(0.01)
    files.set_aside()
    await waiting
    assert "Start again." in files.path.read_text()


def age(path, days):
    os.utime(path, (then := time.time() - days * catalog.DAY_S, then))


async def test_old_and_surplus_sessions_are_pruned_once_a_day_by_any_server(player, monkeypatch):
    def stored():
        return {each.id for each in catalog.stored_sessions(state_dir())}

    for name, days in {"old": 31, "surplus": 29, "kept": 28}.items():
        await player.play([START | {"session": name}])
        (files := player.supervisor.slots[name].journal).save_snapshot()
        age(files.path, days)
        age(files.snapshot, 40)
    (foreign := state_dir() / "sessions" / "notes.txt").touch()
    age(foreign, 40)
    await player.play([RESTART, START])
    assert stored() == {"old", "surplus", "kept", "main"}
    for most, left in ((10, {"surplus", "kept", "main"}), (2, {"kept", "main"})):
        monkeypatch.setattr(catalog, "KEEP_SESSIONS", most)
        age(state_dir() / "pruned", 1.1)
        await player.play([RESTART, START])
        assert stored() == left
    assert sorted(path.suffix for path in foreign.parent.iterdir()) == [".jsonl", ".jsonl", ".snapshot", ".txt"]


async def test_idle_sessions_leave_memory_and_come_back(player, monkeypatch):
    monkeypatch.setattr(supervisor, "IDLE_S", 0.01)
    await player.play(STALE)
    async with asyncio.timeout(30):
        while player.supervisor.slots:
            await asyncio.sleep(0.005)
    await player.play([CLAIM | {"want": {"code": "stale-claim"}}])


async def test_the_least_used_session_makes_room(player, monkeypatch):
    monkeypatch.setattr(supervisor, "MAX_LIVE_SESSIONS", 2)
    await player.play([START | {"session": name} for name in "abac"])
    assert player.supervisor.slots.keys() == {"a", "c"}
