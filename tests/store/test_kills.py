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
        yield request, turn[0], session | turn[1]
        for attempt in range(QUOTA + 2):
            name = f"{request}-{attempt}"
            edit = {"kind": "edit", "path": "price.py", "oldText": "a", "newText": f"b{name}"}
            yield request, "tool/postExecute", session | {"callId": name, "tool": edit, "status": "ok"}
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


def test_no_answered_event_is_lost_and_no_steer_is_given_twice_or_over_the_quota():
    host, chance = Host(), random.Random(KILLS)
    for _ in range(KILLS):
        host.live_once(chance)
    paths = [Journal(state_dir(), name).path for name in {params["sessionId"] for _, _, params, _ in host.answered}]
    facts = [fact for path in paths for record in records(path) for fact in record["facts"]]
    calls = Counter(fact["call"] for fact in facts if fact["fact"] == "Called")
    stops = Counter(fact["stop"] for fact in facts if fact["fact"] == "Stopped")
    reserved = {fact["stop"]: fact["reserved"]["operationId"] for fact in facts if "reserved" in fact}
    given, spent = Counter(), Counter()
    for request, _, params, result in host.answered:
        if "callId" in params:
            assert calls[digest(params["callId"])] >= 1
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
