"""One session's turns.

The agent ends a turn by answering `session/prompt`. That answer is held while the stop is judged. To steer, the proxy
sends a prompt of its own, and the answer to the last of those goes to the editor under the editor's id. Each of the
editor's prompts is answered exactly once.
"""

import asyncio
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any, Literal
from uuid import uuid4

from attrs import Factory, define

from jev_server.hosts.acp.agents import Agent
from jev_server.hosts.acp.messages import Message, Peers, encode, notice, text_block
from jev_server.hosts.acp.permissions import Calls
from jev_server.hosts.acp.prompts import typed
from jev_server.hosts.acp.supervision import Supervision
from jev_server.hosts.adapter import Adapter
from jev_server.hosts.answers import signed
from jev_server.hosts.native.translator import Json, members, objects, text_at
from jev_server.model import wire
from jev_server.model.text import printable

Cause = Literal["completed", "interrupted", "error"]

CANCEL_S = 3
"""How long the agent gets to answer a prompt that was cancelled."""
MOST_EXPLANATIONS = 3
CAUSES: dict[str | None, Cause] = {"end_turn": "completed", "cancelled": "interrupted"}
REFUSED_HERE = "It was this supervisor that refused a call of yours, not the user."
GO_ON = "Go on with what does not need it. If nothing is left, end your turn."


@define(eq=False)
class Prompt:
    """One of the editor's, until it is answered."""

    id: Any
    held: Message | None = None
    """The agent's answer, while the stop is judged."""
    steered: bool = False


@define
class Turn:
    prompts: list[Prompt] = Factory(list)
    """More than one, if the person wrote while the agent worked."""
    said: list[str] = Factory(list)
    """Since the last call or steer."""
    explained: list[str] = Factory(list)
    over: asyncio.Event = Factory(asyncio.Event)
    """Nothing more is sent to the agent for it."""
    cancelled: bool = False
    stopped: bool = False
    """The supervisor has been told of the agent's latest stop."""


