"""The commands that the user, the goal, the plan, `jev.toml` or standing instructions say must pass."""

from attrs import evolve

from jev_server.model.checks import Check, DeclaredCheck
from jev_server.model.commands import Command
from jev_server.model.session import Session
from jev_server.programs.runners import covers
from jev_server.record.runs import check_of
from jev_server.shell.reader import read_line


def declared_checks(session: Session) -> list[DeclaredCheck]:
    checks = [
        *(check for check in session.request.checks if not is_waived(session, check)),
        *(session.active_goal.checks if session.active_goal else ()),
        *(DeclaredCheck(command, "plan") for command in (session.plan.plan.checks if session.plan else ())),
        *(DeclaredCheck(command, "jev.toml") for command in session.project.checks),
        *(DeclaredCheck(line, "instructions") for each in session.instructions.values() for line in each.words.checks),
    ]
    return list({check.command: check for check in reversed(checks)}.values())[::-1]


def is_waived(session: Session, check: DeclaredCheck) -> bool:
    """The user's own check is then withdrawn. Anyone else's is suppressed."""
    return any(f"{check.command} ".startswith(f"{command} ") for command in session.request.waived)


def declared_commands(session: Session, home: str) -> set[tuple[str, ...]]:
    """Those that are checks only because they were declared."""
    lines = (_commands(session, check, home) for check in declared_checks(session))
    return {command.argv for line in lines if not any(check_of(each, ()) for each in line) for command in line}


def parts_of(session: Session, declared: DeclaredCheck, home: str, named: set[tuple[str, ...]]) -> list[Check]:
    """`lint && test` is met by its parts, run in any way. `named` are the `declared_commands`."""
    return [check for command in _commands(session, declared, home) if (check := check_of(command, named))]


def meets(run: Check, declared: Check) -> bool:
    """The user named a command, so another runner's pass is no stand-in."""
    if "script" in (run.kind, declared.kind):
        return run.targets == declared.targets and bool(run.targets or run.runner == declared.runner)
    return run.runner == declared.runner and covers(evolve(run, kind=declared.kind), declared)


def _commands(session: Session, check: DeclaredCheck, home: str) -> tuple[Command, ...]:
    folder = (
        session.project.folder
        if check.source == "jev.toml"
        else session.root
        if check.source == "instructions"
        else None
    )
    return read_line(check.command, folder or session.cwd, home)
