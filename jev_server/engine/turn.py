"""The start of a turn, and the user's words during it."""

from attrs import evolve

from jev_server.contract.verdict import plan_is_over
from jev_server.contract.work import is_strict
from jev_server.engine.briefing import brief
from jev_server.engine.instructions import load_project_files
from jev_server.engine.project_checks import with_plain_checks
from jev_server.engine.secrecy import kept_of, without_secrets
from jev_server.model.facts.task import Inherited, Noted, Placed, Told, TurnBegan
from jev_server.model.paths import resolve
from jev_server.model.project import Project
from jev_server.model.replies import TurnReply
from jev_server.model.secrets import clip
from jev_server.model.step import Step
from jev_server.model.text import digest
from jev_server.model.wire import OtherTool, TurnAmended, TurnStarted
from jev_server.model.words import Grant
from jev_server.prose.prompt import offered, read_words
from jev_server.record.scans import look

MAX_PROMPT_CHARS = 1_000_001
"""More than any judge may be shown, so a request that was cut is always refused."""
QUESTION_TOOLS = ("askuserquestion", "ask_user", "request_user_input")


def start_turn(step: Step, event: TurnStarted) -> TurnReply:
    session, world = step.session, step.world
    notice = _place(step, event)
    by_user = event.source == "user"
    number = event.round
    if event.source == "goal" and number is None:
        number = session.goal.rounds[-1].number + 1 if session.goal and session.goal.rounds else 1
    carried = tuple(session.request.grants) if by_user and session.unfinished else ()
    alone = event.source == "goal" or world.settings.alone or is_strict(session, world)
    ends_plan = by_user and plan_is_over(session, world)
    step.record(
        TurnBegan(event.source, number, carried, ends_plan, world.settings.signals, event.attended and not alone)
    )
    if world.inherited:
        step.record(Inherited(world.inherited))
    if by_user or not session.instructions:
        load_project_files(step)
    if by_user:
        _hear(step, event.prompt, session.offers)
    if world.off:
        return TurnReply()
    notices = " ".join(filter(None, (notice, _settings_problem(step))))
    return TurnReply(None if world.settings.policy == "observe" else brief(step), notices or None)


def _settings_problem(step: Step) -> str | None:
    """Each is told once a session."""
    problem = step.world.settings.problem
    if not problem or step.session.notes.get("settings problem") == digest(problem):
        return None
    step.record(Noted("settings problem", digest(problem)))
    return f"jev-server: {problem}"


def amend_turn(step: Step, event: TurnAmended) -> None:
    _hear(step, event.text, (event.question and offered(event.question)) or step.session.offers, event.question)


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


def _hear(step: Step, text: str, offers: tuple[Grant, ...], question: str | None = None) -> None:
    text = without_secrets(step, text[:MAX_PROMPT_CHARS], question)
    step.record(Told(kept_of(step, text), read_words(text, step.session.constraints, offers)))


def _place(step: Step, event: TurnStarted) -> str | None:
    """Reads the workspace as the turn finds it, and says what is wrong with it."""
    session, files, cwd = step.session, step.world.files, resolve("/", event.cwd)
    project, old = files.project() if files else Project(cwd), session.project
    project = with_plain_checks(project, step.world)
    if old.root == project.root and (event.source != "user" or project.problem):
        # Neither the agent's own edit to jev.toml nor a mistake in it loosens anything.
        checks = tuple(dict.fromkeys((*old.checks, *project.checks)))
        project = evolve(
            project,
            protected=tuple(dict.fromkeys((*old.protected, *project.protected))),
            checks=checks,
            strict=old.strict or project.strict,
            folder=project.folder or old.folder,
        )
    notice = f"jev-server: {project.problem}" if project.problem and project.problem != old.problem else None
    first = session.clock == 0
    if (cwd, files is not None, project) != (session.cwd, session.live, old) or first:
        step.record(Placed(cwd, files is not None, project))
    if files and not look(step) and first:
        notice = notice or f"jev-server cannot read {clip(cwd, 200)} in good time, so it goes by tool events alone."
    return notice