class Conversation:
    def __init__(
        self, peers: Peers, adapter: Adapter, agent: Agent, session_id: str, cwd: str, now: Callable[[], float]
    ) -> None:
        self.peers, self.id = peers, session_id
        self.supervision = Supervision(adapter, agent, session_id, cwd, self.tell)
        self.calls = Calls(peers, self.supervision, now)
        self.turn = Turn(stopped=True)
        self.tasks: set[asyncio.Task[None]] = set()

    def tell(self, line: str) -> None:
        self.peers.to_editor(notice(self.id, signed(printable(line))))

    async def prompt(self, request: Message) -> None:
        params, prompt, earlier = members(request.members.get("params")), Prompt(request.members["id"]), self.turn
        words = typed(params.get("prompt"), self.supervision.cwd)
        if earlier.prompts and not earlier.over.is_set() and not any(each.held for each in earlier.prompts):
            earlier.prompts.append(prompt)
            await self.supervision.amend(words)
        else:
            self.release()
            if self.tasks:
                await asyncio.wait(self.tasks, timeout=CANCEL_S)
            await self._interrupt(earlier)
            self.turn = Turn([prompt])
            self.calls.begin_turn()
            await self.supervision.begin(words)
        line, briefing = request.line, self.supervision.briefing
        # After a command such as `/compact`, the briefing would be read as its arguments.
        if briefing and isinstance(params.get("prompt"), list) and not words.lstrip().startswith("/"):
            line = request.changed(params={**params, "prompt": [*params["prompt"], text_block(f"\n\n{briefing}")]})
            self.supervision.briefing = None
        self.peers.expect(prompt.id, partial(self._answered, self.turn, prompt))
        self.peers.to_agent(line)

    async def update(self, update: Json) -> None:
        kind, turn = update.get("sessionUpdate"), self.turn
        if not self.supervision.active:  # Before the first prompt, too, when a session that is loaded is replayed.
            return
        if kind == "agent_message_chunk":
            text = text_at(members(update.get("content")), "text") or ""
            if turn.prompts and not text.startswith(self.supervision.agent.asides):
                turn.said.append(text)
        elif kind in ("tool_call", "tool_call_update"):
            if (text_at(update, "toolCallId") or "") not in self.calls.ended:
                turn.said.clear()
            await self.supervision.model_acts()
            await self.calls.update(update)
        elif kind == "plan":
            await self.supervision.plan(objects(update.get("entries")))

    def cancel(self) -> None:
        turn = self.turn
        turn.cancelled = True
        self.release()
        if turn.prompts:
            asyncio.get_running_loop().call_later(CANCEL_S, self._give_up, turn)

    def cancel_request(self, request_id: object) -> None:
        """The agent does not know a steer by the editor's id."""
        for prompt in [each for each in self.turn.prompts if each.id == request_id]:
            if prompt.steered and not prompt.held:
                self._cancel_agent()
            self.cancel()

    def release(self) -> None:
        """Ends a judgment, and lets the answer that waited for it go."""
        turn = self.turn
        turn.over.set()
        for prompt in [each for each in turn.prompts if each.held]:
            self._finish(turn, prompt, prompt.held)

    def _answered(self, turn: Turn, prompt: Prompt, answer: Message) -> None:
        if prompt not in turn.prompts:
            return
        if not (self.supervision.active or turn.over.is_set()):
            self.supervision.show_hooks_receipt()
        if turn.over.is_set() or len(turn.prompts) > 1 or not self.supervision.active:
            self._finish(turn, prompt, answer, as_it_is=not prompt.steered)
            if turn is self.turn and not turn.prompts:
                self._start(self._interrupt(turn))
        else:
            prompt.held = answer
            self._start(self._judge(turn, prompt, answer))

    async def _judge(self, turn: Turn, prompt: Prompt, answer: Message) -> None:
        try:
            cause = CAUSES.get(text_at(members(answer.members.get("result")), "stopReason"), "error")
            # Some agents end the turn at a refusal, to hear what the person wants.
            if turn.over.is_set() or (self.calls.user_refused and not "".join(turn.said).strip()):
                cause = "interrupted"
            reasons = self._unexplained(turn) if cause == "completed" else []
            if reasons:
                turn.said.append("\n\n")
                self.tell("The agent is now told why its call was refused.")
                self._send_back(turn, prompt, " ".join([REFUSED_HERE, *reasons, GO_ON]))
                return
            reply = await self.supervision.stop(self._stop(turn, cause), turn.over)
            if turn.over.is_set():
                await self.supervision.withdraw(reply)
            elif reply and reply.action == "steer" and reply.steer:
                turn.said.clear()
                self.tell(reply.steer.text)
                self._send_back(turn, prompt, reply.steer.text)
            elif reply:
                self.supervision.show_receipt(reply)
        finally:
            if prompt.held is answer:
                self._finish(turn, prompt, answer)

    def _unexplained(self, turn: Turn) -> list[str]:
        """An agent that keeps trying is told each reason once, and then let go."""
        fresh = [each for each in dict.fromkeys(self.calls.reasons) if each not in turn.explained]
        fresh = fresh[: MOST_EXPLANATIONS - len(turn.explained)]
        turn.explained += fresh
        return fresh

    def _send_back(self, turn: Turn, prompt: Prompt, text: str) -> None:
        own_id, params = f"jev-{uuid4().hex}", {"sessionId": self.id, "prompt": [text_block(signed(text))]}
        prompt.held, prompt.steered, turn.stopped, self.calls.user_refused = None, True, False, False
        self.peers.expect(own_id, partial(self._answered, turn, prompt))
        self.peers.to_agent(encode({"id": own_id, "method": "session/prompt", "params": params}))

    def _finish(self, turn: Turn, prompt: Prompt, answer: Message | None, as_it_is: bool = False) -> None:
        turn.prompts.remove(prompt)
        prompt.held = None
        if answer is None or (turn.cancelled and not as_it_is):
            result = members(answer.members.get("result")) if answer else {}
            self.peers.to_editor(encode({"id": prompt.id, "result": {**result, "stopReason": "cancelled"}}))
        else:
            self.peers.to_editor(answer.changed(id=prompt.id) if prompt.steered else answer.line)

    def _give_up(self, turn: Turn) -> None:
        """An agent can miss a cancel that comes right behind a prompt."""
        if turn.prompts and turn is self.turn:
            self._cancel_agent()
        for prompt in list(turn.prompts):
            self._finish(turn, prompt, None)

    def _cancel_agent(self) -> None:
        self.peers.to_agent(encode({"method": "session/cancel", "params": {"sessionId": self.id}}))

    async def _interrupt(self, turn: Turn) -> None:
        if not turn.stopped:
            await self.supervision.stop(self._stop(turn, "interrupted"))

    def _stop(self, turn: Turn, cause: Cause) -> wire.StopReached:
        turn.stopped = True
        self.supervision.commands_hidden |= not all(each.reported for each in self.calls.terminals.values())
        return wire.StopReached(self.supervision.id, uuid4().hex, "".join(turn.said).strip(), cause)

    def _start(self, work: Coroutine[None, None, None]) -> None:
        """Other sessions' traffic, and a cancel, go on meanwhile."""
        task = asyncio.create_task(work)
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)
