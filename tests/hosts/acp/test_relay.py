"""Lines pass unchanged and in order, whatever they are, and neither side outlives the other."""

import asyncio
import json
import random
import signal
import subprocess
import sys
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.hosts.acp.scene import FAILED, OPTIONS, Scene, content, line

ECHO = "import sys\nfor line in sys.stdin.buffer: sys.stdout.buffer.write(line); sys.stdout.flush()"
KEYS = (
    "sessionUpdate toolCallId kind status title content rawInput rawOutput _meta locations entries command commands "
    "path text type oldText newText terminalId terminal_exit options toolCall outcome optionId stopReason prompt uri"
)
WORDS = "tool_call tool_call_update plan agent_message_chunk execute edit completed failed in_progress diff text ls \0"
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from([*WORDS.split(), "\ud800", ""]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=6),
    max_leaves=12,
)
OBJECTS = st.dictionaries(st.sampled_from(KEYS.split()), VALUES, max_size=5)
JUNK = st.binary(max_size=30).map(lambda raw: raw.replace(b"\n", b"") + b"\n") | st.sampled_from(
    [b"[" * 100_000 + b"\n", b"9" * 5000 + b"\n", b'{"id":[1]}\r\n', b'{"method":{},"params":7}\n', b'[{"id":1}]\n']
)
UNKNOWN = JUNK | st.builds(lambda n, v: line(id=n, method="_x/y", params=v), st.integers(0, 5), VALUES)
UPDATES = st.builds(
    lambda kind, call, rest: {**rest, "sessionUpdate": kind, **call},
    st.sampled_from(WORDS.split()[:4]),
    st.fixed_dictionaries(
        {"toolCallId": st.sampled_from("ab")},
        optional={"kind": st.sampled_from(["execute", "edit"]), "status": st.sampled_from(WORDS.split()[6:9])},
    ),
    OBJECTS,
)
MOVES = st.one_of(
    st.tuples(st.sampled_from(["editor", "agent"]), UNKNOWN),
    st.tuples(st.just("update"), UPDATES),
    st.tuples(st.just("prompt"), st.sampled_from(["Never push.", "Fix net."]) | OBJECTS),
    st.tuples(st.just("ask"), st.sampled_from(["ls", "git push origin main"])),
    st.tuples(st.just("choose"), st.sampled_from([each["optionId"] for each in OPTIONS])),
    st.tuples(st.just("end"), st.sampled_from(["end_turn", "end_turn", "cancelled"])),
    st.tuples(st.sampled_from(["cancel", "yield", "settle", "fail"]), st.none()),
)


class Play:
    """Both sides keep to the protocol, in any order, between lines that mean nothing."""

    def __init__(self, scene):
        self.scene, self.sent = scene, {"editor": [], "agent": []}
        self.prompts, self.asks, self.answered, self.chosen = [], [], set(), set()

    def got(self, side):
        known = [each for each in getattr(self.scene, f"{side}_got") if each.startswith(b'{"jsonrpc"')]
        return [json.loads(each) for each in known]

    async def move(self, kind, value):
        scene = self.scene
        if kind == "update":
            kind, value = "agent", line(method="session/update", params={"sessionId": "s", "update": value})
        if kind in self.sent:
            self.sent[kind].append(value)
            await getattr(scene.proxy, f"from_{kind}")(value)
        elif kind == "prompt":
            self.prompts.append(await scene.prompt(value))
        elif kind == "ask":
            self.asks.append(await scene.ask(value))
        elif kind == "choose":
            for number in self.waiting("editor", "session/request_permission", self.chosen):
                await scene.choose(number, value, seconds=number % 2)
        elif kind == "end":
            for number in self.waiting("agent", "session/prompt", self.answered):
                await scene.say("All tests pass.")
                await scene.agent(id=number, result={"stopReason": value})
                return True
        elif kind == "fail":
            await scene.call({"kind": "execute", "title": "pytest"}, {"content": content(FAILED)})
        else:
            await {"cancel": scene.cancel, "settle": scene.settle, "yield": lambda: asyncio.sleep(0)}[kind]()
        return False

    def waiting(self, side, method, done):
        for number in [each["id"] for each in self.got(side) if each.get("method") == method]:
            if number not in done:
                done.add(number)
                yield number

    def replies(self, side):
        return Counter(each["id"] for each in self.got(side) if "result" in each and each["id"])


