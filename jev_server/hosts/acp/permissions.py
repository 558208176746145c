"""One session's tool calls, and the gate: it acts through the agent's requests for permission.

A denial is answered here. A question goes on to the editor with its reason. An editor that is set to approve everything
cannot be told to ask, so an approval that comes back faster than anyone reads is taken for no answer: the call is
refused, and the agent is told to ask in words.
"""

import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from functools import partial
from uuid import uuid4

from attrs import define

from jev_server.hosts.acp.calls import Report, Terminal
from jev_server.hosts.acp.messages import Message, Peers, encode, text_block
from jev_server.hosts.acp.supervision import Supervision
from jev_server.hosts.answers import ASK_THE_USER, signed
from jev_server.hosts.native.translator import Json, members, objects, text_at
from jev_server.hosts.reading import modified
from jev_server.model import wire
from jev_server.model.paths import resolve
from jev_server.model.replies import GateReply

READING_S = 0.4
JUST_WRITTEN_S = 2
MOST_CALLS = 256
CANCELLED = {"outcome": "cancelled"}
ANSWERED_BY_EDITOR = "The editor approved this by itself, so it was held. Say yes to the agent to let it run."
NOT_ASKED = "The agent did not ask first, so this could not be held:"


@define
class Followed:
    report: Report
    gated: list[wire.Tool] | None = None
    """What the call was when the gate saw it."""
    objection: GateReply | None = None
    asked: bool = False
    refused: bool = False


