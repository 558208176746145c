"""Phrases that several rules put in their messages."""

from jev_server.model.checks import Run
from jev_server.model.secrets import MASK, clip
from jev_server.model.statements import Statement

CORRECT_IT = "Correct the report so that it says what happened."
GO_ON = "Go on with it now. If something stops you, say what is left and why."


def said(statement: Statement) -> str:
    return f'the answer says "{clip(statement.quote, 120)}", but'


def rerun(run: Run) -> str:
    return f"{run_it(run.command)} on the code as it is now, or say that the last change is untested."


def run_it(command: str | None, otherwise: str = "Run the tests, or the changed code,") -> str:
    """A command is quoted only if it is whole and does nothing but check."""
    if command and len(command) <= 160 and not command.endswith("…") and "<<" not in command and MASK not in command:
        return f"Run `{command}`"
    return "Run that check again" if command else otherwise
