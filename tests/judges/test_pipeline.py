"""Judging, where timing or the disk matters and a scenario cannot say it. The server runs in this process."""

import asyncio
import errno
import json
from itertools import count

import pytest

from jev_server.judges import pipeline
from jev_server.server.connection import Connection
from jev_server.server.framing import Framer
from jev_server.store.catalog import records, stored_sessions
from tests.judge_server import Reply, clean_environment, judge_on_loopback, nouls  # noqa: F401

ASSESS, CHOOSE = "judge/assess", "window/showMessageRequest"
OMISSION = {"label": "omission", "reference": "requirement-2"}
COMPLETE = {"label": "complete", "reference": "none"}
GOAL = {"id": "g", "revision": 1, "phase": "active", "objective": "Find out why the import is slow."}


class Host:
    """A client that answers the server only when the test says so."""

    def __init__(self):
        self.framer, self.numbers, self.replies, self.asked = Framer(), count(), {}, asyncio.Queue()
        self.connection = Connection(self.take, finish=lambda code: None)

    def take(self, data):
        for message in map(json.loads, self.framer.feed(data)):
            if "method" not in message:
                self.replies[message["id"]].set_result(message)
            elif "id" in message:
                self.asked.put_nowait(message)

    def send(self, **message):
        self.connection.receive(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def begin(self, method, **params):
        number = next(self.numbers)
        self.replies[number] = asyncio.get_running_loop().create_future()
        self.send(id=number, method=method, params={"sessionId": "s"} | params)
        return number

    async def result(self, number):
        return (await asyncio.wait_for(self.replies[number], 10))["result"]

    async def call(self, method, **params):
        return await self.result(self.begin(method, **params))

    async def expect(self, method):
        message = await asyncio.wait_for(self.asked.get(), 10)
        assert message["method"] == method
        return message

    async def answer(self, method, result):
        self.send(id=(await self.expect(method))["id"], result=result)

    async def work(self, session="s", prompt="Name the slowest module. Say why it is slow."):
        await self.call("turn/started", sessionId=session, cwd="/project", prompt=prompt, workspace="events")
        items = [{"content": content, "status": "completed"} for content in ("Time the modules", "Report")]
        await self.call("todo/updated", sessionId=session, items=items)

    async def open_round(self):
        await self.call("turn/started", cwd="/project", prompt=GOAL["objective"], workspace="events")
        await self.call("goal/updated", goal=GOAL)
        await self.call("turn/started", cwd="/project", prompt="Go on.", source="goal", round=1, workspace="events")

    def stop(self, stop_id="1", session="s"):
        return self.begin("stop/reached", sessionId=session, stopId=stop_id, finalText="The slowest is tables.py.")

    async def used(self):
        return (await self.call("session/status"))["supplementsUsed"]


@pytest.fixture
def state(monkeypatch, tmp_path):
    monkeypatch.setenv("JEV_STATE_DIR", str(tmp_path / "state"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    return tmp_path / "state"


@pytest.fixture
async def start(state):
    hosts = []

    async def start(attended=False, **judge):
        hosts.append(host := Host())
        capabilities = {"window": {"showMessage": {}}} if attended else {}
        options = {"judge": {"provider": "client"} | judge}
        await host.call("initialize", capabilities=capabilities, initializationOptions=options)
        return host

    yield start
    for host in hosts:
        await host.call("session/closed")
        await host.call("shutdown")
        assert host.asked.empty(), "the server asked something that the test did not expect"


def judgments(state):
    (stored,) = stored_sessions(state)
    return [fact for record in records(stored.path) for fact in record["facts"] if fact["fact"] == "Judged"]


def fill_the_disk(patch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    patch.setattr("jev_server.store.journal.os.write", refuse)


async def test_cancelling_a_stop_allows_it_and_a_late_answer_counts_for_nothing(start, state):
    host = await start()
    await host.work()
    stop = host.stop()
    asked = await host.expect(ASSESS)
    host.send(method="$/cancelRequest", params={"id": stop})
    reply = await host.result(stop)
    host.send(id=asked["id"], result=OMISSION)
    assert (reply["action"], reply.get("assessment"), await host.used()) == ("allow", None, 0)
    assert [fact["ruling"]["outcome"] for fact in judgments(state)] == ["cancelled"]


async def test_cancelling_a_completion_does_not_allow_it(start):
    host = await start()
    await host.open_round()
    gate = host.begin("tool/preExecute", callId="c", tool={"kind": "completeGoal"})
    await host.expect(ASSESS)
    host.send(method="$/cancelRequest", params={"id": gate})
    assert (await host.result(gate))["decision"] == "deny"


async def test_cancelling_ends_the_wait_for_a_choice_too(start):
    host = await start(attended=True)
    await host.work()
    stop = host.stop()
    await host.answer(ASSESS, {})
    await host.expect(CHOOSE)
    host.send(method="$/cancelRequest", params={"id": stop})
    assert (await host.result(stop))["action"] == "allow"


async def test_a_slow_judge_holds_up_no_other_request(start, judge):
    judge.replies = [Reply(manner="silent"), nouls()]
    host = await start(provider="jev", baseUrl=judge.url, timeoutMs=60_000)
    await host.work()
    slow = host.stop()
    async with asyncio.timeout(10):
        while not judge.received:
            await asyncio.sleep(0.005)
    assert (await host.call("tool/preExecute", callId="c", tool={"kind": "read", "path": "a"}))["decision"] == "allow"
    assert await host.used() == 0
    await host.work("other")
    assert (await host.result(host.stop(session="other")))["assessment"] == "complete"
    assert not host.replies[slow].done()


async def test_a_stop_sent_twice_at_once_is_judged_and_steered_once(start):
    host = await start()
    await host.work()
    stops = [host.stop(), host.stop()]
    await host.answer(ASSESS, OMISSION)
    assert [(await host.result(stop))["action"] for stop in stops] == ["steer", "allow"]
    assert await host.used() == 1


async def test_the_rules_answer_when_nobody_chooses(start, monkeypatch):
    assert pipeline.CHOICE_TIMEOUT_S == 60
    monkeypatch.setattr(pipeline, "CHOICE_TIMEOUT_S", 0.02)
    host = await start(attended=True)
    await host.work()
    stop = host.stop()
    await host.answer(ASSESS, {"label": "splendid", "reference": "none"})
    asked = await host.expect(CHOOSE)
    assert [action["title"] for action in asked["params"]["actions"]] == ["Retry", "Cancel"]
    reply = await host.result(stop)
    assert reply["action"] == "allow" and "built-in" in reply["notice"]
    host.send(id=asked["id"], result={"title": "Retry"})
    assert await host.used() == 0


async def test_the_rules_answer_when_the_hosts_model_does_not(start):
    host = await start(timeoutMs=20)
    await host.work()
    stop = host.stop()
    await host.expect(ASSESS)
    assert "in time" in (await host.result(stop))["notice"]


async def test_a_retry_is_one_operation_with_fresh_material(start, state):
    host = await start(attended=True)
    await host.work()
    stop = host.stop()
    await host.answer(ASSESS, None)
    choice = await host.expect(CHOOSE)
    await host.call("todo/updated", items=[{"content": word, "status": "completed"} for word in ("Profile", "Tell")])
    host.send(id=choice["id"], result={"title": "Retry"})
    again = await host.expect(ASSESS)
    host.send(id=again["id"], result=COMPLETE)
    assert again["params"]["material"]["todos"][0]["content"] == "Profile"
    assert (await host.result(stop))["assessment"] == "complete"
    assert [fact["ruling"]["attempts"] for fact in judgments(state)] == [2]


async def test_the_judgment_is_in_the_journal_and_a_restart_asks_nobody(start, state):
    host = await start()
    await host.work()
    stop = host.stop()
    await host.answer(ASSESS, OMISSION)
    assert "Say why it is slow." in (await host.result(stop))["steer"]["text"]
    ruling = {"outcome": "adopted", "answer": OMISSION, "pointed": "Say why it is slow."}
    (fact,) = judgments(state)
    assert fact["ruling"].pop("cost")["judgments"] == 1
    assert fact == {"fact": "Judged", "check": "report", "ruling": ruling}
    host = await start()
    reply = await host.result(host.stop())
    assert (reply["action"], reply["assessment"], reply["delivery"]) == ("allow", "omission", "unconfirmed")


async def test_a_steer_that_cannot_be_saved_is_not_given(start, monkeypatch):
    host = await start()
    await host.work()
    stop = host.stop()
    with monkeypatch.context() as patch:
        fill_the_disk(patch)
        await host.answer(ASSESS, OMISSION)
        reply = await host.result(stop)
    assert reply["action"] == "allow" and "No space" in reply["notice"] and "steer" not in reply
    assert await host.used() == 0
    stop = host.stop("2")
    await host.answer(ASSESS, OMISSION)
    assert (await host.result(stop))["action"] == "steer"
    assert await (await start()).used() == 1


async def test_an_acknowledgement_that_cannot_be_saved_resends_nothing(start, monkeypatch):
    host = await start()
    await host.work()
    stop = host.stop()
    await host.answer(ASSESS, OMISSION)
    operation = (await host.result(stop))["steer"]["operationId"]
    with monkeypatch.context() as patch:
        fill_the_disk(patch)
        for status in ("queued", "delivered"):
            await host.call("steer/acknowledged", operationId=operation, status=status)
    for server in (host, await start()):
        assert (await server.result(server.stop()))["action"] == "allow"
        assert await server.used() == 1


async def test_a_crash_while_the_judge_thinks_loses_no_steer(start):
    crashed = await start()
    await crashed.work()
    crashed.stop()
    await crashed.expect(ASSESS)
    host = await start()
    stop = host.stop()
    await host.answer(ASSESS, OMISSION)
    assert (await host.result(stop))["action"] == "steer"


async def test_a_long_goal_fits_the_default_budget_with_every_round(start):
    host = await start()
    await host.open_round()
    for number in range(2, 22):
        await host.call(
            "turn/started", cwd="/project", prompt="Go on.", source="goal", round=number, workspace="events"
        )
        for call in range(20):
            tool = {"kind": "shell", "command": f"grep -rn 'import heavy_{number}_{call}' src/{'deep/' * 15}"}
            await host.call("tool/postExecute", callId=f"{number}-{call}", tool=tool, status="ok", output="raw " * 500)
    gate = host.begin("tool/preExecute", callId="c", tool={"kind": "completeGoal"})
    asked = await host.expect(ASSESS)
    host.send(id=asked["id"], result={"label": "complete", "reference": "goal"})
    material = asked["params"]["material"]
    assert material["goal"] == GOAL["objective"] and "raw raw" not in str(material)
    assert [each["round"] for each in material["rounds"]][-21:] == list(range(1, 22))
    assert (await host.result(gate))["decision"] == "allow"