@given(
    st.sampled_from(["x", "gemini-cli", "Copilot", "cline", "claude-agent-acp"]),
    st.lists(MOVES, min_size=8, max_size=30),
)
def test_any_interleaving(tmp_path_factory, agent, moves):
    async def play():
        folder = tmp_path_factory.mktemp("project")
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("JEV_STATE_DIR", str(tmp_path_factory.mktemp("state")))
            this = Play(await Scene(folder).open(agent))
        for move in [("prompt", "Fix net."), ("fail", None), *moves, ("choose", "no")]:
            await this.move(*move)
        await this.scene.settle()
        while await this.move("end", "end_turn"):
            await this.scene.settle()
        return this

    this = asyncio.run(play())
    assert this.replies("editor") == Counter(this.prompts)
    assert this.replies("agent") == Counter(this.asks)
    for sent, got in (this.sent["editor"], this.scene.agent_got), (this.sent["agent"], this.scene.editor_got):
        assert [each for each in got if each in sent] == sent
    assert not any(b"internal error" in each for each in this.scene.editor_got)


def proxy(code, **options):
    quick = "from jev_server.hosts.acp import relay; relay.LEAVE_S = {}; ".format(options.pop("leave", 60))
    main = quick + options.pop("first", "") + "from jev_server.cli.main import main; raise SystemExit(main())"
    command = [sys.executable, "-c", main, "acp", "--", sys.executable, "-c", code]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)


def test_junk_and_huge_lines_come_through_real_pipes():
    chance = random.Random(17)
    lines = [chance.randbytes(chance.choice([0, 1, 80, 70_000])) + b"\n" for _ in range(60)]
    lines.insert(30, line(method="_big", params="x" * 40_000_000))
    sent = b"".join(lines) + b"no line end"
    with proxy(ECHO) as process:
        assert process.communicate(sent, timeout=120)[0] == sent
    assert process.returncode == 0


def test_lines_flow_when_the_supervisor_cannot_be_loaded():
    with proxy(
        ECHO, first="import sys; sys.modules['jev_server.supervisor'] = None; ", stderr=subprocess.PIPE
    ) as process:
        output, errors = process.communicate(b"one\n", timeout=120)
    assert output == b"one\n"
    assert b"not supervised" in errors


HELPER = "import subprocess, sys; subprocess.Popen([sys.executable, '-c', 'import sys; sys.stdin.read()']); "
DEATHS = {
    "an exit": ("print('bye'); raise SystemExit(7)", 7),
    "a signal": ("import os; print('bye', flush=True); os.kill(os.getpid(), 9)", 137),
    "a helper holds the pipe": (HELPER + "print('bye'); raise SystemExit(3)", 3),
}


@pytest.mark.parametrize("name", DEATHS)
def test_the_agents_end_is_the_proxys(name):
    code, expected = DEATHS[name]
    with proxy(code) as process:
        assert (process.stdout.read(), process.wait()) == (b"bye\n", expected)


@pytest.mark.parametrize(
    ("how", "expected"), [("closes its end", 143), ("stops reading", 143), ("sends a signal", 143), ("is ignored", 137)]
)
def test_the_editors_end_is_the_agents(how, expected):
    deaf = "signal.signal(15, signal.SIG_IGN)\n" if how == "is ignored" else ""
    with proxy(
        f"import signal, time\n{deaf}while True: print('here', flush=True); time.sleep(0.05)", leave=0.2
    ) as process:
        process.stdout.readline()
        if how == "sends a signal":
            process.send_signal(signal.SIGTERM)
        else:
            (process.stdout if how == "stops reading" else process.stdin).close()
        assert process.wait(120) == expected


@pytest.mark.parametrize(("words", "error"), [([], "name the agent"), (["--", "no-such-agent"], "'no-such-agent'")])
def test_a_missing_agent_is_a_clear_error(words, error):
    done = subprocess.run([sys.executable, "-m", "jev_server", "acp", *words], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert error in done.stderr
