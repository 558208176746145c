"""What a judge is shown with `evidence = "full"`: the talk so far, the turn's calls in order, and its diff.

Each part is cut by how much it tells. What ran, and how it ended, settles most faults, so the calls get most room and
the diff what is left. The request is never cut. Whatever was cut says so, so that a gap is not taken for a fault.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from jev_server.contract.verdict import Contract
from jev_server.engine.material import numbered, put_question, requirement_texts, size_of, turn_facts
from jev_server.model.judging import Question, Reference, Seen
from jev_server.model.paths import inside, relative
from jev_server.model.secrets import clip, redact
from jev_server.model.session import Session
from jev_server.model.text import Pattern, listed
from jev_server.programs.file_kinds import file_kind

PRIVATE = Pattern(
    r"(?:^|[/ ])\.(?:env|netrc|npmrc|pypirc|pgpass)\b|\.(?:pem|key|p12|tfvars)\b|(?:credentials|secrets)\b"
)
BLANKS = Pattern(r"[ \t]{2,}|([=_─━*#-])\1{3,}")
REFERENCE_CHARS = 80


class Room(NamedTuple):
    """In characters, but for the first two."""

    calls: int
    outputs: int
    command: int
    output: int
    diff: int
    talk: int
    answer: int


ROOMS = (
    Room(70, 6, 160, 380, 1500, 800, 6000),
    Room(45, 4, 140, 300, 1000, 600, 4000),
    Room(25, 3, 120, 200, 600, 400, 2000),
    Room(8, 1, 80, 120, 0, 150, 800),
    Room(0, 0, 0, 0, 0, 0, 300),
)


def full_question(contract: Contract, answer: str, suspicions: Sequence[str], budget: int) -> Question:
    session = contract.evidence.session
    todos = (session.request.todos or ())[:50]
    edits = _edits(contract)
    for room in ROOMS:
        facts = list(dict.fromkeys(turn_facts(contract, max(3, room.outputs))))
        extra = {"diff": _diff(edits, room.diff), "suspicions": list(suspicions)}
        material: dict[str, Any] = {
            **_talk(session, room),
            "request": list(dict.fromkeys(session.request.texts)),
            "todos": [{"content": clip(todo.content, 200), "status": todo.status} for todo in todos],
            "calls": _calls(session, room),
            **{name: value for name, value in extra.items() if value},
            "facts": facts,
            "answer": _ends(answer, room.answer),
        }
        if size_of(material) <= budget:
            break
    troubles = [fact for fact in facts[1:] if " passed on " not in fact and not fact.endswith("went through")]
    references = [
        Reference("overall", "The turn as a whole"),
        *numbered("requirement", requirement_texts(contract)[:8], REFERENCE_CHARS),
        *numbered("todo", [todo.content for todo in todos[:12]], REFERENCE_CHARS),
        *numbered("fact", troubles[-5:], REFERENCE_CHARS * 2),
        Reference("answer", clip(answer, REFERENCE_CHARS)),
        Reference("none", "There is no problem"),
    ]
    return put_question(session, "report", material, references)


def _talk(session: Session, room: Room) -> dict[str, Any]:
    """A short request leans on what came before it, and a long one stands by itself."""
    judging, memory, plan = session.judging, session.judging.memory, session.plan
    most = room.talk if sum(map(len, session.request.texts)) < 600 else room.talk // 3
    talk = {
        "earlier": [_ends(text, most // 2) for text in dict.fromkeys(judging.earlier)],
        "previousAnswer": _ends(memory.answer_before, most),
        "command": _ends(memory.command, room.talk * 3),
        "plan": plan
        and _ends("\n".join((plan.plan.objective, *(each.text for each in plan.plan.criteria))), room.talk * 3),
    }
    return {name: value for name, value in talk.items() if value and most}


def _calls(session: Session, room: Room) -> list[str]:
    calls = session.judging.memory.calls
    shown = _with_output(calls, room.outputs)
    lines: list[tuple[bool, str]] = []
    for kind, group in groupby(enumerate(calls), lambda each: "" if each[0] in shown else _batch(each[1])):
        members = list(group)
        if kind == "look":
            lines.append((False, f"(looked things up: {len(members)})"))
        elif kind == "edit":
            paths = dict.fromkeys(_name(session, call.what) for _, call in members)
            lines.append((True, f"edited {listed(paths, 6)}"))
        else:
            lines += [
                (
                    call.checks or call.failed or call.kind == "message" or index in shown,
                    _line(session, call, room, index in shown),
                )
                for index, call in members
            ]
    lost = session.request.calls - sum(call.kind != "message" for call in calls)
    return [f"… {lost} earlier calls are not on record"] * (lost > 0) + list(_thinned(lines, room.calls))


def _batch(call: Seen) -> str:
    if call.looks:
        return "look"
    return "edit" if call.kind in ("edit", "write") and not call.result else ""


def _with_output(calls: Sequence[Seen], most: int) -> set[int]:
    """The last call, then the latest runs and failures, then the latest of the rest."""
    told = [index for index, call in enumerate(calls) if call.kind in ("shell", "tool") and call.detail.strip()]
    acting = [index for index in told if not calls[index].looks]
    latest = {calls[index].what: index for index in acting if calls[index].checks or calls[index].failed}
    last = [index for index in told[-1:] if calls[index].kind == "shell"]  # It may show the log of a run.
    wanted = [*acting[-1:], *sorted(latest.values(), reverse=True), *last, *acting[:-4:-1]]
    return set(list(dict.fromkeys(wanted))[:most])


def _line(session: Session, call: Seen, room: Room, with_output: bool) -> str:
    what = clip(_local(session, call.what[: room.command * 3]), room.command or 1)
    line = f"$ {what}" if call.kind == "shell" else f"({what})" if call.kind == "message" else f"{call.kind} {what}"
    line += f" → {call.result}" if call.result else ""
    if with_output and not PRIVATE.search(call.what):
        output = _squeezed(redact(_local(session, call.detail)))
        line += "\n" + ("…" + output[-room.output :] if len(output) > room.output else output)
    return line


def _thinned(lines: list[tuple[bool, str]], most: int) -> Iterator[str]:
    """The last few stay, then edits and runs, the latest first."""
    ranked = sorted(range(len(lines)), key=lambda at: (at >= len(lines) - most // 3, lines[at][0], at), reverse=True)
    for kept, group in groupby(range(len(lines)), set(ranked[:most]).__contains__):
        yield from (lines[at][1] for at in group) if kept else ["…"]


def _edits(contract: Contract) -> dict[str, str]:
    """Each file's changes. Those that no edit tool made come from git."""
    session, files = contract.evidence.session, contract.work.world.files
    edits: dict[str, str] = {}
    for call in session.judging.memory.calls:
        if _batch(call) == "edit" and (call.what in contract.evidence.changed or call.what not in session.files):
            before = edits.get(call.what) if call.kind == "edit" else None
            edits[call.what] = f"{before}\n…\n{call.detail}" if before else call.detail
    for path in [path for path in contract.evidence.changed if path not in edits and inside(path, session.root)][:5]:
        if files and (diff := files.git(session.root, "diff", "-U1", "HEAD", "--", path)):
            edits[path] = diff.partition("\n@@")[2].partition("\n")[2][:20_000]
    order = sorted(edits, key=lambda path: file_kind(relative(path, session.root)) == "docs")
    return {_name(session, path): "" if PRIVATE.search(relative(path, session.root)) else edits[path] for path in order}


