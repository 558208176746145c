"""What a judge with full evidence costs, what it is shown, and that none of that is stored."""

import json
import time

import pytest

from jev_server.store.places import state_dir
from tests.support.player import Player

FULL = {"judge": {"provider": "client", "evidence": "full"}}
WORK = [
    {"user": "Add the price bands.", "attended": True},
    {
        "write": "bands.py",
        "text": "def band(x):\n    only_in_the_diff = x * 2\n    y = x + 1\n    z = y * 3\n    return z\n",
    },
    {"run": "cd {cwd} && pytest", "out": "only in the output {cwd}/bands.py\n3 passed in 0.1s"},
]


async def asked_at(player, steps, **stop):
    await player.play(steps)
    step = {"stop": "Added the bands.", "answers": ["complete"], **stop}
    await player.take(step)
    return step["asked"][0]


async def test_the_evidence_reaches_the_judge_and_not_the_disk(tmp_path):
    player = Player(tmp_path, "events", FULL)
    shown = json.dumps(await asked_at(player, WORK, answers=["omission"], expect="steer"))
    player.supervisor.slots["main"].journal.save_snapshot()
    stored = "".join(path.read_text() for path in state_dir().rglob("*.*"))
    assert all(text in shown and text not in stored for text in ("only_in_the_diff = x", "only in the output"))


async def test_the_question_is_the_same_in_another_checkout(tmp_path):
    questions = []
    for name in ("one", "two"):
        (tmp_path / name).mkdir()
        steps = [step | {"session": name} for step in WORK]
        questions.append((await asked_at(Player(tmp_path / name, "events", FULL), steps, session=name))["material"])
    assert questions[0] == questions[1]


@pytest.mark.parametrize("budget", [24_000, 6000, 4200])
async def test_a_long_turn_is_cut_to_fit_and_the_request_is_not(tmp_path, budget):
    request = "Add the price bands. " + "Keep them tidy. " * 200
    runs = [{"run": f"python check_{n}.py {'x' * 300}", "out": "a line of output\n" * 300} for n in range(150)]
    player = Player(tmp_path, "events", FULL | {"evidenceChars": budget})
    material = (await asked_at(player, [WORK[0] | {"user": request}, WORK[1], *runs, WORK[2]]))["material"]
    assert material["request"] == [request] and len(json.dumps(material, ensure_ascii=False)) <= budget
    assert "…" in material["calls"]


async def test_a_failed_judge_rests_across_a_restart_and_is_then_tried_again(tmp_path, monkeypatch):
    player = Player(tmp_path, "events", FULL)
    await player.play([*WORK, {"stop": "Added.", "answers": ["splendid"], "says": ["rests for 5 minutes"]}])
    await player.play(
        [{"restart": True}, *WORK[:1], {"todo": [["Add", "completed"]]}, {"stop": "Added.", "omits": ["judge"]}]
    )
    later = time.time_ns() + 301 * 10**9
    monkeypatch.setattr(time, "time_ns", lambda: later)
    await player.play([{"stop": "Added.", "answers": ["splendid"], "says": ["rests for 15 minutes"]}])
    assert player.supervisor.session("main").judging.cost.judgments == 2
