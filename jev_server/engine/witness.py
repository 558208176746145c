"""What is remembered of an event beyond its facts, for a judge that sees the full evidence.

Edits and the ends of outputs may not be stored, so they live in memory alone. After a restart the judge is told that
it sees only part of the work.
"""

from difflib import unified_diff
from itertools import islice

from jev_server.engine.secrecy import note_question
from jev_server.model import wire
from jev_server.model.facts.base import push
from jev_server.model.facts.runs import Ran
from jev_server.model.facts.work import Called
from jev_server.model.judging import Seen
from jev_server.model.paths import resolve
from jev_server.model.step import Step
from jev_server.model.text import Pattern

MOST_CALLS = 400
DIFF_LINES, DIFF_CHARS, OUTPUT_CHARS, COMMAND_CHARS, ANSWER_CHARS = 500, 8000, 2000, 1000, 6000
COLOUR = Pattern(r"\x1b\[[\d;?]{0,20}[a-z]")


def witness(step: Step, event: wire.Event) -> None:
    """It comes after the event's own facts."""
    memory, wanted = step.session.judging.memory, step.world.settings.full_evidence
    match event:
        case wire.TurnStarted(source="user"):
            note_question(step, "")
            memory.calls.clear()
            memory.answer_before, memory.answer = memory.answer, ""
        case wire.TurnAmended():
            note_question(step, "")
        case wire.StopReached() if step.facts:
            note_question(step, event.final_text)
            memory.answer = event.final_text[-ANSWER_CHARS:] if wanted else ""
        case wire.PostExecute() if wanted and any(isinstance(fact, Called) for fact in step.facts):
            push(memory.calls, _seen(step, event), MOST_CALLS)


def _seen(step: Step, event: wire.PostExecute) -> Seen:
    tool, went = event.tool, event.status == "ok"
    result = f"exit {event.exit_code}" if event.exit_code else "" if went else event.status
    output = COLOUR.sub("", _last_lines(event.output or "", OUTPUT_CHARS))
    match tool:
        case wire.ShellTool():
            checks = any(isinstance(fact, Ran) for fact in step.facts)
            return Seen("shell", tool.command[:COMMAND_CHARS], result, output, checks)
        case wire.EditTool() if went:
            kind = "write" if tool.old_text is None else "edit"
            return Seen(kind, resolve(step.session.cwd, tool.path), "", _diff(tool.old_text or "", tool.new_text or ""))
        case wire.PatchTool() if went:
            return Seen("edit", "a patch", "", tool.patch[:DIFF_CHARS])
        case wire.EditTool() | wire.DeleteTool() | wire.ReadTool():
            return Seen(tool.kind, resolve(step.session.cwd, tool.path), result, "" if went else output)
        case wire.OtherTool():
            return Seen("tool", tool.name, result, output)
    return Seen("tool", tool.kind, result, output)


def _diff(old: str, new: str) -> str:
    before, after = (text[: DIFF_CHARS * 4].splitlines()[:DIFF_LINES] for text in (old, new))
    lines = ("…" if line.startswith("@@") else line for line in islice(unified_diff(before, after, n=1), 3, None))
    return "\n".join(lines)[:DIFF_CHARS]


def _last_lines(text: str, most: int) -> str:
    """Cut at a line's or a word's start, since half a secret would not be known for one."""
    if len(text) <= most:
        return text
    return text[-most:].partition("\n")[2] or text[-most:].partition(" ")[2]
