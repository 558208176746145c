"""What is remembered of an event beyond its facts, for a judge that sees the full evidence.

Edits and the ends of outputs may not be stored, so they live in memory alone. After a restart the judge is told that
it sees only part of the work.
"""

from difflib import unified_diff
from itertools import islice

from attrs import evolve

from jev_server.engine.secrecy import note_command, note_question
from jev_server.model import wire
from jev_server.model.checks import Run
from jev_server.model.facts.base import push
from jev_server.model.facts.runs import Ran
from jev_server.model.facts.task import Told
from jev_server.model.facts.work import Acted, Called
from jev_server.model.judging import Seen
from jev_server.model.paths import resolve
from jev_server.model.secrets import clip
from jev_server.model.step import Step
from jev_server.model.text import Pattern

MOST_CALLS = 400
DIFF_LINES, DIFF_CHARS, OUTPUT_CHARS, COMMAND_CHARS, ANSWER_CHARS = 500, 8000, 2000, 1000, 6000
PURPOSES = ("description", "skill", "command")
TELLING = Pattern(r"skill|plan|output")
TAG = Pattern(r"<(?:[\w-]*(?:id|file))>[^<]*|</?[\w-]+>")
COLOUR = Pattern(r"\x1b\[[\d;?]{0,20}[a-z]")


def witness(step: Step, event: wire.Event) -> None:
    """It comes after the event's own facts."""
    tool = getattr(event, "tool", None)
    if isinstance(event, wire.StopReached) and step.facts:
        note_question(step, event.final_text)
    elif Told in map(type, step.facts):
        note_question(step, "")
    elif step.world.stores_facts and isinstance(tool, wire.ShellTool) and any(fact.quotes for fact in step.facts):
        note_command(step, tool.command)
    memory = step.session.judging.memory
    if isinstance(event, wire.TurnStarted) and event.source == "user":
        memory.calls.clear()
        memory.answer_before, memory.answer, memory.command = memory.answer, "", ""
    elif step.world.settings.full_evidence and (seen := _remember(step, event)):
        push(memory.calls, seen, MOST_CALLS)


def _remember(step: Step, event: wire.Event) -> Seen | None:
    memory = step.session.judging.memory
    match event:
        case wire.InstructionsLoaded(origin="command"):
            memory.command = event.text[:ANSWER_CHARS]
        case wire.StopReached() if step.facts:
            memory.answer = _last_lines(event.final_text, ANSWER_CHARS)
            return Seen("message", f"the agent stopped, saying: {event.final_text[:COMMAND_CHARS]}")
        case wire.TurnStarted(source="system"):
            return Seen("message", f"the host said: {TAG.sub(' ', event.prompt[: COMMAND_CHARS * 2])}")
        case wire.TurnAmended():
            asked = f" to {clip(event.question, 120)!r}" if event.question else ""
            return Seen("message", f"the user replied{asked}: {step.session.request.texts[-1][:COMMAND_CHARS]}")
        case wire.PostExecute() if any(isinstance(fact, Called) for fact in step.facts):
            return _call(step, event)
    return None


def _outcome(step: Step, event: wire.PostExecute, went: bool, ending: str) -> Seen:
    runs = [fact.run for fact in step.facts if isinstance(fact, Ran)]
    undone = any(isinstance(fact, Acted) and not fact.action.done for fact in step.facts)
    acts = any(isinstance(fact, Called) and fact.acts for fact in step.facts)
    return Seen(
        event.tool.kind,
        "",
        "; ".join(filter(None, (*map(_counts, runs[-2:]), ending))),
        COLOUR.sub("", _last_lines(event.output or "", OUTPUT_CHARS)),
        checks=bool(runs),
        looks=not (runs or acts) and event.status in ("ok", "error"),
        failed=undone or not (went or event.status == "running") or any(run.outcome == "failed" for run in runs),
    )


def _call(step: Step, event: wire.PostExecute) -> Seen:
    tool, went = event.tool, event.status == "ok" and not event.exit_code
    ending = f"exit {event.exit_code}" if event.exit_code else "" if went else event.status
    seen = _outcome(step, event, went, ending)
    match tool:
        case wire.ShellTool():
            return evolve(seen, what=tool.command[:COMMAND_CHARS])
        case wire.EditTool() if went:
            kind = "write" if tool.old_text is None else "edit"
            return Seen(kind, resolve(step.session.cwd, tool.path), "", _diff(tool.old_text or "", tool.new_text or ""))
        case wire.PatchTool() if went:
            return Seen("edit", "a patch", "", tool.patch[:DIFF_CHARS])
        case wire.EditTool() | wire.DeleteTool() | wire.ReadTool():
            return Seen(tool.kind, resolve(step.session.cwd, tool.path), ending, looks=tool.kind == "read")
        case wire.OtherTool():
            given = tool.input if isinstance(tool.input, dict) else {}
            purpose = next((given[key] for key in PURPOSES if isinstance(given.get(key), str)), "")
            name, looks = f"{tool.name} {purpose[:COMMAND_CHARS]}".strip(), seen.looks and not TELLING.search(tool.name)
            return evolve(seen, kind="tool", what=name, looks=looks)
    return evolve(seen, looks=False)


def _counts(run: Run) -> str:
    counted = ", ".join(f"{count} {name}" for name in ("passed", "failed", "skipped") if (count := getattr(run, name)))
    return counted or ("failed" if run.outcome == "failed" else "")


def _diff(old: str, new: str) -> str:
    before, after = (text[: DIFF_CHARS * 4].splitlines()[:DIFF_LINES] for text in (old, new))
    lines = ("…" if line.startswith("@@") else line for line in islice(unified_diff(before, after, n=1), 3, None))
    return "\n".join(lines)[:DIFF_CHARS]


def _last_lines(text: str, most: int) -> str:
    """Cut at a line's or a word's start, since half a secret would not be known for one."""
    if len(text) <= most:
        return text
    return text[-most:].partition("\n")[2] or text[-most:].partition(" ")[2]
