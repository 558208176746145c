"""Unfinished work that facts show, and the difference between a real question and asking leave."""

import re
from collections.abc import Iterator

from jev_server.contract.verdict import Contract
from jev_server.engine.issues import Issue
from jev_server.model.secrets import clip
from jev_server.model.session import Session
from jev_server.model.text import Pattern, any_of, listed, word_set
from jev_server.prose.answer import Report
from jev_server.prose.prompt import offered, own_text
from jev_server.prose.prompt.intents import ORDER, VERBS, WANTS_A_SAY, WANTS_NO_SAY, WANTS_STUB
from jev_server.record.freshness import is_gone

GO_ON = "Go on with it now. If something stops you, say what is left and why."
CARRY_ON = any_of(
    r"\b(?:continue|proceed|go on|go ahead|carry on|keep going|move on)\b|继续",
    r"\b(?:the rest|remaining|next (?:step|one|item))\b",
)
DEEDS = Pattern(rf"(?<![a-z])(?:{VERBS})")
SAME_DEED = {"修复": "fix", "实现": "implement", "添加": "add", "运行": "run"}
SMALL_WORDS = word_set("a an and the it them this that these those now for you to too also as well next of in with")
CLOSING_TODO = Pattern(r"test|verif|check|lint|valid|review|summar|report|clean|confirm|测试|验证|总结")


def unfinished_work(report: Report, contract: Contract) -> Iterator[Issue]:
    ending = report.ending
    if ending.raw_call:
        message = "the answer ends in a tool call written as text, which did not run"
        yield Issue("unfinished", message, "Make the call for real, and go on.", "unfinished", "never")
    elif ending.announced and not contract.evidence.session.goal_round:  # There the next round will take it up.
        message = f'the answer ends with "{clip(ending.announced, 200)}", and that was not done'
        yield Issue("unfinished", message, GO_ON, "unfinished", "never")
    if not report.admits.incomplete and (names := placeholders(contract)):
        message = f"{listed(f'{name}()' for name in names)} is only a placeholder, and the answer does not say so"
        yield Issue("placeholder", message, "Write it, or tell the user that it is not implemented.", repeat="never")


def placeholders(contract: Contract) -> list[str]:
    session, evidence = contract.evidence.session, contract.evidence
    hollow: dict[str, str] = {}
    for note in session.edits:
        if note.clock > evidence.since:
            mended = {
                name for name, path in hollow.items() if path == note.path and (note.unhollowed or name in note.defined)
            }
            hollow = {name: path for name, path in hollow.items() if name not in mended}
            hollow |= dict.fromkeys(note.placeholders, note.path)
    # A write with no note, as from `sed`, may have filled it in.
    noted = {note.path: note.clock for note in session.edits}
    names = [
        name
        for name, path in hollow.items()
        if path in evidence.changed
        and not is_gone(session.files[path])
        and session.files[path].touched <= noted[path] + 1
    ]
    return [] if not names or any(WANTS_STUB.search(text) for text in session.request.texts) else names


def open_todos(report: Report, session: Session) -> Issue | None:
    """Agents forget to tick the last item, so one that is under way and only winds up the work does not count."""
    left = [todo for todo in session.request.todos or () if todo.status != "completed"]
    if len(left) == 1 and (left[0].status == "in_progress" or CLOSING_TODO.search(left[0].content)):
        return None
    if not left or report.admits.gap or report.admits.incomplete or report.ending.leave:
        return None
    names = listed(f'"{clip(todo.content, 80)}"' for todo in left)
    remedy = "Finish them and update the list, or say what is left and why."
    return Issue("unfinished", f"the todo list still has {names} open", remedy, "unfinished", "never")


def needs_user(report: Report, session: Session) -> bool:
    """It asks for something that only the user can give: an answer, or consent that they have not given."""
    ending = report.ending
    if ending.question or not ending.leave:
        return bool(ending.question)
    granted = {grant.act for grant in session.grants}
    if any(grant.act not in granted and grant.act not in ("write", "test", "run") for grant in offered(ending.leave)):
        return True
    asked = "\n".join(map(own_text, session.request.texts))
    restrained = any(
        ban.pause or (ban.act in ("write", "run", "test") and not ban.targets and not ban.tests)
        for ban in session.constraints
    )
    return restrained or bool(WANTS_A_SAY.search(asked) and not WANTS_NO_SAY.search(asked))


def needless_question(report: Report, contract: Contract) -> Issue | None:
    session, leave = contract.evidence.session, report.ending.leave
    if not leave or report.admits.failure:
        return None
    texts = [own_text(text) for text in session.request.texts]
    if session.active_goal:
        texts.append(session.active_goal.goal.objective)
    asked = "\n".join(texts).lower()
    open_items = [each for each in contract.requirements if each.required and each.status == "pending"]
    untouched = not contract.evidence.changed and any(ORDER.match(text) for text in texts)
    done = {action.act for action in session.actions if action.done and action.clock > session.request.since}
    granted = any(grant.act not in done for grant in offered(leave) if grant.act not in ("write", "test", "run"))
    if not (
        granted
        or (CARRY_ON.search(leave) and (open_items or untouched))
        or _repeats(leave.lower(), asked, contract, untouched)
    ):
        return None
    message = f'the answer asks "{clip(leave, 200)}", about work that the user has already requested'
    return Issue("needless-question", message, GO_ON, "unfinished", "never")


def _repeats(leave: str, asked: str, contract: Contract, untouched: bool) -> bool:
    """The deed and its object are both in the request, and the deed is still to be done."""
    deed = DEEDS.search(leave)
    if not deed or (deed[0] not in asked and SAME_DEED.get(deed[0], deed[0]) not in asked):
        return False
    words = set(re.findall(r"[a-z_]+|[一-鿿]", leave[deed.end() :])) - SMALL_WORDS - set("吗呢吧一下")
    if not words:
        return untouched
    tested = any(proof.run.check.kind == "test" and not proof.stale for proof in contract.evidence.proofs)
    return all(word in asked for word in words) and not (deed[0] in ("run", "运行") and tested)