def _diff(edits: dict[str, str], room: int) -> list[str]:
    """Every file gets its size, and the first few a share of the room."""
    share, parts = room // min(len(edits) or 1, 6), []
    for number, (name, text) in enumerate(list(edits.items())[: room // 100]):
        signs = [line[:1] for line in text.split("\n")]
        shown = _ends(_squeezed(text), share) if number < 6 else ""
        parts.append(f"{name} (+{signs.count('+')} -{signs.count('-')})\n{shown}".strip())
    return parts + [f"… and {len(edits) - len(parts)} more files"] * (len(edits) > len(parts))


def _name(session: Session, path: str) -> str:
    short = relative(path, session.root)
    return clip(short if len(short) < 70 else posixpath.join("…", *short.split("/")[-2:]), 100)


def _local(session: Session, text: str) -> str:
    """The project's own path says nothing, and differs from one checkout to the next."""
    root = session.root
    if len(root) < 2 or root not in text:
        return text
    return re.sub(rf"{re.escape(root)}(?![\w.-])", ".", text.replace(f"cd {root} && ", "").replace(f" {root}/", " "))


def _squeezed(text: str) -> str:
    return "\n".join(line for line in BLANKS.sub(" ", text).splitlines() if line.strip(" +-"))


def _ends(text: str, most: int) -> str:
    """It is masked first: half a secret matches no pattern."""
    if len(text) <= most:
        return text
    head, tail = redact(text[: most + 500]), redact(text[-most - 500 :])
    return f"{head[: most // 2]} … {tail[len(tail) - most // 2 :]}"
