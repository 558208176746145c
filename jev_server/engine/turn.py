"""The start of a turn, and the user's words during it."""

from attrs import evolve

from jev_server.contract.declared import declared_checks
from jev_server.contract.verdict import plan_is_over
from jev_server.model.facts.decisions import Briefed
from jev_server.model.facts.task import Instructed, Placed, Told, TurnBegan
from jev_server.model.paths import resolve
from jev_server.model.project import Project
from jev_server.model.replies import SIGNATURE, TurnReply
from jev_server.model.secrets import clip, redact
from jev_server.model.session import Instructions
from jev_server.model.step import Step
from jev_server.model.text import digest
from jev_server.model.wire import InstructionsLoaded, OtherTool, TurnAmended, TurnStarted
from jev_server.model.words import Grant
from jev_server.prose.prompt import offered, read_words
from jev_server.record.scans import look

MAX_STORED_CHARS = 1_000_001
"""More than any judge may be shown, so a request that was cut is always refused."""
QUESTION_TOOLS = ("askuserquestion", "ask_user", "request_user_input")
MAX_BRIEFING_LINES = 8


def start_turn(step: Step, event: TurnStarted) -> TurnReply:
    session, world = step.session, step.world
    notice = _place(step, event)
    by_user = event.source == "user"
    number = event.round
    if event.source == "goal" and number is None:
        number = session.goal.rounds[-1].number + 1 if session.goal and session.goal.rounds else 1
    carried = tuple(session.request.grants) if by_user and session.unfinished else ()
    alone = (
        event.source == "goal" or world.settings.alone or world.settings.policy == "strict" or session.project.strict
    )
    ends_plan = by_user and plan_is_over(session, world)
    step.record(
        TurnBegan(event.source, number, carried, ends_plan, world.settings.signals, event.attended and not alone)
    )
    if by_user:
        _hear(step, event.prompt, session.offers)
    if world.off:
        return TurnReply()
    return TurnReply(None if world.settings.policy == "observe" else _brief(step), notice)


def amend_turn(step: Step, event: TurnAmended) -> None:
    _hear(step, event.text, (event.question and offered(event.question)) or step.session.offers)


def load_instructions(step: Step, event: InstructionsLoaded) -> None:
    mark = digest(event.text)
    words = read_words(event.text)
    step.record(Instructed(Instructions(event.origin, event.path or f"{event.origin} {mark}", mark, words)))


def hear_answers(step: Step, tool: OtherTool, output: str) -> None:
    """The result of a host's own question tool is the user's word, for a client that sends no `turn/amended` for it."""
    given = tool.input if isinstance(tool.input, dict) and tool.name.lower() in QUESTION_TOOLS else {}
    items = given["questions"] if isinstance(given.get("questions"), list) else [given]
    questions = [
        item["question"] for item in items[:10] if isinstance(item, dict) and isinstance(item.get("question"), str)
    ]
    for question in questions:
        _, paired, rest = output.partition(f'"{question}"="')
        if answer := rest.partition('"')[0] if paired else output if len(questions) == 1 and len(output) < 200 else "":
            amend_turn(step, TurnAmended(step.session.id, answer, question))


def _hear(step: Step, text: str, offers: tuple[Grant, ...]) -> None:
    step.record(Told(redact(text[:MAX_STORED_CHARS]), read_words(text, step.session.constraints, offers)))


def _place(step: Step, event: TurnStarted) -> str | None:
    """Reads the workspace as the turn finds it, and says what is wrong with it."""
    session, files, cwd = step.session, step.world.files, resolve("/", event.cwd)
    project, old = files.project() if files else Project(cwd), session.project
    if old.root == project.root and (event.source != "user" or project.problem):
        # Neither the agent's own edit to jev.toml nor a mistake in it loosens anything.
        checks = tuple(dict.fromkeys((*old.checks, *project.checks)))
        project = evolve(
            project, checks=checks, strict=old.strict or project.strict, folder=project.folder or old.folder
        )
    notice = f"jev-server: {project.problem}" if project.problem and project.problem != old.problem else None
    first = session.clock == 0
    if (cwd, files is not None, project) != (session.cwd, session.live, old) or first:
        step.record(Placed(cwd, files is not None, project))
    if files and not look(step):
        step.record(Placed(cwd, False, project))
        if first:
            notice = notice or f"jev-server cannot read {clip(cwd, 200)} in good time, so it goes by tool events alone."
    return notice


def _brief(step: Step) -> str | None:
    """It is said again only when something in it is new."""
    session = step.session
    lines = [f"- `{clip(check.command, 200)}` must pass after your last change." for check in declared_checks(session)]
    if (
        not lines
        and session.project.test_command
        and not any(ban.act in ("test", "run") for ban in session.constraints)
    ):
        lines.append(
            f"- After changing code, check it before you finish: `{session.project.test_command}` runs the tests."
        )
    lines += dict.fromkeys(f'- The user said: "{clip(ban.quote, 200)}"' for ban in session.constraints)
    digests = tuple(map(digest, lines))
    if set(digests) <= set(session.briefed):
        return None
    step.record(Briefed(digests))
    return "\n".join([SIGNATURE, *lines[:MAX_BRIEFING_LINES]])
