"""However late results come, a session ends as it would if the host had waited for each."""

import asyncio
import json

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.hosts.players import DONE, PASSED, Claude
from tests.hosts.test_late_results import LATE

COMMANDS = {"change": "echo 'value = {}' > calc.py", "test": "pytest", "look": "cat calc.py # {}"}


async def play(host, kinds, delays):
    """A result without a delay is awaited."""

    async def report(call, output, delay):
        await asyncio.sleep(delay)
        await host.answer("PostToolUse", **call, tool_response={"stdout": output})

    await host.answer("UserPromptSubmit", prompt="Fix the bug.")
    async with asyncio.TaskGroup() as results:
        for host.serial, (kind, delay) in enumerate(zip(kinds, delays, strict=True), 1):
            call = host.call(COMMANDS[kind].format(host.serial))
            await host.answer("PreToolUse", **call)
            if kind == "change":
                (host.project / "calc.py").write_text(f"value = {host.serial}\n")
            reporting = results.create_task(report(call, PASSED if kind == "test" else "", delay))
            if not delay:
                await reporting
        return json.loads(await host.answer("Stop", last_assistant_message=DONE))


@settings(max_examples=15)
@given(st.lists(st.tuples(st.sampled_from(list(COMMANDS)), st.sampled_from((0, 0.005, 0.03))), min_size=2, max_size=5))
def test_the_stop_is_the_same(tmp_path_factory, steps):
    kinds, delays = zip(*steps, strict=True)
    answers = []
    for each in (delays, [0] * len(steps)):
        host = Claude(tmp_path_factory.mktemp("late"), None)
        host.write(".claude/settings.json", LATE)
        host.record(type="user")
        answers.append(asyncio.run(play(host, kinds, each)))
    assert answers[0] == answers[1]
