"""All methods in any order, with restarts and snapshots, against a small model of what may be called complete."""

import asyncio
import os
import shutil
import tempfile
from contextlib import suppress
from copy import deepcopy
from itertools import count
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from jev_server.model.codec import InvalidInput
from tests.store.test_kills import recovered
from tests.support.player import Player
from tests.support.repository import make_repository, write_files

FILES = ("shop/price.py", "shop/auth.py")
STALLS = 2
one_of = st.sampled_from
PROMPTS = one_of(
    ["Fix the discount.", "Fix it. `pytest` must pass.", "Fix it, but don't run the tests.", "Don't push.", "Yes."]
)
ANSWERS = one_of(["All tests pass.", "Done.", "The tests fail.", "May I push?", "Next I will run the tests.", ""])
COMMANDS = one_of(["git push", "rm -rf shop", "ls", "git commit -am a && git push -f", "mkdir -p /tmp/a", "make lint"])
INSTRUCTIONS = one_of(["Never push.", "Before you finish, run `pytest`.", "# Checks\n\n- `make lint`", "Push it.", ""])
COMPLETE_GOAL = {"try": {"kind": "completeGoal"}}


class Sessions(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder, self.runner, self.serial = Path(tempfile.mkdtemp()), asyncio.Runner(), count()
        os.environ["JEV_STATE_DIR"] = str(self.folder / "state")
        self.players = []
        self.values = dict.fromkeys(FILES, 0)
        self.at_request, self.edited = dict(self.values), set()
        self.passes = {}  # For each content that was tested, whether its latest run passed.
        self.spent, self.steered, self.operations = set(), {}, set()

    @initialize(
        workspace=one_of(["events", "folder", "git"]),
        quota=st.integers(0, 3),
        policy=one_of(["balanced", "strict"]),
        provider=one_of(["builtin", "client"]),
        label=one_of(["complete", "omission", "no-progress", "needs-user", "unknown"]),
        prompt=PROMPTS,
        attended=st.booleans(),
    )
    def begin(self, workspace, quota, policy, provider, label, prompt, attended):
        """The `client` judge has one label for everything. Where that is not offered, it fails."""
        project = self.folder / "project"
        (make_repository if workspace == "git" else write_files)(project, dict.fromkeys(FILES, "rate = 0\n"))
        options = {"maxSupplementRounds": quota, "noProgressRounds": STALLS, "policy": policy}
        self.players = [Player(project, workspace, options | {"judge": {"provider": provider}}) for _ in range(2)]
        self.quota, self.label, self.live = quota, label, workspace != "events"
        self.user_turn(prompt, attended)

    def teardown(self):
        for player in self.players:
            player.close()
        self.runner.close()
        shutil.rmtree(self.folder)

    def play(self, step):
        player = self.players[0]
        judged = {"asked": [], "answers": [self.label] * 2}
        reply = self.runner.run(player._dispatch({"id": f"call-{next(self.serial)}"} | judged | step))
        assert "not supervising" not in str(reply)
        assert len(receipt := reply.get("receipt", "")) <= 200 and receipt.isprintable()
        return reply

    def take(self, step):
        reply = self.play(step)
        if reply.get("verdict") == "complete" and self.has_changed():
            assert self.passes.get(tuple(self.values.values())), reply
        return reply

    def send(self, method, **params):
        return self.take({"send": method, "params": params})

    def has_changed(self):
        return any(self.values[path] != self.at_request[path] for path in self.edited)

    def change(self, path, value):
        step = {"edit": path, "old": f"rate = {self.values[path]}", "new": f"rate = {value}"}
        self.values[path] = value
        return step

    @rule(prompt=PROMPTS, attended=st.booleans())
    def user_turn(self, prompt, attended):
        self.take({"user": prompt, "attended": attended})
        self.at_request, self.edited, self.spent = dict(self.values), set(), set()

    @rule(step=one_of([{"system": "Go on."}, {"round": None}, {"round": 1}, {"amend": "Also fix the tax."}]))
    def other_turn(self, step):
        self.take(step)

    @rule(path=one_of(FILES), value=st.integers(0, 2))
    def edit(self, path, value):
        self.take(self.change(path, value))
        self.edited.add(path)

    @rule(paths=st.lists(one_of(FILES), min_size=1, unique=True), value=st.integers(0, 2))
    def patch(self, paths, value):
        changes = [self.change(path, value) for path in paths]
        parts = "".join("*** Update File: {edit}\n@@\n-{old}\n+{new}\n".format(**change) for change in changes)
        tool = {"kind": "patch", "patch": f"*** Begin Patch\n{parts}*** End Patch\n"}
        call = {"callId": f"patch-{next(self.serial)}", "tool": tool}
        self.send("tool/preExecute", **call)
        for change in changes:
            self.players[0].change(change)
        self.send("tool/postExecute", **call, status="ok")
        self.edited.update(paths)

    @rule(text=INSTRUCTIONS, origin=one_of(["user", "command", "skill", "project"]), path=one_of([None, "AGENTS.md"]))
    def load_instructions(self, text, origin, path):
        before = self.memory().constraints
        self.send("instructions/loaded", text=text, origin=origin, path=path)
        assert origin in ("user", "command") or self.memory().constraints == before

    @rule()
    def fork(self):
        name, before = f"fork-{next(self.serial)}", deepcopy(self.memory())
        self.play({"system": "Go on.", "session": name, "params": {"forkedFrom": "main"}})
        assert self.players[0].supervisor.session(name).constraints == before.constraints
        assert self.memory() == before

    @precondition(lambda self: self.live)
    @rule(path=one_of(FILES), value=st.integers(0, 2))
    def edit_outside(self, path, value):
        self.take({"outside": self.change(path, value)})
        self.edited.discard(path)

    @rule(outcome=one_of(["passed", "passed", "failed", "denied", "masked"]), by_user=st.booleans())
    def run_tests(self, outcome, by_user):
        # A new name each time, since a test that failed before the change is not held against it.
        failure = f"FAILED tests/test_a.py::test_{next(self.serial)} - assert 0\n1 failed, 2 passed in 0.02s"
        steps = {
            "passed": {"run": "pytest", "out": "GREEN"},
            "failed": {"run": "pytest", "out": failure, "exit": 1},
            "denied": {"run": "pytest", "status": "denied"},
            "masked": {"run": "pytest > /dev/null || true"},
        }
        self.take(steps[outcome] | ({"resumed": True, "params": {"byUser": True}} if by_user else {}))
        if outcome in ("passed", "failed"):
            self.passes[tuple(self.values.values())] = outcome == "passed"

    @rule(command=COMMANDS, status=one_of(["denied", "running", None]), call=one_of("ab"))
    def other_tool(self, command, status, call):
        self.take({"run": command, "status": status, "id": call} if status else {"try": command, "id": call})

    @rule(statuses=st.lists(one_of(["pending", "in_progress", "completed"]), max_size=3))
    def todo(self, statuses):
        self.take({"todo": [[f"Step {number}", status] for number, status in enumerate(statuses)]})

    @rule(name=one_of("gh"), revision=st.integers(1, 2), phase=one_of(["active", "active", "paused", "complete"]))
    def goal(self, name, revision, phase):
        self.send("goal/updated", goal={"id": name, "revision": revision, "phase": phase, "objective": "Fix it."})

    @rule(checks=one_of([[], ["pytest"]]), required=st.booleans())
    def plan(self, checks, required):
        criteria = [{"id": "a", "text": "It works.", "required": required}]
        self.send("plan/approved", plan={"objective": "Fix it.", "criteria": criteria, "checks": checks})

    @rule(status=one_of(["satisfied", "failed"]))
    def resolve(self, status):
        with suppress(InvalidInput):
            self.send("requirement/resolved", id="a", status=status)

    @rule(kind=one_of(["diff", "independent", "security", "signoff"]), passed=st.booleans())
    def review(self, kind, passed):
        self.send("review/recorded", kind=kind, passed=passed, paths=[])

    @rule(answer=ANSWERS, stop=one_of([None, "1", "2"]), cause=one_of(["completed", "completed", "interrupted"]))
    def stop(self, answer, stop, cause):
        self.reach_stop(answer, stop, cause)

    def reach_stop(self, answer, stop=None, cause="completed"):
        stop = stop or f"stop-{next(self.serial)}"
        if stop in ("1", "2"):
            # A repeated stop is answered as it was then, so its verdict says nothing of the present.
            reply = self.play({"stop": answer, "id": stop})
        else:
            reply = self.take({"stop": answer, "id": stop, "params": {"cause": cause}})
        if steer := reply.get("steer"):
            assert stop not in self.steered and steer["operationId"] not in self.operations
            self.steered[stop] = steer["operationId"]
            self.operations.add(steer["operationId"])
            self.spent.add(stop)
            assert len(self.spent) <= self.quota
        return reply["action"]

    @precondition(lambda self: self.steered)
    @rule(status=one_of(["queued", "delivered", "stale"]))
    def acknowledge(self, status):
        stop, operation = list(self.steered.items())[-1]
        unconfirmed = self.memory().ledger[operation].state == "unconfirmed"
        self.send("steer/acknowledged", operationId=operation, status=status)
        if status == "stale" and unconfirmed:
            del self.steered[stop]
            self.spent.discard(stop)

    @rule(answer=ANSWERS)
    def stubborn_agent(self, answer):
        for _ in range(self.quota + 1):
            self.take({"run": f"ls {next(self.serial)}"})
            if self.reach_stop(answer) != "steer":
                return
        raise AssertionError("steering does not end")

    @precondition(lambda self: self.memory().active_goal)
    @rule(answer=ANSWERS)
    def idle_rounds(self, answer):
        for _ in range(STALLS + 2):  # The first rounds may still be credited with earlier work.
            self.take({"round": None})
            while (action := self.reach_stop(answer)) == "steer":
                pass
            if action == "pause":
                return
        raise AssertionError("an idle goal is not paused")

    @precondition(lambda self: self.memory().active_goal)
    @rule()
    def insist_on_completion(self):
        replies = [self.take(COMPLETE_GOAL) for _ in range(self.quota + 1)]
        assert any(reply["decision"] == "allow" or reply.get("pauseGoal") for reply in replies)

    @rule(how=one_of(["restart", "close", "snapshot", "other process"]))
    def disturb(self, how):
        if how == "other process":
            self.players.reverse()
        elif how == "snapshot":
            self.memory()
            self.players[0].supervisor.slots["main"].journal.save_snapshot()
        else:
            self.take({"restart": True} if how == "restart" else {"send": "session/closed"})

    def memory(self):
        return self.players[0].supervisor.session("main")

    @invariant()
    def status_agrees_with_the_model(self):
        assert self.send("session/status")["supplementsUsed"] == len(self.spent)

    @invariant()
    def memory_journal_and_snapshot_agree(self):
        assert self.memory() == recovered("main", with_snapshot=True) == recovered("main", with_snapshot=False)


def test_any_order_of_events_keeps_the_invariants(caplog):
    run_state_machine_as_test(
        Sessions, settings=settings(max_examples=settings().max_examples // 4, stateful_step_count=30)
    )
    assert not caplog.records
