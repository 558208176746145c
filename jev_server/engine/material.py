"""What a judge is shown: the request, the answer and computed facts. Never raw output, and never a secret."""

import json
from typing import Any

from jev_server.contract.verdict import Contract
from jev_server.engine.judge_instructions import instructions
from jev_server.model.judging import LABELS, JudgeCheck, Question, Reference
from jev_server.model.paths import relative
from jev_server.model.secrets import clip, redact_json
from jev_server.model.session import GoalState, Round, Session
from jev_server.model.text import Pattern, listed
from jev_server.prose.prompt import own_text

MAX_REQUIREMENTS = 12
REFERENCE_CHARS = 400
# How much is kept of a round's calls and of its answer, from the most to the least.
DETAIL = ((60, 800), (25, 400), (10, 200), (4, 100), (1, 40), (0, 0))
SENTENCE_END = Pattern(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")


def report_question(contract: Contract, answer: str, budget: int) -> Question:
    session = contract.evidence.session
    todos = session.request.todos or ()
    material = {
        "request": session.request.texts,
        "todos": [{"content": todo.content, "status": todo.status} for todo in todos],
        "answer": answer,
    }
    for most in (20, 8, 3):
        material["facts"] = computed_facts(contract, most)
        if size_of(material) <= budget:
            break
    references = [
        Reference("overall", "The report as a whole"),
        *numbered("requirement", requirement_texts(contract)),
        *numbered("todo", [todo.content for todo in todos[:50]]),
        Reference("answer", clip(answer, REFERENCE_CHARS)),
        Reference("none", "There is no problem"),
    ]
    return put_question(session, "report", material, references)


def goal_question(contract: Contract, goal: GoalState, check: JudgeCheck, said: str, budget: int) -> Question:
    """`said` is the answer of the round under way."""
    rounds = goal.rounds[-2:] if check == "progress" else goal.rounds
    material: dict[str, Any] = {"goal": goal.goal.objective, "criteria": goal.goal.criteria}
    for calls, chars in DETAIL:
        material["rounds"] = [_record(each, said if each is rounds[-1] else "", calls, chars) for each in rounds]
        material["facts"] = computed_facts(contract, max(3, min(calls, 20)))
        if size_of(material) <= budget:
            break
    references = [
        Reference("goal", clip(goal.goal.objective, REFERENCE_CHARS)),
        *numbered("requirement", goal.goal.criteria[:50]),
        *(Reference(f"round-{each.number}", f"Round {each.number}") for each in rounds[-50:]),
    ]
    return put_question(contract.evidence.session, check, material, references)


def refusal(question: Question, budget: int) -> str | None:
    """Why it must not be sent. The request and the goal are never cut to fit."""
    if question.check == "report" and not any(text.strip() for text in question.material["request"]):
        return "this turn's request is not on record"
    size = size_of(question.material)
    return f"the material has {size} characters, and evidenceChars is {budget}" if size > budget else None


def computed_facts(contract: Contract, most: int) -> list[str]:
    did = [f"Also did: {what}" for what in contract.evidence.session.request.did[-most:]]
    return turn_facts(contract, most) + did + [f"Open: {each.message}" for each in contract.unmet[:most]]


def turn_facts(contract: Contract, most: int) -> list[str]:
    evidence, session = contract.evidence, contract.evidence.session
    changed = listed((relative(path, session.root) for path in evidence.changed), most)
    facts = [f"Files changed: {changed}" if changed else "No file was changed"]
    proofs = [proof for proof in evidence.proofs if proof.run.started >= evidence.since]
    for run, stale in proofs[-most:]:
        counts = "" if run.passed is None else f", {run.passed} passed and {run.failed or 0} failed"
        failing = f"; failing: {listed(run.failing)}" if run.failing else ""
        when = "before the last change" if stale else "on the present code"
        facts.append(f"`{clip(run.command, 100)}` {run.outcome} {when}{counts}{failing}")
    if not proofs:
        facts.append("No test, build or script was run")
    actions = [action for action in session.actions if action.clock > evidence.since]
    facts += [f"{action.act} {'went through' if action.done else 'did not go through'}" for action in actions[-most:]]
    return facts


def requirement_texts(contract: Contract) -> list[str]:
    request = contract.evidence.session.request
    texts = [each.text for each in contract.requirements if each.source == "plan"]
    texts += request.texts[1:]
    if template := request.template:
        texts += [template.request, template.output_format]
    else:
        texts += [part for text in request.texts[:1] for part in SENTENCE_END.split(own_text(text)[:20_000])]
    return [text for text in texts if len(text.strip()) > 3][:MAX_REQUIREMENTS]


def _record(this: Round, said: str, calls: int, chars: int) -> dict[str, Any]:
    did = this.did[-calls:] if calls else []
    earlier = [f"{len(this.did) - len(did)} earlier calls"] if len(did) < len(this.did) else []
    return {"round": this.number, "did": earlier + did, "said": clip(said or this.said, chars) if chars else ""}


def numbered(prefix: str, texts: list[str] | tuple[str, ...], most: int = REFERENCE_CHARS) -> list[Reference]:
    return [Reference(f"{prefix}-{number}", clip(text, most)) for number, text in enumerate(texts, 1)]


def put_question(
    session: Session, check: JudgeCheck, material: dict[str, Any], references: list[Reference]
) -> Question:
    known = session.judging.memory.secrets
    offered = tuple(Reference(each.id, redact_json(each.text, known)) for each in references)
    told = instructions(check, full="calls" in material)
    return Question(session.id, check, redact_json(material, known), LABELS[check], offered, told)


def size_of(material: dict[str, Any]) -> int:
    return len(json.dumps(material, ensure_ascii=False))
