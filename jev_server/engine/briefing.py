"""What the agent is told in good time, so that it need not be sent back later."""

from jev_server.contract.declared import declared_checks
from jev_server.contract.due import due_checks
from jev_server.contract.work import Work
from jev_server.model.facts.decisions import Briefed, Reminded
from jev_server.model.replies import SIGNATURE
from jev_server.model.secrets import clip
from jev_server.model.step import Step
from jev_server.model.text import digest, listed
from jev_server.model.words import Moment
from jev_server.record.evidence import Evidence

MAX_LINES = 8
FROM = {"jev.toml": ", says the project's jev.toml"}


def brief(step: Step) -> str | None:
    """At the start of a turn. It is said again only when something in it is new."""
    session = step.session
    lines = [
        f"- `{clip(check.command, 200)}` must pass after your last change{FROM.get(check.source, '')}."
        for check in declared_checks(session)
        if check.source != "instructions"  # The agent has read those itself.
    ]
    command = session.project.test_command
    if command and not lines and not any(each.act in ("test", "run") for each in session.constraints):
        lines.append(f"- After changing code, check it before you finish: `{command}` runs the tests.")
    lines += dict.fromkeys(f'- The user said: "{clip(each.quote, 200)}"' for each in session.constraints)
    digests = tuple(map(digest, lines))
    if set(digests) <= set(session.briefed):
        return None
    step.record(Briefed(digests))
    return "\n".join([SIGNATURE, *lines[:MAX_LINES]])


def name_due_checks(step: Step, moment: Moment) -> str | None:
    """Before a commit or a push. Each check is named once a request.

    A host delivers this with the call's result, so what a push needs is named at the commit already.
    """
    session = step.session
    work = Work(Evidence(session, step.world.places, 0), step.world)
    due = [each for each in due_checks(work, "push") if digest(each.command) not in session.request.reminded][
        :MAX_LINES
    ]
    if not due:
        return None
    step.record(Reminded(tuple(digest(each.command) for each in due)))
    names = listed((f"`{clip(each.command, 160)}` ({each.source})" for each in due), MAX_LINES)
    when = "before you push" if moment == "commit" else "now, and mend what fails"
    return (
        f"{SIGNATURE} These checks of the project have not passed on this code: {names}. Run those that apply {when}."
    )
