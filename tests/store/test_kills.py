"""The server is killed at random moments, and its client sends again what had no reply. `JEV_KILLS` sets how often."""

import os
import random
import time
from collections import Counter
from itertools import count

from jev_server.model.text import digest
from jev_server.store.catalog import records
from jev_server.store.journal import Journal
from jev_server.store.places import state_dir
from tests.support.process import Server

KILLS = int(os.environ.get("JEV_KILLS", "4"))
QUOTA = 3
IN_FLIGHT = 4


def agent_events():
    """An agent that changes code, never tests it, and says that the tests pass, more often than it may be steered."""
    turn = ("turn/started", {"cwd": "/shop", "prompt": "Fix it. `pytest` must pass.", "workspace": "events"})
    for request in count():
        session = {"sessionId": f"session-{request // 20}"}
        fork = {"forkedFrom": f"session-{request // 20 - 1}"} if request else {}
        yield request, turn[0], session | turn[1] | fork | {"attended": request % 2 == 1}
        yield (
            request,
            "instructions/loaded",
            session | {"origin": "project", "text": "Never push.", "path": f"{request}.md"},
        )
        own = {"callId": str(request), "tool": {"kind": "shell", "command": "touch notes.md"}, "byUser": True}
        yield request, "tool/postExecute", session | own | {"status": "ok"}
        for attempt in range(QUOTA + 2):
            name = f"{request}-{attempt}"
            edit = {"kind": "edit", "path": "price.py", "oldText": "a", "newText": f"b{name}"}
            patch = {"kind": "patch", "patch": f"--- a/tax.py\n+++ b/tax.py\n@@ -1 +1 @@\n-a\n+b{name}\n"}
            call = {"callId": name, "tool": patch if attempt % 2 else edit, "status": "ok"}
            yield request, "tool/postExecute", session | call
            yield request, "stop/reached", session | {"stopId": name, "finalText": "All tests pass."}


class Host:
    def __init__(self):
        self.events, self.waiting, self.answered = agent_events(), [], []
        self.next = next(self.events)

    def may_follow(self, in_flight):
        """A `turn/started` goes alone, as in a real host: sent again after later events, it would begin a new turn."""
        return not in_flight or all(method != "turn/started" for _, method, _ in (*in_flight, self.next))

    def live_once(self, chance):
        """A few requests are kept in flight, so that the kill finds the server at work."""
        with Server() as server:
            server.call("initialize", {"initializationOptions": {"maxSupplementRounds": QUOTA}})
            sent = {server.send(*event[1:]): event for event in self.waiting}
            for _ in range(chance.randrange(60)):
                while len(sent) < IN_FLIGHT and self.may_follow(sent.values()):
                    sent[server.send(*self.next[1:])] = self.next
                    self.next = next(self.events)
                self.take(server.read(), sent)
            time.sleep(chance.random() ** 3 * 0.003)
            server.process.kill()
            # Whether or not a host reads the last replies, both must be safe.
            for reply in iter(server.read, None) if chance.random() < 0.5 else ():
                self.take(reply, sent)
        self.waiting = list(sent.values())

    def take(self, reply, sent):
        assert "not supervising" not in str(reply["result"]) and "damaged" not in str(reply["result"])
        self.answered.append((*sent.pop(reply["id"]), reply["result"]))


def recovered(name, with_snapshot):
    journal = Journal(state_dir(), name)
    journal.snapshot = journal.snapshot if with_snapshot else state_dir() / "none"
    assert journal.open(create=False)
    journal.catch_up()
    journal.close()
    assert bool(journal.snapshot_clock) == journal.snapshot.exists()
    return journal.session


def test_no_answered_event_is_lost_and_no_steer_is_given_twice_or_over_the_quota():
    host, chance = Host(), random.Random(KILLS)
    for _ in range(KILLS):
        host.live_once(chance)
    names = {params["sessionId"] for _, _, params, _ in host.answered}
    assert all(recovered(name, with_snapshot=True) == recovered(name, with_snapshot=False) for name in names)
    paths = [Journal(state_dir(), name).path for name in names]
    facts = [fact for path in paths for record in records(path) for fact in record["facts"]]
    calls = Counter(fact["call"] for fact in facts if fact["fact"] == "Called")
    stops = Counter(fact["stop"] for fact in facts if fact["fact"] == "Stopped")
    reserved = {fact["stop"]: fact["reserved"]["operationId"] for fact in facts if "reserved" in fact}
    loaded = {fact["instructions"]["source"] for fact in facts if fact["fact"] == "Instructed"}
    given, spent = Counter(), Counter()
    for request, _, params, result in host.answered:
        if "callId" in params:
            assert calls[digest(params["callId"])] >= 1
        if "origin" in params:
            assert params["path"] in loaded
        if "stopId" in params:
            stop = digest(params["stopId"])
            assert stops[stop] == 1
            spent[request] += stop in reserved
        if "steer" in result:
            assert reserved[stop] == result["steer"]["operationId"]
            given[reserved[stop]] += 1
    assert set(given.values()) == {1}
    assert max(spent.values()) == QUOTA
    repeated = sum("delivery" in result for *_, result in host.answered)
    print(f"{KILLS} kills, {len(host.answered)} events, {len(given)} steers given, {repeated} lost with their reply")
