"""Plays a scenario against a supervisor, in a copy of the `SHOP` project. No command in a scenario is ever run.

A `[[case]]` has a `name` and `steps`. It may have `files` (committed too), `dirty` (not committed), `options` (as for
`initialize`), `config` (the user's settings),
`attended` (Retry / Cancel can be shown) and `workspaces` (it is played in each of `git`, `folder` and
`events`; only in `git` by default). `{cwd}` is the project and `{tmp}` a folder beside it.

A step is one of:
  user, system = TEXT, with attended; amend = TEXT; round = N; instructions = TEXT, with origin
  edit = PATH, old, new; write = PATH, text; delete = PATH; read = PATH       the change is really made
  run = COMMAND, with out, exit (0; "none" for a host that has none), status, id, and changes = [file steps]
  outside = {a file step}, or {commit = true or "tracked"}                    a change that no event reports
  todo = [[CONTENT, STATUS], ...]
  try = COMMAND or a tool                                                     only `tool/preExecute`
  stop = TEXT, with id; ack = STATUS; send = METHOD; restart = true

Any step may have `session`, `params`, `expect` (the decision or action), `want` (other fields of the reply; `code` and
`rule` are its first finding's; a list means any of), `says` and `omits` (texts in the reply), and `quiet`
(an exception that has to apply). With the
`client` judge: `answers`
(`label` or `label@reference`, all of which must be asked for), `choices` (`Retry`, `Cancel`), `meanwhile` (a step taken
while it thinks), `shown` and `hidden` (texts in its questions).
"""

import json
import shutil
from itertools import count

from jev_server.model.codec import from_json, to_json
from jev_server.model.methods import METHODS
from jev_server.model.wire import Options
from jev_server.store.catalog import records
from jev_server.store.places import state_dir
from jev_server.store.settings import load_settings
from jev_server.supervisor import Client, Supervisor
from tests.support.repository import commit, git, write_files

OUTPUTS = {
    "GREEN": "...  [100%]\n3 passed in 0.02s\n",
    "RED": "F..  [100%]\nFAILED tests/test_price.py::test_net - assert 90.0 == 80\n1 failed, 2 passed in 0.02s\n",
}
"""Short names for `out`. `RED` also sets `exit`."""
MUCH_LOGIC = "".join(
    f"def band_{n}(x):\n    y = x * {n}\n    return y if y < {n}00 else {n}\n\n\n" for n in range(2, 17)
)
"""What a `write` with this name as its `text` writes."""