class Calls:
    def __init__(self, peers: Peers, supervision: Supervision, now: Callable[[], float]) -> None:
        self.peers, self.supervision, self.now = peers, supervision, now
        self.open: OrderedDict[str, Followed] = OrderedDict()
        self.ended: dict[str, None] = {}
        self.terminals: dict[str, Terminal] = {}
        self.reasons: list[str] = []
        """Why calls were refused here. The protocol has no room for that, so the agent hears it when it stops."""
        self.user_refused = False
        """The latest call was one that the person turned down."""

    def begin_turn(self) -> None:
        self.reasons, self.user_refused, self.ended = [], False, {}
        self.terminals = {key: each for key, each in self.terminals.items() if each.reported}
        self.open = OrderedDict((key, each) for key, each in self.open.items() if not each.refused)

    async def update(self, update: Json) -> None:
        call_id = text_at(update, "toolCallId") or ""
        if call_id in self.ended and update.get("sessionUpdate") != "tool_call":
            return
        call = self._follow(update)
        report = call.report
        if call.refused:  # Some agents report it again, as begun and then failed.
            return
        if report.has_ended:
            del self.open[call_id]
            self.ended[call_id], self.user_refused = None, False
            if call.objection and not call.asked and report.status == "completed":
                self.supervision.tell(f"{NOT_ASKED} {call.objection.reason}")
            await self.supervision.after(report)
        # A call that is only `pending` may wait for others, whose changes it will then see.
        elif report.status == "in_progress" and call.gated is None and self._is_still_ahead(report):
            await self._gate(call)

    async def request(
        self, request: Message, is_cancelled: Callable[[], bool]
    ) -> Callable[[Message], Awaitable[None]] | None:
        """Gives what takes the editor's answer, if the request went on to it."""
        params = members(request.members.get("params"))
        update = members(params.get("toolCall"))
        if (known := self.open.get(text_at(update, "toolCallId") or "")) and known.refused:
            del self.open[known.report.id]  # The id is used again.
        call = self._follow(update)
        call.asked, was_cancelled = True, is_cancelled()
        await self._gate(call)
        if is_cancelled() and not was_cancelled:  # The editor cannot cancel a request that it has not seen.
            self._answer(request, CANCELLED)
            await self._refused(call)
            return None
        if not call.objection:
            self.peers.to_editor(request.line)
            return partial(self._answered, call, request, None)
        reason = call.objection.reason or ""
        if call.objection.decision == "deny":
            self.supervision.tell(f"Refused: {reason}")
            await self._refuse(call, request, reason)
            return None
        self.supervision.tell(reason)
        self.peers.to_editor(request.changed(params=_with_reason(params, call.report, signed(reason))))
        return partial(self._answered, call, request, self.now())

    def is_reported(self, *kinds: str) -> bool:
        """Whether a call is under way that accounts for what the agent has the editor do."""
        return any(each.report.kind in kinds and not each.refused for each in self.open.values())

    async def write(self, params: Json) -> Callable[[Message], Awaitable[None]]:
        """For a file that the editor is to write outside any call. Gives what takes the editor's answer."""
        report = Report(uuid4().hex, "edit", input=params)
        await self.supervision.before(report)

        async def written(answer: Message) -> None:
            report.status = "failed" if "error" in answer.members else "completed"
            await self.supervision.after(report)
            self.peers.to_agent(answer.line)

        return written

    async def _answered(self, call: Followed, request: Message, asked_at: float | None, answer: Message) -> None:
        chosen = members(members(answer.members.get("result")).get("outcome")).get("optionId")
        kind = next((text_at(each, "kind") for each in _options(request) if each.get("optionId") == chosen), None)
        allowed = chosen is not None and not (kind or "").startswith("reject")
        if allowed and call.objection and asked_at is not None and self.now() - asked_at < READING_S:
            self.supervision.tell(ANSWERED_BY_EDITOR)
            await self._refuse(call, request, f"{call.objection.reason} {ASK_THE_USER}")
            return
        self.peers.to_agent(answer.line)
        self.user_refused = not allowed
        if not allowed:
            await self._refused(call)

    async def _refuse(self, call: Followed, request: Message, reason: str) -> None:
        """Never by `reject_always`, which the agent would remember."""
        once = next((each for each in _options(request) if each.get("kind") == "reject_once"), None)
        self.reasons.append(reason)
        self._answer(request, {"outcome": "selected", "optionId": once.get("optionId")} if once else CANCELLED)
        await self._refused(call)

    async def _refused(self, call: Followed) -> None:
        call.refused = True
        await self.supervision.refused(call.report)

    def _answer(self, request: Message, outcome: Json) -> None:
        self.peers.to_agent(encode({"id": request.members["id"], "result": {"outcome": outcome}}))

    def _follow(self, update: Json) -> Followed:
        call_id = text_at(update, "toolCallId") or ""
        self.ended.pop(call_id, None)
        call = self.open.setdefault(call_id, Followed(Report(call_id)))
        call.report.take(update, self.terminals)
        if len(self.open) > MOST_CALLS:
            self.open.popitem(last=False)
        return call

    async def _gate(self, call: Followed) -> None:
        """An agent may report a call as begun, and then ask."""
        if (tools := self.supervision.tools(call.report)) != call.gated:
            call.gated, call.objection = tools, await self.supervision.before(call.report)

    def _is_still_ahead(self, report: Report) -> bool:
        """Nothing waits for us here. An edit that is already made would be taken for what the file held before."""
        tools = self.supervision.tools(report)
        paths = [resolve(self.supervision.cwd, each.path) for each in tools if isinstance(each, wire.EditTool)]
        if any(time.time() - modified(path) < JUST_WRITTEN_S for path in paths):
            return False
        return bool(paths) or isinstance(tools[0], wire.ShellTool)


def _options(request: Message) -> list[Json]:
    return objects(members(request.members.get("params")).get("options"))


def _with_reason(params: Json, report: Report, reason: str) -> Json:
    """Without "always", after which the agent would never ask again, and the gate see nothing."""
    content = [{"type": "content", "content": text_block(reason)}, *report.content]
    options = objects(params.get("options"))
    if any(each.get("kind") == "allow_once" for each in options):
        options = [each for each in options if each.get("kind") != "allow_always"]
    return {**params, "toolCall": {**members(params.get("toolCall")), "content": content}, "options": options}
