"""Phrases that several rules put in their messages."""

from jev_server.contract.work import Work
from jev_server.model.checks import Run
from jev_server.model.secrets import clip
from jev_server.model.statements import Statement
from jev_server.rules.gate import is_plain_check
from jev_server.rules.stop.scene import Stop

ANY_RUN = "Run the tests, or the changed code,"
CORRECT_IT = "Correct the report so that it says what happened."
GO_ON = "Go on with it now. If something stops you, say what is left and why."


def said(statement: Statement) -> str:
    return f'the answer says "{clip(statement.quote, 120)}", but'


def rerun(stop: Stop, run: Run) -> str:
    return f"{run_it(stop.work, run.command)} on the code as it is now, or say that the last change is untested."


def run_it(work: Work, command: str | None, otherwise: str = ANY_RUN) -> str:
    """A command is quoted only if it is whole and does nothing but check."""
    whole = command and len(command) <= 160 and not command.endswith("…")
    return f"Run `{command}`" if command and whole and is_plain_check(command, work.session, work.world) else otherwise