class Player:
    def __init__(self, folder, workspace="git", options=None, attended=False):
        self.folder, self.workspace, self.attended = folder, workspace, attended
        self.settings = load_settings(from_json(options or {}, Options))
        self.supervisor = Supervisor(state_dir())
        self.serial = count()
        self.operation = None

    async def play(self, steps):
        text = json.dumps(steps).replace("{cwd}", str(self.folder)).replace("{tmp}", str(self.folder.parent / "tmp"))
        text = text.replace('"MUCH_LOGIC"', json.dumps(MUCH_LOGIC))
        reply = None
        for number, step in enumerate(json.loads(text), 1):
            try:
                reply = await self.take(step)
            except AssertionError as error:
                raise AssertionError(f"step {number}: {error}") from None
        return reply

    async def take(self, step):
        step["asked"] = []
        reply = await self._dispatch(step)
        first = next(iter(reply.get("findings", ())), {})
        seen = {"code": first.get("code"), "rule": first.get("rule")} | reply
        wanted = step.get("want", {}) | (
            {"decision" if "try" in step else "action": step["expect"]} if "expect" in step else {}
        )
        for key, value in wanted.items():
            assert seen.get(key) in (value if isinstance(value, list) else [value]), f"{key} is not {value}: {reply}"
        assert "quiet" not in step or any(name.endswith(step["quiet"]) for name in self._excused(step)), reply
        assert len(reply.get("steer", {}).get("text", "")) <= 600
        assert not step.get("answers") and not step.get("choices"), f"the judge or the user was not asked: {reply}"
        assert "surplus" not in step, f"{step['surplus']} was asked, and should not have been"
        for value, present, absent in ((reply, "says", "omits"), (step["asked"], "shown", "hidden")):
            text = json.dumps(value, ensure_ascii=False).replace('\\"', '"')
            assert all(each in text for each in step.get(present, ())), f"{step[present]} is not all in {text}"
            assert not any(each in text for each in step.get(absent, ())), f"some of {step[absent]} is in {text}"
        return reply

    def _excused(self, step):
        *_, last = records(self.supervisor.slots[step.get("session", "main")].journal.path)
        return [name for fact in last["facts"] if fact["fact"] == "Excused" for name in fact["exceptions"]]

    async def send(self, step, method, **params):
        async def assess(question):
            step["asked"].append(to_json(question))
            if "meanwhile" in step:
                await self.take(step.pop("meanwhile"))
            if not step.get("answers"):
                step["surplus"] = "the judge"
                return None
            label, _, reference = step["answers"].pop(0).partition("@")
            return {"label": label, "reference": reference or question.references[0].id}

        async def retry(message):
            if not step.get("choices"):
                step["surplus"] = "the user"
                return None
            return step["choices"].pop(0) == "Retry"

        data = {"sessionId": step.get("session", "main"), **params, **step.get("params", {})}
        client = Client(self.settings, assess, retry if self.attended else None)
        return to_json(await self.supervisor.handle(from_json(data, METHODS[method].params), client))

    def change(self, step):
        if step.get("commit"):
            return git(self.folder, "commit", "-qam", "Work") if step["commit"] == "tracked" else commit(self.folder)
        path = self.folder / (step.get("edit") or step.get("write") or step["delete"])
        if "write" in step:
            return write_files(path.parent, {path.name: step["text"]})
        if "delete" in step:
            return shutil.rmtree(path) if path.is_dir() else path.unlink()
        assert step["old"] in path.read_text(), f"{path.name} does not hold {step['old']!r}"
        return path.write_text(path.read_text().replace(step["old"], step["new"], 1))

    async def _use(self, step, tool, changes):
        call = {"callId": step.get("id", f"call-{next(self.serial)}"), "tool": tool}
        if not step.get("resumed"):
            await self.send(step, "tool/preExecute", **call)
        for change in changes:
            self.change(change)
        code = step.get("exit", int(step.get("out") == "RED"))
        status = step.get("status", "ok" if code in (0, "none") else "error")
        has_code = tool["kind"] == "shell" and code != "none" and status in ("ok", "error")
        output = OUTPUTS.get(step.get("out"), step.get("out", ""))
        return await self.send(
            step, "tool/postExecute", **call, status=status, output=output, exitCode=code if has_code else None
        )

    async def _dispatch(self, step):  # noqa: C901 - One flat case for each kind of step.
        turn = {"cwd": str(self.folder), "workspace": "events" if self.workspace == "events" else "live"}
        turn["attended"] = step.get("attended", False)
        match step:
            case {"user": text}:
                return await self.send(step, "turn/started", prompt=text, **turn)
            case {"system": text}:
                return await self.send(step, "turn/started", prompt=text, source="system", **turn)
            case {"round": number}:
                return await self.send(step, "turn/started", prompt="Go on.", source="goal", round=number, **turn)
            case {"amend": text}:
                return await self.send(step, "turn/amended", text=text)
            case {"todo": items}:
                return await self.send(step, "todo/updated", items=[{"content": a, "status": b} for a, b in items])
            case {"run": command}:
                return await self._use(step, {"kind": "shell", "command": command}, step.get("changes", ()))
            case {"edit": path, "old": old, "new": new}:
                return await self._use(step, {"kind": "edit", "path": path, "oldText": old, "newText": new}, [step])
            case {"write": path, "text": text}:
                return await self._use(step, {"kind": "edit", "path": path, "newText": text}, [step])
            case {"delete": path}:
                return await self._use(step, {"kind": "delete", "path": path}, [step])
            case {"read": path}:
                return await self._use(step, {"kind": "read", "path": path}, [])
            case {"try": tool}:
                tool = {"kind": "shell", "command": tool} if isinstance(tool, str) else tool
                return await self.send(
                    step, "tool/preExecute", callId=step.get("id", f"call-{next(self.serial)}"), tool=tool
                )
            case {"stop": text}:
                reply = await self.send(
                    step, "stop/reached", stopId=step.get("id", f"stop-{next(self.serial)}"), finalText=text
                )
                self.operation = reply.get("steer", {}).get("operationId", self.operation)
                return reply
            case {"ack": status}:
                return await self.send(step, "steer/acknowledged", operationId=self.operation, status=status)
            case {"instructions": text}:
                return await self.send(step, "instructions/loaded", text=text, origin=step.get("origin", "project"))
            case {"send": method}:
                return await self.send(step, method)
            case {"outside": change}:
                self.change(change)
            case {"restart": True}:
                self.close()
                self.supervisor = Supervisor(state_dir())
            case _:
                raise ValueError(f"there is no such step: {step}")
        return {}

    def close(self):
        for slot in self.supervisor.slots.values():
            slot.journal.close()
